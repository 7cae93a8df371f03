"""The best model's predictions against what was observed."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm

from priortab.report import drawing, words
from priortab.report.blocks import Block
from priortab.report.drawing import BLUE, HALF, short
from priortab.report.results import Experiment, first_held_out

MAX_POINTS = 1500
DENSITY = LinearSegmentedColormap.from_list("density", ["#bcdcf0", BLUE, drawing.INK])


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not experiment.task.is_continuous:
        return
    model, table = experiment.best, experiment.predictions(experiment.best)
    target, once = short(words.outcome(experiment), 44), first_held_out(table)
    axes = _against(once["observed"], once["predicted"])
    axes.set(xlabel=f"Observed {target}", ylabel="Predicted")
    note = f"All {len(once):,} held-out rows, each once. The dashed line is perfect prediction."
    yield drawing.finish(axes, "predicted", f"Predicted against observed, {model}", note)
    if not experiment.is_screen:
        return
    by_treatment = table.groupby(["split", "treatment"])
    columns = ["observed", "predicted"]
    within = (table[columns] - by_treatment[columns].transform("mean")).loc[once.index]
    within = within[by_treatment["observed"].transform("size").loc[once.index] > 1]
    if len(within):
        axes = _against(within["observed"], within["predicted"])
        axes.set(xlabel="Observed, minus the treatment's mean", ylabel="Predicted, likewise")
        note = (
            "The dashed line is perfect prediction. Means are taken within each split. "
            "A slope here is knowledge of the samples, not of the drugs."
        )
        yield drawing.finish(
            axes,
            "predicted_within_treatment",
            f"Predicted against observed, without each drug's potency, {model}",
            note,
        )


def _against(observed: pd.Series, predicted: pd.Series) -> Axes:
    """Plot the points, or their density if they are many. Either is stored as pixels, which bounds the size."""
    axes = drawing.new_axes(HALF, 3.4)
    if len(observed) <= MAX_POINTS:
        axes.scatter(observed, predicted, s=11, color=BLUE, alpha=0.45, linewidths=0, rasterized=True)
    else:
        *_, mesh = axes.hist2d(
            observed, predicted, 70, cmin=1, cmap=DENSITY, norm=PowerNorm(0.4), rasterized=True
        )
        axes.figure.colorbar(mesh, axes.inset_axes((1.03, 0.15, 0.03, 0.7)), label="Rows")
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    axes.axline((0, 0), slope=1, **drawing.GUIDE)
    axes.set(**limits)
    return axes
