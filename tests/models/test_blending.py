"""A blend of true log odds must leave them as they are, however few rows it can afford."""

import numpy as np
import pytest
from scipy.special import softmax

from priortab.data.rows import Rows
from priortab.models import blending
from priortab.models.preprocessing import Preprocessor
from priortab.tasks import Classification


@pytest.mark.parametrize("classes", [4, 20])
def test_rare_classes_keep_their_share_when_rows_are_sampled(classes, monkeypatch):
    monkeypatch.setattr(blending, "MAX_DESIGN_VALUES", 1e4)
    rng, task = np.random.default_rng(0), Classification(tuple(map(str, range(classes))))
    target = np.r_[np.zeros(4000, int), np.arange(1, classes).repeat(10)]
    evidence = rng.normal(size=(len(target), classes)) + np.eye(classes)[target]
    rows = Rows.of_samples(np.zeros((len(target), 0), np.float32), target)
    train = Preprocessor.fit(rows, task, None, True).transform(rows)
    expected = softmax(blending.rescale(task, train, evidence)[1], axis=1).sum(axis=0)
    np.testing.assert_allclose(expected, np.bincount(target), rtol=0.6)
