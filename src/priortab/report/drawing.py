"""The figures' shared look. Colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure as Canvas
from matplotlib.transforms import Bbox

from priortab.report.blocks import Figure

BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
INK, GREY, FAINT = "#1d2733", "#7b8694", "#e4e8ed"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK)
DASHES = ("-", "--", ":", "-.")
TONES = {"better": BLUE, "worse": VERMILION, "unclear": GREY}
THIRD, HALF, FULL = 3.1, 4.7, 9.6  # widths in inches, which fill the page's rows
FONTS = ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"]
DPI, PAD = 130, 5  # of pixels within a figure; points around its contents
STYLE: Any = {
    "text.parse_math": False,  # a name such as $a_b$ is not a formula
    "svg.fonttype": "none",  # text stays text: small, and editable
    "svg.hashsalt": "priortab",  # the same results give the same file
    "font.family": "sans-serif",
    "font.sans-serif": FONTS,
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 8,
}


@contextmanager
def style() -> Iterator[None]:
    """Sections draw inside this."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the reader's browser sets the text
        yield


def new_canvas(width: float, height: float) -> Canvas:
    """For several panels."""
    return Canvas((width, height), dpi=DPI, layout="constrained")


def new_axes(width: float, height: float) -> Axes:
    return Canvas((width, height), dpi=DPI).add_axes((0.15, 0.15, 0.8, 0.8))


def _fill(canvas: Canvas, axes: Axes) -> None:
    """Let one panel and its labels fill the canvas. A layout engine measures all text three times as often."""
    canvas.set_dpi(72)  # as an SVG's text is measured in points
    size, inner = np.array(canvas.bbox.size), axes.bbox
    outer = axes.get_tightbbox(RendererSVG(size[0], size[1], io.StringIO()), for_layout_only=True)
    assert outer is not None
    start = np.minimum(np.subtract(inner.min, outer.min) + PAD, 0.6 * size)
    end = size - np.minimum(np.subtract(outer.max, inner.max) + PAD, 0.35 * size)
    axes.set_position(Bbox([start / size, end / size]))
    canvas.set_dpi(DPI)


def finish(axes: Axes, name: str, title: str, note: str = "") -> Figure:
    canvas, svg = axes.get_figure(root=True), io.StringIO()
    assert canvas is not None
    if canvas.get_layout_engine() is None:
        _fill(canvas, axes)
    FigureCanvasSVG(canvas).print_svg(svg, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    # Six decimals of a point and the indentation are a third of the file.
    compact = re.sub(r"<[^>]+>", lambda tag: re.sub(r"(\d\d\.\d\d)\d+", r"\1", tag[0]), svg.getvalue())
    return Figure(
        name, title, re.sub(r"\n +", "\n", compact), canvas.get_figwidth(), canvas.get_figheight(), note
    )


def short(name: object, most: int = 32) -> str:
    """A name that fits beside an axis, without the control characters that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= most else text[: most - 1] + "…"


def name_rows(axes: Axes, names: Iterable[object], most: int = 32) -> None:
    """One row for each name, from the top down, at y = 0, 1, ..."""
    labels = [short(name, most) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def rows_height(count: int, each: float = 0.22) -> float:
    return 1.0 + each * count


def line_style(index: int) -> dict[str, Any]:
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": DASHES[index // len(PALETTE) % len(DASHES)]}


def legend_above(axes: Axes, columns: int = 3) -> None:
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        borderaxespad=0.2,
        handletextpad=0.5,
        columnspacing=1,
    )
