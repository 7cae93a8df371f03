"""Leaks that a cohort must not carry: repeated patients and copies of the target."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from priortab.config.outcomes import CohortConfig
from priortab.config.splits import SplitsConfig
from priortab.data.assembly import normalise
from priortab.data.checks.likeness import measure_likeness, variable_profiles
from priortab.data.checks.patients import repeated_patients
from priortab.data.dataset import Dataset
from priortab.data.normalisation import Normalisation
from priortab.errors import InputError
from priortab.evaluation.design import split_cohort
from priortab.priors.cohorts import make_cohort

N = 60
RNG = np.random.default_rng(0)
Y = np.tile(["yes", "yes", "no", "no"], N // 4)
MONTHS = RNG.uniform(1, 90, N).round(1)
AGES = RNG.integers(40, 70, N)
PATIENT = np.arange(N) // 2


def cohort_of(sheet=(), ids=None, likeness=0.0, extra=(), patient=PATIENT, seed=1, **keys):
    """Counts of 300 genes. `likeness` is the part of their variance that a patient's samples share."""
    rng = np.random.default_rng(seed)
    noise = likeness**0.5 * rng.normal(size=(N, 300))[patient] + (1 - likeness) ** 0.5 * rng.normal(
        size=(N, 300)
    )
    counts = np.exp(rng.uniform(4, 8, 300) + 0.7 * noise + rng.normal(0, 0.5, (N, 1))).round()
    values = pd.DataFrame(counts).add_prefix("G").assign(**dict(extra))
    genes = [name if name.startswith("G") else "" for name in values]
    features = pd.DataFrame({"gene": genes, "modality": "rna"}, values.columns)
    ids = [f"S{number}" for number in range(N)] if ids is None else ids
    samples = pd.DataFrame({"y": Y, "months": MONTHS, "age": AGES, **dict(sheet)}, ids).astype(str)
    raw = Dataset(
        values.to_numpy(np.float32),
        samples.rename_axis("sample"),
        features,
        normalisation={"rna": Normalisation("counts")},
    )
    config = CohortConfig(**{"task": "classification", "target": "y"} | keys)
    return make_cohort(normalise(raw), config, None, "sheet.csv")[0]


UNEVEN = np.r_[np.repeat(np.arange(12), 2), np.repeat([12, 13, 14, 15], 3), np.arange(16, 40)]
ONE_PAIR = np.r_[0, np.arange(N - 1)]
REPEATS = {
    "a patient column": (ONE_PAIR, {"sheet": {"Patient ID": ONE_PAIR}}),
    "codes under any heading": (UNEVEN, {"sheet": {"Proband": [f"K{each}" for each in UNEVEN]}}),
    "pairs of numbers under any heading": (PATIENT, {"sheet": {"Nr": PATIENT}}),
    "numbers that join like profiles": (UNEVEN, {"sheet": {"Nr": UNEVEN}, "likeness": 0.4}),
    "the start of the IDs": (PATIENT, {"ids": [f"P{each // 2}{'TN'[each % 2]}" for each in range(N)]}),
    "barcodes": (
        ONE_PAIR,
        {"ids": [f"TCGA.AB.{each:04}.{i % 2 * 5 + 1:02}A" for i, each in enumerate(ONE_PAIR)]},
    ),
    "barcodes in a column": (
        ONE_PAIR,
        {"sheet": {"x": [f"TCGA-AB-{p:04}-{i:02}" for i, p in enumerate(ONE_PAIR)]}},
    ),
    "profiles alone": (UNEVEN, {"likeness": 0.95}),
}


@pytest.mark.parametrize("case", REPEATS)
def test_a_patient_stays_on_one_side_of_every_split(case):
    patient, given = REPEATS[case]
    cohort = cohort_of(patient=patient, **given)
    assert cohort.table["group"].nunique() == len(set(patient))
    for split in split_cohort(cohort, SplitsConfig(), "0"):
        sides = [set(patient[rows]) for rows in (split.train, split.validation, split.test)]
        assert sum(map(len, sides)) == len(set(patient))


@pytest.mark.parametrize("seed", range(5))
def test_ordinary_columns_make_no_groups_and_no_confounders(seed):
    rng = np.random.default_rng(seed)
    sheet = {
        "case": rng.choice(["case", "control", "other"], N),
        "age_of_patient": rng.integers(40, 70, N),
        "tnm": [f"T{t}N{n}" for t, n in rng.integers(0, 3, (N, 2))],
        "surgery": [f"2019-03-{day:02}" for day in rng.integers(1, 29, N)],
        "batch": rng.choice(["a", "b", "c"], N),
    }
    ids = [f"{label}_{number}" for number, label in enumerate(Y)]
    cohort = cohort_of(sheet, ids, seed=seed, covariates=["age", "tnm", "batch"])
    assert cohort.table["group"].is_unique
    assert (cohort.grouped_by, cohort.confounders) == ([], {})


def test_found_repeats_join_the_declared_groups_unless_each_sample_is_declared_alone():
    sheet = {"family": np.arange(N) // 3}
    assert cohort_of(sheet, likeness=0.95, group="family").table["group"].nunique() == N // 6
    assert cohort_of(sheet, likeness=0.95, group="sample").table["group"].is_unique


def near_identical(matrix):
    pairs = measure_likeness(variable_profiles(matrix), np.zeros(matrix.shape[0], int)).near_identical
    return list(dict.fromkeys(map(tuple, pairs.tolist())))


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_planted_replicates_are_found_and_subtypes_are_not(kind):
    rng = np.random.default_rng(0)
    gene_means, subtypes = rng.uniform(0, 15, 300), rng.normal(0, 2, (3, 300))
    values = gene_means + subtypes[np.arange(60) % 3] + rng.normal(size=(60, 300))
    values[40], values[50] = values[3] + rng.normal(0, 0.4, 300), values[7]
    assert near_identical(kind(values.astype(np.float32))) == [(7, 50), (3, 40)]


def test_neighbours_by_chance_among_few_features_are_no_duplicates():
    values = np.random.default_rng(0).normal(size=(300, 6)).astype(np.float32)
    values[9] = values[2]
    assert near_identical(values) == [(2, 9)]


@pytest.mark.parametrize(
    ("column", "values", "found"),
    [
        ("Patient ID", "aabc", True),
        ("bcr_patient_barcode", "aabc", True),
        ("patient", "abcd", False),
        ("case", "aabb", False),
        ("patient_age", "aabc", False),
    ],
)
def test_only_repeated_patient_ids_suggest_a_group(column, values, found):
    assert repeated_patients(pd.DataFrame({column: list(values)})) == (column if found else None)


def with_stray(values):
    return np.r_[values[2], values[1:]]


REGRESSION = {"task": "regression", "target": "months"}
SURVIVAL = {"task": "survival", "target": {"time": "months", "event": "y"}}
DEAD = {"y": np.where(Y == "yes", "dead", "alive")}
COPIES = {
    "other units": ((MONTHS * 30.4).round(), REGRESSION),
    "a logarithm": (np.log(MONTHS), REGRESSION),
    "reversed, with a stray cell": (with_stray(100 - MONTHS), REGRESSION),
    "codes": (np.where(Y == "yes", 2, 1), {}),
    "codes with a stray cell": (with_stray(np.where(Y == "yes", 1, 0)), {}),
    "the time": (MONTHS / 12, SURVIVAL | {"sheet": DEAD}),
    "the event": (1 * (Y == "no"), SURVIVAL | {"sheet": DEAD}),
}


@pytest.mark.parametrize("case", COPIES)
def test_a_copy_of_the_target_is_refused_among_counts_and_covariates(case):
    values, keys = COPIES[case]
    with pytest.raises(InputError, match="the target is among the features, as z,"):
        cohort_of(extra={"z": values}, **keys)
    with pytest.raises(InputError, match='"z" is a copy of the target'):
        cohort_of(**keys | {"sheet": keys.get("sheet", {}) | {"z": values}}, covariates=["z"])


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        (np.tile(["CR", "PR", "SD", "PD"], N // 4), {}),
        (np.where(Y == "yes", -30 - MONTHS, MONTHS), {}),
        (np.where(MONTHS > 40, "long", "short"), REGRESSION),
    ],
)
def test_a_covariate_that_the_target_was_made_from_is_refused(values, keys):
    with pytest.raises(InputError, match='"z" is a copy of the target'):
        cohort_of({"z": values}, covariates=["z"], **keys)


def test_strong_predictors_are_no_copies():
    rng = np.random.default_rng(2)
    marker = np.where(Y == "yes", rng.integers(500, 5000, N), 0)
    grade = np.where(rng.random(N) < 0.85, Y, "no")
    assert "GXIST" in set(
        cohort_of({"grade": grade}, extra={"GXIST": marker}, covariates=["grade"]).features["gene"]
    )
    close = MONTHS + rng.normal(0, 8, N) + 50
    assert len(cohort_of({"z": close}, extra={"z": close}, covariates=["z"], **REGRESSION).features) == 301


def test_many_tissues_are_not_taken_for_patients():
    tissue = np.arange(N) // 6
    names = np.array([f"tissue {letter}" for letter in "abcdefghij"])[tissue]
    assert cohort_of({"origin": names}, patient=tissue, likeness=0.4).table["group"].is_unique
