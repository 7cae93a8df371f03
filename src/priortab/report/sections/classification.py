"""The best model's ROC curves, calibration and confusion."""

from collections.abc import Iterator
from textwrap import fill

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, roc_curve

from priortab.report import drawing
from priortab.report.blocks import Block, Figure
from priortab.report.drawing import BLUE, GREY, HALF, INK, THIRD, short
from priortab.report.results import Experiment, first_held_out

GRID = np.linspace(0, 1, 101)
MOST_CURVES = 10  # of single splits
MOST_NUMBERED = 14  # classes whose counts fit in the confusion matrix


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not (classes := experiment.summary["classes"]):
        return
    model, table = experiment.best, experiment.predictions(experiment.best)
    width = THIRD if len(classes) == 2 else HALF
    yield _roc(table, classes, model, width)
    yield _calibration(first_held_out(table), classes, model, width)
    yield _confusion(first_held_out(table), classes, model, width)


def roc_curves(table: pd.DataFrame, name: str) -> np.ndarray:
    """(splits, GRID) true positive rates for one class. Each split has its own model, so its own curve."""
    curves = []
    for _, rows in table.groupby("split"):
        if (positive := rows["observed"] == name).nunique() == 2:
            false, true, _ = roc_curve(positive, rows[f"probability_{name}"])
            curves.append(np.interp(GRID, false, true))
    return np.array(curves).reshape(-1, len(GRID))


def _roc(table: pd.DataFrame, classes: list[str], model: str, width: float) -> Figure:
    axes, is_binary = drawing.new_axes(width, 3.0), len(classes) == 2
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=0.8)
    drawn = {}
    for index, name in enumerate(classes[1:] if is_binary else classes):
        curves = roc_curves(table, name)
        for curve in curves[:MOST_CURVES] if is_binary else ():
            axes.plot(np.r_[0, GRID], np.r_[0, curve], color=BLUE, alpha=0.2, linewidth=0.8)
        if len(curves):
            mean = np.r_[0, curves.mean(axis=0)]
            (drawn[name],) = axes.plot(np.r_[0, GRID], mean, linewidth=1.7, **drawing.line_style(index))
    if not is_binary and len(drawn) <= MOST_NUMBERED:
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
        axes, "roc", f"ROC of {model}", f"{note} Curves are drawn within splits, then averaged."
    )


def _calibration(table: pd.DataFrame, classes: list[str], model: str, width: float) -> Figure:
    if len(classes) == 2:
        stated, happened = table[f"probability_{classes[1]}"], table["observed"] == classes[1]
        labels = f"Predicted chance of {short(classes[1], 16)}", "Observed share"
    else:
        stated = table[[f"probability_{name}" for name in classes]].max(axis=1)
        happened = table["observed"] == table["predicted"]
        labels = "Predicted chance of the class called", "Share of calls that were right"
    bins = np.ceil(stated.rank(pct=True) * np.clip(len(table) // 20, 2, 10))
    share, axes = happened.groupby(bins), drawing.new_axes(width, 3.0)
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=0.8)
    axes.errorbar(
        stated.groupby(bins).mean(), share.mean(), share.sem().fillna(0), fmt="o-", color=BLUE, ms=4, lw=1.2
    )
    axes.set(xlabel=labels[0], ylabel=labels[1], xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    note = "On the diagonal, probabilities can be taken at face value. Bars are standard errors."
    return drawing.finish(axes, "calibration", f"Calibration of {model}", note)


def _confusion(table: pd.DataFrame, classes: list[str], model: str, width: float) -> Figure:
    counts = confusion_matrix(table["observed"], table["predicted"], labels=classes)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    side = max(width, min(0.45 * len(classes) + 1.5, drawing.FULL))
    axes, places = drawing.new_axes(side, max(3.0, 0.8 * side)), np.arange(len(classes))
    axes.pcolormesh(
        places, places, shares, cmap="Blues", vmin=0, vmax=1, rasterized=len(classes) > MOST_NUMBERED
    )
    for (row, column), count in np.ndenumerate(counts) if len(classes) <= MOST_NUMBERED else ():
        colour = "white" if shares[row, column] > 0.55 else INK
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    slanted = len(classes) > 2
    labels = [short(name, 26) if slanted else fill(short(name, 40), 12) for name in classes]
    axes.set_xticks(places, labels, rotation=40 * slanted, ha="right" if slanted else "center")
    axes.set_yticks(places, labels)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set(xlabel="Called", ylabel="Observed")
    note = "Each held-out row once, called as its likeliest class. Shading is the share of the row."
    return drawing.finish(axes, "confusion", f"Calls of {model}", note)
