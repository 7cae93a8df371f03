from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from cohorts import cohort_of
from priortab.analysis.genes.table import gene_tables


def genes_of(cohort):
    """In the order of the matrix."""
    return gene_tables(cohort)["genes"].set_index("feature").reindex(cohort.features["feature"])


def least_squares(matrix, *columns):
    """Each gene's coefficient and p-value for the first column."""
    design = np.column_stack([*columns, np.ones(len(matrix))]).astype(float)
    weights, squares = np.linalg.lstsq(design, matrix)[:2]
    freedom = len(design) - design.shape[1]
    error = np.sqrt(squares / freedom * np.linalg.inv(design.T @ design)[0, 0])
    return weights[0], 2 * stats.t.sf(abs(weights[0]) / error, freedom)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_two_classes_get_the_t_test_and_the_difference_of_means(rng):
    matrix, target = rng.normal(8, 1, size=(60, 300)), np.arange(60) % 2
    matrix[:, :2] += np.outer(target, [3, -2])
    genes = gene_tables(cohort_of(matrix, target, "classification"))["genes"]
    assert list(genes)[:6] == ["gene", "rank", "direction", "effect", "stability", "fdr"]
    assert genes.loc[:1, ["gene", "rank", "direction", "stability"]].to_numpy().tolist() == [
        ["G0", 1, "higher", 1],
        ["G1", 2, "lower", 1],
    ]
    matrix = matrix[:, genes["gene"].str[1:].astype(int)]
    expected = stats.ttest_ind(matrix[target == 1], matrix[target == 0]).pvalue
    np.testing.assert_allclose(genes["p_value"], expected, rtol=1e-3)
    np.testing.assert_allclose(genes["fdr"], stats.false_discovery_control(expected), rtol=1e-3)
    np.testing.assert_allclose(genes["effect"], matrix[1::2].mean(0) - matrix[::2].mean(0), atol=1e-5)


def test_of_two_genes_with_one_t_statistic_the_one_that_varies_more_comes_first(rng):
    matrix, target = rng.normal(size=(40, 50)), np.arange(40) % 2
    matrix[:, 1] += 2 * target
    matrix[:, 0] = matrix[:, 1] / 10
    genes = genes_of(cohort_of(matrix, target, "classification"))
    assert genes["rank"]["G1"] == 1 < genes["rank"]["G0"]


def test_a_plain_tables_units_do_not_matter(rng):
    matrix, target = rng.normal(size=(40, 50)), rng.normal(size=40)
    cohort = cohort_of(matrix * 10 ** rng.uniform(-3, 3, 50), target)
    genes = genes_of(replace(cohort, features=cohort.features.assign(gene="")))
    assert genes["rank"].tolist() == stats.rankdata(stats.pearsonr(matrix.T, target, axis=1).pvalue).tolist()


def test_values_get_the_correlation_and_the_change_for_a_standard_deviation(rng):
    matrix, target = rng.normal(size=(80, 40)) * 3, rng.uniform(size=80) * 10
    genes = genes_of(cohort_of(matrix, target))
    fits = [stats.linregress(column, target) for column in stats.zscore(matrix).T]
    expected = [(fit.slope, fit.rvalue, fit.pvalue) for fit in fits]
    np.testing.assert_allclose(genes[["effect", "correlation", "p_value"]], expected, atol=1e-5)


def test_covariates_and_batch_are_adjusted_for(rng):
    age, site = rng.normal(size=90), np.arange(90) % 3
    target = (age + site - 1 + rng.normal(size=90) > 0).astype(int)
    matrix = rng.normal(size=(90, 100)) + 2 * (age + site)[:, None]
    matrix[:, 0] -= 3 * target
    columns = {"covariate:age": age, "batch": site.astype(str)}
    genes = genes_of(cohort_of(matrix, target, "classification", **columns))
    effect, p_value = least_squares(matrix, target, age, site == 1, site == 2)
    np.testing.assert_allclose(genes["effect"], effect, atol=1e-3)
    np.testing.assert_allclose(genes["p_value"], p_value, rtol=1e-2)
    assert genes.query("fdr < 0.05")[["gene", "direction"]].to_numpy().tolist() == [["G0", "lower"]]


def test_an_outcome_that_follows_from_the_batch_has_no_significant_gene(rng):
    target = np.arange(40) % 2
    matrix = rng.normal(size=(40, 30)) + 3 * target[:, None]
    genes = genes_of(cohort_of(matrix, target, "classification", batch=target.astype(str)))
    assert genes["p_value"].min() > 0.9


def test_hazard_ratios_are_those_of_cox_models(rng):
    survival = pytest.importorskip("sksurv.linear_model")
    matrix = rng.normal(size=(150, 6))
    time = np.ceil(10 * rng.exponential(np.exp(-matrix[:, 0] + 0.7 * matrix[:, 1])))
    event = rng.random(150) < 0.7
    genes = genes_of(cohort_of(matrix, np.column_stack([time, event]), "survival"))
    outcome = np.rec.fromarrays([event, time])
    expected = [
        survival.CoxPHSurvivalAnalysis().fit(each[:, None], outcome).coef_[0]
        for each in stats.zscore(matrix).T
    ]
    np.testing.assert_allclose(np.log(genes["hazard_ratio"]), expected, atol=1e-3)
    assert genes.sort_values("rank")["direction"].head(2).to_dict() == {"G0": "higher", "G1": "lower"}


def test_a_gene_that_only_echoes_a_covariate_is_no_risk(rng):
    age, own = rng.normal(size=(2, 300))
    target = np.column_stack([rng.exponential(np.exp(-age - 0.7 * own)), np.ones(300)])
    matrix = np.column_stack([age + 0.5 * rng.normal(size=300), own])
    assert genes_of(cohort_of(matrix, target, "survival"))["fdr"].max() < 1e-6
    genes = genes_of(cohort_of(matrix, target, "survival", **{"covariate:age": age}))
    assert genes["fdr"]["G0"] > 0.05 > genes["fdr"]["G1"]
    assert genes["effect"]["G1"] == pytest.approx(0.7, abs=0.15)


def test_each_of_several_classes_has_its_markers(rng):
    matrix, target = rng.normal(size=(90, 200)), np.arange(90) % 3
    matrix[:, :40] += 5 * (target == 0)[:, None]
    matrix[:, 40] -= 2 * (target == 2)
    tables = gene_tables(cohort_of(matrix, target, "classification"))
    line = tables["genes"].set_index("gene").loc["G40"]
    assert (line["contrast"], line["direction"], line["rank"]) == ("c", "lower", 41)
    expected = stats.ttest_ind(matrix[target == 2, 40], matrix[target != 2, 40]).pvalue
    assert line["p_value"] >= 3 * expected * 0.999


def test_replicates_count_once(rng):
    patients, target = rng.normal(size=(20, 50)), np.arange(20) % 2
    group = np.arange(20).repeat(rng.integers(1, 6, 20))
    matrix = patients[group] + 0.1 * rng.normal(size=(len(group), 50))
    genes = genes_of(cohort_of(matrix, target[group], "classification", group=group))
    means = pd.DataFrame(matrix).groupby(group).mean().to_numpy()
    np.testing.assert_allclose(genes["p_value"], stats.ttest_ind(means[1::2], means[::2]).pvalue, rtol=1e-3)


def test_pairs_get_the_paired_t_test(rng):
    group, target = np.divmod(np.arange(30), 2)
    matrix = 5 * rng.normal(size=(15, 50))[group] + rng.normal(size=(30, 50))
    matrix[:, 0] += 3 * target
    genes = genes_of(cohort_of(matrix, target, "classification", group=group))
    np.testing.assert_allclose(genes["p_value"], stats.ttest_rel(matrix[1::2], matrix[::2]).pvalue, rtol=1e-3)
    assert genes["rank"]["G0"] == 1


def test_gaps_do_not_dilute_an_effect_and_constants_are_left_out(rng):
    matrix, target = rng.normal(size=(60, 20)), np.arange(60) % 2
    matrix[:, 0] += 2 * target
    matrix[rng.random(60) < 0.4, 0], matrix[:, 1], matrix[:, 2] = np.nan, 7.3, np.nan
    genes = gene_tables(cohort_of(matrix, target, "classification"))["genes"].set_index("gene")
    assert genes["effect"]["G0"] == pytest.approx(
        np.nanmean(matrix[1::2, 0]) - np.nanmean(matrix[::2, 0]), 1e-4
    )
    assert len(genes.drop(["G1", "G2"], errors="ignore")) == len(genes) == 18


def screen_of(matrix, responses):
    """`responses` is (samples, drugs), with NaN where there is none."""
    sample, drug = np.nonzero(np.isfinite(responses))
    cohort, names = cohort_of(matrix, np.zeros(len(matrix))), [f"drug {k}" for k in range(responses.shape[1])]
    table = cohort.table.iloc[sample].assign(target=responses[sample, drug], treatment=np.array(names)[drug])
    return replace(cohort, table=table.reset_index(drop=True), treatments={name: [name] for name in names})


def test_a_screen_finds_genes_for_all_drugs_and_for_one(rng):
    matrix = rng.normal(size=(70, 200))
    responses = 3 * np.arange(12) + 0.5 * matrix[:, :1] + rng.normal(size=(70, 12))
    responses[:, 4] -= 1.5 * matrix[:, 1]
    responses[rng.random(responses.shape) < 0.2] = np.nan
    found = genes_of(screen_of(matrix, responses)).query("fdr < 0.05")
    assert found[["contrast", "direction"]].to_numpy().tolist() == [
        ["all treatments", "higher"],
        ["drug 4", "lower"],
    ]


def cells_of(rng, genes, marked=0.0):
    """Eight patients of unequal size and three types, one rare. Each patient's types differ in ways of their own."""
    patient = np.arange(8).repeat(rng.integers(20, 120, 8))
    kind = rng.choice(3, len(patient), p=[0.6, 0.33, 0.07])
    logs = rng.uniform(-5, 1, genes) + 0.5 * rng.normal(size=(8, 3, genes))[patient, kind]
    logs[:, 0] = marked * (kind == 1) - 1
    matrix = np.log1p(rng.poisson(np.exp(logs)))
    cohort = cohort_of(matrix, kind, "classification", group=patient)
    return replace(cohort, matrix=sparse.csr_array(cohort.matrix))


def test_sparse_cells_give_what_dense_ones_do_block_by_block(rng, monkeypatch):
    cohort = cells_of(rng, 60, marked=3)
    whole = genes_of(replace(cohort, matrix=cohort.matrix.toarray()))
    monkeypatch.setattr("priortab.data.profiles.BLOCK_VALUES", 10_000)
    monkeypatch.setattr("priortab.analysis.genes.ranking.MAX_SCORES", 1000)
    pd.testing.assert_frame_equal(genes_of(cohort), whole, rtol=1e-3)
    assert whole.query("fdr < 0.01")[["rank", "contrast", "direction"]].to_numpy().tolist() == [
        [1, "b", "higher"]
    ]


def rare_mutations(rng):
    matrix = rng.random((100, 2000)) < rng.uniform(0.005, 0.06, 2000)
    return cohort_of(matrix, (np.arange(100) < 8).astype(int), "classification")


def skewed_values(rng):
    return cohort_of(rng.lognormal(sigma=1.2, size=(60, 2000)), rng.lognormal(size=60))


def few_events(rng):
    target = np.column_stack([rng.exponential(size=80), np.arange(80) < 12])
    return cohort_of(np.log1p(rng.poisson(rng.uniform(0.02, 2, 1000), (80, 1000))), target, "survival")


def drugs_alike(rng):
    responses = rng.normal(size=(40, 1)) + rng.standard_t(3, size=(40, 5))
    return screen_of(rng.normal(size=(40, 1000)), np.where(rng.random((40, 5)) < 0.3, np.nan, responses))


@pytest.mark.parametrize(
    "draw", [rare_mutations, skewed_values, few_events, drugs_alike, lambda rng: cells_of(rng, 400)]
)
def test_without_a_true_gene_discoveries_are_rare(draw, rng, monkeypatch):
    monkeypatch.setattr("priortab.analysis.genes.table.MAX_HALVES", 1)
    runs = [gene_tables(draw(rng))["genes"] for _ in range(20)]
    assert sum(genes["fdr"].min() <= 0.05 for genes in runs) <= 3  # 4 or more has a chance of 1.6%
    assert (pd.concat(runs)["p_value"] < 0.001).mean() < 0.0015


def test_two_extreme_samples_do_not_put_a_gene_first(rng):
    matrix, target = rng.normal(size=(50, 500)), rng.normal(size=50)
    target[:2] = 6
    matrix[:2, 0] = 40
    matrix[:, 1] += 0.8 * target
    assert abs(stats.pearsonr(matrix[:, 0], target)[0]) > 0.7
    assert genes_of(cohort_of(matrix, target))["rank"]["G1"] == 1


def test_a_plain_t_test_would_not_pass_for_rare_mutations(rng):
    cohort = rare_mutations(rng)
    matrix = cohort.matrix[:, cohort.matrix.any(axis=0)]
    assert (least_squares(matrix, cohort.target)[1] < 0.001).mean() > 0.005


def test_a_matrix_of_constants_gives_an_empty_list():
    tables = gene_tables(cohort_of(np.ones((20, 5)), np.arange(20.0)))
    assert tables["genes"].empty
    assert tables["top_gene_values"].empty


def test_a_screen_of_survival_times_finds_the_gene_that_one_drug_depends_on(rng):
    matrix = rng.normal(size=(80, 30))
    risk = np.arange(4.0) - 1.5 * np.outer(matrix[:, 3], [0, 0, 1, 0])
    cohort = screen_of(matrix, rng.exponential(np.exp(-risk)))
    genes = gene_tables(replace(cohort, task_name="survival", table=cohort.table.assign(event=1)))["genes"]
    assert genes.loc[0, ["gene", "contrast", "direction"]].tolist() == ["G3", "drug 2", "lower"]
    assert genes["hazard_ratio"][0] < 0.5
