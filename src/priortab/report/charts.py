"""Scatter plots that the reader can point at, recolour and zoom.

Each is also drawn as a plain figure, for paper, for results/figures/ and for viewers that run no scripts.
templates/charts.js draws the same data with Chart.js.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TypedDict

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from natsort import natsorted

from priortab.report import drawing
from priortab.report.blocks import Figure

BINS, MAX_CODED = 5, 8  # a column with more distinct numbers than MAX_CODED is a quantity
MAX_LEVELS, MAX_IN_LEGEND = 40, 12
PALE, NO_VALUE = "#b9c1cb", "no value"
COLOURS = (*drawing.PALETTE, *(to_hex(each) for each in colormaps["tab20b"](np.arange(2, 142, 7) % 20)))


@dataclass(frozen=True, eq=False)
class Points:
    """The data of a scatter plot.

    axes: numbers, indexed by the points' names. The first two columns are x and y; the reader may choose others.
    colours: columns to colour by, in the same order of rows. The first is shown first. Categories keep their order.
    palette: the colours of particular levels.
    labelled: the names to write beside their points, the most important first.
    has_diagonal: whether to draw the line y = x.
    """

    axes: pd.DataFrame
    colours: pd.DataFrame | None = None
    palette: Mapping[str, str] = field(default_factory=dict)
    labelled: Collection[str] = ()
    has_diagonal: bool = False


class Axis(TypedDict):
    title: str
    values: list[float | None]


class Colouring(TypedDict):
    title: str
    levels: list[str]
    colours: list[str]
    codes: list[int]  # each point's place among the levels
    values: list[str] | None
    hasLegend: bool


class Chart(TypedDict):
    """A scatter plot as templates/charts.js reads it."""

    names: list[str]
    axes: list[Axis]
    colourings: list[Colouring]
    labelled: list[int]
    hasDiagonal: bool
    radius: float


def scatter(points: Points, name: str, title: str, note: str = "", width: float = drawing.HALF) -> Figure:
    """Make an interactive figure. Its cost grows with the points, so give it at most some thousands."""
    names, count = points.axes.index.astype(str), len(points.axes)
    colours = pd.DataFrame({"": [""] * count}) if points.colours is None else points.colours
    places = {name: place for place, name in enumerate(names)}
    chart: Chart = {
        "names": names.tolist(),
        "axes": [{"title": str(title), "values": _rounded(values)} for title, values in points.axes.items()],
        "colourings": [_colouring(column, points.palette) for _, column in colours.items()],
        "labelled": [places[name] for name in points.labelled if name in places],
        "hasDiagonal": points.has_diagonal,
        "radius": float(np.clip(40 / np.sqrt(count + 1), 2, 4.5)),
    }
    return replace(drawing.finish(_draw(chart, width), name, title, note), chart=chart)


def _rounded(values: pd.Series) -> list[float | None]:
    return [float(f"{value:.4g}") if np.isfinite(value) else None for value in values.astype(float)]


def _colouring(column: pd.Series, palette: Mapping[str, str]) -> Colouring:
    """Divide a column into coloured levels. The points' own `values` are kept where a level holds several."""
    column = column.reset_index(drop=True)
    texts = (
        column.astype(object)
        .dropna()
        .map(lambda value: f"{value:.4g}" if isinstance(value, float) else str(value))
    )
    numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if not is_categorical and numbers.nunique() > MAX_CODED and numbers.count() >= 0.8 * len(texts):
        bins = np.ceil(BINS * numbers.rank(method="min", pct=True))
        ranges = numbers.groupby(bins).agg(
            lambda value: " to ".join(map(_brief, dict.fromkeys([value.min(), value.max()])))
        )
        labels, levels = bins.map(ranges), list(dict.fromkeys(ranges))
        colours = [to_hex(value) for value in colormaps["viridis"](np.linspace(0, 0.92, len(levels)))]
    else:
        common = set(texts.value_counts().index[:MAX_LEVELS])
        order = map(str, column.cat.categories) if is_categorical else natsorted(common)
        by_level = {level: COLOURS[place % len(COLOURS)] for place, level in enumerate(order)} | dict(palette)
        labels, levels = texts.reindex(column.index), [level for level in by_level if level in common]
        colours = [by_level[level] for level in levels]
    codes = pd.Index(levels).get_indexer(labels)
    if (codes < 0).any():
        codes[codes < 0] = len(levels)
        levels.append("other" if (codes[texts.index] == len(levels)).any() else NO_VALUE)
        colours.append(PALE)
    values = texts.reindex(column.index, fill_value=NO_VALUE).tolist()
    return {
        "title": str(column.name),
        "levels": levels,
        "colours": colours,
        "codes": codes.tolist(),
        "values": None if values == [levels[code] for code in codes] else values,
        "hasLegend": bool(column.name) and len(levels) <= MAX_IN_LEGEND,
    }


def _brief(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _draw(chart: Chart, width: float) -> Axes:
    axes, colouring = drawing.new_axes(width, drawing.HEIGHT), chart["colourings"][0]
    x, y = (np.array(axis["values"], float) for axis in chart["axes"][:2])
    size = 1.2 * chart["radius"]
    codes = np.array(colouring["codes"])
    # The points are stored as pixels, which bounds the file's size.
    lines = [
        axes.plot(
            x[codes == code],
            y[codes == code],
            color=colour,
            rasterized=True,
            marker="o",
            linestyle="",
            ms=size,
            mew=0,
            alpha=0.75,
        )[0]
        for code, colour in enumerate(colouring["colours"])
    ]
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    if chart["hasDiagonal"]:
        axes.axline((0, 0), slope=1, **drawing.GUIDE)
    x_title, y_title = (drawing.short(axis["title"], 50) for axis in chart["axes"][:2])
    axes.set(xlabel=x_title, ylabel=y_title, **limits)
    if colouring["hasLegend"]:
        labels = [drawing.short(level, 20) for level in colouring["levels"]]
        axes.legend(
            lines,
            labels,
            title=drawing.short(colouring["title"]),
            title_fontsize=8,
            handletextpad=0,
            columnspacing=1,
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=3,
        )
    _write_names(axes, {chart["names"][place]: (x[place], y[place]) for place in chart["labelled"]})
    return axes


def _write_names(axes: Axes, places: Mapping[str, tuple[float, float]]) -> None:
    """Write names beside their points, and skip any that would run into an earlier one."""
    written: list[np.ndarray] = []
    for name, place in places.items():
        share = axes.transLimits.transform(place)
        if not any((np.abs(share - other) < (0.17, 0.045)).all() for other in written):
            written.append(share)
            offset, side = ((-4, 2), "right") if share[0] > 0.8 else ((4, 2), "left")
            axes.annotate(
                drawing.short(name, 20), place, offset, textcoords="offset points", ha=side, size=7.5
            )
