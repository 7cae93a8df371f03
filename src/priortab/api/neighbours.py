"""A picture of one gene's neighbours."""

from typing import TYPE_CHECKING

import pandas as pd

from priortab.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NEEDED = ("gene", "neighbour", "relation", "attention", "even_attention")
MAX_PANELS = 12


def plot_neighbours(neighbours: pd.DataFrame) -> "Figure":
    """Draw a gene's ten most attended neighbours, with their relations.

    Parameters
    ----------
    neighbours : DataFrame
        From `Result.neighbours` or `SavedModel.neighbours`, or some genes' lines of attention.tsv. Each gene, model
        and sample gets a panel.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import pandas as pd, priortab
    >>> table = pd.DataFrame({"gene": "ESR1", "neighbour": ["FOXA1", "GATA3"], "attention": [0.6, 0.4]})
    >>> priortab.plot_neighbours(table.assign(relation="binds", even_attention=0.5)).savefig("ESR1.svg")
    """
    from priortab.report import drawing
    from priortab.report.network_figures import MAX_NEIGHBOURS, draw_neighbours, neighbours_height

    if missing := [name for name in NEEDED if name not in neighbours]:
        raise InputError(
            f'the table has no column "{missing[0]}"; give one from `neighbours`, or from attention.tsv'
        )
    if neighbours.empty:
        raise InputError("there is nothing to draw: the gene has no measured neighbour in the graph")
    keys = [name for name in ("model", "sample", "gene", "modality") if name in neighbours]
    panels = [lines for _, lines in neighbours.groupby(keys, sort=False)]
    if len(panels) > MAX_PANELS:
        raise InputError(
            f"the table would fill {len(panels):,} panels; select at most {MAX_PANELS} genes or samples"
        )
    differing = [name for name in keys if name != "gene" and neighbours[name].nunique() > 1]
    slots = [min(len(lines), MAX_NEIGHBOURS) for lines in panels]
    heights = [neighbours_height(count) for count in slots]
    with drawing.style():
        canvas = drawing.new_canvas(drawing.HALF, sum(heights))
        grid = canvas.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
        for axes, lines, count in zip(grid, panels, slots, strict=True):
            draw_neighbours(axes, lines.sort_values("attention", ascending=False, kind="stable"), count)
            axes.set_title(", ".join(str(lines[name].iloc[0]) for name in differing), loc="left", fontsize=8)
    return canvas
