"""Survival: the outcome is a time to an event, which may be censored."""

import numpy as np

from priortab.tasks.base import Task, Wording
from priortab.tasks.concordance import ranking_loss

SURVIVAL_WORDING = Wording(
    loss="Cox's partial likelihood",
    naive="equal risk for all",
    naive_by_treatment="the risk of each treatment",
    score="The score is a log relative risk: exp(score) is the hazard relative to an average training sample's.",
    selectivity_unit="log hazard",
    tested_outcome="martingale residuals",
    rising="with risk",
    mistake="the model gave a chance of {chance:.0%} or more to being on the other side of the horizon",
)


class Survival(Task):
    """Scores are log relative hazards. The target's columns are time and event, and in a stratified fit the cohort."""

    name = "survival"
    metrics = ("c_index",)
    config_keys = ("event_value", "follow_up", "uncensored", "horizon")
    xgboost_objective = "survival:cox"
    effect_columns = ("hazard_ratio",)
    is_censored = True

    def loss(self, scores: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray]:
        """Return Cox's negative log partial likelihood with Breslow's ties, and its gradient."""
        if target.shape[1] > 2:
            total, gradient = 0.0, np.zeros(scores.shape)
            for rows, share in _cohorts(target):
                loss, by_row = self.loss(scores[rows], target[rows, :2])
                total, gradient[rows] = total + share * loss, share * by_row
            return total, gradient
        risk, event = scores[:, 0].astype(np.float64), target[:, 1]
        time = np.unique(target[:, 0], return_inverse=True)[1]
        risk -= risk.max()
        hazard = np.exp(np.maximum(risk, -600))
        at_risk = np.cumsum(np.bincount(time, hazard)[::-1])[::-1]
        baseline = np.cumsum(np.bincount(time, event) / at_risk)
        loss = np.mean(event * (np.log(at_risk[time]) - risk))
        return float(loss), ((hazard * baseline[time] - event) / len(event))[:, None]

    def curvature(self, scores: np.ndarray, target: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Sum, over events, the directions' covariance among those at risk."""
        if target.shape[1] > 2:
            product = np.zeros(directions.shape)
            for rows, share in _cohorts(target):
                product[rows] = share * self.curvature(scores[rows], target[rows, :2], directions[rows])
            return product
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
        """Return the log of each treatment's observed over its expected events, as in the log-rank test."""
        if treatments == 1:
            return np.zeros((1, 1))
        # At equal risks, the gradient is each row's expected events less its observed ones.
        expected = self.loss(np.zeros((len(target), 1)), target)[1][:, 0] * len(target) + target[:, 1]
        # One pseudo-event on each side keeps the risk of a treatment with no events finite.
        observed = np.bincount(treatment, target[:, 1], treatments) + 1
        return np.log(observed / (np.bincount(treatment, expected, treatments) + 1))[:, None]

    def strata(self, target: np.ndarray) -> np.ndarray:
        return target[:, 1].astype(int)

    def stratified(self, target: np.ndarray, cohort: np.ndarray) -> np.ndarray:
        """Add the cohort, and replace each time by its cohort's Nelson-Aalen cumulative hazard at that time.

        The stratified likelihood is the same for those times. A library that knows no strata then finds the same
        survival curve in every cohort, and so nothing to learn from their differences.
        """
        stratified = np.column_stack([target, cohort]).astype(np.float64)
        for rows, _ in _cohorts(stratified):
            time = np.unique(target[rows, 0], return_inverse=True)[1]
            at_risk = np.cumsum(np.bincount(time)[::-1])[::-1]
            stratified[rows, 0] = np.cumsum(np.bincount(time, target[rows, 1]) / at_risk)[time]
        return stratified

    def selection_loss(self, scores: np.ndarray, target: np.ndarray) -> float:
        """Return minus the C-index, because some models' risks only rank."""
        return ranking_loss(target, scores[:, 0])

    def empty_target(self, rows: int) -> np.ndarray:
        return np.zeros((rows, 2))

    def benefit_sign(self, lower_is_better: bool) -> int:
        return -1


def _cohorts(target: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """Return the rows of each cohort of a stratified target, and their share of all rows."""
    rows = [np.flatnonzero(target[:, 2] == number) for number in np.unique(target[:, 2])]
    return [(part, len(part) / len(target)) for part in rows]
