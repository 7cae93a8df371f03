"""The views of a profile on which the joint model fits its ridges. Each is one guess at which genes matter."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from priortab.data.profiles import CACHED_VALUES, blocks
from priortab.models.joint.kernel import Kernel
from priortab.models.modalities import modality_weights
from priortab.priors.prior import Prior

MAX_STD_RATIO = 4.0  # to the modality's median, so that a table's arbitrary units cannot silence a column
MAX_ATTENDED = 1500  # features in a view that the outcome has weighted; the rest hold little of its weight
MAX_GRAM_SAMPLES = 10_000
MAX_RANK = (
    1500  # leading components that are kept where features are many, and samples outnumber them or that limit
)
SAMPLE_BLOCK = 32
# A view that has seen the outcome cannot judge its own penalty. This one expects as much noise as signal.
ATTENDED_PENALTY = 1.0
# Nor can training rows judge the penalty for a new cohort: their likelihood favours what only their own cohorts share.
NEW_COHORT_PENALTY = 1.0
# The views that use no prior, and whether each comes before those that do or after them.
WITHOUT_PRIOR = {"plain": -1, "variance": -1, "some": 1, "few": 1}


@dataclass(frozen=True)
class View:
    kernel: Kernel
    to_features: Callable[[np.ndarray], np.ndarray]  # weights on the kernel's columns, as weights on features
    penalty: float | None = None

    @classmethod
    def of(cls, values: np.ndarray, to_features: Callable[[np.ndarray], np.ndarray]) -> "View":
        if min(values.shape) <= 4 * MAX_RANK // 3 or len(values) < min(values.shape[1], MAX_GRAM_SAMPLES):
            return cls(Kernel(values), to_features)
        sketch = np.random.default_rng(0).standard_normal((len(values), MAX_RANK), np.float32)
        axes = np.linalg.qr(values.T @ (values @ (values.T @ sketch)))[0]
        return cls(Kernel(values @ axes), lambda weights: to_features(axes @ weights))

    def scaled(self, scale: np.ndarray) -> "View":
        """Return the view whose weights suit the features as they were before they were multiplied by `scale`."""
        return replace(self, to_features=lambda weights: scale * self.to_features(weights))


def _set_sums(mask: sparse.csr_array, profiles: np.ndarray) -> np.ndarray:
    """Return (samples, sets) sums. Many samples go in blocks, which stay in the processor's cache."""
    sums = np.empty((mask.shape[0], len(profiles)), np.float32)
    step = len(profiles) if len(profiles) <= 4 * SAMPLE_BLOCK else SAMPLE_BLOCK
    for start in range(0, len(profiles), step):
        sums[:, start : start + step] = mask @ profiles[start : start + step].T
    return sums.T


def _column_squares(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Sum each column's squares over these `rows`, with no copy of them all."""
    total = np.zeros(values.shape[1], np.float32)
    for block in blocks(len(rows), values.shape[1], CACHED_VALUES):
        part = values[rows[block]]
        total += np.einsum("ij,ij->j", part, part)
    return total


@dataclass(frozen=True)
class Views:
    profiles: np.ndarray  # (samples, features), z-scores
    std: np.ndarray  # (features,) before z-scoring
    prior: Prior
    variance: float  # the power of a feature's variance in its weight
    attention: float  # the power of its evidence
    is_pooled: bool = (
        False  # whether the samples are of cohorts that were each standardised, so variances are lost
    )
    balance: np.ndarray | None = None  # (features,) the weight of each one's modality, if there are several
    skipped: frozenset[str] = frozenset()  # those WITHOUT_PRIOR that need not be built

    def strongest(self, samples: np.ndarray, response: np.ndarray, count: int) -> np.ndarray:
        """Select the `count` features most associated with the `response` of these `samples`."""
        return np.sort(np.argsort(-self._explained(samples, response).sum(axis=1), kind="stable")[:count])

    def of_features(self, kept: np.ndarray) -> "Views":
        return replace(
            self, profiles=self.profiles[:, kept], std=self.std[kept], prior=self.prior.select(kept)
        )

    def balanced(self, samples: np.ndarray, response: np.ndarray) -> "Views":
        """Weigh each modality by how much it explains of the `response` of these `samples`."""
        return replace(self, balance=modality_weights(self.profiles[samples], response, self.prior.modality))

    def fixed(self, with_graph: bool, with_sets: bool) -> dict[str, View]:
        """Build the views that do not depend on the outcome, so that all inner folds share their Gram matrices."""
        if self.balance is not None:
            root = np.sqrt(self.balance)[:, None]
            weighted = replace(self, profiles=self.profiles * root.T, balance=None)
            return {name: view.scaled(root) for name, view in weighted.fixed(with_graph, with_sets).items()}
        profiles, scale = self.profiles, np.sqrt(self._variances)[:, None]
        views = {}
        if "plain" not in self.skipped:
            views["plain"] = View.of(profiles, lambda weights: weights)
        if "variance" not in self.skipped and not self.is_pooled:
            views["variance"] = View.of(profiles * scale.T, lambda weights: scale * weights)
        if with_graph and self.prior.embedding is not None:
            views["graph"] = self._graph_view()
        if with_sets and self.mask is not None:
            sums = _set_sums(self.mask, profiles)
            lengths = np.sqrt(np.einsum("ij,ij->j", sums, sums))
            inverse = 1 / np.where(lengths > 0, lengths, np.inf)[:, None]
            sums *= inverse.T
            views["sets"] = View.of(sums, lambda weights: self.mask.T @ (inverse * weights))
        if self.is_pooled:
            return {name: replace(view, penalty=NEW_COHORT_PENALTY) for name, view in views.items()}
        return views

    def listed(self) -> dict[str, View]:
        """Build a view for each reference that names genes without their directions."""
        lists = [study for study in self.prior.references if not study.directed and study.effects.any()]
        return {
            study.key: self._scaled(np.flatnonzero(study.effects[:, 0]), np.ones(1), None) for study in lists
        }

    def attended(self, samples: np.ndarray, response: np.ndarray) -> dict[str, View]:
        """Build views that weigh features, ever more sharply, by their association with the `response`."""
        if not self.attention:
            return {}
        explained = self._explained(samples, response)
        odds = explained / (1 - explained)  # the squared t statistic, but for a factor
        odds /= odds.mean(axis=0)
        # With a Zellner prior, each feature's Bayes factor for being the only one that matters.
        log_factor = -(len(samples) - 1) / 2 * np.log1p(-0.9 * explained)
        logs = {
            "many": np.log(self._pooled(odds.mean(axis=1, keepdims=True))),
            "some": 2 * np.log(odds),
            "few": log_factor,
        }
        if self.is_pooled:  # the next platform may lack a single marker, or measure it badly
            del logs["few"]
        logs = {name: self.attention * log_weights for name, log_weights in logs.items()}
        if self.balance is not None:
            # `few` is left alone: the balance measures many small effects, and would miss a large modality's marker.
            logs |= {name: logs[name] + np.log(self.balance)[:, None] for name in ("many", "some")}
        return {name: self._weighted(logs[name]) for name in logs if name not in self.skipped}

    @cached_property
    def mask(self) -> Any:
        return None if self.prior.membership is None else self.prior.mask()

    def _graph_view(self) -> View:
        """Project the profiles on the embedding. A modality that the graph does not know, such as CpGs, stays out."""
        prior = self.prior
        kept: np.ndarray | slice = slice(None)
        if prior.modality.any() and prior.neighbours is not None:
            known = np.unique(prior.modality[np.diff(prior.neighbours.indptr)[prior.gene] > 0])
            if len(known):
                kept = np.flatnonzero(np.isin(prior.modality, known))
                prior = prior.select(kept)
        embedding = prior.feature_embedding()

        def to_features(weights: np.ndarray) -> np.ndarray:
            everywhere = np.zeros((len(self.std), weights.shape[1]), np.float32)
            everywhere[kept] = embedding @ weights
            return everywhere

        return View.of(self.profiles[:, kept] @ embedding, to_features)

    def _explained(self, samples: np.ndarray, response: np.ndarray) -> np.ndarray:
        """Return (features, responses) squared correlations, kept off 0 and 1."""
        response = response - response.mean(axis=0)
        response = response / np.maximum(np.linalg.norm(response, axis=0), 1e-12)
        weights = np.zeros((len(self.profiles), response.shape[1] + 1), np.float32)
        weights[samples] = np.column_stack([response, np.ones(len(samples))])
        products = weights.T @ self.profiles
        left_out = np.flatnonzero(weights[:, -1] == 0)
        squares = self._squares - _column_squares(self.profiles, left_out) - products[-1] ** 2 / len(samples)
        return (products[:-1] ** 2 / np.maximum(squares, 1e-3)).T.clip(1e-12, 1 - 1e-6)

    def _pooled(self, evidence: np.ndarray) -> np.ndarray:
        """Average a feature's evidence with its neighbours' and its sets', whatever their directions."""
        parts = [evidence]
        if self.mask is not None:
            # One more set, of average evidence, stands in for those of a gene that has few or none.
            by_set = self.mask @ evidence / self._set_sizes[1]
            parts.append((self.mask.T @ by_set + 1) / (self._set_sizes[0] + 1))
        if self._neighbours is not None:
            parts.append(self._neighbours @ evidence / np.diff(self._neighbours.indptr)[:, None])
        return np.mean(parts, axis=0)

    def _weighted(self, logs: np.ndarray) -> View:
        """Build a view from log weights. Each class or treatment has the same total, so the easiest cannot take all."""
        weights = np.exp(np.maximum(logs - logs.max(axis=0), -30)) * self._variances[:, None]
        weights = (weights / weights.sum(axis=0)).sum(axis=1)
        kept = np.flatnonzero(weights > 1e-6 * weights.max())
        if len(kept) > MAX_ATTENDED:
            kept = np.sort(np.argpartition(-weights, MAX_ATTENDED)[:MAX_ATTENDED])
        return self._scaled(kept, np.sqrt(weights[kept] / weights.max()), ATTENDED_PENALTY)

    def _scaled(self, kept: np.ndarray, scale: np.ndarray, penalty: float | None) -> View:
        scale = scale.astype(np.float32)

        def to_features(weights: np.ndarray) -> np.ndarray:
            everywhere = np.zeros((len(self.std), weights.shape[1]), np.float32)
            everywhere[kept] = scale[:, None] * weights
            return everywhere

        values = self.profiles.take(kept, axis=1)
        values *= scale
        return replace(View.of(values, to_features), penalty=penalty)

    @cached_property
    def _variances(self) -> np.ndarray:
        ratio = np.ones(len(self.std), np.float32)
        for modality in np.unique(self.prior.modality):
            if (is_member := (self.prior.modality == modality) & (self.std > 0)).any():
                ratio[is_member] = self.std[is_member] / np.median(self.std[is_member])
        return ratio.clip(1 / MAX_STD_RATIO, MAX_STD_RATIO) ** np.float32(2 * self.variance)

    @cached_property
    def _squares(self) -> np.ndarray:
        return np.einsum("ij,ij->j", self.profiles, self.profiles)

    @cached_property
    def _neighbours(self) -> sparse.csr_array | None:
        return None if self.prior.neighbours is None else self.prior.feature_neighbours()

    @cached_property
    def _set_sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's number of sets, and each set's number of features."""
        return self.mask.sum(axis=0)[:, None], np.maximum(self.mask.sum(axis=1), 1)[:, None]
