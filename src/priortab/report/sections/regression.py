"""The best model's predictions against what was observed."""

import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, PowerNorm

from priortab.report import drawing, words
from priortab.report.blocks import Figure
from priortab.report.charts import Points, scatter
from priortab.report.results import Experiment, first_held_out

MAX_POINTS = 3000
DENSITY = LinearSegmentedColormap.from_list("density", ["#bcdcf0", drawing.BLUE, drawing.INK])
COLUMNS = ["observed", "predicted"]


def predicted_against_observed(experiment: Experiment) -> Figure | None:
    """Draw each held-out row once."""
    if not experiment.task.is_continuous:
        return None
    rows = first_held_out(experiment.predictions(experiment.best))
    labels = f"Observed {drawing.short(words.outcome(experiment), 40)}", "Predicted"
    note = f"All {len(rows):,} held-out rows, each once. The dashed line is perfect prediction."
    return _against(rows, labels, "predicted", f"Predicted against observed, {experiment.best}", note)


def within_treatments(experiment: Experiment) -> Figure | None:
    """Draw a screen's held-out rows without each treatment's mean, which would otherwise make most of the slope."""
    if not (experiment.task.is_continuous and experiment.is_screen):
        return None
    table = experiment.predictions(experiment.best)
    by_treatment = table.groupby(["split", "treatment"])[COLUMNS]
    table = table.assign(
        **(table[COLUMNS] - by_treatment.transform("mean")), size=by_treatment.transform("size")
    )
    if (rows := first_held_out(table).query("size > 1")).empty:
        return None
    labels = "Observed, minus the treatment's mean", "Predicted, likewise"
    note = (
        "The dashed line is perfect prediction. Means are taken within each split. "
        "A slope here is knowledge of the samples, not of the drugs."
    )
    title = f"Predicted against observed within drugs, {experiment.best}"
    return _against(rows, labels, "predicted_within_treatment", title, note)


def _against(rows: pd.DataFrame, labels: tuple[str, str], name: str, title: str, note: str) -> Figure:
    """Plot the points, or their density if they are many."""
    if len(rows) <= MAX_POINTS:
        values = rows.set_index("sample")[COLUMNS].set_axis(list(labels), axis=1)
        colours = rows[["treatment"]] if "treatment" in rows else None
        return scatter(Points(values, colours, has_diagonal=True), name, title, note)
    axes = drawing.new_axes(drawing.HALF, drawing.HEIGHT)
    *_, mesh = axes.hist2d(
        rows["observed"], rows["predicted"], 70, cmin=1, cmap=DENSITY, norm=PowerNorm(0.4), rasterized=True
    )
    axes.figure.colorbar(mesh, axes.inset_axes((1.03, 0.15, 0.03, 0.7)), label="Rows")
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    axes.axline((0, 0), slope=1, **drawing.GUIDE)
    axes.set(xlabel=labels[0], ylabel=labels[1], **limits)
    return drawing.finish(axes, name, title, note)
