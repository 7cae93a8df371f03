"""PLATO's attention between neighbouring genes, over the held-out samples of all splits."""

import numpy as np
import pandas as pd

from priortab.evaluation.fits import Fit
from priortab.models.insides import MeanAttention


def pooled_attention(fits: list[Fit]) -> MeanAttention:
    """Average each edge over the fits that have it. Its variance is that within the fits plus that between them."""
    edges, mean, sd = (
        np.concatenate([fit.arrays[f"attention_{name}"] for fit in fits]) for name in MeanAttention._fields
    )
    moments = pd.DataFrame({"feature": edges[:, 0], "neighbour": edges[:, 1], "mean": mean.astype(float)})
    moments["square"] = moments["mean"] ** 2 + sd.astype(float) ** 2
    pooled = moments.groupby(["feature", "neighbour"], as_index=False).mean()
    variance = (pooled["square"] - pooled["mean"] ** 2).clip(lower=0)
    return MeanAttention(
        pooled[["feature", "neighbour"]].to_numpy(), pooled["mean"].to_numpy(), np.sqrt(variance.to_numpy())
    )
