import numpy as np
import pandas as pd
import torch
from pykeen.models import ComplEx

from priortab.config.priors import EmbeddingConfig
from priortab.priors.alignment import align_graph
from priortab.priors.complex import Trainer, embed, triples_of
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph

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
    embedding, quality = embed(communities(), CONFIG)
    assert quality["hits_at_10"] > 0.8  # chance is 10 in 300
    embed(communities(), CONFIG)[0].save(tmp_path / "again")
    again = Embedding.load(tmp_path / "again")
    assert again.nodes == embedding.nodes
    np.testing.assert_array_equal(again.vectors, embedding.vectors)


def test_scores_of_all_nodes_equal_pykeens_own():
    triples, directed = triples_of(communities(4))
    trainer = Trainer(40, 2, CONFIG, "cpu")
    list(trainer.epoch(triples, directed))
    model = trainer.as_pykeen(triples)
    torch.testing.assert_close(model.score_t(triples[:, :2]), ComplEx.score_t(model, triples[:, :2]))
    torch.testing.assert_close(model.score_h(triples[:, 1:]), ComplEx.score_h(model, triples[:, 1:]))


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
