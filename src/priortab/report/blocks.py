"""What a section is made of. All text is plain: the page and the Markdown each escape it."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Literal

import pandas as pd

Tone = Literal["better", "worse", "unclear", "warning", "plain"]
MISSING = "\N{EN DASH}"


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"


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
            return cls(number(given.mean) + spread, given.mean, "best" * given.is_best)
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
    """`name` names its file under results/figures/. `width` is in inches."""

    name: str
    title: str
    svg: str
    width: float
    note: str = ""


@dataclass(frozen=True)
class Lookup:
    """A search box. `packed` is its data, as report/lookup.py packs them."""

    title: str
    packed: str


Block = Text | Table | Figure | Lookup


def number(value: float) -> str:
    """Three decimals, as suits a score; very large and very small values keep three figures."""
    if pd.isna(value):
        return MISSING
    if 0 < abs(value) < 5e-4:
        return f"{value:.1e}"
    return f"{value + 0.0:,.{0 if abs(value) >= 1000 else 1 if abs(value) >= 100 else 3}f}"


def signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value)
