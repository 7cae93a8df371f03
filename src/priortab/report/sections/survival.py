"""Hazard ratios, the calibration of survival probabilities, and Kaplan-Meier curves of held-out risk groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.evaluation.decisions.hazards import CROSS_VALIDATION_VARIANCE
from priortab.evaluation.decisions.intervals import kaplan_meier
from priortab.report import drawing
from priortab.report.blocks import Block, Figure, Table, Text, number
from priortab.report.decisions import figures, horizon, with_interval
from priortab.report.drawing import BLUE, VERMILION, short
from priortab.report.results import Experiment, first_held_out

GROUPS = {False: ("Lower risk", BLUE, "-"), True: ("Higher risk", VERMILION, "--")}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not experiment.task.is_censored:
        return
    if len(ratios := experiment.best_rows("hazard_ratios")):
        yield _hazard_ratios(ratios, experiment.best)
    if len(bins := experiment.best_rows("survival").dropna(subset="observed")) > 1:
        yield _calibration(bins, experiment)
    models = [experiment.best, *(["covariates_only"] if "covariates_only" in experiment.full_models else [])]
    lines = []
    for model in models:
        table = risk_groups(experiment.predictions(model))
        if table["higher"].nunique() < 2:
            yield Text(f"{model} gives nearly all samples the same risk, so it forms no risk groups.")
            continue
        p_value = log_rank(table)
        if model != experiment.best:
            yield _curves(table, model, experiment.protocol["target"]["time"], p_value)
        lines += [
            (model, GROUPS[higher][0], len(rows), int(rows["event"].sum()), _median(rows), p_value)
            for higher, rows in table.groupby("higher")
        ]
    if lines:
        columns = ["Model", "Group", "Rows", "Events", "Median survival", "Log-rank p"]
        note = (
            "A dash is a median that was not reached. "
            "The test's variance is doubled, because splits share training rows. The groups hold any covariates' "
            "effects, so the verdict does not rest on it."
        )
        yield Table("risk_groups", "Risk groups", pd.DataFrame(lines, columns=columns), note, folded=True)


def kaplan_meier_curves(experiment: Experiment) -> Figure | None:
    """Draw the survival of the headline model's held-out risk groups."""
    if not experiment.task.is_censored:
        return None
    table = risk_groups(experiment.predictions(experiment.best))
    if table["higher"].nunique() < 2:
        return None
    return _curves(table, experiment.best, experiment.protocol["target"]["time"], log_rank(table))


def _hazard_ratios(ratios: pd.DataFrame, model: str) -> Table:
    cells = ratios.assign(ratio=ratios.apply(with_interval, axis=1, args=("hazard_ratio", figures)))
    alone, adjusted = (
        cells[cells["adjusted"] == each].set_index(["term", "comparison"]) for each in (False, True)
    )
    columns = {"Alone": alone["ratio"], "p": alone["p_value"]}
    note = (
        "A hazard ratio compares the rates of events: 2 is twice as fast, and 1 is no difference. In brackets are 95% "
        "intervals. Each sample's risk score comes from a fit that did not see it."
    )
    if len(adjusted):
        columns |= {"With the others held equal": adjusted["ratio"], "Its p": adjusted["p_value"]}
        note += (
            " The risk score is the features' part of the model's, with the covariates set to their averages."
        )
    frame = pd.DataFrame(columns, alone.index).rename_axis(["Term", "Comparison"]).reset_index()
    return Table("hazard_ratios", f"Hazard ratios, with the risk score of {model}", frame, note)


def _calibration(table: pd.DataFrame, experiment: Experiment) -> Block:
    axes, bins = drawing.new_axes(drawing.HALF, 3.7), table[table["bin"] != "all"]
    axes.plot([0, 1], [0, 1], **drawing.GUIDE)
    axes.vlines(bins["predicted"], bins["low"], bins["high"], color=BLUE, linewidth=1.2)
    axes.plot(bins["predicted"], bins["observed"], "o-", color=BLUE, ms=4, lw=1.2)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), ylabel="Observed share, by Kaplan-Meier")
    axes.set_xlabel(
        f"Predicted chance of no event by {short(horizon(experiment, table['horizon'].iloc[0]), 36)}"
    )
    note = (
        f"Held-out rows, in {len(bins)} groups by their predicted chance, with 95% intervals. On the diagonal, the "
        "chances can be taken at face value. The key `horizon` sets the time."
    )
    return drawing.finish(axes, "survival_calibration", f"Calibration of {experiment.best}", note)


def risk_groups(predictions: pd.DataFrame) -> pd.DataFrame:
    """Mark each held-out row as `higher` if it is above its split's median. Splits' risks are not on one scale."""
    median = predictions.groupby("split")["predicted"].transform("median")
    return first_held_out(predictions.assign(higher=predictions["predicted"] > median))


def log_rank(table: pd.DataFrame) -> float:
    """Return the two-sided p-value of the log-rank test between the risk groups."""
    from scipy import stats  # slow to import, and every report imports this module

    halves = (_target(rows).T for _, rows in table.groupby("higher"))
    samples = (stats.CensoredData.right_censored(time, event == 0) for time, event in halves)
    z = stats.logrank(*samples).statistic / np.sqrt(CROSS_VALIDATION_VARIANCE)
    return float(2 * stats.norm.sf(abs(z)))


def _target(rows: pd.DataFrame) -> np.ndarray:
    return rows[["observed", "event"]].to_numpy(float)


def _median(rows: pd.DataFrame) -> float:
    times = np.unique(rows["observed"])
    return next(iter(times[kaplan_meier(_target(rows), times) <= 0.5 + 1e-12]), np.nan)


def _curves(table: pd.DataFrame, model: str, time: str, p_value: float) -> Figure:
    axes = drawing.new_axes(drawing.HALF, 3.7)
    for higher, rows in table.groupby("higher"):
        name, colour, dashes = GROUPS[higher]
        times = np.unique(rows["observed"])
        times, shares = np.r_[0, times], np.r_[1, kaplan_meier(_target(rows), times)]
        axes.step(
            times, shares, where="post", color=colour, linestyle=dashes, label=f"{name} ({len(rows):,})"
        )
        censored = np.unique(rows["observed"][~rows["event"].astype(bool)])
        axes.plot(
            censored,
            kaplan_meier(_target(rows), censored),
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
    axes.set_xlabel(f"{short(time)}\nBeneath it, the numbers at risk (lower, then higher)")
    axes.text(1, 0.99, f"Log-rank p = {number(p_value)}", transform=axes.transAxes, ha="right", va="top")
    axes.grid(axis="y")
    drawing.legend_above(axes)
    note = "Each split's held-out rows are halved at that split's median risk. Ticks mark censoring."
    return drawing.finish(axes, f"kaplan_meier_{model}", f"Kaplan-Meier curves, {model}", note)
