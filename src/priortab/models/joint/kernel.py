"""Ridge regression on any subset of the training samples, from one Gram matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

NOISE_RATIOS = np.logspace(-3, 2, 21)
MIN_EIGENVALUE = 1e-6  # of the largest
MIN_TRIDIAGONAL = 150  # equations; for fewer, eigenvectors are as quick
MAX_AVERAGED = 2000  # samples; so many leave little doubt of the penalty, and averaging over it is slow
SAMPLE_BLOCK = 1000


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
        is_large = dual and penalty is None and count > MAX_AVERAGED
        if dual:
            square = self._gram.take(samples, axis=0).take(samples, axis=1)
            square = _centred(square if is_large else square.astype(np.float64), side)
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
        elif is_large:
            solved = _solve_at_likeliest(square, right, unit)
        else:
            ridge = Ridge(square, right, unit, np.square(response).sum(), count - side.shape[1], dual)
            solved = ridge.by_tridiagonal() if len(square) >= MIN_TRIDIAGONAL else ridge.by_eigenvectors()
        if not dual:
            return solved.astype(np.float32)
        everywhere = np.zeros((len(self.values), response.shape[1]), np.float32)
        everywhere[samples] = solved
        return everywhere

    @cached_property
    def _gram(self) -> np.ndarray:
        return self.values @ self.values.T


def _centred(gram: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Return (I - SS') `gram` (I - SS') for the orthonormal S of `side`, in place."""
    side = side.astype(gram.dtype)
    half = gram @ side
    half -= side @ (side.T @ half) / 2
    gram -= np.hstack([side, half]) @ np.hstack([half, side]).T
    return gram


def _solve_at_likeliest(gram: np.ndarray, response: np.ndarray, unit: float) -> np.ndarray:
    """Solve the dual ridge once, at the noise ratio that blocks of samples, taken as independent, make likeliest."""
    from scipy.linalg import cho_factor, cho_solve  # slow to import

    count, likelihoods = -(-len(gram) // SAMPLE_BLOCK), []
    for block in (slice(start, None, count) for start in range(count)):
        part = response[block]
        ridge = Ridge(gram[block, block].astype(np.float64), part, unit, 0.0, len(part), is_dual=True)
        likelihoods.append(ridge.tridiagonal_path()[0])
    gram[np.diag_indices_from(gram)] += NOISE_RATIOS[np.sum(likelihoods, axis=0).argmax()] * unit
    factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
    return cho_solve(factor, response.astype(gram.dtype), check_finite=False)


@dataclass(frozen=True)
class Ridge:
    """The equations (`square` + penalty x `unit`) x = `right`, whose solutions are averaged over NOISE_RATIOS."""

    square: np.ndarray
    right: np.ndarray
    unit: float
    total: float  # the response's sum of squares
    df_resid: int
    is_dual: bool

    def by_eigenvectors(self) -> np.ndarray:
        """Solve along each eigenvector, leaving out those whose eigenvalue is only rounding error."""
        spectrum, axes = np.linalg.eigh(self.square)
        kept = spectrum > MIN_EIGENVALUE * spectrum[-1]
        spectrum, axes = spectrum[kept], axes[:, kept]
        along = axes.T @ self.right
        explained = np.square(along).sum(axis=1) / (1 if self.is_dual else spectrum)
        inverses = 1 / (spectrum[:, None] + NOISE_RATIOS * self.unit)
        misfit = self.unit * explained @ inverses + max(self.total - explained.sum(), 0) / NOISE_RATIOS
        volume = np.log(spectrum[:, None] / self.unit + NOISE_RATIOS).sum(axis=0)
        return axes @ (
            along * (inverses @ softmax(self._log_likelihoods(misfit, volume, len(spectrum))))[:, None]
        )

    def by_tridiagonal(self) -> np.ndarray:
        """Find the same solution with no eigenvectors."""
        likelihoods, mix = self.tridiagonal_path()
        return mix(softmax(likelihoods))

    def tridiagonal_path(self) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """Return the log likelihood of each of NOISE_RATIOS, and a function that mixes their solutions by weights."""
        from priortab.models.joint.tridiagonal import Tridiagonal  # scipy.linalg is slow to import

        form = Tridiagonal(self.square)
        rotated = form.rotate(self.right.astype(np.float64))
        path = [form.solve(rotated, ratio * self.unit) for ratio in NOISE_RATIOS]
        solutions, pivots = map(np.stack, zip(*path, strict=True))
        products = np.tensordot(solutions, rotated)
        misfit = self.unit * products if self.is_dual else np.maximum(self.total - products, 0) / NOISE_RATIOS
        likelihoods = self._log_likelihoods(misfit, np.log(pivots / self.unit).sum(axis=1), len(self.square))
        return likelihoods, lambda weights: form.rotate(np.tensordot(weights, solutions, 1), back=True)

    def _log_likelihoods(self, misfit: np.ndarray, volume: np.ndarray, dimensions: int) -> np.ndarray:
        """Score NOISE_RATIOS under a Gaussian process, with the overall variance integrated out.

        `volume` is the log determinant of `square` / `unit` + ratio, over so many `dimensions`.
        """
        volume = volume + (self.df_resid - dimensions) * np.log(NOISE_RATIOS)
        return -(self.df_resid * np.log(misfit + 1e-300) + volume) / 2
