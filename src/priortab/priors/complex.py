"""ComplEx, trained with negatives shared across a batch, and judged on held-out edges."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from priortab.config.priors import EmbeddingConfig
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph
from priortab.progress import Progress

NEGATIVES = 256
HELD_OUT = 1000
RANKED_AT_ONCE = 100
PENALTY = 0.005


def embed(
    graph: Graph, config: EmbeddingConfig, device: str = "cpu"
) -> tuple[Embedding, dict[str, np.ndarray]]:
    """Learn the embedding. Also return, for `quality`, a checkpoint from before the held-out edges were learned."""
    triples, directed = triples_of(graph)
    held_out = hold_out(triples, config.seed)
    trainer, progress = Trainer(len(graph.nodes), int(triples[:, 1].max()) + 1, config, device), Progress()
    for epoch in range(config.epochs):
        for done in trainer.epoch(triples[~held_out], directed[~held_out]):
            progress(f"epoch {epoch + 1} of {config.epochs}, {done:.0%}")
    state = {"nodes": trainer.nodes, "relations": trainer.relations, "held_out": triples[held_out]}
    checkpoint = {name: values.cpu().numpy().copy() for name, values in state.items()}
    for _ in range(config.epochs):
        list(trainer.epoch(triples[held_out], directed[held_out]))
    return Embedding(graph.nodes["id"].tolist(), trainer.nodes.cpu().numpy()), checkpoint


def quality(graph: Graph, checkpoint: dict[str, np.ndarray]) -> dict[str, float]:
    nodes, relations, held_out = (
        torch.as_tensor(checkpoint[name]) for name in ("nodes", "relations", "held_out")
    )
    return evaluate(nodes, relations, held_out, known_triples(*triples_of(graph)))


def triples_of(graph: Graph) -> tuple[Tensor, Tensor]:
    """Return (edges, 3) head, relation and tail numbers, and which edges are directed."""
    edges = graph.edges.drop_duplicates(["head", "relation", "tail"])
    relation = np.unique(edges["relation"].to_numpy(str), return_inverse=True)[1]
    triples = np.column_stack([edges["head"], relation, edges["tail"]])
    return torch.as_tensor(triples, dtype=torch.int64), torch.tensor(edges["directed"].to_numpy(bool))


def known_triples(triples: Tensor, directed: Tensor) -> Tensor:
    return torch.cat([triples, triples[~directed].flip(1)])


def hold_out(triples: Tensor, seed: int) -> Tensor:
    """Draw a few edges, among those whose ends both have other edges to learn from."""
    ends = triples[:, [0, 2]]
    eligible = torch.nonzero((torch.bincount(ends.ravel())[ends] > 1).all(dim=1))[:, 0]
    order = torch.randperm(len(eligible), generator=torch.Generator().manual_seed(seed))
    chosen = eligible[order[: min(HELD_OUT, len(triples) // 20)]]
    return torch.zeros(len(triples), dtype=torch.bool).index_fill_(0, chosen, True)


def evaluate(nodes: Tensor, relations: Tensor, held_out: Tensor, known: Tensor) -> dict[str, float]:
    """Score the filtered ranks of tails and heads. PyKEEN's evaluator agrees, but takes ten times as long."""
    if not len(held_out):
        return {"held_out_edges": 0, "mrr": np.nan, "hits_at_10": np.nan}
    backwards = _conjugate(relations)
    ranks = torch.cat(
        [
            _tail_ranks(nodes, relations, held_out, known),
            _tail_ranks(nodes, backwards, held_out.flip(1), known.flip(1)),
        ]
    )
    scores = {"mrr": (1 / ranks).mean().item(), "hits_at_10": (ranks <= 10).double().mean().item()}
    return {"held_out_edges": len(held_out)} | scores


def _tail_ranks(nodes: Tensor, relations: Tensor, held_out: Tensor, known: Tensor) -> Tensor:
    """Rank each true tail among all nodes. Other known tails do not compete, and a tie counts as a half."""
    pairs, asked = ((triples[:, 0] * len(relations) + triples[:, 1]).numpy() for triples in (known, held_out))
    size = len(nodes) * len(relations), len(nodes)
    tails = sparse.csr_array((np.ones(len(known), bool), (pairs, known[:, 2].numpy())), size)[asked]
    ranks = []
    for start in range(0, len(held_out), RANKED_AT_ONCE):
        head, relation, tail = held_out[start : start + RANKED_AT_ONCE].T
        scores = _real(_complex(nodes[head]) * _complex(relations[relation])) @ nodes.T
        true_scores, rivals = scores.gather(1, tail[:, None]).numpy(), scores.numpy()
        rivals[tails[start : start + RANKED_AT_ONCE].nonzero()] = -np.inf
        rivals[np.arange(len(tail)), tail.numpy()] = -np.inf
        ranks += [
            1 + (np.count_nonzero(row > at) + np.count_nonzero(row >= at)) / 2
            for row, at in zip(rivals, true_scores, strict=True)
        ]
    return torch.tensor(ranks, dtype=torch.float64)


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
        self.node_history, self.relation_history = (torch.zeros(n, device=device) for n in (nodes, relations))

    def epoch(self, triples: Tensor, directed: Tensor) -> Iterator[float]:
        """Train for one pass, yielding the share done. Each edge predicts one of its ends, drawn at random."""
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
        rows, sizes = torch.cat([batch[:, 0], batch[:, 2], negatives]), [len(batch), len(batch), NEGATIVES]
        vectors = self.nodes.index_select(0, rows)
        head, tail, wrong = vectors.split(sizes)
        # Each relation and then each one's conjugate, so that a lookup does the conjugating.
        both = torch.cat([self.relations, _conjugate(self.relations)])
        kinds = batch[:, 1] + conjugate * len(self.relations)
        relation = both.index_select(0, kinds)
        query = _real(_complex(head) * _complex(relation))
        errors = torch.cat([torch.linalg.vecdot(query, tail)[:, None], query @ wrong.T], dim=1).softmax(dim=1)
        on_tail, on_wrong = errors[:, :1] - 1, errors[:, 1:]
        by_query = _complex((on_wrong @ wrong).addcmul_(on_tail, tail))
        by_relation = _real(by_query * _complex(head).conj()).add_(relation, alpha=PENALTY / 10)
        # The vectors' copies become their gradients, in place.
        torch.add(_real(by_query * _complex(relation).conj()), head, alpha=PENALTY, out=head)
        tail.mul_(PENALTY).addcmul_(on_tail, query)
        torch.mm(on_wrong.T, query, out=wrong)
        self.nodes.index_add_(0, rows, self._steps(self.node_history, rows, vectors))
        steps = self._steps(self.relation_history, batch[:, 1], by_relation)
        plain, conjugated = torch.zeros_like(both).index_add_(0, kinds, steps).chunk(2)
        self.relations += plain + _conjugate(conjugated)

    def _steps(self, history: Tensor, rows: Tensor, gradient: Tensor) -> Tensor:
        history.index_add_(0, rows, torch.linalg.vector_norm(gradient, dim=1) ** 2 / gradient.shape[1])
        return gradient.mul_(-self.rate * (history[rows, None] + 1e-12).rsqrt())


def _complex(vectors: Tensor) -> Tensor:
    return torch.view_as_complex(vectors.unflatten(1, (-1, 2)))


def _real(vectors: Tensor) -> Tensor:
    return torch.view_as_real(vectors).flatten(1)


def _conjugate(vectors: Tensor) -> Tensor:
    return _real(_complex(vectors).conj().resolve_conj())
