"""Regression: the outcome is a value."""

import numpy as np

from priortab.tasks.base import Task, Wording

REGRESSION_WORDING = Wording(
    loss="squared error",
    naive="the training mean",
    naive_by_treatment="the training mean of each treatment",
    score="The score is the predicted value.",
    selectivity_unit="standard deviations",
    tested_outcome="the outcome",
    rising="as {outcome} rises",
    mistake="the model's error was {errors} or more times the usual size",
)


class Regression(Task):
    name = "regression"
    metrics = ("rmse", "pearson", "r2")
    config_keys = ("transform",)
    xgboost_objective = "reg:squarederror"
    effect_columns = ("correlation",)
    is_continuous = True

    def loss(self, scores: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        error = scores - target[:, None]
        return float(np.mean(error**2) / 2), error / len(target)

    def curvature(self, scores: np.ndarray, target: np.ndarray, directions: np.ndarray) -> np.ndarray:
        return directions / len(target)

    def naive_scores(self, target: np.ndarray, treatment: np.ndarray, treatments: int) -> np.ndarray:
        counts = np.bincount(treatment, minlength=treatments)
        totals = np.bincount(treatment, target, treatments)
        return np.where(counts > 0, totals / np.maximum(counts, 1), target.mean())[:, None]

    def dispersion(self, scores: np.ndarray, target: np.ndarray) -> float:
        return 2 * self.loss(scores, target)[0] + 1e-12

    def log_likelihood(self, scores: np.ndarray, target: np.ndarray) -> float:
        return -np.log(self.loss(scores, target)[0] + 1e-12) / 2

    def mean_curvature(self, residuals: np.ndarray) -> float:
        return 1.0

    def benefit_sign(self, lower_is_better: bool) -> int:
        return -1 if lower_is_better else 1
