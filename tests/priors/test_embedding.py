import numpy as np
import pandas as pd
import pytest

from priortab.config.priors import EmbeddingConfig
from priortab.errors import InputError
from priortab.priors.alignment import align_graph
from priortab.priors.complex import Trainer, embed, evaluate, known_triples, quality, triples_of
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph
from priortab.stages import graphs
from priortab.stages.validation import check

CONFIG = EmbeddingConfig(dimensions=32, epochs=10)


def communities(count=30, size=10):
    """Cliques of genes; each clique also points at the next one's first gene."""
    nodes = pd.DataFrame({"id": [f"gene:G{j}" for j in range(count * size)], "type": "gene", "name": ""})
    edges = [(j, k, "binds", False) for k in range(len(nodes)) for j in range(k - k % size, k)]
    edges += [(j, (j // size + 1) % count * size, "activates", True) for j in range(len(nodes))]
    return Graph(
        nodes, pd.DataFrame(edges, columns=["head", "tail", "relation", "directed"]).assign(source="test")
    )


def test_held_out_edges_of_planted_communities_are_predicted_and_the_seed_fixes_the_result(tmp_path):
    embedding, checkpoint = embed(communities(), CONFIG)
    assert quality(communities(), checkpoint)["hits_at_10"] > 0.8  # chance is 10 in 300
    assert not np.allclose(checkpoint["nodes"], embedding.vectors)  # it has not learned the held-out edges
    embed(communities(), CONFIG)[0].save(tmp_path / "again")
    again = Embedding.load(tmp_path / "again")
    assert again.nodes == embedding.nodes
    np.testing.assert_array_equal(again.vectors, embedding.vectors)


@pytest.mark.parametrize("model", ["transe", "ComplEx"])
def test_a_pykeen_model_predicts_held_out_edges_and_is_cached(model, tmp_path):
    communities(12, 8).save(tmp_path)
    config = EmbeddingConfig(model=model, dimensions=32, epochs=2)
    folder = graphs.embed_graph(config, tmp_path, lambda: "cpu")
    assert graphs.embed_graph(config, tmp_path, lambda: pytest.fail("trained again")) == folder
    ranks = graphs.graph_table(
        graphs.evaluate_embedding(tmp_path, folder / graphs.CHECKPOINT), "embedding_quality"
    )
    assert ranks.loc[0, "hits_at_10"] > 0.6  # chance is about 10 in 96
    vectors = Embedding.load(folder / graphs.EMBEDDING).standardised(np.arange(96))
    likeness, is_same_clique = np.corrcoef(vectors), np.kron(np.eye(12), np.ones((8, 8))) - np.eye(96) > 0
    assert vectors.shape == (96, 32) and likeness[is_same_clique].mean() > 0.2


def test_a_wrong_pykeen_model_or_option_is_named(tmp_path):
    experiment = {"dataset": "made", "task": "classification", "target": "label", "graph": "core"}
    config = {"datasets": {"made": {"reader": "simulation"}}, "experiments": {"mine": experiment}}
    with pytest.raises(InputError, match=r'core.embedding.model: PyKEEN has no model "Rotatee".*"RotatE"'):
        check(config | {"graphs": {"core": {"embedding": {"model": "Rotatee"}}}})
    communities(3).save(tmp_path)
    with pytest.raises(InputError, match=r"could not make TransE.*'nrom'.*embedding.options"):
        graphs.embed_graph(EmbeddingConfig(model="TransE", options={"nrom": 2}), tmp_path, lambda: "cpu")


def test_ranks_equal_those_of_pykeens_model_and_evaluator():
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.models import ComplEx
    from pykeen.triples import CoreTriplesFactory

    triples, directed = triples_of(communities(6))
    trainer, known = Trainer(60, 2, CONFIG, "cpu"), known_triples(triples, directed)
    list(trainer.epoch(triples[1::2], directed[1::2]))
    model = ComplEx(triples_factory=CoreTriplesFactory(triples, 60, 2), embedding_dim=16, random_seed=0)
    tables = (*model.entity_representations, *model.relation_representations)
    for table, vectors in zip(tables, (trainer.nodes, trainer.relations), strict=True):
        next(table.parameters()).data = vectors
    theirs = RankBasedEvaluator().evaluate(
        model, triples[::2], additional_filter_triples=known, batch_size=64, use_tqdm=False
    )
    ours = evaluate(trainer.nodes, trainer.relations, triples[::2], known)
    assert 0.2 < ours["hits_at_10"] < 1
    assert ours["mrr"] == pytest.approx(theirs.get_metric("mrr"), abs=1e-4)
    assert ours["hits_at_10"] == pytest.approx(theirs.get_metric("hits@10"))


def test_neighbours_are_the_measured_genes_joined_in_either_direction():
    graph = communities(3)
    embedding = Embedding(graph.nodes["id"].tolist(), np.random.default_rng(0).normal(size=(30, 4)))
    aligned = align_graph(graph, embedding, ["G10", "G1", "G2", "G25"], [])
    assert aligned["neighbours"].toarray().tolist() == [
        [0, 1, 1, 0],
        [1, 0, 1, 0],
        [1, 1, 0, 0],
        [0, 0, 0, 0],
    ]
