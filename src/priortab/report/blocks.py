"""What a section is made of. All text is plain: the page and the Markdown each escape it."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Literal

import pandas as pd

Tone = Literal["better", "worse", "unclear", "warning", "plain", "note"]
MISSING = "\N{EN DASH}"
MAX_PRINTED_ROWS, MAX_STACKED_ROWS = 40, 4


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Answer:
    """One of an experiment's questions, with a `short` answer and its explanation."""

    question: str
    short: str
    tone: Tone
    text: str


@dataclass(frozen=True)
class MeanStd:
    """A cell with a mean and its standard deviation."""

    mean: float
    sd: float
    is_best: bool = False


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # what it sorts by, if it is a number
    style: str = ""  # a Tone, or "best"

    @property
    def is_missing(self) -> bool:
        return self.text == MISSING

    @classmethod
    def of(cls, content: object) -> "Cell":
        if isinstance(content, Text):
            return cls(content.text, style=content.tone)
        if isinstance(content, MeanStd) and pd.notna(content.mean):
            sd = (
                round(content.sd, 3) if abs(content.mean) >= 0.01 else content.sd
            )  # as many decimals as the mean
            spread = f" ± {number(sd)}" if pd.notna(content.sd) else ""
            return cls(number(content.mean) + spread, content.mean, "best" if content.is_best else "")
        if isinstance(content, MeanStd) or pd.isna(content):
            return cls(MISSING)
        if isinstance(content, Integral):
            return cls(f"{int(content):,}", int(content))
        return cls(number(float(content)), float(content)) if isinstance(content, Real) else cls(str(content))


@dataclass(frozen=True, eq=False)
class Table:
    """A table whose `frame` holds text, numbers, `MeanStd`s, and `Text`s for verdicts. `name` names its download."""

    name: str
    title: str
    frame: pd.DataFrame
    note: str = ""
    folded: bool = False
    lists_genes: bool = False

    @property
    def is_printed(self) -> bool:
        return self.lists_genes or not self.folded or len(self.frame) <= MAX_PRINTED_ROWS

    @property
    def is_stacked(self) -> bool:
        """Whether a phone shows each row as a card, so that no verdict or key figure lies off the screen."""
        has_verdicts = any(cell.style and cell.value is None for row in self.rows for cell in row)
        return has_verdicts or len(self.rows) <= MAX_STACKED_ROWS

    @property
    def prose(self) -> str:
        """The text in which it may use a term that needs explaining."""
        return "\n".join([self.title, *map(str, self.frame.columns), *self.frame.get("Model", []), self.note])

    @cached_property
    def rows(self) -> list[list[Cell]]:
        return [[Cell.of(value) for value in row] for row in self.frame.itertuples(index=False, name=None)]

    @property
    def numeric(self) -> list[bool]:
        """Whether each column holds numbers."""
        columns = ([row[index] for row in self.rows] for index in range(self.frame.shape[1]))
        return [all(cell.value is not None or cell.is_missing for cell in column) for column in columns]


@dataclass(frozen=True)
class Figure:
    """A drawing, whose `name` names its file under results/figures/. Lengths are in inches.

    `height` is the drawing's. In `svg` it starts at `top`, below any title.
    """

    name: str
    title: str
    svg: str
    width: float
    height: float
    note: str = ""
    top: float = 0.0


@dataclass(frozen=True)
class Lookup:
    """A search box. `packed` is its data, as `sections.genes.gene_lookup` packs them."""

    title: str
    packed: str


@dataclass(frozen=True)
class Command:
    """Something to copy and run. `path` is the saved model that it uses."""

    title: str
    text: str
    path: str = ""


@dataclass(frozen=True)
class Names:
    """A long list, folded under its title."""

    title: str
    names: str


@dataclass(frozen=True)
class Methods:
    """Paragraphs by their headings, and the references that their numbers point to."""

    paragraphs: dict[str, str]
    references: list[str]


Block = Text | Table | Figure | Lookup | Command | Names | Methods


def number(value: float) -> str:
    """Format a number with three decimals, as suits a score. Very large and very small values keep three figures."""
    if pd.isna(value):
        return MISSING
    if 0 < abs(value) < 5e-4:
        return f"{value:.1e}"
    return f"{value + 0.0:,.{0 if abs(value) >= 1000 else 1 if abs(value) >= 100 else 3}f}"


def signed(value: float) -> str:
    return f"+{number(value)}" if value > 0 else number(value)
