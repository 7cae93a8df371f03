"""Tasks. Models give scores, (rows, outputs); a task says how good they are and what they predict."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import log_softmax, softmax


@dataclass(frozen=True)
class Task(ABC):
    name: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]  # the primary metric comes first
    classes: tuple[str, ...] = ()

    @property
    def outputs(self) -> int:
        return max(len(self.classes), 1)

    @abstractmethod
    def loss(self, scores: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss averaged over rows, and its gradient with respect to the scores."""

    @abstractmethod
    def curvature(self, scores: np.ndarray, target: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The loss's Hessian with respect to the scores, times `directions`, (rows, outputs, count)."""

    @abstractmethod
    def naive_scores(self, target: np.ndarray, treatment: np.ndarray, treatments: int) -> np.ndarray:
        """(treatments, outputs): the best scores without features. An unseen treatment gets the overall ones."""

    def residuals(self, scores: np.ndarray, target: np.ndarray) -> np.ndarray:
        """(rows, columns) observed less expected; in survival, martingale residuals. Two classes need one column."""
        return -len(target) * self.loss(scores, target)[1][:, self.outputs == 2 :]

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def strata(self, target: np.ndarray) -> np.ndarray:
        return np.zeros(len(target), int)


class Regression(Task):
    name = "regression"
    metrics = ("rmse", "pearson", "r2")

    def loss(self, scores: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        error = scores - target[:, None]
        return float(np.mean(error**2) / 2), error / len(target)

    def curvature(self, scores: np.ndarray, target: np.ndarray, directions: np.ndarray) -> np.ndarray:
        return directions / len(target)

    def naive_scores(self, target: np.ndarray, treatment: np.ndarray, treatments: int) -> np.ndarray:
        counts = np.bincount(treatment, minlength=treatments)
        totals = np.bincount(treatment, target, treatments)
        return np.where(counts > 0, totals / np.maximum(counts, 1), target.mean())[:, None]


class Classification(Task):
    """Scores are logits, one a class. With two classes, the second is the positive one."""

    name = "classification"
    metrics = ("auroc", "auprc", "accuracy", "balanced_accuracy", "macro_f1")

    def loss(self, scores: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        logs, rows = log_softmax(scores, axis=1), np.arange(len(target))
        gradient = np.exp(logs)
        gradient[rows, target] -= 1
        return float(-logs[rows, target].mean()), gradient / len(target)

    def curvature(self, scores: np.ndarray, target: np.ndarray, directions: np.ndarray) -> np.ndarray:
        shares = softmax(scores, axis=1)
        return shares[:, :, None] / len(target) * (directions - shares[:, None, :] @ directions)

    def naive_scores(self, target: np.ndarray, treatment: np.ndarray, treatments: int) -> np.ndarray:
        counts = np.zeros((treatments, self.outputs))
        np.add.at(counts, (treatment, target), 1)
        # One pseudo-row at the overall frequencies keeps a class that a treatment never showed possible.
        counts += np.maximum(counts.sum(axis=0), 0.5) / len(target)
        return np.log(counts / counts.sum(axis=1, keepdims=True))

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores, axis=1)

    def strata(self, target: np.ndarray) -> np.ndarray:
        return target


class Survival(Task):
    """Scores are log relative hazards. The target's columns are time and event."""

    name = "survival"
    metrics = ("c_index",)

    def loss(self, scores: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        """Cox's negative log partial likelihood with Breslow's ties: all who share a time are at risk at it."""
        risk, event = scores[:, 0].astype(np.float64), target[:, 1]
        time = np.unique(target[:, 0], return_inverse=True)[1]
        risk -= risk.max()
        hazard = np.exp(np.maximum(risk, -600))
        at_risk = np.cumsum(np.bincount(time, hazard)[::-1])[::-1]
        baseline = np.cumsum(np.bincount(time, event) / at_risk)
        loss = np.mean(event * (np.log(at_risk[time]) - risk))
        return float(loss), ((hazard * baseline[time] - event) / len(event))[:, None]

    def curvature(self, scores: np.ndarray, target: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The sum over events of the directions' covariance among those at risk."""
        order = np.argsort(-target[:, 0], kind="stable")
        time, along = -target[order, 0], directions[order, 0]
        first, last = np.searchsorted(time, time), np.searchsorted(time, time, "right") - 1
        hazard = np.exp(np.maximum(scores[order] - scores.max(), -300))
        at_risk = np.cumsum(hazard, axis=0)[last]
        means, jumps = np.cumsum(hazard * along, axis=0)[last] / at_risk, target[order, 1:] / at_risk

        def so_far(values: np.ndarray) -> np.ndarray:
            return np.cumsum(values[::-1], axis=0)[::-1][first]

        curved = hazard * (so_far(jumps) * along - so_far(jumps * means)) / len(target)
        return curved[np.argsort(order), None]

    def naive_scores(self, target: np.ndarray, treatment: np.ndarray, treatments: int) -> np.ndarray:
        """The log of each treatment's observed over its expected events, as in the log-rank test."""
        if treatments == 1:
            return np.zeros((1, 1))
        # At equal risks, the gradient is each row's expected events less its observed ones.
        expected = self.loss(np.zeros((len(target), 1)), target)[1][:, 0] * len(target) + target[:, 1]
        # One pseudo-event on each side keeps the risk of a treatment with no events finite.
        seen, due = (np.bincount(treatment, each, treatments) + 1 for each in (target[:, 1], expected))
        return np.log(seen / due)[:, None]

    def strata(self, target: np.ndarray) -> np.ndarray:
        return target[:, 1].astype(int)


TASKS: dict[str, type[Task]] = {
    "regression": Regression,
    "classification": Classification,
    "survival": Survival,
}
