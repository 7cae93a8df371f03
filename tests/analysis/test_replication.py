"""Genes and signatures in several cohorts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from planted import outcome
from priortab.analysis.genes.replication import replicated_z
from priortab.analysis.genes.table import gene_tables
from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.selection import select_signature
from priortab.config.splits import SplitsConfig
from priortab.data.cohort import Cohort
from priortab.evaluation.design import split_cohort

SIZES = {"a": 120, "b": 50, "c": 50}
GENES = ["SHARED", "ONLY_IN_A", "LACKING_IN_C", "OPPOSED_IN_B", *(f"NOISE{number}" for number in range(36))]


def pooled(task, classes=2):
    """Genes follow the outcome as their names say, and each cohort's survival times have a scale of their own."""
    rng, names = np.random.default_rng(0), np.repeat(list(SIZES), list(SIZES.values()))
    effect, rows = rng.normal(size=len(names)), np.arange(len(names))
    table = pd.DataFrame({"sample": rows.astype(str), "position": rows, "group": rows})
    table[["target", "event"] if task == "survival" else "target"] = outcome(task, 2 * effect, classes, rng)
    if task == "survival":
        table["target"] *= np.where(names == "b", 5, 1)
    matrix = rng.normal(size=(len(rows), len(GENES)))
    matrix[:, 0] += 0.9 * effect
    matrix[:, 1] += 4 * effect * (names == "a")
    matrix[:, 2] += 0.9 * effect
    matrix[:, 3] += np.where(names == "b", -1, 1) * effect
    matrix[names == "c", 2] = np.nan
    z = (
        pd.DataFrame(matrix)
        .groupby(names)
        .transform(lambda values: (values - values.mean()) / values.std(ddof=0))
    )
    features = pd.DataFrame({"feature": GENES, "gene": GENES, "modality": "expression"})
    labels = tuple("xyz"[:classes]) if task == "classification" else ()
    return Cohort(task, labels, {}, table.assign(cohort=names, batch=names), features, z.to_numpy(np.float32))


def slope(cohort, rows, column, contrast):
    """The effect by statsmodels, with an intercept or a baseline hazard for each cohort."""
    rows = rows & np.isfinite(cohort.matrix[:, column])
    table, gene = cohort.table[rows], cohort.matrix[rows, column].astype(float)
    if cohort.task.is_censored:
        return (
            sm.PHReg(table["target"], gene, table["event"], strata=table["cohort"].to_numpy()).fit().params[0]
        )
    cohorts = pd.get_dummies(table["cohort"]).to_numpy(float)
    if cohort.task.is_continuous:
        return sm.OLS(table["target"].to_numpy(), np.c_[gene, cohorts]).fit().params[0]
    return sm.OLS(gene, np.c_[table["target"] == cohort.classes.index(contrast), cohorts]).fit().params[0]


def test_the_order_averages_stouffers_z_with_that_of_the_other_cohorts():
    z, weights = (
        np.array([[3.0, -4, 6], [2, 0, 0], [1, -2, 0]]),
        np.array([[1.0, 3, 1], [1, 0, 0], [1, 4, 0]]),
    )
    assert replicated_z(z, weights) == pytest.approx([(6 / 3**0.5 + 3 / 2**0.5) / 2, (20 / 5 + 2) / 2, 6 / 2])


@pytest.mark.parametrize(
    ("task", "classes"), [("classification", 2), ("classification", 3), ("regression", 0), ("survival", 0)]
)
def test_genes_have_a_combined_effect_and_each_cohorts_own(task, classes):
    cohort = pooled(task, classes)
    genes, names = gene_tables(cohort)["genes"].set_index("gene"), cohort.table["cohort"].to_numpy()
    assert genes.loc["SHARED", "rank"] == 1
    counts = genes.loc[["SHARED", "LACKING_IN_C", "OPPOSED_IN_B"], ["cohorts", "agree"]]
    assert counts.to_numpy().tolist() == [[3, 3], [2, 2], [3, 2]]
    assert np.isnan(genes.loc["LACKING_IN_C", "effect_in_c"]) and genes.loc["LACKING_IN_C", "fdr"] < 1e-4
    for column in (0, 2):
        line = genes.loc[GENES[column]]
        assert line["effect"] == pytest.approx(slope(cohort, names != "", column, line["contrast"]), rel=0.03)
        for name in "ab":
            expected = slope(cohort, names == name, column, line["contrast"])
            assert line[f"effect_in_{name}"] == pytest.approx(expected, rel=0.01)


def test_a_held_out_cohort_has_no_say_in_its_signature():
    cohort = pooled("classification")
    splits = split_cohort(cohort, SplitsConfig(method="by_batch"), "0")
    target = np.where(cohort.table["cohort"] == "a", 1 - cohort.target, cohort.target)
    real, flipped = (
        select_signature(Panels(each, {}), splits)
        for each in (cohort, replace(cohort, table=cohort.table.assign(target=target)))
    )
    assert real.fits[0].arrays["test_scores"] == pytest.approx(
        flipped.fits[0].arrays["test_scores"], abs=1e-4
    )
    assert not np.allclose(
        real.fits[1].arrays["test_scores"], flipped.fits[1].arrays["test_scores"], atol=0.1
    )
    assert {0, 2} <= set(real.columns)
