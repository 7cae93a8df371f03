"""Heat maps of z-scores, with the samples in the order of their outcome."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priortab.report import drawing, words
from priortab.report.results import Experiment

SATURATED = 2.5  # standard deviations


def draw_heat_map(axes: Axes, experiment: Experiment, z: pd.DataFrame, outcome: pd.Series) -> str:
    """Draw z-scores whose index labels the rows, with a column for each `outcome`. Return any remarks for the note."""
    image = axes.imshow(z, "RdBu_r", aspect="auto", interpolation="none", vmin=-SATURATED, vmax=SATURATED)
    axes.set_facecolor(drawing.GREY)
    axes.set_yticks(range(len(z)), z.index, fontsize=7)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    _label_samples(axes, experiment, outcome.to_numpy(), len(z))
    scale = axes.inset_axes((1.02, 0.2, 0.03, 0.6))
    axes.figure.colorbar(
        image, scale, label="Standard deviations from the mean", ticks=[-2, 0, 2]
    ).outline.set_visible(False)
    remarks = " Grey is not measured." if z.isna().any(axis=None) else ""
    if len(outcome) < experiment.summary["samples"]:
        remarks += f" It shows {len(outcome)} evenly spaced samples."
    return remarks


def _label_samples(axes: Axes, experiment: Experiment, outcome: np.ndarray, rows: int) -> None:
    label = f"Samples, by {drawing.short(words.outcome(experiment), 24)}"
    if experiment.classes and not experiment.is_screen:
        edges = np.flatnonzero(np.r_[True, outcome[1:] != outcome[:-1], True])
        axes.set_xticks((edges[:-1] + edges[1:] - 1) / 2, map(drawing.short, outcome[edges[:-1]]))
        if np.diff(edges).min() < len(outcome) / 6:
            axes.tick_params(axis="x", labelrotation=30, labelrotation_mode="xtick")
        axes.vlines(edges[1:-1] - 0.5, -0.5, rows - 0.5, drawing.INK, linewidth=1.2)
    elif experiment.task.is_continuous and not experiment.is_screen:
        places = np.linspace(0, len(outcome) - 1, 5).round().astype(int)
        axes.set_xticks(places, [f"{float(value):.3g}" for value in outcome[places]])
    else:
        axes.set_xticks([])
        if experiment.task.is_censored:
            label = "Samples, from the longest survival to the shortest"
        label += ", averaged over treatments" if experiment.is_screen else ""
    axes.set_xlabel(label)
