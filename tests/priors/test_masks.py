import numpy as np
import pytest
from scipy import sparse

from planted import module_prior
from priortab.config.masks import WalksMask
from priortab.errors import InputError
from priortab.priors import walks
from priortab.priors.masks import gene_set_mask
from priortab.priors.prior import Prior


def test_sets_are_bounded_by_their_measured_genes_and_identical_ones_merge():
    sets = {"broad": "ABXY", "narrow": "AB", "tiny": "CX", "huge": "ABCD", "other": "BC"}
    membership, names, account = gene_set_mask(sets, list("ABCD"), 2, 3)
    assert names == ["narrow", "other"]
    assert membership.toarray().tolist() == [[1, 0], [1, 1], [0, 1], [0, 0]]
    assert account.table().set_index("what")["names"]["genes"] == "D"


def test_sets_that_match_no_gene_are_refused():
    with pytest.raises(InputError, match="same identifiers"):
        gene_set_mask({"set": ["Trp53", "Myc"]}, ["TP53", "MYC"], 1, 9)


def test_a_genes_expression_and_mutation_share_its_sets_even_when_shuffled():
    prior = Prior(
        np.tile(np.arange(20), 2), np.arange(40) // 20, membership=sparse.eye_array(20, format="csr")
    )
    mask = prior.shuffled(np.random.default_rng(0)).mask().toarray()
    assert (mask[:, :20] == mask[:, 20:]).all()
    assert (mask != prior.mask().toarray()).any()


def test_shuffling_keeps_the_structure_and_leaves_a_drug_with_no_node_without_one():
    prior = module_prior(np.sqrt(np.arange(49)).astype(int), 8, np.random.default_rng(0))
    shuffled = prior.shuffled(np.random.default_rng(1))
    before, after = (each.feature_neighbours().sum(axis=1).tolist() for each in (prior, shuffled))
    assert before != after
    assert sorted(before) == sorted(after)
    assert sorted(shuffled.drug_embedding[:, 0]) == sorted(prior.drug_embedding[:, 0])
    assert (shuffled.drug_embedding != prior.drug_embedding).any()
    assert not shuffled.drug_embedding[-1].any()


def correlated():
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], 20)
    blocks = rng.normal(size=(200, 4)).repeat(5, axis=1) * signs + 0.6 * rng.normal(size=(200, 20))
    return np.hstack([blocks, rng.normal(size=(200, 1))]).astype(np.float32)


def test_the_feature_graph_in_blocks_equals_the_whole_correlation_matrix(monkeypatch):
    monkeypatch.setattr(walks, "BLOCK", 8)
    matrix, train = correlated(), np.arange(150)
    expected = (np.abs(np.corrcoef(matrix[train].T)) > 0.5) & ~np.eye(21, dtype=bool)
    assert (walks.feature_graph(matrix, train, 0.5, np.random.default_rng(0)).toarray() == expected).all()


def test_walks_stay_among_correlated_features_and_an_isolated_one_keeps_a_unit():
    mask = walks.walk_mask(correlated(), np.arange(200), WalksMask(), np.random.default_rng(0)).toarray()
    assert all(len(set(np.flatnonzero(unit) // 5)) == 1 for unit in mask.T)
    assert mask.any(axis=1).all()
    assert mask[20].sum() == 1


def test_second_order_steps_follow_node2vecs_weights():
    """From 0 through 1: back to 0 weighs 1/p, on to 2 (a neighbour of 0) weighs 1, and out to 3 weighs 1/q."""
    graph = sparse.csr_array(np.array([[0, 1, 1, 0], [1, 0, 1, 1], [1, 1, 0, 0], [0, 1, 0, 0]], bool))
    drawn = walks.walk(
        graph, np.zeros(40_000, int), WalksMask(p=2, q=0.25, steps=2), np.random.default_rng(0)
    )
    third = drawn[drawn[:, 1] == 1, 2]
    assert np.bincount(third) / len(third) == pytest.approx(np.array([0.5, 0, 1, 4]) / 5.5, abs=0.01)


def test_walks_among_very_many_features_still_follow_their_modules(monkeypatch):
    monkeypatch.setattr(walks, "MAX_PAIRS", 1)
    monkeypatch.setattr(walks, "MIN_GROUP", 200)
    rng = np.random.default_rng(0)
    module = rng.permutation(2000) // 20
    matrix = (2 * rng.normal(size=(100, 100))[:, module] + rng.normal(size=(100, 2000))).astype(np.float32)
    mask = walks.walk_mask(matrix, np.arange(100), WalksMask(threshold=0.65), rng)
    units = sparse.lil_array(mask.T).rows
    assert all(len(set(module[unit])) == 1 for unit in units)
    assert len({feature for unit in units if len(unit) > 1 for feature in unit}) > 0.9 * len(module)
    graph = walks.feature_graph(matrix, np.arange(100), 0.65, rng).toarray()
    assert graph.any() and (np.abs(np.corrcoef(matrix.T))[graph] > 0.649).all()
