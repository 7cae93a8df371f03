"""Planted repeats, rival explanations and upstream leaks are found from the values, and sound data pass."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from priortab.config.outcomes import CohortConfig
from priortab.data.assembly import normalise
from priortab.data.checks.linear import basis_of, kernel_p_value
from priortab.data.checks.patients import repeated_patients
from priortab.data.dataset import Dataset
from priortab.data.normalisation import Normalisation
from priortab.errors import InputError
from priortab.priors.cohorts import make_cohort

N, WIDTH = 72, 300
TASKS = {
    "classification": {"task": "classification", "target": "y"},
    "regression": {"task": "regression", "target": "y"},
    "survival": {"task": "survival", "target": {"time": "y", "event": "died"}},
}
every_task = pytest.mark.parametrize("task", TASKS)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def checked(values, risk, sheet=(), task="classification", ids=None, scale="as_is", **keys):
    """Make the cohort whose outcome follows `risk`, and return it with each finding's names by kind."""
    outcome = (
        np.where(risk > 0, "yes", "no") if task == "classification" else (10 * np.exp(-risk / 2)).round(3)
    )
    died = np.where(np.arange(len(risk)) % 6, "dead", "alive")
    ids = pd.Index(ids or [f"S{number}" for number in range(len(risk))], name="sample")
    samples = pd.DataFrame({"y": outcome, "died": died, **dict(sheet)}, ids)
    features = pd.DataFrame({"gene": "", "modality": "rna"}, [f"f{i}" for i in range(values.shape[1])])
    dataset = Dataset(
        values.astype(np.float32),
        samples.astype(str).where(samples.notna()),
        features,
        normalisation={"rna": Normalisation(scale)},
    )
    cohort, account = make_cohort(normalise(dataset), CohortConfig(**TASKS[task] | keys), None, "sheet.csv")
    return cohort, {finding.kind: list(finding.names) for finding in account.findings}


def noise(rng, rows=N, width=WIDTH):
    return rng.normal(size=(rows, width))


def effect(rng, cause, size=0.6):
    """A shift of every feature, each by its own amount, in proportion to `cause`."""
    return np.outer(cause, size * rng.normal(size=WIDTH))


def partition(cohort):
    return set(cohort.table.groupby("group")["position"].agg(frozenset))


def partition_by(patient):
    return {frozenset(np.flatnonzero(patient == each)) for each in set(patient)}


@every_task
def test_noise_and_a_true_signal_give_no_finding(task, rng):
    risk = rng.normal(size=N)
    sheet = {
        "platelets": risk + rng.normal(size=N),
        "fibrosis": np.where(risk + rng.normal(size=N) > 0, "F3", "F1"),
    }
    sheet |= {"batch": rng.choice(list("abc"), N), "row": np.argsort(np.argsort(risk))}
    for size in (0, 0.3, 1):
        cohort, found = checked(noise(rng) + effect(rng, risk, size), risk, sheet, task)
        assert (found, cohort.grouped_by) == ({}, [])


@every_task
@pytest.mark.parametrize("repeats", [2, 3, 4])
def test_repeats_with_no_id_and_moderate_likeness_are_joined(task, repeats, rng):
    patient = rng.permutation(N) // repeats
    values = 0.65**0.5 * noise(rng)[patient] + 0.35**0.5 * noise(rng)
    assert partition(checked(values, rng.normal(size=N)[patient], task=task)[0]) == partition_by(patient)


def test_the_samples_of_a_distinct_class_are_not_repeats(rng):
    stage = np.arange(42) // 7
    values = 3 * noise(rng, 6)[stage] + noise(rng, 42)
    cohort, found = checked(values, np.zeros(42), {"y": [f"day {each}" for each in stage]})
    assert cohort.table["group"].is_unique and not found


def test_samples_that_share_a_rare_mutation_are_not_repeats(rng):
    mutations = 1.0 * (rng.random((120, 200)) < 0.02)
    assert (
        "correlated profiles" not in checked(mutations, rng.normal(size=120), scale="mutations")[0].grouped_by
    )


def test_repeats_that_cannot_be_kept_together_are_reported(rng):
    line = np.arange(24) // 6
    cohort, found = checked(5 * noise(rng, 4)[line] + noise(rng, 24), line - 1.5)
    assert len(found["straddling_repeats"]) == 24
    assert cohort.table.groupby("target")["group"].nunique().min() >= 3


def test_a_patient_column_that_is_mostly_empty_does_not_hide_a_full_one(rng):
    patient = np.arange(N) // 3
    sheet = {"Subject ID": [f"U{each}" if each < 4 else None for each in patient], "Extract ID": patient}
    assert repeated_patients(pd.DataFrame(sheet)) is None
    assert partition(checked(noise(rng), rng.normal(size=N)[patient], sheet)[0]) == partition_by(patient)


def test_patients_of_one_age_are_not_joined(rng):
    patient = np.arange(N) // 2
    sheet = {"donor": patient, "years": rng.integers(40, 70, N)[patient]}
    values = noise(rng)[patient] + noise(rng)
    assert partition(checked(values, rng.normal(size=N)[patient], sheet)[0]) == partition_by(patient)


def test_a_tumour_and_its_normal_are_joined_by_the_start_of_a_column(rng):
    patient = np.r_[np.arange(40) // 2, np.arange(20, N - 20)]
    is_tumour = np.r_[np.arange(40) % 2 == 0, np.ones(N - 40, bool)]
    sheet = {
        "who": [
            f"03-{100 + each}{'BA'[int(tumour)]}" for each, tumour in zip(patient, is_tumour, strict=True)
        ]
    }
    assert partition(checked(noise(rng), is_tumour - 0.5, sheet)[0]) == partition_by(patient)


def test_measurements_and_series_of_cell_lines_name_no_patients(rng):
    ages = [f"{age:.2E}" for age in rng.integers(30, 90, N) + 0.5]
    series = [f"{letter}CC" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"]
    ids = [f"{series[number // 3]}-{100 + 7 * number}" for number in range(N)]
    assert checked(noise(rng), rng.normal(size=N), {"age": ages}, ids=ids)[0].grouped_by == []


@every_task
@pytest.mark.parametrize("form", ["levels", "numbers", "dates"])
def test_a_column_that_explains_the_signal_is_named_whatever_its_heading(task, form, rng):
    risk = rng.normal(size=N)
    cause = (risk + rng.normal(size=N)) / 1.4
    column, cause = {
        "levels": (np.where(cause > 0, "FFPE", "frozen"), np.sign(cause)),
        "numbers": (cause.round(2), cause),
        "dates": ((pd.Timestamp("2020-06-01") + pd.to_timedelta((90 * cause).round(), "D")).date, cause),
    }[form]
    cohort, found = checked(noise(rng) + effect(rng, cause), risk, {"x": column}, task)
    assert (found, cohort.confounders) == ({"other_explanation": ["x"]}, {"x": False})


@every_task
@pytest.mark.parametrize(
    ("name", "levels", "keys"),
    [("SeqRun", "pq", {}), ("x", ("plate 1", "plate 2"), {}), ("x", "pq", {"batch": "x"})],
)
def test_only_a_technical_column_is_a_batch(task, name, levels, keys, rng):
    risk = rng.normal(size=N)
    is_first = risk + rng.normal(0, 0.5, N) > 0
    values = noise(rng) + effect(rng, is_first)
    cohort, found = checked(values, risk, {name: np.where(is_first, *levels)}, task, **keys)
    assert (found, cohort.confounders) == ({"batch": [name]}, {name: True})


def test_a_signal_that_holds_within_batches_is_not_put_down_to_them(rng):
    risk = rng.normal(size=N)
    sheet = {"plate": np.where(risk + rng.normal(0, 0.7, N) > 0, "p", "q")}
    cohort, found = checked(noise(rng) + effect(rng, risk > 0), risk, sheet)
    assert (found, cohort.confounders) == ({"related_column": ["plate"]}, {"plate": False})


def test_a_column_that_settles_the_outcome_is_named_and_one_that_only_cases_have_is_not(rng):
    risk = rng.normal(size=N)
    sheet = {
        "recist": np.array(["PD", "SD", "PR", "CR"])[np.digitize(risk, [-0.7, 0, 0.7])],
        "scan date": np.where(risk > 0, rng.choice(["2019-01-07", "2020-05-12"], N), None),
    }
    assert checked(noise(rng) + effect(rng, risk), risk, sheet)[1] == {"related_column": ["recist"]}


def test_the_test_within_levels_keeps_its_error_rate(rng):
    p_values = []
    for _ in range(100):
        level = rng.random((40, 1)) < 0.5
        outcome = 1.0 * (level ^ (rng.random((40, 1)) < 0.2))
        values = noise(rng, 40) + effect(rng, level, 2)
        p_values.append(kernel_p_value(values @ values.T, outcome, basis_of(1.0 * level)))
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


@every_task
@pytest.mark.parametrize("by", ["p-value", "fold change"])
def test_features_chosen_by_the_outcome_are_reported(task, by, rng):
    risk, values = rng.normal(size=N), noise(rng, width=3000) * rng.lognormal(0, 0.4, 3000)
    outcome = 1.0 * (risk > 0) if task == "classification" else stats.rankdata(risk)
    if task == "survival":  # the log-rank score
        died, at_risk = np.arange(N) % 6 > 0, risk[:, None] <= risk
        outcome = died - (at_risk * died[None, :] / at_risk.sum(axis=0)).sum(axis=1)
    strength = np.abs((outcome - outcome.mean()) @ values) / (values.std(axis=0) if by == "p-value" else 1)
    assert list(checked(values[:, np.argsort(-strength)[:60]], risk, task=task)[1]) == [
        "preselected_features"
    ]


def test_a_panel_of_true_markers_is_not_taken_as_chosen(rng):
    risk = rng.normal(size=N)
    values = noise(rng, width=60) + np.outer(risk > 0, rng.choice([-1.0, 1.0], 60))
    assert checked(values, risk)[1] == {}


@pytest.mark.parametrize("scale", ["as_is", "counts"])
def test_mixtures_of_samples_stop_the_run_and_are_named(scale, rng):
    real = noise(rng, 40) if scale == "as_is" else np.exp(noise(rng, 40) / 2 + 7 + noise(rng, 40, 1) / 3)
    one, other = rng.permutation(12), rng.integers(12, 15, 12)
    weight = rng.uniform(0.03, 0.97, (12, 1))
    values = np.vstack([real, weight * real[one] + (1 - weight) * real[other]]).round(2 * (scale == "as_is"))
    risk = np.r_[np.ones(15), -np.ones(25), np.ones(12)]
    with pytest.raises(InputError, match=r"12 samples are mixtures .* S40, S41"):
        checked(values, risk, scale=scale)
    found = checked(values, risk, scale=scale, accept=["synthetic_samples"])[1]
    assert found["synthetic_samples"] == [f"S{number}" for number in range(40, 52)]


def test_technical_replicates_and_samples_in_a_plane_are_no_mixtures(rng):
    assert "synthetic_samples" not in checked(noise(rng, width=2) @ noise(rng, 2), rng.normal(size=N))[1]
    patient = np.arange(N) // 3
    assert checked(noise(rng)[patient] + 0.01 * noise(rng), rng.normal(size=N)[patient])[1] == {}


@pytest.mark.parametrize("knows_outcome", [True, False])
def test_combat_is_reported_only_if_it_was_given_the_outcome(knows_outcome, rng):
    from anndata import AnnData
    from scanpy.preprocessing import combat

    risk = rng.normal(size=N)
    lot = np.digitize(risk + 1.5 * rng.normal(size=N), [-0.7, 0.7])
    sheet = pd.DataFrame({"x": pd.Categorical(lot), "case": 1.0 * (risk > 0)}, map(str, range(N)))
    data = AnnData(noise(rng) + noise(rng, 3)[lot], sheet)
    corrected = combat(data, "x", covariates=["case"] if knows_outcome else None, inplace=False)
    found = checked(corrected, risk, {"x": lot})[1]
    assert found == ({"outcome_in_correction": ["x"]} if knows_outcome else {})
