"""How well a model tells samples apart under each treatment, with an interval and a verdict."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from priortab.evaluation.comparison import MIN_HELD_OUT, min_gain
from priortab.evaluation.decisions.intervals import Z, wilson
from priortab.evaluation.decisions.rule import judged_classes
from priortab.evaluation.intervals import DEPENDENCE
from priortab.evaluation.samples import centre_within
from priortab.evaluation.significance import MAX_FDR, false_discovery_rate
from priortab.tasks import Task

COLUMNS = ["treatment", "samples", "metric", "value", "low", "high", "p_value", "fdr", "verdict"]
CHANCE = {"pearson": 0.0, "auroc": 0.5, "c_index": 0.5}


class Score(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan


def treatment_verdicts(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Score each treatment's held-out rows, which are compared only within their `split`.

    The verdict is "better" than chance at a false discovery rate of 5% over the treatments, "no gain" if the whole
    interval is too low to matter, "too few" or "unclear".
    """
    metric = "pearson" if task.is_continuous else "c_index" if task.is_censored else "auroc"
    score = _correlation if task.is_continuous else _concordance
    lines = [
        {"treatment": name, "samples": rows["sample"].nunique(), "groups": rows["group"].nunique()}
        | score(rows, task)._asdict()
        for name, rows in table.groupby("treatment")
    ]
    found = pd.DataFrame(lines).assign(metric=metric)
    found["fdr"] = false_discovery_rate(found["p_value"].to_numpy(float))
    verdicts = {
        "too few": (found["groups"] < MIN_HELD_OUT) | found["low"].isna(),
        "better": (found["fdr"] <= MAX_FDR) & (found["low"] > CHANCE[metric]),
        "no gain": found["high"] < CHANCE[metric] + min_gain(metric, CHANCE[metric]),
    }
    return found.assign(verdict=np.select(list(verdicts.values()), list(verdicts), "unclear"))[COLUMNS]


def _correlation(rows: pd.DataFrame, task: Task) -> Score:
    """Correlate predicted and observed values within splits, with Fisher's interval. A group counts once."""
    split = pd.factorize(rows["split"])[0]
    values = rows[["observed", "predicted"]].to_numpy(float)
    centred = centre_within(values, split)
    lengths = np.linalg.norm(centred, axis=0)
    if (lengths <= 1e-6 * np.linalg.norm(values, axis=0)).any():
        return Score()
    value = float(centred[:, 0] @ centred[:, 1] / lengths.prod())
    if (freedom := rows["group"].nunique() - (split.max() + 1) - 2) < 1:
        return Score(value)
    z, error = np.arctanh(np.clip(value, -0.999999, 0.999999)), np.sqrt(DEPENDENCE / freedom)
    return Score(value, np.tanh(z - Z * error), np.tanh(z + Z * error), 2 * ndtr(-abs(z) / error))


def _concordance(rows: pd.DataFrame, task: Task) -> Score:
    """Find the share of pairs within splits that are in the right order, over each class against the rest.

    The interval is Wilson's, for as many independent pairs as would give the variance under random predictions.
    """
    agreement = pairs = deviation = 0.0
    for name in judged_classes(task) or ("",):
        predicted = rows[f"probability_{name}" if name else "predicted"].to_numpy(float)
        variance = 0.0
        for part in rows.groupby("split").indices.values():
            is_above = _is_above(rows.iloc[part], name)
            agreement += np.sign(np.subtract.outer(predicted[part], predicted[part]))[is_above].sum()
            pairs += is_above.sum()
            variance += (np.square(is_above.sum(axis=1) - is_above.sum(axis=0)).sum() + is_above.sum()) / 3
        deviation += np.sqrt(variance)  # the classes share their rows, so they count as fully dependent
    if not pairs:
        return Score()
    deviation *= np.sqrt(DEPENDENCE * len(rows) / rows["group"].nunique())
    estimate = wilson(0.5 + agreement / pairs / 2, (pairs / deviation) ** 2)
    return Score(*estimate, 2 * ndtr(-abs(agreement) / deviation))


def _is_above(rows: pd.DataFrame, name: str) -> np.ndarray:
    """Mark the (rows, rows) pairs whose first should score higher: it is of the class, or had the earlier event."""
    observed = rows["observed"].to_numpy()
    if name:
        return np.outer(observed == name, observed != name)
    event = rows["event"].to_numpy() > 0
    outlives = np.less.outer(observed, observed) | (np.equal.outer(observed, observed) & ~event)
    return event[:, None] & outlives
