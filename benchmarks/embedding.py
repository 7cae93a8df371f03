"""The time to reach the filtered MRR that PyKEEN's stock ComplEx pipeline has after ten minutes."""

import sys
import time
from contextlib import suppress

import torch
from pykeen.models import ComplEx
from pykeen.pipeline import pipeline
from pykeen.training.callbacks import TrainingCallback
from pykeen.triples import CoreTriplesFactory

from measuring import peak_mb
from priortab.config.priors import EmbeddingConfig
from priortab.priors.complex import Trainer, evaluate, hold_out, known_triples, triples_of
from priortab.priors.graph import Graph

SECONDS = 600
CONFIG = EmbeddingConfig()


class Deadline(TrainingCallback):
    def __init__(self) -> None:
        super().__init__()
        self.end = time.process_time() + SECONDS

    def post_batch(self, *args: object, **kwargs: object) -> None:
        if time.process_time() > self.end:
            raise TimeoutError


def measure() -> dict:
    graph = Graph.load("results/graphs/biomedical")
    triples, directed = triples_of(graph)
    held_out, known = hold_out(triples, CONFIG.seed), known_triples(triples, directed)
    trainer = Trainer(len(graph.nodes), int(triples[:, 1].max()) + 1, CONFIG, "cpu")

    def mrr() -> float:
        return evaluate(trainer.nodes, trainer.relations, triples[held_out], known)["mrr"]

    curve, spent = [], 0.0
    for _ in range(CONFIG.epochs):
        start = time.process_time()
        list(trainer.epoch(triples[~held_out], directed[~held_out]))
        spent += time.process_time() - start
        curve.append((spent, mrr()))
    peak = peak_mb()
    trainer.nodes, trainer.relations = stock_vectors(
        triples[~held_out], len(trainer.nodes), len(trainer.relations)
    )
    target = mrr()
    print(f"PyKEEN's MRR: {target:.4f}; ours after each epoch (seconds, MRR): {curve}", file=sys.stderr)
    reached = next((spent for spent, score in curve if score >= target), float("inf"))
    return {"ours": reached, "baseline": SECONDS, "peak_mb": peak}


def stock_vectors(triples: torch.Tensor, nodes: int, relations: int) -> list[torch.Tensor]:
    """Of the nodes and relations. All settings but the dimensions are PyKEEN's defaults."""
    factory = CoreTriplesFactory(triples, nodes, relations)
    model = ComplEx(triples_factory=factory, embedding_dim=CONFIG.dimensions // 2, random_seed=0)
    training = {"num_epochs": 10_000, "callbacks": Deadline(), "use_tqdm": False}
    with suppress(TimeoutError):
        pipeline(training=factory, testing=factory, model=model, training_kwargs=training, random_seed=0)
    tables = (*model.entity_representations, *model.relation_representations)
    return [next(table.parameters()).detach() for table in tables]
