"""Ridge regression on any subset of the training samples, from one Gram matrix."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import softmax

NOISE_RATIOS = np.logspace(-3, 2, 21)
MIN_EIGENVALUE = 1e-6  # of the largest
MIN_TRIDIAGONAL = 150  # equations; for fewer, NumPy is as quick, and SciPy need not be imported
MAX_AVERAGED = 2000  # samples; more leave little doubt of the penalty, and averaging over it is slow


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

    def likeliest_penalty(self, samples: np.ndarray, response: np.ndarray, side: np.ndarray) -> float | None:
        """Find the likeliest of NOISE_RATIOS, where the equations are too many to average over them; else None."""
        if not self._is_dual(samples) or len(samples) <= MAX_AVERAGED:
            return None
        ridge = self._equations(samples, response, side, np.float32)
        return ridge.likeliest_ratio() if ridge.is_solvable else None

    def _is_dual(self, samples: np.ndarray) -> bool:
        return self.values.shape[1] > len(samples)

    def _solve(
        self, samples: np.ndarray, response: np.ndarray, penalty: float | None, side: np.ndarray | None
    ) -> np.ndarray:
        """Return the weights of the columns or, where those outnumber the `samples`, of all samples."""
        side = np.full((len(samples), 1), len(samples) ** -0.5) if side is None else side
        # The Gram matrix's rounding errors are far below any of NOISE_RATIOS, so it stays positive definite.
        is_stable = (penalty or 0) >= NOISE_RATIOS[0]
        is_single = is_stable and self._is_dual(samples) and len(samples) > MAX_AVERAGED
        ridge = self._equations(samples, response, side, np.float32 if is_single else np.float64)
        if not ridge.is_solvable:
            return np.zeros((self.values.shape[0 if ridge.is_dual else 1], response.shape[1]), np.float32)
        is_large = len(ridge.square) >= MIN_TRIDIAGONAL
        if penalty is None:
            solved = ridge.by_tridiagonal() if is_large else ridge.by_eigenvectors()
        elif is_large and is_stable:
            solved = ridge.by_cholesky(penalty)[0]
        else:
            solved = np.linalg.solve(ridge.shifted(penalty), ridge.right)
        if not ridge.is_dual:
            return solved.astype(np.float32)
        everywhere = np.zeros((len(self.values), response.shape[1]), np.float32)
        everywhere[samples] = solved
        return everywhere

    def _equations(self, samples: np.ndarray, response: np.ndarray, side: np.ndarray, kind: type) -> "Ridge":
        """Set up the dual or the primal equations, with `side` taken out of both the values and the response."""
        response = response - side @ (side.T @ response)
        if is_dual := self._is_dual(samples):
            square = self._gram.take(samples, axis=0).take(samples, axis=1)
            square, right = _centred(square.astype(kind, copy=False), side), response
        else:
            centred, side = self.values[samples], side.astype(np.float32)
            centred -= side @ (side.T @ centred)
            square, right = (centred.T @ centred).astype(kind), centred.T @ response
        unit, total = float(np.trace(square)) / len(samples), np.square(response).sum()
        return Ridge(square, right, unit, total, len(samples) - side.shape[1], is_dual)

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


@dataclass(frozen=True)
class Ridge:
    """The equations (`square` + penalty x `unit`) x = `right`, whose solutions are averaged over NOISE_RATIOS."""

    square: np.ndarray
    right: np.ndarray
    unit: float
    total: float  # the response's sum of squares
    df_resid: int
    is_dual: bool

    @property
    def is_solvable(self) -> bool:
        return self.unit > 0 and self.df_resid > 0

    def shifted(self, ratio: float) -> np.ndarray:
        square = self.square.copy()
        square[np.diag_indices_from(square)] += ratio * self.unit
        return square

    def by_cholesky(self, ratio: float) -> tuple[np.ndarray, float]:
        """Return the solution at one noise ratio and, if the equations are dual, that ratio's log likelihood."""
        from scipy.linalg import cho_factor, cho_solve  # slow to import

        factor = cho_factor(self.shifted(ratio).T, overwrite_a=True, check_finite=False)
        solved = cho_solve(factor, self.right.astype(self.square.dtype), check_finite=False)
        volume = np.log(factor[0].diagonal().astype(float) ** 2 / self.unit).sum()
        misfit = self.unit * np.sum(solved * self.right, dtype=float)
        return solved, float(self._log_likelihoods(misfit, volume, len(self.square), ratio))

    def likeliest_ratio(self) -> float:
        """Climb along NOISE_RATIOS from 1, for as long as the likelihood rises."""
        likelihood = cache(lambda place: self.by_cholesky(float(NOISE_RATIOS[place]))[1])
        place = int(np.abs(NOISE_RATIOS - 1).argmin())
        for step in (1, -1):
            while 0 <= place + step < len(NOISE_RATIOS) and likelihood(place + step) > likelihood(place):
                place += step
        return float(NOISE_RATIOS[place])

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
        from priortab.models.joint.tridiagonal import Tridiagonal  # scipy.linalg is slow to import

        form = Tridiagonal(self.square)
        rotated = form.rotate(self.right.astype(np.float64))
        path = [form.solve(rotated, ratio * self.unit) for ratio in NOISE_RATIOS]
        solutions, pivots = map(np.stack, zip(*path, strict=True))
        products = np.tensordot(solutions, rotated)
        misfit = self.unit * products if self.is_dual else np.maximum(self.total - products, 0) / NOISE_RATIOS
        likelihoods = self._log_likelihoods(misfit, np.log(pivots / self.unit).sum(axis=1), len(self.square))
        return form.rotate(np.tensordot(softmax(likelihoods), solutions, 1), back=True)

    def _log_likelihoods(
        self,
        misfit: np.ndarray,
        volume: np.ndarray,
        dimensions: int,
        ratios: np.ndarray | float = NOISE_RATIOS,
    ) -> np.ndarray:
        """Score noise ratios under a Gaussian process, with the overall variance integrated out.

        `volume` is the log determinant of `square` / `unit` + ratio, over so many `dimensions`.
        """
        volume = volume + (self.df_resid - dimensions) * np.log(ratios)
        return -(self.df_resid * np.log(misfit + 1e-300) + volume) / 2
