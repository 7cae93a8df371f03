"""With splits and normalisation fixed, test rows have no say in any fold's model."""

from dataclasses import replace

import numpy as np
import pytest

from cohorts import cohort_of, fitter_of
from planted import MODULE, module_prior, outcome
from priortab.config.experiments import SearchConfig
from priortab.config.masks import WalksMask
from priortab.config.splits import SplitsConfig
from priortab.evaluation.design import split_cohort
from priortab.evaluation.ensemble import ensemble_fits
from priortab.priors.wiring import walk_masks

VARIANTS = {
    "plato": {"model": "plato", "epochs": 4},
    "stabnet": {"model": "stabnet", "epochs": 4},
    "walks": {"model": "stabnet", "epochs": 4},
    "ridge": {"model": "ridge", "top_features": 5},
    "xgboost": {"model": "xgboost", "rounds": 10},
}
# What a fit records of the test rows, besides their scores.
OF_TEST_ROWS = {"test_feature_scores", "attention_mean", "attention_sd"}
OF_TEST_ROWS |= {"unit_contribution", "unit_gain", "unit_gain_null", "unit_balance", "unit_values"}
OF_TEST_ROWS |= {"unit_genes", "unit_gene_weights"}


def simulated(task, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(60, 3)).repeat(MODULE, axis=1) + rng.normal(size=(60, 3 * MODULE))
    target = outcome(task, matrix[:, 0], 2, rng)
    matrix[rng.random(matrix.shape) < 0.05] = np.nan
    return cohort_of(matrix, target, task, **{"covariate:age": rng.normal(60, 9, 60)})


def fit_all(cohort, split, journals):
    known, fits = vars(module_prior(np.arange(3 * MODULE) // MODULE, 0, np.random.default_rng(0))), []
    for name, variant in VARIANTS.items():
        prior_arrays = walk_masks(cohort, [split], WalksMask()) if name == "walks" else known
        fitter = fitter_of(cohort, prior_arrays=prior_arrays, **variant)
        fitter = replace(fitter, name=name, search=SearchConfig(trials=2), journals=journals / name)
        fits += fitter.fit_split(split, ranked=True)
    return fits + ensemble_fits(cohort, fits)


@pytest.mark.parametrize(("task", "fold"), [("regression", 0), ("classification", 1), ("survival", 2)])
def test_changing_test_rows_changes_no_model(task, fold, tmp_path):
    cohort, other = simulated(task, 0), simulated(task, 1)
    split = split_cohort(cohort, SplitsConfig(folds=3), "0")[fold]
    matrix, table = cohort.matrix.copy(), cohort.table.copy()
    matrix[split.test], table.iloc[split.test] = 10 * other.matrix[split.test], other.table.iloc[split.test]
    changed = replace(cohort, matrix=matrix, table=table)
    for before, after in zip(
        fit_all(cohort, split, tmp_path / "a"), fit_all(changed, split, tmp_path / "b"), strict=True
    ):
        assert not np.allclose(before.arrays.pop("test_scores"), after.arrays.pop("test_scores")), (
            before.model
        )
        for name in OF_TEST_ROWS & before.arrays.keys():
            del before.arrays[name], after.arrays[name]
        np.testing.assert_equal(after.arrays, before.arrays, err_msg=before.model)
        assert after.record.get("weights") == before.record.get("weights")
        assert after.record.get("settings") == before.record.get("settings")
