"""The figures' shared look and captions. Colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from html import escape
from textwrap import wrap
from typing import Any, TypedDict

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure as Canvas
from matplotlib.transforms import Bbox

from priortab.report.blocks import Figure


class LineStyle(TypedDict):
    color: str
    linestyle: str


class GuideStyle(LineStyle):
    linewidth: float


BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
INK, GREY, FAINT = "#1d2733", "#7b8694", "#e4e8ed"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK)
DASHES = ("-", "--", ":", "-.")
TONES = {"better": BLUE, "worse": VERMILION, "unclear": GREY}
GUIDE: GuideStyle = {"color": GREY, "linestyle": "--", "linewidth": 0.8}  # of a line that marks chance
HALF, FULL = 4.7, 9.6  # widths in inches, which fill the page's rows
HEIGHT = 3.7  # of a figure that opens an experiment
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
POINTS, MARGIN = 72, 6
LETTER_WIDTHS, LINE_HEIGHT = {"normal": 0.54, "bold": 0.64}, 1.35  # of the font's size


@contextmanager
def style() -> Iterator[None]:
    """Apply the shared style. Sections draw inside this context."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the reader's browser sets the text
        yield


def new_canvas(width: float, height: float) -> Canvas:
    """Make a canvas for several panels."""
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
    """Shorten a name to fit beside an axis, and remove the control characters that XML forbids."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= most else text[: most - 1] + "…"


def name_rows(axes: Axes, names: Iterable[object], most: int = 32) -> None:
    """Label one row for each name, from the top down, at y = 0, 1, ..."""
    labels = [short(name, most) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def rows_height(count: int, row_height: float = 0.22) -> float:
    return 1.0 + row_height * count


def line_style(index: int) -> LineStyle:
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


def captioned(figure: Figure, experiment: str) -> Figure:
    """Add the title and legend to an SVG, so that it can stand alone. The page crops them, and sets them as text."""
    width, height = figure.width * POINTS, figure.height * POINTS
    name = f"{experiment}: {figure.title}"
    title, top = _wrap_text(name, width, 0, 10, "bold")
    note, bottom = _wrap_text(figure.note, width, top + height, 8, "normal")
    drawing = figure.svg[figure.svg.index(">", figure.svg.index("<svg")) + 1 : figure.svg.rindex("</svg>")]
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width:.1f}pt" height="{bottom:.1f}pt" viewBox="0 0 {width:.1f} {bottom:.1f}">\n'
        f'<title>{escape(short(name, 400))}</title>\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<g transform="translate(0 {top:.1f})">{drawing}</g>\n{title}{note}</svg>\n'
    )
    return replace(figure, svg=svg, top=top / POINTS)


def _wrap_text(text: str, width: float, top: float, size: float, weight: str) -> tuple[str, float]:
    """Wrap text into SVG elements, and return them with the height at which they end."""
    lines = wrap(short(text, 1000), int((width - 2 * MARGIN) / (LETTER_WIDTHS[weight] * size)))
    step, font = LINE_HEIGHT * size, f'font-family="{", ".join(FONTS)}, sans-serif" font-size="{size}"'
    elements = (
        f'<text x="{MARGIN}" y="{top + step * place:.1f}" {font} font-weight="{weight}" fill="{INK}">'
        f"{escape(line)}</text>\n"
        for place, line in enumerate(lines, 1)
    )
    return "".join(elements), top + step * len(lines) + MARGIN
