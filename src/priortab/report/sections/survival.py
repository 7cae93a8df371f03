"""Kaplan-Meier curves of held-out risk groups, with a log-rank test."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from priortab.report import drawing
from priortab.report.blocks import Block, Table, Text, number
from priortab.report.drawing import BLUE, VERMILION, short
from priortab.report.results import Experiment, first_held_out

GROUPS = {False: ("Lower risk", BLUE, "-"), True: ("Higher risk", VERMILION, "--")}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if experiment.protocol["task"] != "survival":
        return
    models = [experiment.best, *["covariates_only"] * ("covariates_only" in experiment.full_models)]
    lines = []
    for model in models:
        table = risk_groups(experiment.predictions(model))
        if table["higher"].nunique() < 2:
            yield Text(f"{model} gives nearly all samples the same risk, so it forms no risk groups.")
            continue
        p_value = log_rank(table)
        yield _curves(table, model, experiment.protocol["target"]["time"], p_value)
        lines += [
            (model, GROUPS[higher][0], len(rows), int(rows["event"].sum()), _median(rows), p_value)
            for higher, rows in table.groupby("higher")
        ]
    if lines:
        columns = ["Model", "Group", "Rows", "Events", "Median survival", "Log-rank p"]
        note = (
            "A dash is a median that was not reached. "
            "The test treats rows as independent, and does not know that splits share training rows or that the "
            "model was picked as the best. Take the verdict from the C-index's interval."
        )
        yield Table("risk_groups", "Risk groups", pd.DataFrame(lines, columns=columns), note)


def risk_groups(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each row once, with `higher`: above its own split's median. Splits' risks are not on one scale."""
    median = predictions.groupby("split")["predicted"].transform("median")
    return first_held_out(predictions.assign(higher=predictions["predicted"] > median))


def log_rank(table: pd.DataFrame) -> float:
    """The two-sided p-value."""
    return float(stats.logrank(*(_censored(rows) for _, rows in table.groupby("higher"))).pvalue)


def _censored(rows: pd.DataFrame) -> stats.CensoredData:
    return stats.CensoredData.right_censored(rows["observed"].to_numpy(float), ~rows["event"].to_numpy(bool))


def _median(rows: pd.DataFrame) -> float:
    curve = stats.ecdf(_censored(rows)).sf
    return next(iter(curve.quantiles[curve.probabilities <= 0.5]), np.nan)


def _curves(table: pd.DataFrame, model: str, time: str, p_value: float) -> Block:
    axes = drawing.new_axes(drawing.HALF, 3.7)
    for higher, rows in table.groupby("higher"):
        name, colour, dashes = GROUPS[higher]
        curve = stats.ecdf(_censored(rows)).sf
        times, shares = np.r_[0, curve.quantiles], np.r_[1, curve.probabilities]
        axes.step(
            times, shares, where="post", color=colour, linestyle=dashes, label=f"{name} ({len(rows):,})"
        )
        censored = np.unique(rows["observed"][~rows["event"].astype(bool)])
        axes.plot(
            censored,
            curve.evaluate(censored),
            "|",
            color=colour,
            ms=4,
            mew=0.6,
            rasterized=len(censored) > 150,
        )
    axes.set(ylim=(0, 1.12), yticks=np.linspace(0, 1, 6), xlim=(0, None), ylabel="Share without the event")
    ticks = [tick for tick in axes.get_xticks() if 0 <= tick <= table["observed"].max()]
    at_risk = [
        [f"{(rows['observed'] >= tick).sum():,}" for _, rows in table.groupby("higher")] for tick in ticks
    ]
    axes.set_xticks(
        ticks, [f"{tick:g}\n\n" + "\n".join(counts) for tick, counts in zip(ticks, at_risk, strict=True)]
    )
    axes.set_xlabel(f"{short(time)}; beneath it, the numbers at risk (lower, then higher)")
    axes.text(1, 0.99, f"Log-rank p = {number(p_value)}", transform=axes.transAxes, ha="right", va="top")
    axes.grid(axis="y")
    drawing.legend_above(axes)
    note = "Each split's held-out rows are halved at that split's median risk. Ticks mark censoring."
    return drawing.finish(axes, f"kaplan_meier_{model}", f"Kaplan-Meier curves, {model}", note)
