"""Newton's method for small, smooth fits of any task, and the leave-one-out scores that its last step gives."""

import warnings
from dataclasses import dataclass

import numpy as np

from priortab.tasks import Task

MAX_STEPS = 100
JITTER = 1e-10  # keeps the Hessian invertible where columns repeat


@dataclass(frozen=True)
class SmoothFit:
    """Minimises loss(offset + design @ w) + sum(l2 w^2 / 2 + rate w - barrier log w).

    The last two terms are a gamma prior, which keeps a weight positive wherever its `barrier` is not 0.
    """

    task: Task
    target: np.ndarray
    offset: np.ndarray  # (rows, outputs)
    design: np.ndarray  # (rows, outputs, weights)
    l2: np.ndarray  # (weights,)
    rate: np.ndarray | float = 0.0
    barrier: np.ndarray | float = 0.0

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return self.offset + (_flat(self.design) @ weights).reshape(self.offset.shape)

    def solve(self, weights: np.ndarray) -> np.ndarray:
        """Find the optimum, from these starting weights."""
        value, gradient = self._objective(weights)
        for _ in range(MAX_STEPS):
            step = np.linalg.solve(self._hessian(weights)[0], gradient)
            expected, size = gradient @ step, 1.0
            while (moved := self._objective(weights - size * step))[0] > value - size * expected / 4 + 1e-12:
                size /= 2
            weights, (value, gradient) = weights - size * step, moved
            if expected < 1e-7:  # convergence is quadratic, so what is left is far smaller still
                return weights
        warnings.warn(
            f"a linear fit had not converged after {MAX_STEPS} steps, so its weights are inexact; raise its penalty",
            RuntimeWarning,
            stacklevel=2,
        )
        return weights

    def left_out_scores(self, weights: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Score each row after one Newton step from the optimum without its group. Exact for least squares."""
        scores, (hessian, curved) = self.scores(weights), self._hessian(weights)
        gradient = self.task.loss(scores, self.target)[1]
        solved = np.linalg.solve(hessian, _flat(self.design).T).T.reshape(self.design.shape)
        _, position, sizes = np.unique(group, return_inverse=True, return_counts=True)
        order = np.argsort(position, kind="stable")
        for size in np.unique(sizes):
            rows = order[sizes[position[order]] == size].reshape(-1, size)
            solved_rows, design, curved_rows, slope = (
                array[rows].reshape(len(rows), size * scores.shape[1], -1)
                for array in (solved, self.design, curved, gradient[:, :, None])
            )
            # The jitter matters where a group alone decides a weight, and so has a leverage of 1.
            rest = (1 + JITTER) * np.eye(solved_rows.shape[1]) - solved_rows @ curved_rows.mT
            scores[rows] += np.linalg.solve(rest, solved_rows @ (design.mT @ slope)).reshape(*rows.shape, -1)
        return scores

    def _objective(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        barred = np.where(np.asarray(self.barrier) > 0, weights, 1.0)
        if (barred <= 0).any():
            return np.inf, weights
        loss, by_row = self.task.loss(self.scores(weights), self.target)
        prior = self.l2 * weights**2 / 2 + self.rate * weights - self.barrier * np.log(barred)
        slope = self.l2 * weights + self.rate - self.barrier / barred
        return loss + prior.sum(), by_row.ravel() @ _flat(self.design) + slope

    def _hessian(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the objective's Hessian, and the loss's Hessian in the scores times the design."""
        curved = self.task.curvature(self.scores(weights), self.target, self.design)
        barred = np.where(np.asarray(self.barrier) > 0, weights, 1.0)
        of_prior = np.diag(self.l2 + self.barrier / barred**2 + JITTER)
        return _flat(self.design).T @ _flat(curved) + of_prior, curved


def by_output(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Build the design, (rows, outputs, columns x axes), in which each column has a weight on each output axis."""
    return (columns[:, None, :, None] * basis[None, :, None, :]).reshape(len(columns), len(basis), -1)


def contrasts(outputs: int) -> np.ndarray:
    """Return orthonormal (outputs, axes). Classes need one axis less, as a constant in all logits changes nothing."""
    return np.linalg.eigh(np.eye(outputs) - 1 / outputs)[1][:, 1:] if outputs > 1 else np.ones((1, 1))


def _flat(design: np.ndarray) -> np.ndarray:
    return design.reshape(-1, design.shape[2])
