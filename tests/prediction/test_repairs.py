"""New values are repaired as the training values were, one sample at a time too."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from prediction.studies import fit_bundle, tumours
from priortab import load_model

pytestmark = pytest.mark.filterwarnings("ignore:the expression table has values for")


def assert_same_scores(model, one, other):
    scores = [model.predict(matrix).select_dtypes("number") for matrix in (one, other)]
    pd.testing.assert_frame_equal(*scores, atol=1e-4)


def test_a_model_of_counts_scores_logged_counts_as_the_counts(model, new):
    counts = new[0]
    assert_same_scores(model, np.log2(counts + 1).round(6), counts)
    assert_same_scores(model, np.log1p(counts[:1]).round(6), counts[:1])


def test_the_filler_of_training_is_missing_in_a_new_sample(tmp_path):
    counts, sheet = tumours(61)
    logs = np.log2(1 + 1e6 * counts.div(counts.sum(axis=1), axis=0))
    is_lost = np.random.default_rng(0).random(logs.shape) < 0.05
    filled = logs.mask(is_lost, 0)
    model = load_model(fit_bundle(tmp_path, {"expression": (filled[:60], "log")}, sheet[:60]))
    assert_same_scores(model, filled[60:], logs.mask(is_lost)[60:])


def test_blanks_are_zeros_in_a_new_sample_of_sparse_counts(tmp_path):
    counts, sheet = tumours(61)
    counts = pd.DataFrame(np.random.default_rng(0).binomial(counts, 0.002), counts.index, counts.columns)
    blanked = counts.replace(0, np.nan)
    model = load_model(fit_bundle(tmp_path, {"expression": (blanked[:60], "counts")}, sheet[:60]))
    assert_same_scores(model, blanked[60:], counts[60:])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["logged_counts", "filler", "blanks"])
def test_a_released_model_of_unrepaired_values_scores_as_it_did(name, tmp_path):
    folder = Path(__file__).parents[1] / "fixtures/unrepaired"
    load_model(folder / name).save(tmp_path / "again")
    expected = pd.read_table(folder / f"{name}.scores.tsv")["predicted"]
    for bundle in (folder / name, tmp_path / "again"):
        predicted = (
            load_model(bundle).evaluate(pd.read_table(folder / f"{name}.tsv", index_col=0)).predictions
        )
        np.testing.assert_allclose(predicted["predicted"], expected, atol=1e-4)
