from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from cohorts import cohort_of
from planted import outcome
from priortab.analysis.pathways.activity import WEIGHT, cohort_activity, ssgsea
from priortab.analysis.pathways.leaders import running_sums
from priortab.analysis.pathways.sets import MeasuredSets
from priortab.analysis.pathways.table import leading_sets, pathway_table

SIZE, MODULES = 20, 15


def genes(start, stop):
    return [f"G{number}" for number in range(start, stop)]


SETS = {f"set {number}": genes(SIZE * number, SIZE * (number + 1)) for number in range(MODULES)}


def modules(samples, rng):
    """Each set's genes are expressed together, which is what misleads a test that permutes genes."""
    return rng.normal(size=(samples, MODULES * SIZE)) + 0.5 * rng.normal(size=(samples, MODULES)).repeat(
        SIZE, 1
    )


def planted(effect, rng):
    """Set 0 rises with the effect, most of all its gene G3, and set 1 falls."""
    matrix = modules(len(effect), rng)
    matrix[:, :SIZE] += 0.8 * effect[:, None]
    matrix[:, 3] += 2 * effect
    matrix[:, SIZE : 2 * SIZE] -= 0.8 * effect[:, None]
    return matrix


def sets_of(cohort, sets=SETS):
    return MeasuredSets.of(cohort.features, {"mine": sets})


def table_of(cohort, sets=SETS):
    return pathway_table(cohort, sets_of(cohort, sets)).set_index("gene_set")


def two_classes(seed=0):
    target = np.arange(60) % 2
    return cohort_of(planted(2.0 * target, np.random.default_rng(seed)), target, "classification")


@pytest.mark.parametrize("task", ["classification", "regression", "survival"])
def test_planted_sets_come_first_with_their_directions_and_leading_genes(task):
    rng = np.random.default_rng(0)
    effect = rng.normal(size=150)
    table = table_of(cohort_of(planted(effect, rng), outcome(task, effect, 2, rng), task))
    assert table["direction"][:2].to_dict() == {"set 0": "higher", "set 1": "lower"}
    assert table["stands_out"][:2].all() and table["fdr"][:2].max() < 1e-4
    assert table.loc["set 0", "leading_genes"].startswith("G3, ")


def test_it_is_the_t_test_of_the_mean_z_score():
    cohort = two_classes()
    scores = stats.zscore(cohort.matrix).reshape(60, MODULES, SIZE).mean(axis=2)
    expected = stats.ttest_ind(scores[1::2], scores[::2]).pvalue
    table = table_of(cohort).loc[list(SETS)]
    np.testing.assert_allclose(table["p_value"], expected, rtol=1e-2)
    np.testing.assert_allclose(table["fdr"], stats.false_discovery_control(expected), rtol=1e-2)
    np.testing.assert_allclose(table["effect"], scores[1::2].mean(0) - scores[::2].mean(0), atol=1e-4)


def test_each_class_and_each_treatment_gets_its_own_set():
    rng, target = np.random.default_rng(0), np.arange(90) % 3
    matrix = modules(90, rng)
    matrix[target == 2, :SIZE] -= 2
    first = table_of(cohort_of(matrix, target, "classification")).iloc[0]
    assert (first.name, first["contrast"], first["direction"]) == ("set 0", "c", "lower")

    cohort, drugs = cohort_of(matrix, rng.normal(size=90)), ["x", "y", "z"]
    rows = pd.concat([cohort.table.assign(treatment=drug, target=rng.normal(size=90)) for drug in drugs])
    rows.loc[rows["treatment"] == "y", "target"] += 3 * matrix[:, SIZE : 2 * SIZE].mean(axis=1)
    screen = replace(cohort, table=rows.reset_index(drop=True), treatments={drug: [drug] for drug in drugs})
    first = table_of(screen).iloc[0]
    assert (first.name, first["contrast"], first["direction"]) == ("set 1", "y", "higher")


def test_noise_with_correlated_genes_seldom_gives_a_set():
    rng, target = np.random.default_rng(0), np.arange(40) % 2
    tables = [table_of(cohort_of(modules(40, rng), target, "classification")) for _ in range(40)]
    assert sum(table["fdr"].min() <= 0.05 for table in tables) <= 5
    assert stats.kstest(pd.concat(tables)["p_value"], "uniform").pvalue > 0.01


@pytest.mark.parametrize("column", ["batch", "covariate:site"])
def test_a_set_that_only_follows_a_batch_or_covariate_is_not_found(column):
    rng, site = np.random.default_rng(0), np.arange(120) % 2
    matrix, target = planted(3.0 * site, rng), 2 * site + rng.normal(size=120)
    assert table_of(cohort_of(matrix, target)).loc["set 0", "fdr"] < 1e-6
    assert table_of(cohort_of(matrix, target, **{column: site.astype(str)})).loc["set 0", "fdr"] > 0.05


def test_copies_of_a_patient_are_no_further_evidence():
    once = two_classes()
    patient = np.arange(60).repeat(3)
    thrice = cohort_of(once.matrix[patient], once.target[patient], "classification", group=patient)
    np.testing.assert_allclose(table_of(thrice)["p_value"], table_of(once)["p_value"], rtol=1e-2)


def test_a_set_that_one_batch_lacks_is_tested_in_the_others():
    cohort, batch = two_classes(), np.arange(60) // 30
    matrix = cohort.matrix + 50 * batch[:, None]
    matrix[:30, :SIZE] = np.nan
    line = table_of(cohort_of(matrix, cohort.target, "classification", batch=batch)).loc["set 0"]
    assert line["direction"] == "higher" and line["fdr"] < 1e-3


def test_each_cohort_gets_its_own_effect():
    cohort, name = two_classes(), np.repeat(["a", "b", "c"], 20)
    cohort.matrix[:20, :SIZE] = np.nan
    cohort.matrix[40:, SIZE : 2 * SIZE] *= -0.5
    table = table_of(cohort_of(cohort.matrix, cohort.target, "classification", batch=name, cohort=name))
    assert table.loc[["set 0", "set 1"], ["cohorts", "agree"]].to_numpy().tolist() == [[2, 2], [3, 2]]
    assert table.loc["set 1", "effect_in_a"] < 0 < table.loc["set 1", "effect_in_c"]


def test_only_a_set_beyond_the_shift_of_all_genes_stands_out():
    rng, target = np.random.default_rng(0), np.arange(100) % 2
    matrix = modules(100, rng) + target[:, None]
    matrix[:, :SIZE] += 2 * target[:, None]
    table = table_of(cohort_of(matrix, target, "classification"))
    assert (table["fdr"] < 0.05).all()
    assert table.index[table["stands_out"]].tolist() == ["set 0"]


def test_near_duplicates_fold_into_one_set():
    table = table_of(two_classes(), SETS | {"most of 0": genes(5, 24), "a corner of 0": genes(18, 60)})
    assert table.loc[["set 0", "most of 0", "set 1"], "folded_into"].tolist() == ["", "set 0", ""]
    assert "most of 0" not in leading_sets(table).index


def test_the_first_modality_with_sets_is_used_and_sparse_values_give_the_same():
    cohort = two_classes()
    features = pd.concat(
        [cohort.features.assign(gene="", modality="cpg"), cohort.features], ignore_index=True
    )
    both = replace(
        cohort, features=features, matrix=sparse.csr_array(np.hstack([-cohort.matrix, cohort.matrix]))
    )
    pd.testing.assert_frame_equal(table_of(both), table_of(cohort), rtol=1e-3)


def test_sets_with_no_measured_or_varying_gene_give_empty_tables():
    cohort = two_classes()
    assert table_of(cohort, {"other": list("abcdef")}).empty
    assert table_of(replace(cohort, matrix=np.ones_like(cohort.matrix))).empty
    assert cohort_activity(cohort, sets_of(cohort, {"other": list("abcdef")})).empty


def ssgsea_by_gseapy(values, sets):
    import gseapy

    samples = [f"sample {number}" for number in range(len(values))]
    frame = pd.DataFrame(values.T, [f"G{gene}" for gene in range(values.shape[1])], samples)
    members = {f"set {row}": frame.index[sets.members(row)].tolist() for row in range(len(sets))}
    result = gseapy.ssgsea(frame, members, min_size=1, max_size=len(frame), weight=WEIGHT, threads=1).res2d
    return result.pivot(index="Name", columns="Term", values="ES").loc[samples, list(members)].to_numpy(float)


def test_the_sums_give_gseapys_scores_even_with_ties():
    cohort = two_classes()
    values, sets = cohort.matrix[:5].round(1).clip(0).astype(float), sets_of(cohort)
    np.testing.assert_allclose(ssgsea(values, sets), ssgsea_by_gseapy(values, sets), atol=1e-6)


def test_activity_follows_the_planted_set_and_is_missing_where_its_genes_are():
    cohort = two_classes()
    cohort.matrix[0, :11], cohort.matrix[2, :5] = np.nan, np.nan
    scores = cohort_activity(cohort, sets_of(cohort)).set_index("gene_set").loc["set 0"].drop("library")
    assert scores.index[scores.isna()].tolist() == ["S0"]
    assert stats.pearsonr(scores[1:].astype(float), cohort.target[1:])[0] > 0.6


def test_the_running_sum_is_that_of_gsea():
    cohort = two_classes()
    leaders = table_of(cohort).loc[["set 0"]].reset_index()
    curve = running_sums(cohort, sets_of(cohort), leaders)
    correlation = stats.pearsonr(cohort.matrix, cohort.target[:, None], axis=0)[0]
    order = np.argsort(-correlation)
    weights = abs(correlation[order]) * (order < SIZE)
    expected = np.r_[0, np.cumsum(weights / weights.sum() - (order >= SIZE) / (len(order) - SIZE))]
    drawn = np.interp(np.arange(len(expected)), curve["rank"], curve["running_sum"])
    np.testing.assert_allclose(drawn, expected, atol=1e-4)
    assert set(curve["gene"]) == {"", *SETS["set 0"]}
