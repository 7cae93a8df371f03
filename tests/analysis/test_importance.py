from functools import cache
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from cohorts import cohort_of, cross_validate, fitter_of
from priortab.analysis.enrichment import GENE_LIST, enrich, enrich_lists, top_lists
from priortab.analysis.importance import rank_features, rank_units
from priortab.priors.masks import measured_sets

GENES, SETS = 2000, 300
NO_GENES = pd.DataFrame({"feature": [], "fdr": []})


@cache
def membership():
    """As in GO, some genes are in a hundred times more sets than others. Set 0 is genes 0 to 19."""
    rng = np.random.default_rng(0)
    member = rng.random((GENES, SETS)) < np.exp(rng.uniform(-7, -2, GENES))[:, None]
    member[:, 0] = np.arange(GENES) < 20
    return sparse.csr_array(member.astype(np.uint8))


def comparison_of(model, **signal):
    """Of a model that is slightly ahead of each featureless one, with the verdict on the signal beyond that."""
    lines = {"model": model, "against": list(signal), "metric": "auroc", "signal": list(signal.values())}
    return pd.DataFrame(lines | {"difference": 0.01, "verdict": "unclear"})


def study(signal):
    rng = np.random.default_rng(1)
    matrix, target = rng.normal(size=(120, GENES)), np.arange(120) % 2
    matrix[:, :20] += signal * target[:, None]
    cohort = cohort_of(matrix, target, "classification")
    fitter = fitter_of(cohort, "stabnet", {"membership": membership()}, epochs=15, patience=None)
    fits = cross_validate(fitter, ranked=True)
    ranking = rank_features(fits, cohort.features)
    sets = {
        f"set {k}": [f"G{j}" for j in np.flatnonzero(column)]
        for k, column in enumerate(membership().T.toarray())
    }
    proven = comparison_of("stabnet", naive="better")
    return (
        ranking,
        rank_units(fits, {"stabnet": list(sets)}),
        enrich_lists(top_lists(NO_GENES, ranking, proven), cohort.features, {"sets": sets})[0],
    )


def test_under_random_labels_the_ranking_ignores_annotation_and_nothing_is_enriched():
    ranking, _, enrichment = study(signal=0)
    degree = membership().sum(axis=1)[ranking["gene"].str[1:].astype(int)]
    assert stats.spearmanr(ranking["importance"], degree)[0] > 0.3  # the raw weights do follow it
    assert abs(stats.spearmanr(ranking["score"], degree)[0]) < 0.1
    assert stats.mannwhitneyu(degree[:100], degree[100:]).pvalue > 0.01
    assert enrichment["adjusted_p_value"].min() > 0.05


def test_planted_genes_and_their_pathway_come_first():
    ranking, units, enrichment = study(signal=1.5)
    planted = ranking["gene"].str[1:].astype(int) < 20
    assert planted.head(100).sum() >= 16
    assert ranking["stability"][planted].mean() > 0.7
    assert units["gene_set"].iloc[0] == enrichment["gene_set"].iloc[0] == "set 0"


def test_enrichment_is_the_hypergeometric_test_corrected_over_all_eligible_sets():
    genes = [f"Gene{j}" for j in range(200)]
    sets = {
        "hit": [*genes[:8], *genes[100:112], "unmeasured"],
        "touched": genes[9:40],
        "missed": genes[50:90],
    }
    table = enrich(genes[:10], genes, measured_sets(sets | {"too small": genes[:2]}, genes, 5, 500))
    expected = [
        sum(comb(20, k) * comb(180, 10 - k) for k in (8, 9, 10)) / comb(200, 10),
        1 - comb(169, 10) / comb(200, 10),
    ]
    assert table["gene_set"].tolist() == ["hit", "touched"]
    assert table["p_value"].tolist() == pytest.approx(expected)
    assert table["adjusted_p_value"][0] == pytest.approx(3 * expected[0])


def test_without_a_signal_no_model_is_tested_for_enrichment():
    ranking = pd.DataFrame({"model": "ridge", "feature": ["G0", "G1"], "excess": 1.0})
    for verdict, is_tested in [("better", True), ("unclear", False)]:
        comparison = comparison_of("ridge", naive=verdict)
        assert ("ridge" in top_lists(NO_GENES, ranking, comparison)) == is_tested


def test_a_model_that_owes_its_skill_to_the_covariates_is_not_tested_for_enrichment():
    ranking = pd.DataFrame({"model": "ridge", "feature": ["G0", "G1"], "excess": 1.0})
    for verdict, is_tested in [("better", True), ("unclear", False)]:
        comparison = comparison_of("ridge", naive="better", covariates_only=verdict)
        assert ("ridge" in top_lists(NO_GENES, ranking, comparison)) == is_tested


def test_only_significant_genes_are_tested_for_enrichment_and_keep_their_own_names():
    names = [f"Gene{j}" for j in range(100)]
    features = pd.DataFrame({"feature": names, "gene": map(str.upper, names), "modality": "expression"})
    genes = pd.DataFrame({"feature": names, "fdr": np.where(np.arange(100) < 4, 0.01, 0.2)})
    lists = top_lists(
        genes, pd.DataFrame(columns=["model", "feature", "excess"]), comparison_of("ridge", naive="better")
    )
    sets = {"sets": {"top": features["gene"][:10]}}
    (line,) = enrich_lists(lists, features, sets)[0].itertuples()
    assert (line.model, line.genes) == (GENE_LIST, "Gene0, Gene1, Gene2, Gene3")


@pytest.mark.parametrize("model", ["joint", "ridge"])
def test_a_linear_model_is_ranked_without_another_fit(model):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(60, 50))
    cohort = cohort_of(matrix, matrix[:, 7] + rng.normal(scale=0.3, size=60))
    fits = cross_validate(fitter_of(cohort, model), ranked=True)
    assert "feature_null" not in fits[0].arrays
    assert rank_features(fits, cohort.features).loc[0, ["gene", "stability"]].tolist() == ["G7", 1]


@pytest.mark.parametrize("seed", range(3))
def test_enrichment_agrees_with_scipy(seed):
    rng, genes = np.random.default_rng(seed), [f"G{j}" for j in range(120)]
    sets = {f"set {n}": np.sort(rng.choice(120, rng.integers(5, 115), replace=False)) for n in range(40)}
    table = enrich(genes[:30], genes, sets)
    expected = stats.hypergeom.sf(table["overlap"] - 1, 120, table["size"], 30)
    np.testing.assert_allclose(table["p_value"], expected, rtol=1e-9)
    padded = np.r_[expected, np.ones(40 - len(table))].clip(0, 1)
    np.testing.assert_allclose(table["adjusted_p_value"], stats.false_discovery_control(padded)[: len(table)])
