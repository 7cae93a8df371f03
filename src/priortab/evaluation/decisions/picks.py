"""What a screen's model gains by choosing a treatment for each sample, over one treatment for all."""

import numpy as np
import pandas as pd

from priortab.evaluation.decisions.intervals import influence, mean, share
from priortab.evaluation.intervals import DEPENDENCE
from priortab.tasks import Task

COLUMNS = ["measure", "samples", "value", "baseline", "gain", "low", "high"]
SELECTIVE = ["sample", "rank", "treatment", "predicted", "selectivity", "observed", "observed_selectivity"]
TOP = 3


def outcome(table: pd.DataFrame, task: Task, horizon: float | None) -> np.ndarray:
    """Express each row's result as a number: its value, 1 for the positive class, or its survival to the horizon.

    A censored row's survival is unknown. Pseudo-values stand in for it, as their mean is Kaplan-Meier's.
    """
    if task.classes:
        return (table["observed"] == task.classes[1]).to_numpy(float)
    if horizon is None:
        return table["observed"].to_numpy(float)
    target, values = table[["observed", "event"]].to_numpy(float), np.zeros(len(table))
    for rows in table.groupby("treatment").indices.values():
        estimate, derivative = influence(target[rows], horizon)
        values[rows] = estimate + len(rows) * derivative
    return values


def picks(table: pd.DataFrame, sign: int, has_order: bool) -> pd.DataFrame:
    """Compare the model's pick with the most potent treatment, among two or more that a sample was held out with.

    table: `split`, `sample`, `group`, `treatment`, `outcome`, the model's `rank` and `selectivity`, the
        `observed_selectivity`, and the training rows' `potency`, which is higher for better treatments.
    sign: of a change in the outcome that is good.
    has_order: whether the outcomes say which treatment was best for one sample.
    """
    known = table.dropna(subset="potency").groupby(["split", "sample", "treatment"], sort=False)
    rows = known.agg({"group": "first", "outcome": "mean", "rank": "mean", "potency": "first"}).reset_index()
    rows["choice"] = rows.groupby(["split", "sample"]).ngroup()
    rows = rows[rows.duplicated("choice", keep=False)]
    if rows.empty:
        return pd.DataFrame(columns=COLUMNS)

    def is_highest(values: pd.Series) -> pd.Series:
        return values == values.groupby(rows["choice"]).transform("max")

    inflation = DEPENDENCE if table["split"].nunique() > 1 else 1.0  # splits share training rows
    measures = {"outcome": (rows["outcome"], sign)}
    if has_order:
        measures["best_treatment"] = is_highest(sign * rows["outcome"]).astype(float), 1
    group, lines = rows.groupby("choice")["group"].first().to_numpy(), []
    for name, (values, direction) in measures.items():
        # A tie is a draw by lot, so it counts as the mean.
        picked, potent = (
            values[is_highest(merit)].groupby(rows["choice"]).mean().to_numpy()
            for merit in (-rows["rank"], rows["potency"])
        )
        gain = mean(direction * (picked - potent) + 0.0, group, inflation)
        if gain.low == gain.high and name == "best_treatment":  # no pick differed, but a later one may
            most = share(np.zeros(len(group)), group).high
            gain = gain._replace(low=max(gain.value - most, -1), high=min(gain.value + most, 1))
        lines.append((name, rows["sample"].nunique(), picked.mean(), potent.mean(), *gain))
    top = selective(table).query("rank == 1").dropna(subset="observed_selectivity")
    if len(top):
        gain = mean(top["observed_selectivity"].to_numpy(), table["group"][top.index].to_numpy(), inflation)
        lines.append(("selectivity", len(top), gain.value, 0.0, *gain))
    return pd.DataFrame(lines, columns=COLUMNS)


def selective(table: pd.DataFrame) -> pd.DataFrame:
    """List each sample's treatments that are predicted to gain most over what they did for the training samples."""
    rows = table[table["selectivity"] > 1e-6].sort_values(["sample", "selectivity"], ascending=[True, False])
    rows = rows.drop_duplicates(["sample", "treatment"]).groupby("sample").head(TOP)
    return rows.assign(rank=rows.groupby("sample").cumcount() + 1).reindex(columns=SELECTIVE)
