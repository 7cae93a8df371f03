"""Hazard ratios, the calibration of survival probabilities, and Kaplan-Meier curves of held-out risk groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import chdtrc

from priortab.evaluation.decisions.hazards import CROSS_VALIDATION_VARIANCE
from priortab.evaluation.decisions.intervals import kaplan_meier
from priortab.report import drawing
from priortab.report.blocks import Block, Figure, Table, Text, number
from priortab.report.decisions import figures, horizon, with_interval
from priortab.report.drawing import BLUE, VERMILION, short
from priortab.report.results import Experiment, first_held_out

MAX_PANELS_ACROSS = 4
GROUPS = {False: ("Lower risk", BLUE, "-"), True: ("Higher risk", VERMILION, "--")}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not experiment.task.is_censored:
        return
    if len(ratios := experiment.best_rows("hazard_ratios")):
        yield _hazard_ratios(ratios, experiment.best)
    bins = experiment.best_rows("survival").dropna(subset="observed")
    if len(bins) > 1 and not experiment.cohorts:  # those have a curve each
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
            (model, *cohort, GROUPS[higher][0], len(rows), int(rows["event"].sum()), _median(rows), p_value)
            for (*cohort, higher), rows in table.groupby(list(table.filter(["cohort", "higher"])))
        ]
    if lines:
        columns = ["Model", "Group", "Rows", "Events", "Median survival", "Log-rank p"]
        if experiment.cohorts:
            columns = ["Model", "Cohort", *columns[1:-1], "Log-rank p, all cohorts"]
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
        cells[cells["adjusted"] == flag].set_index(["term", "comparison"]) for flag in (False, True)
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
    """Mark each held-out row as `higher` if it is above the median of its split and cohort, which share a scale."""
    median = predictions.groupby(list(predictions.filter(["split", "cohort"])))["predicted"].transform(
        "median"
    )
    return first_held_out(predictions.assign(higher=predictions["predicted"] > median))


def log_rank(table: pd.DataFrame) -> float:
    """Return the two-sided p-value of the log-rank test between the risk groups, stratified by any cohort."""
    from statsmodels.duration.survfunc import survdiff  # slow to import

    strata = pd.factorize(table["cohort"])[0] if "cohort" in table else None
    time, event = _target(table).T
    statistic, _ = survdiff(time, event, table["higher"].to_numpy(int), strata=strata)
    return float(chdtrc(1, statistic / CROSS_VALIDATION_VARIANCE))


def _target(rows: pd.DataFrame) -> np.ndarray:
    return rows[["observed", "event"]].to_numpy(float)


def _median(rows: pd.DataFrame) -> float:
    times = np.unique(rows["observed"])
    return next(iter(times[kaplan_meier(_target(rows), times) <= 0.5 + 1e-12]), np.nan)


def _curves(table: pd.DataFrame, model: str, time: str, p_value: float) -> Figure:
    name, title = f"kaplan_meier_{model}", f"Kaplan-Meier curves, {model}"
    if "cohort" in table:
        note = (
            f"Each cohort is halved at its median held-out risk; stratified log-rank p = {number(p_value)}. Ticks "
            "mark censoring, and beneath each axis are the numbers at risk (lower, then higher)."
        )
        return drawing.finish(_cohort_panels(table, time), name, title, note)
    axes = drawing.new_axes(drawing.HALF, drawing.HEIGHT)
    _draw_groups(axes, table)
    axes.set_ylabel("Share without the event")
    axes.set_xlabel(f"{short(time)}\nBeneath it, the numbers at risk (lower, then higher)")
    axes.text(1, 0.99, f"Log-rank p = {number(p_value)}", transform=axes.transAxes, ha="right", va="top")
    drawing.legend_above(axes)
    note = "Each split's held-out rows are halved at that split's median risk. Ticks mark censoring."
    return drawing.finish(axes, name, title, note)


def _cohort_panels(table: pd.DataFrame, time: str) -> Axes:
    """Draw each cohort's risk groups in a panel of its own, and return the first."""
    cohorts = table.groupby("cohort")
    down = -(-len(cohorts) // MAX_PANELS_ACROSS)
    canvas = drawing.new_canvas(drawing.FULL, 0.4 + 2.6 * down)
    for place, (name, rows) in enumerate(cohorts, 1):
        axes = canvas.add_subplot(down, -(-len(cohorts) // down), place)
        _draw_groups(axes, rows)
        axes.set_title(short(name, 26), fontsize=9)
    first = canvas.axes[0]
    first.set_ylabel("Share without the event")
    labels = [GROUPS[higher][0] for higher in GROUPS]
    handles = [first.plot([], [], color=colour, linestyle=dashes)[0] for _, colour, dashes in GROUPS.values()]
    canvas.legend(handles, labels, loc="outside upper right", ncols=2)
    canvas.supxlabel(short(time), fontsize=9)
    return first


def _draw_groups(axes: Axes, table: pd.DataFrame) -> None:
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
    axes.set(ylim=(0, 1.12), yticks=np.linspace(0, 1, 6), xlim=(0, None))
    ticks = [tick for tick in axes.get_xticks() if 0 <= tick <= table["observed"].max()]
    at_risk = [
        [f"{(rows['observed'] >= tick).sum():,}" for _, rows in table.groupby("higher")] for tick in ticks
    ]
    axes.set_xticks(
        ticks, [f"{tick:g}\n\n" + "\n".join(counts) for tick, counts in zip(ticks, at_risk, strict=True)]
    )
    axes.grid(axis="y")
