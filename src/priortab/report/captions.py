"""A figure that can stand alone on a slide: its title above it, and its legend below."""

from dataclasses import replace
from html import escape
from textwrap import wrap

from priortab.report.blocks import Figure
from priortab.report.drawing import FONTS, INK, short

POINTS, MARGIN = 72, 6
LETTER_WIDTHS, LINE_HEIGHT = {"normal": 0.54, "bold": 0.64}, 1.35  # of the font's size


def captioned(figure: Figure, experiment: str) -> Figure:
    """The page crops both away, and sets them as text that wraps and can be searched."""
    width, height = figure.width * POINTS, figure.height * POINTS
    name = f"{experiment}: {figure.title}"
    title, top = _lines(name, width, 0, 10, "bold")
    note, bottom = _lines(figure.note, width, top + height, 8, "normal")
    drawing = figure.svg[figure.svg.index(">", figure.svg.index("<svg")) + 1 : figure.svg.rindex("</svg>")]
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width:.1f}pt" height="{bottom:.1f}pt" viewBox="0 0 {width:.1f} {bottom:.1f}">\n'
        f'<title>{escape(short(name, 400))}</title>\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<g transform="translate(0 {top:.1f})">{drawing}</g>\n{title}{note}</svg>\n'
    )
    return replace(figure, svg=svg, top=top / POINTS)


def _lines(text: str, width: float, top: float, size: float, weight: str) -> tuple[str, float]:
    """The text, wrapped, and where it ends."""
    lines = wrap(short(text, 1000), int((width - 2 * MARGIN) / (LETTER_WIDTHS[weight] * size)))
    step, font = LINE_HEIGHT * size, f'font-family="{", ".join(FONTS)}, sans-serif" font-size="{size}"'
    elements = (
        f'<text x="{MARGIN}" y="{top + step * place:.1f}" {font} font-weight="{weight}" fill="{INK}">'
        f"{escape(line)}</text>\n"
        for place, line in enumerate(lines, 1)
    )
    return "".join(elements), top + step * len(lines) + MARGIN
