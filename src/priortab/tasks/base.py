"""What every task provides. Models give scores, (rows, outputs); a task says what they predict, and how well."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np


@dataclass(frozen=True)
class Task(ABC):
    """A kind of outcome, with its class names if it has any."""

    name: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]  # the primary metric comes first
    config_keys: ClassVar[tuple[str, ...]]  # the keys of an experiment that only this task accepts
    xgboost_objective: ClassVar[str]
    effect_columns: ClassVar[tuple[str, ...]] = ()  # what the table of genes gives beside the effect

    has_classes: ClassVar[bool] = False  # the target is a class's number, and scores are logits
    is_continuous: ClassVar[bool] = False  # the target is a value, and scores are in its units
    is_censored: ClassVar[bool] = False  # the target is a time and an event, and scores are relative risks

    classes: tuple[str, ...] = ()

    @property
    def outputs(self) -> int:
        return max(len(self.classes), 1)

    @abstractmethod
    def loss(self, scores: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss averaged over rows, and its gradient with respect to the scores."""

    @abstractmethod
    def curvature(self, scores: np.ndarray, target: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Multiply the loss's Hessian with respect to the scores by `directions`, (rows, outputs, count)."""

    @abstractmethod
    def naive_scores(self, target: np.ndarray, treatment: np.ndarray, treatments: int) -> np.ndarray:
        """Return the best scores without features, (treatments, outputs). Unseen treatments get the overall ones."""

    def selection_loss(self, scores: np.ndarray, target: np.ndarray) -> float:
        """Return the loss by which settings are chosen on validation rows."""
        return self.loss(scores, target)[0]

    def dispersion(self, scores: np.ndarray, target: np.ndarray) -> float:
        """Return the divisor that turns the loss into a negative log likelihood."""
        return 1.0

    def log_likelihood(self, scores: np.ndarray, target: np.ndarray) -> float:
        """Return the mean log likelihood, up to a constant."""
        return -self.loss(scores, target)[0]

    def residuals(self, scores: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return observed minus expected, (rows, columns). Two classes need one column."""
        residuals = -len(target) * self.loss(scores, target)[1]
        return residuals[:, 1:] if self.outputs == 2 else residuals

    def mean_curvature(self, residuals: np.ndarray) -> float:
        """Estimate one row's second derivative of the loss from the residuals."""
        return max(residuals.var(), 1e-3)

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        """Convert scores to values, probabilities or risks."""
        return scores

    def strata(self, target: np.ndarray) -> np.ndarray:
        """Return the labels that splits keep in proportion."""
        return np.zeros(len(target), int)

    def stratified(self, target: np.ndarray, cohort: np.ndarray) -> np.ndarray:
        """Return the target for a loss within cohorts. Most tasks need only an intercept for each, and keep it."""
        return target

    def empty_target(self, rows: int) -> np.ndarray:
        """Return a placeholder target for rows that are only scored."""
        return np.zeros(rows, int)

    def benefit_sign(self, lower_is_better: bool) -> int:
        """Return the sign of a change in score that is good for the patient."""
        return 1


@dataclass(frozen=True)
class Wording:
    """How the report speaks of a task. It is kept off `Task` so that rewording it refits no model."""

    loss: str
    naive: str  # what the naive model predicts
    naive_by_treatment: str
    score: str  # a sentence on how to read a score; {positive} is the positive class
    selectivity_unit: str
    tested_outcome: str  # what each gene is tested against
    rising: str  # where a gene with a positive effect is higher
    mistake: str  # what makes a held-out sample a confident mistake
