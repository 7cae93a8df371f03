"""How calls and chances of survival turned out, on held-out rows or in a new cohort.

Each function takes a table with the columns of `Rule.columns`, `observed`, any `event`, and `group`.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from priortab.evaluation.decisions.intervals import kaplan_meier, mean, share, surviving
from priortab.evaluation.decisions.rule import Rule, is_called, judged_classes
from priortab.tasks import Task

CALLS = ["class", "cutoff", "measure", "right", "rows", "value", "low", "high"]
SURVIVAL = ["horizon", "bin", "rows", "events", "predicted", "observed", "low", "high"]
CALIBRATION = ["cohort", "bin", "rows", "predicted", "observed", "low", "high"]
MISTAKES = ["sample", "treatment", "observed", "predicted", "confidence"]
MAX_BINS, MIN_BIN_ROWS = 5, 30
CONFIDENT = 0.8
MIN_ERROR = 3  # standard deviations
MIN_ERRORS = 10  # that a treatment needs for a standard deviation of its own


def calls(table: pd.DataFrame, task: Task, rule: Rule) -> pd.DataFrame:
    """Compute sensitivity, specificity and the predictive values, of each class against the rest."""
    lines, group = [], table["group"].to_numpy()
    for name in judged_classes(task):
        called, is_member = is_called(table, name, task), (table["observed"] == name).to_numpy()
        among = {"sensitivity": is_member, "specificity": ~is_member, "ppv": called, "npv": ~called}
        for measure, rows in among.items():
            right = (called == is_member)[rows]
            lines.append(
                (name, rule.cutoff(name), measure, right.sum(), len(right), *share(right, group[rows]))
            )
    return pd.DataFrame(lines, columns=CALLS)


def survival_calibration(table: pd.DataFrame) -> pd.DataFrame:
    """Compare the mean predicted chance with Kaplan-Meier: for all rows, then in bins from the lowest chance up."""
    predicted, horizon = table["survival_probability"].to_numpy(), table["horizon"].iloc[0]
    target, group = table[["observed", "event"]].to_numpy(float), table["group"].to_numpy()
    happened = (target[:, 1] > 0) & (target[:, 0] <= horizon)
    lines = [
        (horizon, name, rows.sum(), happened[rows].sum(), predicted[rows].mean(), *estimate)
        for name, rows in _bins(table, table["survival_probability"]).items()
        for estimate in [surviving(target[rows], horizon, group[rows])]
    ]
    return pd.DataFrame(lines, columns=SURVIVAL)


def cohort_calibration(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Compare what was predicted with what happened in each `cohort`: for all its rows, and then in bins.

    That is the chance of surviving, of the positive class or of the class called, or else the value.
    """
    parts = {
        name: survival_calibration(rows) if task.is_censored else _calibration(rows, task)
        for name, rows in table.groupby("cohort")
    }
    return pd.concat(parts, names=["cohort"]).reset_index("cohort")[CALIBRATION]


def _calibration(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    predicted, observed = table["predicted"], table["observed"]
    if task.outputs == 2:
        predicted, observed = table[f"probability_{task.classes[1]}"], observed == task.classes[1]
    elif task.classes:
        predicted, observed = (
            table[[f"probability_{name}" for name in task.classes]].max(axis=1),
            observed == predicted,
        )
    estimate, group = share if task.classes else mean, table["group"].to_numpy()
    lines = [
        (name, rows.sum(), predicted[rows].mean(), *estimate(observed[rows].to_numpy(float), group[rows]))
        for name, rows in _bins(table, predicted).items()
    ]
    return pd.DataFrame(lines, columns=CALIBRATION[1:])


def _bins(table: pd.DataFrame, predicted: pd.Series) -> dict[str, np.ndarray]:
    """Mark "all" rows, and those of each bin from the lowest prediction up."""
    count = int(np.clip(len(table) // MIN_BIN_ROWS, 2, MAX_BINS))
    # A split that holds out the early events trains without them, and gives all its rows high chances.
    by_split = predicted.groupby(table.get("split", np.zeros(len(table))))
    bins = ((by_split.rank(method="min") - 1) * count // by_split.transform("size")).to_numpy()
    return {"all": bins >= 0} | {str(n): bins == label for n, label in enumerate(np.unique(bins), start=1)}


def mistakes(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Select the rows that were confidently wrong, the worst first.

    `confidence` is the chance that the model gave to something else than what happened, or for a value to a
    smaller error.
    """
    if task.classes:
        chances = table[[f"probability_{name}" for name in task.classes]].to_numpy()
        observed = pd.Index(task.classes).get_indexer(table["observed"])
        confidence = chances.max(axis=1)
        is_wrong = (chances.argmax(axis=1) != observed) & (table["predicted"] != table["observed"])
        is_wrong &= confidence >= CONFIDENT
    elif task.is_censored:
        table = table.reindex(columns=table.columns.union(["horizon", "survival_probability"], sort=False))
        chance, (happened, survived) = table["survival_probability"], status_at_horizon(table)
        confidence = chance.where(happened, 1 - chance).to_numpy()
        is_wrong = (happened | survived) & (confidence >= CONFIDENT)
        table = table.assign(predicted=chance)
    else:
        size = (table["observed"] - table["predicted"]).abs()
        by_treatment = size.groupby(table.get("treatment", np.zeros(len(table))))
        median = by_treatment.transform("median").where(by_treatment.transform("size") >= MIN_ERRORS)
        errors = size / (median.fillna(size.median()).replace(0, np.nan) / ndtri(0.75))
        confidence, is_wrong = 2 * ndtr(errors.to_numpy()) - 1, errors >= MIN_ERROR
        table = table.assign(error=errors)
    found = table.assign(confidence=confidence)[is_wrong]
    found = found.sort_values("error" if "error" in found else "confidence", ascending=False, kind="stable")
    return found.filter(MISTAKES)


def status_at_horizon(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Mark the rows that had the event by the horizon, and those known to have had none."""
    happened = (table["event"] > 0) & (table["observed"] <= table["horizon"])
    return happened, ~happened & (table["observed"] >= table["horizon"])


def expected_mistakes(table: pd.DataFrame, task: Task) -> float:
    """Return how many rows `mistakes` would select on average, if chances were right and errors normal."""
    if task.is_continuous:
        return float(len(table) * 2 * ndtr(-MIN_ERROR))
    if task.classes:
        chances = table[[f"probability_{name}" for name in task.classes]].to_numpy()
        is_excused = (chances >= CONFIDENT) | np.equal.outer(table["predicted"].to_numpy(), task.classes)
        return float((chances * ~is_excused)[chances.max(axis=1) >= CONFIDENT].sum())
    # Censoring hides some mistakes, so each kind counts by the chance of being followed for long enough.
    chance, (happened, _) = table["survival_probability"], status_at_horizon(table)
    censoring = np.column_stack([table["observed"], table["event"] == 0]).astype(float)
    times = np.r_[table["horizon"].max(), table["observed"][happened]].astype(float)
    to_horizon, *to_events = kaplan_meier(censoring, np.nextafter(times, -np.inf))
    to_event = 1 / np.mean(np.reciprocal(to_events)) if to_events else to_horizon
    early, late = (1 - chance)[chance >= CONFIDENT].sum(), chance[1 - chance >= CONFIDENT].sum()
    return float(to_event * early + to_horizon * late)
