"""How people spell numbers and names."""

import datetime
import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

from priortab.errors import InputError

INVISIBLE = re.compile("[\0\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{SOFT HYPHEN}]")
SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
SIGN = "[-+\N{MINUS SIGN}]?"
NUMBER = {
    mark: re.compile(
        rf"{SIGN}(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{SPACES}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
RESPELL = {
    mark: str.maketrans({**dict.fromkeys(other + SPACES), mark: ".", "\N{MINUS SIGN}": "-"})
    for mark, other in (".,", ",.")
}


def is_number(text: str) -> bool:
    """Test whether this is a number under either decimal mark."""
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """Return the mark of the first number that can be read in one way only; None if all are like 12 or 1,234."""
    for text in texts:
        point, comma = NUMBER["."].fullmatch(text), NUMBER[","].fullmatch(text)
        if bool(point) != bool(comma):
            return "." if point else ","
    return None


def likely_mark(texts: Collection[str], delimiter: str, place: str, counts: bool = False) -> str | None:
    """Find the decimal mark. Where every number could be read both ways, the delimiter may settle it.

    Where the numbers may be `counts`, thousands are likely, and only a comma as the delimiter settles it.
    """
    if mark := decimal_mark(texts):
        return mark
    separated = next((text for text in texts if ("." in text or "," in text) and is_number(text)), None)
    if separated is None:
        return None
    # Beside 987, 1,234 may well be a thousand; a column of three decimals has no bare numbers.
    bare = any(text.isdigit() and text != "0" for text in texts)
    doubtful = counts and bare and delimiter != ","
    if "." in separated and not (doubtful or (delimiter == ";" and bare)):
        return "."
    if "," in separated and delimiter == ";" and not doubtful:
        return ","
    if "," in separated and delimiter == "," and bare:
        return "."
    raise InputError(
        f'{place}: "{separated}" could be a fraction or a number of thousands; '
        'give the file\'s decimal mark, as `decimal: "."` or `decimal: ","`'
    )


def respell(text: str, mark: str) -> str:
    """Write a number with a decimal point and no grouping. Anything else stays as it is."""
    return text.translate(RESPELL[mark]) if NUMBER[mark].fullmatch(text) else text


def as_texts(table: pd.DataFrame) -> pd.DataFrame:
    """Write typed cells as a file would hold them, with "" for missing values."""
    # As an object, a float32 would gain digits that nobody wrote.
    narrow = {name: str for name, kind in table.dtypes.items() if kind == "float32"}
    cells = table.astype(narrow).astype(dict.fromkeys(narrow, float)) if narrow else table
    return cells.astype(object).where(table.notna(), "").map(as_text).astype(object)


def as_text(cell: Any) -> str:
    """Write a typed cell as it was typed: a workbook stores the ID 5637 as the number 5637.0."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else as_seen(str(cell)).strip()


def as_seen(text: str) -> str:
    """Make texts that look the same equal: compose accents, and remove invisible characters."""
    if text.isascii() and "\0" not in text:
        return text
    return unicodedata.normalize("NFC", INVISIBLE.sub("", text))
