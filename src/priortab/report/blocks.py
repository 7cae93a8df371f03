"""What a section is made of. All text is plain: the page and the Markdown each escape it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal, Self

import pandas as pd

Tone = Literal["better", "worse", "unclear", "warning", "plain", "note"]
MISSING = "\N{EN DASH}"
MAX_STACKED_ROWS = 4


class Formatted(str):
    """Text that remembers the numbers it shows. In a table's download, each becomes a column of its own."""

    numbers: dict[str, float]  # by what follows the column's heading

    def __new__(cls, text: str, value: float | None = None, **others: float) -> Self:
        formatted = super().__new__(cls, text)
        formatted.numbers = others if value is None else {"": value} | others
        return formatted


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Answer:
    """One of an experiment's questions, with a `short` answer.

    `lead` is one plain sentence, and `text` has the statistics. Without a `lead`, the text's first sentence leads.
    """

    question: str
    short: str
    tone: Tone
    text: str
    lead: str = ""

    @property
    def explanation(self) -> str:
        return f"{self.lead} {self.text}".strip()

    @property
    def parts(self) -> tuple[str, str]:
        """The sentence that is shown, and the rest, which is folded."""
        if self.lead:
            return self.lead, self.text
        first, *rest = re.split(r"(?<=\.) ", self.text, maxsplit=1)
        return first, "".join(rest)


@dataclass(frozen=True)
class MeanStd:
    """A cell with a mean and its standard deviation."""

    mean: float
    sd: float
    is_best: bool = False


@dataclass(frozen=True)
class Cell:
    text: str
    numbers: Mapping[str, float] = field(default_factory=dict)  # as in Formatted
    style: str = ""  # a Tone, or "best"

    @property
    def value(self) -> float | None:
        """The number that it sorts by, if it has any."""
        return next(iter(self.numbers.values()), None)

    @property
    def is_missing(self) -> bool:
        return self.text == MISSING

    @classmethod
    def of(cls, content: object) -> "Cell":
        if isinstance(content, Text):
            return cls(content.text, style=content.tone)
        if isinstance(content, Formatted) and content != MISSING:
            return cls(content, content.numbers)
        if isinstance(content, MeanStd) and pd.notna(content.mean):
            sd = round(content.sd, 3) if abs(content.mean) >= 0.01 else content.sd  # to the mean's decimals
            text = number(content.mean) + (f" ± {number(sd)}" if pd.notna(sd) else "")
            return cls(text, {"": content.mean, "SD": content.sd}, "best" if content.is_best else "")
        if isinstance(content, MeanStd) or pd.isna(content):
            return cls(MISSING)
        if isinstance(content, Integral):
            return cls(f"{int(content):,}", {"": int(content)})
        if isinstance(content, Real):
            return cls(number(float(content)), {"": float(content)})
        return cls(str(content))


@dataclass(frozen=True, eq=False)
class Table:
    """A table whose `frame` holds text, numbers, `MeanStd`s, and `Text`s for verdicts.

    `name` names its download. That holds `data`, the whole table, if the frame shows only a part.
    """

    name: str
    title: str
    frame: pd.DataFrame
    note: str = ""
    folded: bool = False
    lists_genes: bool = False
    data: pd.DataFrame | None = None

    @property
    def is_printed(self) -> bool:
        """Whether it is unfolded when the whole page is printed."""
        return self.lists_genes or not self.folded

    @property
    def is_stacked(self) -> bool:
        """Whether a phone shows each row as a card, so that no verdict or key figure lies off the screen."""
        has_verdicts = any(cell.style and cell.value is None for row in self.rows for cell in row)
        return has_verdicts or len(self.rows) <= MAX_STACKED_ROWS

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

    `height` is the drawing's. In `svg` it starts at `top`, below any title. A browser replaces it with the
    interactive `chart` if it has one; see charts.py.
    """

    name: str
    title: str
    svg: str
    width: float
    height: float
    note: str = ""
    top: float = 0.0
    chart: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Lookup:
    """A search box for "genes" or "samples". `packed` is its data, and `hint` stands in the empty box."""

    kind: Literal["genes", "samples"]
    title: str
    hint: str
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
