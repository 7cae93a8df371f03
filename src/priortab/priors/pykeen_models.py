"""Embed a graph with any of PyKEEN's models, such as TransE, DistMult or RotatE."""

import logging
import os
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from priortab.config.priors import EmbeddingConfig
from priortab.errors import InputError, suggestion
from priortab.priors.complex import hold_out, known_triples, triples_of
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph
from priortab.progress import Progress
from priortab.runtime.cache import cache_path

# Importing PyKEEN makes its folders, by default in the user's home.
os.environ.setdefault("PYKEEN_HOME", str(cache_path("libraries", "pykeen")))

from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ERModel, InductiveERModel, LiteralModel, model_resolver
from pykeen.training import SLCWATrainingLoop
from pykeen.training.callbacks import TrainingCallback
from pykeen.triples import CoreTriplesFactory

# Its evaluator would warn at every call that it cannot search for a batch size on a CPU. None is searched for.
logging.getLogger("torch_max_mem").setLevel(logging.ERROR)

NEGATIVES = 4  # for each edge
MAX_BATCH = 2048
RANKED_AT_ONCE = 8
WEIGHTS = "weights."  # the prefix of the model's state in a checkpoint
COMPLEX_VALUED = {"ComplEx", "RotatE"}
NEED_INVERSE_EDGES = {"CompGCN", "ConvE", "NodePiece"}
DEFAULT_OPTIONS: dict[str, dict[str, Any]] = {
    # PyKEEN starts it from a standard normal, which a few epochs would not outweigh.
    "ComplEx": {"entity_initializer": partial(torch.nn.init.normal_, std=0.01)},
    "CP": {"rank": 1},  # at PyKEEN's 64, a node's vector would be 128 times `dimensions`
}


def find_model(name: str) -> type[ERModel]:
    """Return PyKEEN's model of this name, in any case, if it learns node vectors from edges alone."""
    usable = {
        model.__name__: model
        for model in model_resolver.lookup_dict.values()
        if issubclass(model, ERModel) and not issubclass(model, (LiteralModel, InductiveERModel))
    }
    for known, model in usable.items():
        if known.lower() == name.lower():
            return model
    raise InputError(f'PyKEEN has no model "{name}" that learns from edges alone; {suggestion(name, usable)}')


def embed(
    graph: Graph, config: EmbeddingConfig, device: str = "cpu"
) -> tuple[Embedding, dict[str, np.ndarray]]:
    """Train the model, and return its embedding and a checkpoint from before it learned the held-out edges."""
    triples, directed = triples_of(graph)
    held_out = hold_out(triples, config.seed)
    model, edges = _build(graph, config)
    loop = SLCWATrainingLoop(
        model=model.to(device),
        triples_factory=edges,
        optimizer="Adagrad",
        optimizer_kwargs={"lr": config.learning_rate},
        negative_sampler_kwargs={"num_negs_per_pos": NEGATIVES},
        automatic_memory_optimization=False,
    )
    train = partial(loop.train, use_tqdm=False, pin_memory=False)
    batch_size = int(np.clip(edges.num_triples // 64, 2, MAX_BATCH))
    losses = train(edges, config.epochs, batch_size, callbacks=_ShowProgress(config.epochs))
    checkpoint = {WEIGHTS + name: values.cpu().numpy().copy() for name, values in model.state_dict().items()}
    checkpoint["losses"] = np.array(losses)
    checkpoint["pykeen"] = np.frombuffer(config.model_dump_json().encode(), np.uint8)
    if held_out.sum() > 1:
        rest = edges.clone_and_exchange_triples(known_triples(triples[held_out], directed[held_out]))
        # PyKEEN counts epochs from the start of the first call.
        train(rest, 2 * config.epochs, min(batch_size, rest.num_triples), continue_training=True)
    vectors = _node_vectors(model)
    if not np.isfinite(vectors).all():
        raise InputError(f"{config.model}'s training diverged; lower the graph's embedding.learning_rate")
    return Embedding(graph.nodes["id"].tolist(), vectors), checkpoint


def quality(graph: Graph, checkpoint: dict[str, np.ndarray]) -> dict[str, float]:
    """Rank both ends of the held-out edges among all nodes, as for the built-in ComplEx."""
    config = EmbeddingConfig.model_validate_json(checkpoint["pykeen"].tobytes())
    triples, directed = triples_of(graph)
    held_out = triples[hold_out(triples, config.seed)]
    if not len(held_out):
        return {"held_out_edges": 0, "mrr": np.nan, "hits_at_10": np.nan}
    model, _ = _build(graph, config)
    model.load_state_dict({name: torch.tensor(checkpoint[WEIGHTS + name]) for name in model.state_dict()})
    ranks = RankBasedEvaluator().evaluate(
        model,
        held_out,
        additional_filter_triples=known_triples(triples, directed),
        batch_size=RANKED_AT_ONCE,
        use_tqdm=False,
    )
    scores = {"mrr": ranks.get_metric("mrr"), "hits_at_10": ranks.get_metric("hits@10")}
    return {"held_out_edges": len(held_out)} | scores


def _build(graph: Graph, config: EmbeddingConfig) -> tuple[ERModel, CoreTriplesFactory]:
    """Return an untrained model and its training edges, with the undirected ones in both directions."""
    kind = find_model(str(config.model))
    triples, directed = triples_of(graph)
    kept = ~hold_out(triples, config.seed)
    edges = CoreTriplesFactory(
        known_triples(triples[kept], directed[kept]),
        num_entities=len(graph.nodes),
        num_relations=int(triples[:, 1].max()) + 1,
        create_inverse_triples=kind.__name__ in NEED_INVERSE_EDGES,
    )
    width = -(-config.dimensions // 2) if kind.__name__ in COMPLEX_VALUED else config.dimensions
    options = {"embedding_dim": width, **DEFAULT_OPTIONS.get(kind.__name__, {}), **config.options}
    try:
        return kind(triples_factory=edges, random_seed=config.seed, **options), edges
    except (TypeError, ValueError, KeyError) as error:
        raise InputError(
            f"PyKEEN could not make {kind.__name__}: {error}; correct the graph's embedding.options"
        ) from error


@torch.no_grad()
def _node_vectors(model: ERModel) -> np.ndarray:
    """Join all that the model holds for each node into one real vector, (nodes, dimensions)."""
    parts: list[Tensor] = [
        representation(indices=None) for representation in model.eval().entity_representations
    ]
    real = [
        (torch.view_as_real(part) if part.is_complex() else part).reshape(len(part), -1) for part in parts
    ]
    return torch.cat(real, dim=1).float().cpu().numpy()


class _ShowProgress(TrainingCallback):
    def __init__(self, epochs: int) -> None:
        super().__init__()
        self.epochs, self.progress = epochs, Progress()

    def post_batch(self, epoch: int, batch: Any, **kwargs: Any) -> None:
        self.progress(f"epoch {epoch} of {self.epochs}")
