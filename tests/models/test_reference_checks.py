"""A reference computed on the cohort is told from that of another study, however good."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from priortab.data.cohort import Cohort
from priortab.models.reference_checks import check_reference
from priortab.priors.effect_tables import reference_from_table

GENES = [f"G{number}" for number in range(600)]
RNG = np.random.default_rng(0)
LOADINGS, SCALES = RNG.normal(size=(3, 600)) / 2, RNG.lognormal(sigma=0.4, size=600)
TRUTH = RNG.normal(size=600) * (np.arange(600) < 150)


def draw(samples, strength, seed):
    """Correlated genes of unequal spread, and two classes of unequal size."""
    rng, is_case = np.random.default_rng(seed), np.arange(samples) % 3 == 0
    values = rng.normal(size=(samples, 3)) @ LOADINGS + rng.normal(size=(samples, 600))
    return (values + strength * np.outer(is_case, TRUTH)) * SCALES, is_case


def cohort_of(values, is_case):
    rows = np.arange(len(values))
    table = pd.DataFrame({"sample": rows, "position": rows, "group": rows, "target": is_case.astype(int)})
    features = pd.DataFrame({"feature": GENES, "gene": GENES, "modality": "rna"})
    return Cohort("classification", ("control", "case"), {}, table, features, values.astype(np.float32))


def published(values, is_case):
    """Welch's test, which the check does not use, in the forms that papers give."""
    table = pd.DataFrame({"gene": GENES, "logFC": values[is_case].mean(0) - values[~is_case].mean(0)})
    table["t"], table["p"] = stats.ttest_ind(values[is_case], values[~is_case], equal_var=False)
    table = table.sort_values("p").assign(way=lambda table: np.where(table["t"] > 0, "up", "down"))
    forms = [table[["gene", "t"]], table[["gene", "logFC"]], table[["gene", "logFC", "p"]].head(100)]
    return forms, [table[["gene", "way"]].head(40), table[["gene"]].head(25)]


def kinds(tables, cohort):
    references = [reference_from_table("paper", table, cohort) for table in tables]
    return [[finding.kind for finding in check_reference(each, cohort)] for each in references]


@pytest.mark.parametrize("seed", range(3))
def test_every_form_of_the_cohorts_own_noise_is_found(seed):
    data = draw(60, 0, seed)
    tables, lists = published(*data)
    assert kinds(tables + lists, cohort_of(*data)) == [["own_reference"]] * 5


def test_a_table_of_a_real_signal_is_found_even_if_other_patients_went_into_it():
    values, is_case = draw(75, 1, 0)
    assert (
        kinds(published(values, is_case)[0], cohort_of(values[:60], is_case[:60])) == [["own_reference"]] * 3
    )


@pytest.mark.parametrize("strength", [0.5, 2])
@pytest.mark.parametrize("seed", range(3))
def test_a_huge_independent_study_is_not_refused(strength, seed):
    tables, lists = published(*draw(3000, strength, 100))
    assert kinds(tables + lists, cohort_of(*draw(40, strength, seed))) == [[]] * 5


def test_only_a_reversed_reference_points_backwards():
    values, is_case = draw(200, 1, 100)
    tables, lists = published(values, ~is_case)
    assert kinds(tables + lists, cohort_of(*draw(40, 1, 0))) == [["reversed_reference"]] * 4 + [[]]
