from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from cohorts import cohort_of
from planted import outcome
from priortab.analysis.genes.treatments import treatment_genes


def screen(task):
    """The response to A rises with G0, to B falls with G1, and to C is noise. A third lack a response to A."""
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(120, 60)).astype(np.float32)
    sample, drug = np.divmod(np.flatnonzero(np.arange(360) % 9), 3)
    effect = np.choose(drug, [matrix[sample, 0], -matrix[sample, 1], rng.normal(size=len(drug))])
    columns = {"treatment": np.array(list("ABC"))[drug], "sample": sample.astype(str)}
    target = outcome(task, 1.5 * effect, 2, rng)
    cohort = cohort_of(matrix[sample], target, task, position=sample, group=sample, **columns)
    return replace(cohort, treatments={name: [name] for name in "ABC"}, matrix=matrix)


@pytest.mark.parametrize("task", ["regression", "classification", "survival"])
def test_each_drug_gets_its_own_gene_and_direction(task):
    table = treatment_genes(screen(task))
    found = table[table["fdr_overall"] < 0.01]
    assert found[["treatment", "gene", "rank", "direction"]].to_numpy().tolist() == [
        ["A", "G0", 1, "higher"],
        ["B", "G1", 1, "lower"],
    ]


def test_p_values_and_rates_are_scipys_on_the_drugs_own_samples():
    cohort = screen("regression")
    table, rows = treatment_genes(cohort), cohort.table.query("treatment == 'A'")
    own = table.query("treatment == 'A'").set_index("gene").loc[cohort.features["gene"]]
    expected = stats.pearsonr(cohort.matrix[rows["position"]], rows[["target"]].to_numpy(), axis=0).pvalue
    np.testing.assert_allclose(np.log(own["p_value"]), np.log(expected), rtol=1e-3, atol=1e-4)
    np.testing.assert_allclose(own["fdr"], stats.false_discovery_control(own["p_value"]))
    np.testing.assert_allclose(table["fdr_overall"], stats.false_discovery_control(table["p_value"]))
    assert set(own["significant"]) == {(own["fdr"] < 0.05).sum()}
