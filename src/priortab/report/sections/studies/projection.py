"""UMAPs of the networks' representations."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure
from priortab.report.results import Experiment

MARKERS = "o^sD"
MAX_LABELS = len(drawing.PALETTE) * len(MARKERS)


class Dots(TypedDict):
    """Arguments of Matplotlib's `scatter`."""

    s: float
    linewidths: float
    rasterized: bool


def blocks(experiment: Experiment) -> Iterator[Block]:
    for model, points in experiment.table("studies/umap").groupby("model", sort=False):
        yield _map(experiment, str(model), points)


def _map(experiment: Experiment, model: str, points: pd.DataFrame) -> Figure:
    """Draw the UMAP by outcome, and by batch or group to show whether the network learned those instead."""
    others = [name for name in ("batch", "group") if experiment.protocol[name]]
    others = [name for name in others if 1 < points[name].nunique() <= MAX_LABELS][:1]
    canvas = drawing.new_canvas(drawing.FULL if others else 0.7 * drawing.FULL, 4.0)
    panels = canvas.subplots(1, 1 + len(others), squeeze=False)[0]
    # As a picture inside the SVG, thousands of points stay small.
    dots: Dots = {"s": np.clip(6000 / len(points), 3, 18), "linewidths": 0, "rasterized": True}
    if experiment.classes:
        _by_label(panels[0], points, "observed", words.outcome(experiment), dots)
    else:
        drawn = panels[0].scatter(points["umap_1"], points["umap_2"], c=points["observed"], **dots)
        canvas.colorbar(drawn, ax=panels[0], label=drawing.short(words.outcome(experiment)))
    for axes, name in zip(panels[1:], others, strict=True):
        _by_label(axes, points, name, experiment.protocol[name], dots)
    for axes in panels:
        axes.set(xlabel="UMAP 1", ylabel="UMAP 2", xticks=[], yticks=[])
    note = (
        f"The last hidden layer, for {len(points):,} held-out rows of the first split. Near points are alike to the "
        "network; distances between clusters mean little."
    )
    return drawing.finish(panels[0], f"umap_{model}", f"The representation learned by {model}", note)


def _by_label(axes: Axes, points: pd.DataFrame, column: str, title: str, dots: Dots) -> None:
    """Colour the points by label, with rare labels on top. Past the last style, the rarest are grey."""
    counts = points[column].value_counts()
    for index, (label, count) in enumerate(counts.iloc[:MAX_LABELS].items()):
        labelled, (turn, colour) = points[points[column] == label], divmod(index, len(drawing.PALETTE))
        axes.scatter(
            labelled["umap_1"],
            labelled["umap_2"],
            label=f"{drawing.short(label, 22)} ({count:,})",
            color=drawing.PALETTE[colour],
            marker=MARKERS[turn],
            **dots,
        )
    if len(rest := points[points[column].isin(counts.index[MAX_LABELS:])]):
        axes.scatter(
            rest["umap_1"], rest["umap_2"], color=drawing.GREY, label=f"others ({len(rest):,})", **dots
        )
    axes.legend(
        title=drawing.short(title, 28),
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        markerscale=(25 / dots["s"]) ** 0.5,
        labelspacing=0.1 if len(counts) > 16 else 0.5,
        handletextpad=0.1,
        alignment="left",
    )
