"""The walk that sTabNet's second attention layer weighs most, and what is lost without its features."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from priortab.analysis.ablations.refitting import DRAWS, held_out, held_out_without, refit
from priortab.config.masks import WalksMask
from priortab.config.studies import TopWalkConfig
from priortab.data.splits import Split
from priortab.errors import InputError
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.metrics import Outcomes, score
from priortab.models.predictor import Predictor
from priortab.priors.walks import feature_graph
from priortab.tasks import Task

SECOND_LAYER = {"unit_attention": True}
MAX_NODES = 100  # a picture of more cannot be read
SCORES = ["model", "removed", "features", "draw", "split", "seed", "metric", "value"]


def study_top_walk(
    fitter: Fitter, splits: list[Split], seeds: int, config: TopWalkConfig, mask: WalksMask
) -> dict[str, pd.DataFrame]:
    """Return the `features` of each fit's top walk, the `scores` without them, and each split's `graph`."""
    names = fitter.cohort.features["feature"].to_numpy()
    features, scores, graphs = [], [], []
    for split in splits:
        walked = []
        for seed in range(seeds):
            predictor = refit(fitter, split, seed, **SECOND_LAYER)
            walk, attention = top_walk(fitter, split, predictor)
            keys = {"model": fitter.name, "split": split.number, "seed": seed}
            features.append(pd.DataFrame(keys | {"feature": names[walk], "attention": attention}))
            outcomes = {("none", 0, 0): held_out(fitter, split, predictor)}
            for label, draw, removed in _removals(walk, len(names), config, [DRAWS, split.number, seed]):
                outcomes[label, len(removed), draw] = held_out_without(
                    fitter, split, seed, removed, **SECOND_LAYER
                )
            for key, predicted in outcomes.items():
                values = _scores(predictor.recipe.task, predicted, bool(fitter.cohort.treatments))
                scores += [(fitter.name, *key, split.number, seed, *pair) for pair in values.items()]
            walked += walk.tolist()
        ends = names[edges_around(_graph(fitter, split, mask), walked)]
        edges = {"feature": ends[:, 0], "other_feature": ends[:, 1]}
        graphs.append(pd.DataFrame({"model": fitter.name, "split": split.number} | edges))
    return {
        "features": pd.concat(features, ignore_index=True),
        "scores": pd.DataFrame(scores, columns=SCORES),
        "graph": pd.concat(graphs, ignore_index=True),
    }


def top_walk(fitter: Fitter, split: Split, predictor: Predictor) -> tuple[np.ndarray, float]:
    """Return the columns in the walk with the largest absolute weight, and that weight.

    A feature with no edge has a unit but is no neighbourhood, so it counts only if the graph has no edges.
    """
    weights = predictor.importance(fitter.rows.take(split.train))["unit"]
    mask = predictor.model.context.prior.mask()
    sizes = mask.sum(axis=1)
    unit = int(np.where(sizes >= min(2, sizes.max()), weights, -1).argmax())
    return predictor.preprocessor.columns[mask[[unit]].indices], float(weights[unit])


def edges_around(graph: sparse.csr_array, centre: list[int]) -> np.ndarray:
    """List the edges, (edges, 2). A large graph is cut to the joined features that are fewest steps from `centre`."""
    joined = np.flatnonzero(np.diff(graph.indptr))
    if len(joined) > MAX_NODES:
        steps = dijkstra(graph, indices=centre, unweighted=True, min_only=True)[joined]
        joined = np.sort(joined[np.argsort(steps, kind="stable")[:MAX_NODES]])
    return joined[np.column_stack(sparse.triu(graph[joined][:, joined]).nonzero())]


def _graph(fitter: Fitter, split: Split, mask: WalksMask) -> sparse.csr_array:
    """Rebuild the graph that this split's walks were drawn on, from the same seed."""
    rng, samples = np.random.default_rng([mask.seed, split.number + 1]), fitter.rows.sample[split.train]
    return feature_graph(fitter.rows.matrix, np.unique(samples), mask.threshold, rng)


def _removals(
    walk: np.ndarray, features: int, config: TopWalkConfig, stream: list[int]
) -> list[tuple[str, int, np.ndarray]]:
    size = len(walk) if config.random_features == "matched" else config.random_features
    if (most := max(len(walk), size if config.draws else 0)) >= features:
        raise InputError(
            f"studies.top_walk: removing {most} of {features} features leaves none to train on; "
            "lower random_features, or the mask's steps"
        )
    rng = np.random.default_rng(stream)
    drawn = [("random", draw, rng.choice(features, size, replace=False)) for draw in range(config.draws)]
    return [("top_walk", 0, walk), *drawn]


def _scores(task: Task, outcomes: Outcomes, has_treatments: bool) -> dict[str, float]:
    """Compute the task's metrics and, with two classes, the numbers of wrong calls of each kind."""
    scores = score(task, outcomes, has_treatments)
    if len(task.classes) == 2:
        called, positive = outcomes.predicted.argmax(axis=1) == 1, outcomes.observed == 1
        scores |= {
            "false_positives": np.sum(called & ~positive),
            "false_negatives": np.sum(~called & positive),
        }
    return scores
