"""Compare embeddings of one graph: CPU time, ranks of held-out edges, and PLATO's score on breast cancer xenografts.

Run it with an empty cache, or the times are those of reading it. The default budget is about 8 CPU-minutes.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from priortab.config.priors import EmbeddingConfig
from priortab.config.variants import Variant
from priortab.data.arrays import load_arrays
from priortab.evaluation.fitting import Fitter
from priortab.priors.alignment import align_graph
from priortab.priors.embedding import Embedding
from priortab.priors.graph import Graph
from priortab.stages import graphs, inputs
from priortab.stages.plan import Job
from priortab.stages.runner import Runner
from priortab.stages.shared import SharedInputs
from priortab.stages.validation import check

MODELS = [None, "TransE", "DistMult", "ComplEx", "RotatE"]  # None is the built-in ComplEx


def config(overlay: str | None) -> dict:
    sources = {}
    if overlay:
        sources = yaml.safe_load(Path(overlay).read_bytes())["sources"]
    experiment = {"dataset": "pdx", "task": "regression", "target": "best_average_response"}
    return {
        "sources": {
            name: sources[name] for name in ("string_links", "string_info", "pdxe") if name in sources
        },
        "graphs": {"links": {"sources": ["string_links", "pdxe"]}},
        "datasets": {"pdx": {"reader": "pdxe", "tumour_type": "BRCA"}},
        "experiments": {"pdx": experiment | {"graph": "links", "models": ["plato"], "splits": {"folds": 3}}},
    }


def plato_score(fitter: Fitter, splits: list) -> dict[str, float]:
    """Return the mean Pearson correlation over splits, for all rows and with each treatment's mean removed."""
    scores = []
    for split in splits:
        (fit,) = fitter.fit_split(split)
        test = fitter.rows.take(split.test)
        rows = pd.DataFrame({"observed": np.ravel(test.target), "predicted": fit.arrays["test_scores"][:, 0]})
        within = rows - rows.groupby(test.treatment).transform("mean")
        scores.append({"pearson": rows.corr().iloc[0, 1], "within_treatments": within.corr().iloc[0, 1]})
    table = pd.DataFrame(scores)
    return table.mean().to_dict() | table.sem().add_suffix("_se").to_dict()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", help="a config whose `sources` point at local files")
    parser.add_argument("--epochs", type=int, default=3, help="of each embedding")
    parser.add_argument("--plato-epochs", type=int, default=8)
    arguments = parser.parse_args()
    job = Job(check(config(arguments.sources)), "pdx")
    runner = Runner(SharedInputs(job.settings))
    cohort, splits = runner.get([inputs.cohort(job), inputs.splits(job)])
    folder = runner.shared.graph("links")
    graph = Graph.load(folder)
    print(f"{len(graph.nodes):,} nodes, {len(graph.edges):,} edges; {cohort.size}", flush=True)
    plato = Variant(model="plato", settings={"epochs": arguments.plato_epochs, "patience": None})
    import priortab.priors.pykeen_models  # noqa: F401  (so that no model's time includes the import)

    for model in MODELS:
        start = time.process_time()
        embedded = graphs.embed_graph(
            EmbeddingConfig(model=model, epochs=arguments.epochs), folder, lambda: "cpu"
        )
        row = {"model": model or "built-in", "seconds": time.process_time() - start}
        ranked = graphs.evaluate_embedding(folder, embedded / graphs.CHECKPOINT)
        row |= graphs.graph_table(ranked, "embedding_quality").iloc[0].to_dict()
        # A loss that is still falling marks an undertrained model.
        if (losses := load_arrays(embedded / graphs.CHECKPOINT).get("losses")) is not None and len(
            losses
        ) > 1:
            row["last_fall_in_loss"] = 1 - losses[-1] / losses[-2]
        prior = align_graph(graph, Embedding.load(embedded / graphs.EMBEDDING), cohort.genes[1], cohort.drugs)
        row |= plato_score(Fitter(cohort, "plato", plato, "real", prior), splits)
        print(pd.DataFrame([row]).round(3).to_string(index=False), flush=True)
        print(f"{time.process_time():.0f} CPU seconds so far", flush=True)


if __name__ == "__main__":
    main()
