"""Three views of an attended profile: the features themselves, their embedding, and their gene sets."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from priortab.priors.prior import Prior

UNIT_RANGE = 2.0  # standard deviations of a set's sum, beyond which its unit levels off


@dataclass(frozen=True)
class Views:
    embedding: np.ndarray  # (features, dimensions)
    mask: sparse.csr_array  # (sets, features)
    attention: np.ndarray  # (features,)
    unit_scale: np.ndarray  # (sets,)
    view_scale: np.ndarray  # (3,)

    @classmethod
    def fit(cls, prior: Prior, profiles: np.ndarray, attention: np.ndarray, shares: np.ndarray) -> "Views":
        """Each view is scaled so that its mean squared length over `profiles` is its share."""
        mask = prior.mask()
        unit_scale = _inverse(UNIT_RANGE * (mask @ (profiles * attention).T).std(axis=1))
        views = cls(prior.feature_embedding(), mask, attention, unit_scale, np.ones(3, np.float32))
        lengths = np.array([np.linalg.norm(view) for view in views(profiles)]) / len(profiles) ** 0.5
        return replace(views, view_scale=(np.sqrt(shares) * _inverse(lengths)).astype(np.float32))

    def __call__(self, profiles: np.ndarray) -> list[np.ndarray]:
        """(samples, features), (samples, dimensions) and (samples, sets)."""
        attended = profiles * self.attention
        views = attended, attended @ self.embedding, np.tanh((self.mask @ attended.T).T * self.unit_scale)
        return [view * scale for view, scale in zip(views, self.view_scale, strict=True)]

    def contributions(self, weights: np.ndarray, covariance: np.ndarray) -> dict[str, np.ndarray]:
        """The root of each feature's slope at the mean times its covariance with the outcome, and of each set's mean.

        A slope alone would rank a gene highly for its company, and make its sets look enriched.
        """
        parts = np.split(weights, np.cumsum(self.embedding.shape))
        own, graph, units = (part * scale for part, scale in zip(parts, self.view_scale, strict=True))
        slopes = own + self.embedding @ graph + self.mask.T @ (units * self.unit_scale[:, None])
        explained = np.maximum(self.attention * (slopes * covariance).sum(axis=1), 0)
        return {"feature": np.sqrt(explained), "unit": np.sqrt(_set_means(self.mask, explained))}


def attend(prior: Prior, covariance: np.ndarray, power: float) -> np.ndarray:
    """(features,) weights, from each feature's covariances with the outcome, (features, columns).

    A feature's evidence counts equally with its neighbours' and its sets'. Squares are pooled, so genes that
    act in opposite directions still support each other.
    """
    own = np.square(covariance).sum(axis=1) + 1e-30
    own /= own.mean()
    mask, neighbours = prior.mask(), prior.feature_neighbours()
    # One more set, of average evidence, stands in for those of a gene that has few or none.
    by_sets = (mask.T @ _set_means(mask, own) + 1) / (mask.sum(axis=0) + 1)
    by_neighbours = neighbours @ own / neighbours.sum(axis=1)
    return (((own + by_sets + by_neighbours) / 3) ** power).astype(np.float32)


def _set_means(mask: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    return mask @ values / np.maximum(mask.sum(axis=1), 1)


def _inverse(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)
