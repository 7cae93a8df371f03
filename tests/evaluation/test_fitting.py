"""Which rows a scored model learns from, and how the ensemble weighs what they held out."""

from dataclasses import replace

import numpy as np
import pytest

from cohorts import cohort_of, fitter_of
from priortab.config.experiments import SearchConfig
from priortab.config.splits import SplitsConfig
from priortab.data.splits import Split
from priortab.evaluation.design import split_cohort
from priortab.evaluation.ensemble import ensemble_fits
from priortab.evaluation.fits import Fit

SPLIT = Split(0, *np.split(np.arange(100), [60, 80]))


def shifted():
    """The validation rows' outcomes are 10 higher, which a model that learns from them must show."""
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(100, 5))
    return cohort_of(matrix, 3 * matrix[:, 0] + 10 * np.isin(np.arange(100), SPLIT.validation))


def bias(fitter):
    (fit,) = fitter.fit_split(SPLIT)
    return np.mean(fit.arrays["test_scores"][:, 0] - fitter.cohort.target[SPLIT.test])


@pytest.mark.parametrize("model", ["ridge", "lasso", "pca", "joint", "kernel_ridge", "xgboost"])
def test_models_learn_from_the_validation_rows_unless_refit_is_off(model):
    assert bias(fitter_of(shifted(), model)) > bias(fitter_of(shifted(), model, refit=False)) + 1.2


def test_a_search_needs_no_journal_and_is_refitted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fitter = replace(fitter_of(shifted(), "ridge"), search=SearchConfig(trials=3))
    assert len(fitter.fit_split(SPLIT)[0].record["trials"]) == 3
    assert bias(fitter) > 1.2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "variant", [{"model": "ridge"}, {"model": "joint"}, {"model": "joint", "top_features": 20}], ids=str
)
def test_repeated_patients_and_selected_features_do_not_make_noise_look_certain(variant):
    rng = np.random.default_rng(0)
    patient = np.arange(200) // 2
    matrix = rng.normal(size=(100, 500))[patient] + 0.1 * rng.normal(size=(200, 500))
    cohort = cohort_of(matrix, patient % 2, "classification", group=patient)
    (fit,) = fitter_of(cohort, **variant).fit_split(Split(0, *np.split(np.arange(200), [120, 160])))
    assert np.diff(fit.arrays["test_scores"]).std() < 0.5


def test_where_pairs_are_held_out_joint_remembers_the_samples():
    """Each sample has its own sensitivity to all drugs, which no gene predicts for a new sample."""
    rng = np.random.default_rng(0)
    sample, drug = np.divmod(np.arange(400), 10)
    columns = {
        "treatment": drug.astype(str),
        "sample": sample.astype(str),
        "position": sample,
        "group": sample,
    }
    cohort = cohort_of(
        np.zeros((400, 200)), rng.normal(size=40)[sample] + 0.3 * rng.normal(size=400), **columns
    )
    treatments = {name: [name] for name in "0123456789"}
    cohort = replace(cohort, treatments=treatments, matrix=rng.normal(size=(40, 200)).astype(np.float32))
    split = split_cohort(cohort, SplitsConfig(unit="pairs"), "0")[0]
    (fit,) = fitter_of(cohort, "joint").fit_split(split)
    error = fit.arrays["test_scores"][:, 0] - cohort.target[split.test]
    assert error.var() < 0.3 * cohort.target.var()


def weights(rows):
    """Of a useless member with five votes, a good one, and one that held nothing out."""
    rng = np.random.default_rng(0)
    target, none = rng.normal(size=2000), np.arange(0)
    members = {
        "useless": (5, np.arange(2000), np.zeros(2000)),
        "good": (1, np.arange(rows), target + 0.8 * rng.normal(size=2000)),
    }
    members["silent"] = 2, none, target
    test = {"test_rows": none, "test_scores": np.zeros((0, 1))}
    fits = [
        Fit(
            name,
            "none",
            0,
            0,
            test | {"validation_rows": own, "validation_scores": scores[own, None]},
            {"votes": float(votes)},
        )
        for name, (votes, own, scores) in members.items()
    ]
    return ensemble_fits(cohort_of(np.zeros((2000, 1)), target), fits)[0].record["weights"]


def test_the_ensemble_leaves_its_votes_only_as_evidence_grows():
    few, many = weights(2), weights(2000)
    assert few["useless"] > few["good"]
    assert many["good"] == pytest.approx(
        0.75 / 1.64, abs=0.03
    )  # its regression slope, of the 3/4 that is judged
    assert few["silent"] == many["silent"] == 0.25
