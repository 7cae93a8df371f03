"""MoRF and LeRF: remove the most, or the least, relevant features first, and train anew without them."""

from itertools import product

import numpy as np
import pandas as pd

from priortab.analysis.ablations.refitting import TIES, held_out, held_out_without, rankings, refit
from priortab.config.studies import RemovalConfig
from priortab.data.splits import Split
from priortab.errors import InputError
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.metrics import score

SCORES = ["model", "ranking", "order", "removed", "split", "seed", "metric", "value"]


def remove_features(
    fitter: Fitter, splits: list[Split], seeds: int, config: RemovalConfig
) -> dict[str, pd.DataFrame]:
    """Return the `scores` along each curve, and the `importance` that ordered the features.

    Rankings are averaged over seeds but not over splits, as one split's training rows are another's test rows.
    """
    features = fitter.cohort.features["feature"]
    counts, has_treatments = removal_counts(config.remove, len(features)), bool(fitter.cohort.treatments)
    scores, importance = [], []
    for split in splits:
        predictors = [refit(fitter, split, seed) for seed in range(seeds)]
        task, train = predictors[0].recipe.task, fitter.rows.take(split.train)
        by_seed = [rankings(predictor, train) for predictor in predictors]
        # Curves can meet, and then share a fit.
        outcomes = {(seed, b""): held_out(fitter, split, fitted) for seed, fitted in enumerate(predictors)}
        for ranking in by_seed[0]:
            values = np.mean([ranked[ranking] for ranked in by_seed], axis=0)
            keys = {"model": fitter.name, "ranking": ranking, "split": split.number}
            importance.append(pd.DataFrame(keys | {"feature": features, "importance": values}))
            # Trees leave many features at 0; the file's order must not decide among them.
            best = np.lexsort((np.random.default_rng([TIES, split.number]).random(len(values)), -values))
            for order, count, seed in product(("morf", "lerf"), [0, *counts], range(seeds)):
                removed = np.sort((best if order == "morf" else best[::-1])[:count])
                if (key := (seed, removed.tobytes())) not in outcomes:
                    outcomes[key] = held_out_without(fitter, split, seed, removed)
                scores += [
                    (fitter.name, ranking, order, count, split.number, seed, metric, value)
                    for metric, value in score(task, outcomes[key], has_treatments).items()
                ]
    return {
        "scores": pd.DataFrame(scores, columns=SCORES),
        "importance": pd.concat(importance, ignore_index=True),
    }


def removal_counts(amounts: list[float], features: int) -> list[int]:
    """Convert `amounts` to ascending numbers of features. A share removes at least one, and never all."""
    counts = {
        int(amount) if amount >= 1 else max(min(round(amount * features), features - 1), 1)
        for amount in amounts
    }
    if max(counts) >= features:
        raise InputError(
            f"studies.removal.remove: removing {max(counts)} of {features} features leaves none to train on; "
            "give smaller numbers, or shares such as 0.5"
        )
    return sorted(counts)
