"""From held-out scores to the benchmark's tables and its rank plot."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, log_softmax

from priortab.data.cohort import Cohort
from priortab.evaluation.fits import Fit
from priortab.tasks.concordance import c_index

DRAWS = 2000


def measure(cohort: Cohort, fits: list[Fit]) -> dict[str, float]:
    """`score` is the mean over folds. Log loss and calibration slope are of all held-out rows together."""
    target, treatment = cohort.target, cohort.treatment
    held_out = [(fit.arrays["test_rows"], fit.arrays["test_scores"]) for fit in fits]
    scores = [
        _within_pearson(target[rows], own[:, 0], treatment[rows])
        if cohort.treatments
        else _concordance(cohort.task.name, target[rows], own)
        for rows, own in held_out
    ]
    found = {"score": np.nanmean(scores), "cpu": np.mean([fit.record.get("cpu", 0) for fit in fits])}
    if cohort.classes and fits[0].model != "plain_ridge":
        rows, own = map(np.concatenate, zip(*held_out, strict=True))
        found["log_loss"] = -log_softmax(own, axis=1)[np.arange(len(rows)), target[rows]].mean()
        if len(cohort.classes) == 2:
            found["slope"] = _calibration_slope(own[:, 1] - own[:, 0], target[rows])
    return found


def summarise(table: pd.DataFrame, against: str) -> pd.DataFrame:
    """A line a model. The 95% interval of its gain over `against` comes from resampling whole studies."""
    scores = table.pivot_table("score", ["study", "task"], "model", sort=False)
    gains = scores.sub(scores[against], axis=0)
    totals, counts = (
        each.to_numpy() for each in (gains.groupby("study").sum(), gains.groupby("study").count())
    )
    drawn = np.random.default_rng(0).integers(len(totals), size=(DRAWS, len(totals)))
    low, high = np.quantile(totals[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975], axis=0)
    summary = pd.DataFrame({"score": scores.mean(), "gain": gains.mean(), "low": low, "high": high})
    summary = summary.assign(wins=(gains > 0).sum(), tasks=gains.count(), rank=_ranks(table).mean())
    by_model = table.reindex(columns=["model", "log_loss", "slope", "cpu"]).groupby("model")
    extras = by_model.agg(log_loss=("log_loss", "mean"), slope=("slope", "median"), cpu=("cpu", "mean"))
    return summary.join(extras).dropna(axis=1, how="all")


def plot_ranks(table: pd.DataFrame, path: Path) -> None:
    from matplotlib.figure import Figure

    ranks = _ranks(table)
    ranks = ranks[ranks.mean().sort_values(ascending=False).index]
    by_study = ranks.groupby("study").mean()
    figure = Figure(figsize=(6, 1 + 0.4 * ranks.shape[1]), layout="constrained")
    axes = figure.subplots()
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, by_study.shape)
    axes.scatter(by_study, np.arange(ranks.shape[1]) + jitter, s=8, color="0.7")
    axes.scatter(ranks.mean(), np.arange(ranks.shape[1]), color="black")
    axes.set_yticks(np.arange(ranks.shape[1]), ranks.columns)
    axes.set_xlabel("Rank, 1 is best (black: mean over tasks; grey: each cohort)")
    figure.savefig(path, dpi=120)


def _ranks(table: pd.DataFrame) -> pd.DataFrame:
    return table.pivot_table("score", ["study", "task"], "model", sort=False).rank(axis=1, ascending=False)


def _concordance(task: str, target: np.ndarray, scores: np.ndarray) -> float:
    """AUROC (the mean of each class against the rest), Harrell's C, or the share of pairs put in order."""
    if task == "survival":
        return c_index(target, scores[:, 0])
    if task == "regression":
        return _pairs_in_order(target, scores[:, 0])
    logs = log_softmax(scores, axis=1)
    odds = scores - scores[:, ::-1] if scores.shape[1] == 2 else logs
    return np.mean([_pairs_in_order(target == each, odds[:, each]) for each in np.unique(target)])


def _pairs_in_order(observed: np.ndarray, predicted: np.ndarray) -> float:
    signs = np.sign(predicted[:, None] - predicted)[observed[:, None] > observed]
    return (1 + signs.mean()) / 2 if len(signs) else np.nan


def _within_pearson(observed: np.ndarray, predicted: np.ndarray, treatment: np.ndarray) -> float:
    from priortab.evaluation.metrics import Outcomes, by_treatment

    return np.nanmean(by_treatment(Outcomes(observed, predicted[:, None], treatment))["pearson"])


def _calibration_slope(logits: np.ndarray, observed: np.ndarray) -> float:
    """Of a logistic regression of the outcome on the predicted log odds: below 1 is overconfident."""
    design, weights = np.column_stack([np.ones(len(logits)), logits]), np.zeros(2)
    for _ in range(25):
        shares = expit(design @ weights)
        curvature = design.T * (shares * (1 - shares)) @ design + 1e-6 * np.eye(2)
        weights += np.linalg.solve(curvature, design.T @ (observed - shares))
    return weights[1]
