"""Each model's own ranking of features and gene sets, as the excess over what they would get for no reason."""

from itertools import groupby

import numpy as np
import pandas as pd

from priortab.evaluation.fits import Fit

TOP = 100
STRATUM = 200  # the fewest features that are compared among themselves
MAX_STRATA = 20
MEASURES = ["rank", "score", "excess", "importance", "null", "stability"]


def rank_features(fits: list[Fit], features: pd.DataFrame) -> pd.DataFrame:
    """Rank each model's features, best first: `model`, `feature`, `gene`, `modality` and the MEASURES."""
    names = features[["feature", "gene", "modality"]]
    return _ranked(fits, "feature", dict.fromkeys({fit.model for fit in fits}, names), list(names))


def rank_units(fits: list[Fit], gene_sets: dict[str, list[str]]) -> pd.DataFrame:
    """Rank the units of the models in `gene_sets`, which names them: `model`, `gene_set` and the MEASURES."""
    names = {model: pd.DataFrame({"gene_set": sets}) for model, sets in gene_sets.items()}
    return _ranked(fits, "unit", names, ["gene_set"])


def top_size(count: int) -> int:
    """Return how many count as the top: 100, but no more than a tenth."""
    return max(min(TOP, count // 10), 1)


def measure(real: np.ndarray, null: np.ndarray | None, degree: np.ndarray | None) -> pd.DataFrame:
    """Compute each item's MEASURES from (fits, items) importances.

    Without fits to shuffled labels, the null is the median item's importance. stability is the share of fits in
    which the item is in the top.
    """
    null = np.broadcast_to(np.median(real, axis=1, keepdims=True), real.shape) if null is None else null
    excess = real - null
    score = standardise(excess.mean(axis=0), degree)
    by_fit = np.stack([standardise(one, degree) for one in excess])
    cut = np.sort(by_fit, axis=1)[:, -top_size(by_fit.shape[1])]
    return pd.DataFrame(
        {
            "rank": np.argsort(np.argsort(-score, kind="stable")) + 1,
            "score": score,
            "excess": excess.mean(axis=0),
            "importance": real.mean(axis=0),
            "null": null.mean(axis=0),
            "stability": ((by_fit >= cut[:, None]) & (excess > 0)).mean(axis=0),
        }
    )


def standardise(excess: np.ndarray, degree: np.ndarray | None) -> np.ndarray:
    """Standardise `excess` among items with a similar number of annotations.

    Subtracting the null removes the trend with annotation, but not the wider scatter of well-annotated genes,
    which alone would fill the top of a ranking with them.
    """
    count = min(len(excess) // STRATUM, MAX_STRATA)
    if degree is None or count < 2:
        return excess / (excess.std() or 1.0)
    strata = np.searchsorted(
        np.unique(np.quantile(degree, np.arange(1, count) / count, method="lower")), degree
    )
    centred = pd.Series(excess) - pd.Series(excess).groupby(strata).transform("median")
    # Strata differ in skew too, so each is scaled by its upper tail: a normal's 90th percentile is 1.28.
    std = centred.groupby(strata).transform("quantile", 0.9) / 1.28
    # That is 0 where most features were never selected.
    return (centred / std.mask(std == 0, centred.std() or 1.0)).to_numpy()


def _ranked(fits: list[Fit], of: str, names: dict[str, pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    tables = []
    for model, group in groupby((fit for fit in fits if fit.model in names), key=lambda fit: fit.model):
        arrays = [fit.arrays for fit in group]
        real, null, degrees = (
            np.stack([stored[name] for stored in arrays]) if name in arrays[0] else None
            for name in (of, f"{of}_null", f"{of}_degree")
        )
        assert real is not None
        measures = measure(real, null, None if degrees is None else degrees.mean(axis=0))
        tables.append(names[model].join(measures).assign(model=model).sort_values("rank"))
    order = ["model", *columns, *MEASURES]
    return pd.concat(tables, ignore_index=True)[order] if tables else pd.DataFrame(columns=order)
