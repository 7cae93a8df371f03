"""ComplEx, trained with negatives shared across a batch, and judged by PyKEEN on held-out edges."""

import logging
from collections.abc import Iterator

import numpy as np
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ComplEx
from pykeen.triples import CoreTriplesFactory
from torch import Tensor

from priortab.config.priors import EmbeddingConfig
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph
from priortab.progress import Progress

NEGATIVES = 256
HELD_OUT = 1000
PENALTY = 0.005

log = logging.getLogger(__name__)


def embed(graph: Graph, config: EmbeddingConfig, device: str = "cpu") -> tuple[Embedding, dict[str, float]]:
    """The embedding and its quality. The held-out edges join for one last pass, after they are scored."""
    triples, directed = triples_of(graph)
    held_out = hold_out(triples, config.seed)
    trainer, progress = Trainer(len(graph.nodes), int(triples[:, 1].max()) + 1, config, device), Progress()
    for epoch in range(config.epochs):
        for done in trainer.epoch(triples[~held_out], directed[~held_out]):
            progress(f"epoch {epoch + 1} of {config.epochs}, {done:.0%}")
    quality = evaluate(trainer.as_pykeen(triples), triples[held_out], known_triples(triples, directed))
    log.info("held-out edges: %s", quality)
    for done in trainer.epoch(triples, directed):
        progress(f"last pass, {done:.0%}")
    return Embedding(graph.nodes["id"].tolist(), trainer.nodes.cpu().numpy()), quality


def triples_of(graph: Graph) -> tuple[Tensor, Tensor]:
    """(edges, 3) head, relation and tail numbers, and which edges are directed."""
    edges = graph.edges.drop_duplicates(["head", "relation", "tail"])
    relation = np.unique(edges["relation"].to_numpy(str), return_inverse=True)[1]
    triples = np.column_stack([edges["head"], relation, edges["tail"]])
    return torch.as_tensor(triples, dtype=torch.int64), torch.tensor(edges["directed"].to_numpy(bool))


def known_triples(triples: Tensor, directed: Tensor) -> Tensor:
    return torch.cat([triples, triples[~directed].flip(1)])


def hold_out(triples: Tensor, seed: int) -> Tensor:
    """A random few edges, among those whose ends both have other edges to learn from."""
    ends = triples[:, [0, 2]]
    eligible = torch.nonzero((torch.bincount(ends.ravel())[ends] > 1).all(dim=1))[:, 0]
    order = torch.randperm(len(eligible), generator=torch.Generator().manual_seed(seed))
    chosen = eligible[order[: min(HELD_OUT, len(triples) // 20)]]
    return torch.zeros(len(triples), dtype=torch.bool).index_fill_(0, chosen, True)


def evaluate(model: ComplEx, held_out: Tensor, known: Tensor) -> dict[str, float]:
    """Filtered ranks of heads and tails among all nodes."""
    if not len(held_out):
        return {"held_out_edges": 0, "mrr": np.nan, "hits_at_10": np.nan}
    # Only edges that share an end with a held-out one can be filtered; PyKEEN scans them for every batch.
    known = known[torch.isin(known[:, 0], held_out[:, 0]) | torch.isin(known[:, 2], held_out[:, 2])]
    evaluator = RankBasedEvaluator(metrics=["mrr", "hits@k"], add_defaults=False)
    result = evaluator.evaluate(
        model, held_out, batch_size=128, additional_filter_triples=known, use_tqdm=False
    )
    scores = {"mrr": result.get_metric("mrr"), "hits_at_10": result.get_metric("hits@10")}
    return {"held_out_edges": len(held_out)} | scores


class FastComplEx(ComplEx):
    """Scores all nodes by one matrix product. PyKEEN's broadcast takes minutes and gigabytes on a CPU."""

    def score_t(self, hr_batch: Tensor, **_: object) -> Tensor:
        nodes, relations = self.entity_representations[0](), self.relation_representations[0]()
        return _real(nodes[hr_batch[:, 0]] * relations[hr_batch[:, 1]]) @ _real(nodes).T

    def score_h(self, rt_batch: Tensor, **_: object) -> Tensor:
        nodes, relations = self.entity_representations[0](), self.relation_representations[0]()
        return _real(nodes[rt_batch[:, 1]] * relations[rt_batch[:, 0]].conj()) @ _real(nodes).T


class Trainer:
    """Softmax loss against shared negatives, with row-wise Adagrad on the rows that a batch touches.

    Gradients are written out by hand, so a step is three matrix products and no pass over the whole table.
    """

    def __init__(self, nodes: int, relations: int, config: EmbeddingConfig, device: str) -> None:
        self.rate, self.generator = config.learning_rate, torch.Generator().manual_seed(config.seed)
        width = config.dimensions + config.dimensions % 2
        self.nodes = (torch.randn(nodes, width, generator=self.generator) * 0.01).to(device)
        phases = torch.rand(relations, width // 2, generator=self.generator) * 2 * torch.pi
        self.relations = _real(torch.polar(torch.ones_like(phases), phases)).to(device)
        self.node_history, self.relation_history = (
            torch.zeros(n, 1, device=device) for n in (nodes, relations)
        )

    def epoch(self, triples: Tensor, directed: Tensor) -> Iterator[float]:
        """One pass, yielding the share done. Each edge predicts one of its ends, drawn at random."""
        order = torch.randperm(len(triples), generator=self.generator)
        backwards = torch.rand(len(triples), generator=self.generator) < 0.5
        triples = torch.where(backwards[:, None], triples.flip(1), triples)[order].to(self.nodes.device)
        # Re(h r conj(t)) = Re(t conj(r) conj(h)). An undirected edge holds both ways with r itself.
        conjugate = (backwards & directed)[order].to(self.nodes.device)
        size = int(np.clip(len(triples) // 64, 16, 1024))
        for start in range(0, len(triples), size):
            self._step(triples[start : start + size], conjugate[start : start + size])
            yield start / len(triples)

    def _step(self, batch: Tensor, conjugate: Tensor) -> None:
        negatives = torch.randint(len(self.nodes), (NEGATIVES,), generator=self.generator).to(batch.device)
        rows = torch.cat([batch[:, 0], batch[:, 2], negatives])
        vectors = self.nodes.index_select(0, rows)
        head, tail, wrong = vectors.split([len(batch), len(batch), NEGATIVES])
        relation = _complex(_conjugate(self.relations.index_select(0, batch[:, 1]), conjugate))
        query = _real(_complex(head) * relation)
        errors = torch.cat([(query * tail).sum(dim=1, keepdim=True), query @ wrong.T], dim=1).softmax(dim=1)
        on_tail, on_wrong = errors[:, :1] - 1, errors[:, 1:]
        by_query = _complex(torch.addmm(on_tail * tail, on_wrong, wrong))
        by_node = torch.cat([_real(by_query * relation.conj()), on_tail * query, on_wrong.T @ query])
        by_node[: 2 * len(batch)].add_(vectors[: 2 * len(batch)], alpha=PENALTY)
        by_relation = _real(by_query * _complex(head).conj()).add_(_real(relation), alpha=PENALTY / 10)
        self._update(self.nodes, self.node_history, rows, by_node)
        self._update(self.relations, self.relation_history, batch[:, 1], _conjugate(by_relation, conjugate))

    def _update(self, table: Tensor, history: Tensor, rows: Tensor, gradient: Tensor) -> None:
        history.index_add_(
            0, rows, torch.linalg.vector_norm(gradient, dim=1, keepdim=True) ** 2 / table.shape[1]
        )
        table.index_add_(0, rows, gradient.mul_(-self.rate * (history[rows] + 1e-12).rsqrt()))

    def as_pykeen(self, triples: Tensor) -> ComplEx:
        """PyKEEN's model with these vectors."""
        factory = CoreTriplesFactory(triples, len(self.nodes), len(self.relations))
        model = FastComplEx(
            triples_factory=factory, embedding_dim=self.nodes.shape[1] // 2, regularizer=None, random_seed=0
        )
        tables = (*model.entity_representations, *model.relation_representations)
        for table, vectors in zip(tables, (self.nodes, self.relations), strict=True):
            next(table.parameters()).data = vectors
        return model.to(self.nodes.device)


def _complex(vectors: Tensor) -> Tensor:
    return torch.view_as_complex(vectors.unflatten(1, (-1, 2)))


def _real(vectors: Tensor) -> Tensor:
    return torch.view_as_real(vectors).flatten(1)


def _conjugate(vectors: Tensor, which: Tensor) -> Tensor:
    """In place, for the rows where `which` holds."""
    vectors[:, 1::2] *= 1 - 2 * which[:, None].to(vectors.dtype)
    return vectors
