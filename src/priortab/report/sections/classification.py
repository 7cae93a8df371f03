"""The best model's calls at its cut-off, and its ROC curves, calibration and confusion."""

from collections.abc import Iterator
from textwrap import fill

import numpy as np
import pandas as pd

from priortab.report import drawing
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.decisions import cutoff_choice, most_confused, with_interval
from priortab.report.drawing import BLUE, HALF, INK, short
from priortab.report.results import Experiment, first_held_out
from priortab.report.signal import why_unusable

GRID = np.linspace(0, 1, 101)
MAX_CURVES = 10  # of single splits
MAX_NUMBERED = 14  # classes whose counts fit in the confusion matrix
MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not (classes := experiment.classes):
        return
    model, table = experiment.best, experiment.predictions(experiment.best)
    if reason := why_unusable(experiment):
        yield Text(f"No cut-off is recommended, as {reason}.", "warning")
    elif len(calls := experiment.best_rows("calls")):
        yield _calls(calls, experiment)
    if len(classes) > 2 and (pair := most_confused(experiment)):
        yield Text(pair)
    if not experiment.cohorts:  # those have a curve each
        yield _calibration(first_held_out(table), classes, model)
    yield _confusion(first_held_out(table), classes, model)


def _calls(calls: pd.DataFrame, experiment: Experiment) -> Table:
    cells = calls.assign(cell=calls.apply(with_interval, axis=1)).pivot(
        index="class", columns="measure", values="cell"
    )
    cutoffs = calls.groupby("class", sort=False)["saved_cutoff"].first().rename("Saved cut-off")
    frame = cells[list(MEASURES)].rename(columns=MEASURES).join(cutoffs).loc[cutoffs.index]
    note = (
        f"A sample is called as a class if its predicted chance of it is above {cutoff_choice(experiment)}; the key "
        "`cutoff` sets it. Sensitivity is the share of the class that is found, and specificity the share of the rest "
        "that is cleared. The predictive values are the shares of positive and of negative calls that are right, and "
        "hold only where the class is as common as here. In brackets are 95% intervals."
    )
    return Table(
        "calls", f"Held-out calls of {experiment.best}", frame.rename_axis("Class").reset_index(), note
    )


def roc_curves(table: pd.DataFrame, name: str) -> np.ndarray:
    """Return one class's (splits, GRID) true positive rates. Each split has its own model, so its own curve."""
    curves = []
    for _, rows in table.groupby("split"):
        if (positive := rows["observed"] == name).nunique() == 2:
            level = np.unique(-rows[f"probability_{name}"], return_inverse=True)[1]
            false, true = (
                np.r_[0, np.bincount(level, side).cumsum() / side.sum()] for side in (~positive, positive)
            )
            curves.append(np.interp(GRID, false, true))
    return np.array(curves).reshape(-1, len(GRID))


def roc(experiment: Experiment) -> Figure | None:
    """Draw the headline model's held-out ROC curves."""
    if not (classes := experiment.classes):
        return None
    model, table = experiment.best, experiment.predictions(experiment.best)
    axes, is_binary = drawing.new_axes(HALF, drawing.HEIGHT), len(classes) == 2
    axes.plot([0, 1], [0, 1], **drawing.GUIDE)
    drawn = {}
    for index, name in enumerate(classes[1:] if is_binary else classes):
        curves = roc_curves(table, name)
        for curve in curves[:MAX_CURVES] if is_binary else ():
            axes.plot(np.r_[0, GRID], np.r_[0, curve], color=BLUE, alpha=0.2, linewidth=0.8)
        if len(curves):
            mean = np.r_[0, curves.mean(axis=0)]
            (drawn[name],) = axes.plot(np.r_[0, GRID], mean, linewidth=1.7, **drawing.line_style(index))
    if is_binary:
        axes.legend(drawn.values(), [f"{short(name, 18)}, mean" for name in drawn], loc="lower right")
    elif len(drawn) <= MAX_NUMBERED:
        axes.legend(
            drawn.values(), [short(name, 20) for name in drawn], loc="center left", bbox_to_anchor=(1, 0.5)
        )
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    note = (
        f'Finding "{classes[1]}". Thin lines are single splits.'
        if is_binary
        else "Each class against the rest."
    )
    return drawing.finish(
        axes,
        "roc",
        f"ROC of {model}",
        f"{note} Curves are drawn within splits, then averaged. The dashed line is chance.",
    )


def _calibration(table: pd.DataFrame, classes: list[str], model: str) -> Figure:
    if len(classes) == 2:
        stated, happened = table[f"probability_{classes[1]}"], table["observed"] == classes[1]
        labels = f"Predicted chance of {short(classes[1], 16)}", "Observed share"
    else:
        stated = table[[f"probability_{name}" for name in classes]].max(axis=1)
        happened = table["observed"] == table["predicted"]
        labels = "Predicted chance of the class called", "Share of calls that were right"
    bins = np.ceil(stated.rank(pct=True) * np.clip(len(table) // 20, 2, 10))
    share, axes = happened.groupby(bins), drawing.new_axes(HALF, 3.2)
    axes.plot([0, 1], [0, 1], **drawing.GUIDE)
    axes.errorbar(
        stated.groupby(bins).mean(), share.mean(), share.sem().fillna(0), fmt="o-", color=BLUE, ms=4, lw=1.2
    )
    axes.set(xlabel=labels[0], ylabel=labels[1], xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    note = "On the diagonal, probabilities can be taken at face value. Bars are standard errors."
    return drawing.finish(axes, "calibration", f"Calibration of {model}", note)


def _confusion(table: pd.DataFrame, classes: list[str], model: str) -> Figure:
    counts = pd.crosstab(table["observed"], table["predicted"])
    counts = counts.reindex(index=classes, columns=classes, fill_value=0).to_numpy()
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    side = max(HALF, min(0.45 * len(classes) + 1.5, drawing.FULL))
    axes, places = drawing.new_axes(side, 3.2 if len(classes) == 2 else 0.8 * side), np.arange(len(classes))
    axes.pcolormesh(
        places, places, shares, cmap="Blues", vmin=0, vmax=1, rasterized=len(classes) > MAX_NUMBERED
    )
    for (row, column), count in np.ndenumerate(counts) if len(classes) <= MAX_NUMBERED else ():
        colour = "white" if shares[row, column] > 0.55 else INK
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    slanted = len(classes) > 2
    labels = [short(name, 26) if slanted else fill(short(name, 40), 12) for name in classes]
    axes.set_xticks(places, labels, rotation=40 if slanted else 0, ha="right" if slanted else "center")
    axes.set_yticks(places, labels)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set(xlabel="Called", ylabel="Observed")
    how = "as its likeliest class" if len(classes) > 2 else "at its split's cut-off"
    note = f"Each held-out row once, called {how}. Shading is the share of the row."
    return drawing.finish(axes, "confusion", f"Calls of {model}", note)
