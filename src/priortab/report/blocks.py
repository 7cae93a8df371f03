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
    def of(cls, given: object) -> "Cell":
        if isinstance(given, Text):
            return cls(given.text, style=given.tone)
        if isinstance(given, MeanStd) and pd.notna(given.mean):
            sd = round(given.sd, 3) if abs(given.mean) >= 0.01 else given.sd  # as many decimals as the mean
            spread = f" ± {number(sd)}" if pd.notna(given.sd) else ""
            return cls(number(given.mean) + spread, given.mean, "best" if given.is_best else "")
        if isinstance(given, MeanStd) or pd.isna(given):
            return cls(MISSING)
        if isinstance(given, Integral):
            return cls(f"{int(given):,}", int(given))
        return cls(number(float(given)), float(given)) if isinstance(given, Real) else cls(str(given))


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` holds text, numbers, `MeanStd`s, and `Text`s for verdicts. `name` names its download."""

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
        """Where it may use a term that needs explaining."""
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
    """`name` names its file under results/figures/. Lengths are in inches.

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
    """A search box. `packed` is its data, as report/lookup.py packs them."""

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
    """Three decimals, as suits a score; very large and very small values keep three figures."""
    if pd.isna(value):
        return MISSING
    if 0 < abs(value) < 5e-4:
        return f"{value:.1e}"
    return f"{value + 0.0:,.{0 if abs(value) >= 1000 else 1 if abs(value) >= 100 else 3}f}"


def signed(value: float) -> str:
    return f"+{number(value)}" if value > 0 else number(value)
