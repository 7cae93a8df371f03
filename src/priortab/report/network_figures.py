"""Pictures of the networks' insides: genes to pathways to the outcome, and a gene's neighbours."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from priortab.report.drawing import BLUE, FAINT, GREY, INK, VERMILION, short

COLOURS = {"higher": VERMILION, "lower": BLUE, "mixed": GREY}
MAX_NEIGHBOURS = 10
# Across the picture of pathways: the genes, the two ends of a pathway's box, and the outcomes.
GENE_X, BOX_LEFT, BOX_RIGHT, OUTCOME_X = 0.1, 0.27, 0.73, 0.85


def draw_pathways(axes: Axes, genes: pd.DataFrame, units: pd.DataFrame) -> None:
    """Draw `genes` (`name`, `gene_set`, `weight`) into `units` (`gene_set`, `outcome`, `gain`, `direction`)."""
    set_y, outcome_y = (_spread(units[name].unique()) for name in ("gene_set", "outcome"))
    # A gene stands near the mean height of its pathways, so that few lines cross.
    gene_y = _spread(
        genes["gene_set"]
        .map(set_y)
        .groupby(genes["name"], sort=False)
        .mean()
        .sort_values(kind="stable")
        .index
    )
    widest = genes["weight"].abs().max() or 1.0
    for link in genes.itertuples():
        colour, width = COLOURS["higher" if link.weight > 0 else "lower"], 0.4 + 4 * abs(link.weight) / widest
        _curve(axes, (GENE_X, gene_y[link.name]), (BOX_LEFT, set_y[link.gene_set]), colour, width)
    for unit in units.itertuples():
        width = 0.4 + 10 * unit.gain / units["gain"].max()
        ends = (BOX_RIGHT, set_y[unit.gene_set]), (OUTCOME_X, outcome_y[unit.outcome])
        _curve(axes, *ends, COLOURS[unit.direction], width)
    for name, y in gene_y.items():
        axes.text(GENE_X - 0.006, y, short(name, 16), ha="right", va="center", fontsize=8)
    axes.barh(set_y, BOX_RIGHT - BOX_LEFT, min(0.6 / len(set_y), 0.09), BOX_LEFT, color=FAINT, zorder=3)
    for name, y in set_y.items():
        axes.text((BOX_LEFT + BOX_RIGHT) / 2, y, short(name, 60), ha="center", va="center", fontsize=8)
    for name, y in outcome_y.items():
        axes.plot(OUTCOME_X, y, "o", color=INK, markersize=14)
        axes.text(OUTCOME_X + 0.018, y, short(name, 20), va="center", fontweight="bold")
    meanings = {"higher": "More raises it", "lower": "More lowers it", "mixed": "Its genes differ"}
    handles = [
        Line2D([], [], color=COLOURS[key], linewidth=4, alpha=0.6, label=text)
        for key, text in meanings.items()
    ]
    axes.legend(handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, borderaxespad=0)
    axes.set(xlim=(0, 1), ylim=(1, 0))
    axes.set_axis_off()


def draw_neighbours(axes: Axes, neighbours: pd.DataFrame, slots: int = MAX_NEIGHBOURS) -> None:
    """Draw one gene's most attended neighbours, from its lines of the table `attention`, in a room for `slots`."""
    shown, even = neighbours.head(MAX_NEIGHBOURS), neighbours["even_attention"].iloc[0]
    has_modalities = len({*neighbours.get("modality", ()), *neighbours.get("neighbour_modality", ())}) > 1
    heights = 0.5 + (np.arange(len(shown)) - (len(shown) - 1) / 2) / slots
    for y, line in zip(heights, shown.itertuples(), strict=True):
        _curve(axes, (0.2, 0.5), (0.38, y), BLUE, 0.4 + 5 * line.attention / shown["attention"].max())
        about = f"{line.neighbour_modality}; {line.relation}" if has_modalities else line.relation
        axes.text(0.39, y, short(line.neighbour, 11), va="center", fontsize=8)
        axes.text(0.64, y, f"{line.attention:.1%}", ha="right", va="center", fontsize=8)
        axes.text(0.66, y, short(about.replace("_", " "), 32), va="center", fontsize=7.5, color=GREY)
    axes.plot(0.2, 0.5, "o", color=INK, markersize=9)
    axes.text(0.175, 0.5, short(neighbours["gene"].iloc[0], 12), ha="right", va="center", fontweight="bold")
    if has_modalities:
        modality = short(neighbours["modality"].iloc[0], 14)
        axes.text(0.175, 0.5 + 0.8 / slots, modality, ha="right", va="center", fontsize=7.5, color=GREY)
    count = f"{len(shown)} of {len(neighbours):,}" if len(shown) < len(neighbours) else f"{len(shown)}"
    heading = f"{count} neighbour{'s' * (len(neighbours) > 1)}; an even share is {even:.1%}"
    axes.text(0.39, heights[0] - 1 / slots, heading, va="center", fontsize=7.5, color=GREY)
    axes.set(xlim=(0, 1), ylim=(1, -1 / slots))
    axes.set_axis_off()


def neighbours_height(slots: int) -> float:
    return 0.4 + 0.18 * slots


def _spread(names: "np.ndarray | pd.Index") -> pd.Series:
    """Give the names even heights between 0 and 1."""
    return pd.Series((np.arange(len(names)) + 0.5) / len(names), names)


def _curve(
    axes: Axes, start: tuple[float, float], end: tuple[float, float], colour: str, width: float
) -> None:
    along = np.linspace(0, 1, 24)
    x, y = (
        np.interp(along, (0, 1), (start[0], end[0])),
        start[1] + (end[1] - start[1]) * (1 - np.cos(np.pi * along)) / 2,
    )
    axes.plot(x, y, color=colour, linewidth=width, alpha=0.55, solid_capstyle="butt")
