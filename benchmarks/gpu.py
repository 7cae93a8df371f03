"""An epoch on the GPU beside one thread of the same host's CPU, in wall time. Writes results/gpu.tsv."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import torch

import synthetic
from priortab.config.priors import EmbeddingConfig
from priortab.models.networks.training import train_net
from priortab.models.predictor import Recipe
from priortab.priors.complex import Trainer
from priortab.tasks import Regression

NODES, EDGES, RELATIONS = 113_000, 1_200_000, 59  # the size of `biomedical`


def network_epoch(model: str, device: str, samples: int = 100, **settings: object) -> Callable[[], object]:
    recipe = Recipe(
        model, Regression(), synthetic.prior(), {"epochs": 1, "calibration": False} | settings, device=device
    )
    train = synthetic.cohort(samples)
    predictor = recipe.fit(train, None)
    fitted, inputs = predictor.model, predictor.preprocessor.transform(train)
    return lambda: train_net(fitted.net, inputs, None, fitted.settings, fitted.context)


def embedding_epoch(device: str) -> Callable[[], object]:
    triples = torch.stack([torch.randint(size, (EDGES,)) for size in (NODES, RELATIONS, NODES)], dim=1)
    trainer = Trainer(NODES, RELATIONS, EmbeddingConfig(), device)
    return lambda: list(trainer.epoch(triples, torch.ones(EDGES, dtype=torch.bool)))


ROWS = {
    "plato": partial(network_epoch, "plato"),
    "plato_two_layers": partial(network_epoch, "plato", predictor_layers=2),
    "plato_wide_attention": partial(network_epoch, "plato", attention_width=512),
    "stabnet": partial(network_epoch, "stabnet"),
    "stabnet_10x_samples": partial(network_epoch, "stabnet", samples=1000),
    "embedding": embedding_epoch,
}


def wall_seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def main() -> None:
    torch.set_num_threads(1)
    lines = []
    for name, prepare in ROWS.items():
        on_gpu = prepare("cuda")
        torch.cuda.reset_peak_memory_stats()
        gpu = sorted(wall_seconds(on_gpu) for _ in range(5))[2]
        peak, cpu = torch.cuda.max_memory_allocated() / 2**20, wall_seconds(prepare("cpu"))
        lines.append({"name": name, "gpu": gpu, "cpu": cpu, "ratio": cpu / gpu, "gpu_peak_mb": peak})
        print(lines[-1], flush=True)
    Path("results").mkdir(exist_ok=True)
    pd.DataFrame(lines).to_csv("results/gpu.tsv", sep="\t", index=False, float_format="%.3g")


if __name__ == "__main__":
    main()
