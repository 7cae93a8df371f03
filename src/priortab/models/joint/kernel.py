"""Ridge regression on any subset of the training samples, from one Gram matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

NOISE_RATIOS = np.logspace(-3, 2, 21)


@dataclass(frozen=True)
class Kernel:
    """The linear kernel of `values`. A penalty is on the summed loss, with the kernel's diagonal averaging 1."""

    values: np.ndarray  # (samples, columns)

    def weights(
        self, samples: np.ndarray, response: np.ndarray, penalty: float | None, side: np.ndarray | None = None
    ) -> np.ndarray:
        """Fit (columns, responses) weights to the `response` of these `samples`, beside what `side` explains.

        `side`, (samples, count), has orthonormal columns, and is by default an intercept.
        With no `penalty`, the weights are averaged over penalties by their marginal likelihood.
        """
        solved = self._solve(samples, response, penalty, side)
        return (solved.T @ self.values).T if self._is_dual(samples) else solved

    def scores(
        self, samples: np.ndarray, response: np.ndarray, penalty: float | None, side: np.ndarray | None = None
    ) -> np.ndarray:
        """Return `values` times `weights`, (all samples, responses), with no pass over many columns."""
        solved = self._solve(samples, response, penalty, side)
        return (self._gram if self._is_dual(samples) else self.values) @ solved

    def _is_dual(self, samples: np.ndarray) -> bool:
        return self.values.shape[1] > len(samples)

    def _solve(
        self, samples: np.ndarray, response: np.ndarray, penalty: float | None, side: np.ndarray | None
    ) -> np.ndarray:
        """Return the weights of the columns or, where those outnumber the `samples`, of all samples."""
        count = len(samples)
        side = np.full((count, 1), count**-0.5) if side is None else side
        response = response - side @ (side.T @ response)
        dual = self._is_dual(samples)
        if dual:
            square = self._gram[np.ix_(samples, samples)]
            square -= side @ (side.T @ square)
            square -= square @ side @ side.T
            right = response
        else:
            centred, side = self.values[samples], side.astype(np.float32)
            centred -= side @ (side.T @ centred)
            square, right = (centred.T @ centred).astype(np.float64), centred.T @ response
        unit = np.trace(square) / count
        if unit <= 0 or side.shape[1] >= count:
            return np.zeros((self.values.shape[0 if dual else 1], response.shape[1]), np.float32)
        if penalty is not None:
            square[np.diag_indices_from(square)] += penalty * unit
            solved = np.linalg.solve(square, right)
        else:
            spectrum, axes = np.linalg.eigh(square)
            kept = spectrum > 1e-6 * spectrum[-1]
            spectrum, axes = spectrum[kept], axes[:, kept]
            along = axes.T @ right
            explained = np.square(along).sum(axis=1) / (1 if dual else spectrum)
            likelihoods = _likelihoods(
                spectrum / unit, explained, np.square(response).sum(), count - side.shape[1]
            )
            solved = axes @ (along * ((1 / (spectrum[:, None] + NOISE_RATIOS * unit)) @ likelihoods)[:, None])
        if not dual:
            return solved.astype(np.float32)
        everywhere = np.zeros((len(self.values), response.shape[1]), np.float32)
        everywhere[samples] = solved
        return everywhere

    @cached_property
    def _gram(self) -> np.ndarray:
        return (self.values @ self.values.T).astype(np.float64)


def _likelihoods(spectrum: np.ndarray, explained: np.ndarray, total: float, df_resid: int) -> np.ndarray:
    """Return the posterior over NOISE_RATIOS under a Gaussian process, with the overall variance integrated out."""
    variances = spectrum[:, None] + NOISE_RATIOS
    misfit = explained @ (1 / variances) + max(total - explained.sum(), 0) / NOISE_RATIOS
    volume = np.log(variances).sum(axis=0) + (df_resid - len(spectrum)) * np.log(NOISE_RATIOS)
    return softmax(-(df_resid * np.log(misfit + 1e-300) + volume) / 2)
