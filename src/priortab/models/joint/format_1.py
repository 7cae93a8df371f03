"""Scores from a joint model in a format 1 bundle, whose gene-set units are not linear."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from priortab.priors.prior import Prior


@dataclass(frozen=True)
class SetUnits:
    """What the tanh of each gene set's sum adds to the scores, beyond its slope at the mean profile."""

    sums: sparse.csr_array  # (sets, features)
    weights: np.ndarray  # (sets, treatments x outputs)

    def __call__(self, profiles: np.ndarray) -> np.ndarray:
        sums = (self.sums @ profiles.T).T
        return (np.tanh(sums) - sums) @ self.weights


def unfold(
    prior: Prior, weights: np.ndarray, attention: np.ndarray, unit_scale: np.ndarray, view_scale: np.ndarray
) -> tuple[np.ndarray, SetUnits]:
    """Convert weights on the features, their embedding and their sets into each feature's slope and the units."""
    embedding = prior.feature_embedding()
    parts = np.split(weights, np.cumsum(embedding.shape))
    direct, graph, units = (part * scale for part, scale in zip(parts, view_scale, strict=True))
    sums = (prior.mask() * unit_scale[:, None] * attention).tocsr()
    return attention[:, None] * (direct + embedding @ graph) + sums.T @ units, SetUnits(sums, units)
