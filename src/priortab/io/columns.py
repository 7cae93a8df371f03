"""Columns of text, as numbers, events or classes. Missing values stay missing."""

import re
import unicodedata

import numpy as np
import pandas as pd

from priortab.errors import InputError, listing, suggestion
from priortab.io.notation import is_number

YES = {"1", "true", "t", "yes", "y"}
NO = {"0", "false", "f", "no", "n"}
EVENTS = dict.fromkeys(
    YES
    | {"dead", "deceased", "died", "death", "event", "died of disease", "dead with tumor"}
    | {"relapse", "relapsed", "recurred", "recurrence", "progressed", "progression", "recurred/progressed"},
    1.0,
) | dict.fromkeys(
    NO
    | {"alive", "living", "censored", "no event", "no relapse", "no recurrence", "not recurred"}
    | {"no progression", "diseasefree", "disease free", "disease-free"},
    0.0,
)
# Under these headings, 1 or "yes" would mean that there was no event.
INVERTED = re.compile(r"(is[ _.]?)?(censor|censored|alive|living|survived)", re.IGNORECASE)


def find_column(table: pd.DataFrame, name: str, origin: str) -> pd.Series:
    """The column of that name, whatever its letter case and spaces, if only one fits."""
    fitting = [name] if name in table.columns else [c for c in table.columns if _loose(c) == _loose(name)]
    if len(fitting) > 1:
        raise InputError(f'{origin} has several columns like "{name}"; write one exactly: {listing(fitting)}')
    if not fitting:
        raise InputError(f'{origin} has no column "{name}"; {suggestion(name, map(str, table.columns))}')
    return table[fitting[0]]


def optional_column(table: pd.DataFrame, name: str | None) -> pd.Series | None:
    try:
        return find_column(table, name, "") if name else None
    except InputError:
        return None


def is_numeric(column: pd.Series) -> bool:
    """Whether most values are numbers. The rest, such as ">89", are then for `as_numbers` to refuse."""
    values = column.dropna().astype(str)
    numbers = [text for text in values.unique() if is_number(text.removesuffix("%").strip())]
    return len(values) > 0 and bool(values.isin(numbers).mean() >= 0.8)


def as_numbers(column: pd.Series, origin: str) -> pd.Series:
    """Numbers. In a column of percentages, "12%" is 12."""
    texts = column.dropna().astype(str)
    if len(texts) and texts.str.endswith("%").all():
        column = column.str.removesuffix("%").str.strip()
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    unread = column[column.notna() & ~np.isfinite(numbers)]
    if len(unread) and is_number(str(unread.iloc[0])) and "," in str(unread.iloc[0]):
        raise _refusal(
            unread, origin, 'could have a decimal comma or not; set `decimal: ","` or `decimal: "."`'
        )
    if len(unread):
        raise _refusal(unread, origin, "is not a number; write a number there, or leave the cell empty")
    return numbers


def as_events(column: pd.Series, origin: str) -> pd.Series:
    """1 where the event happened and 0 where follow-up ended without it."""
    words = column.dropna().map(_words).astype(object)
    words = words.str.replace(r"^([01])(?:\.0+|\s*:.*)$", r"\1", regex=True)
    if INVERTED.fullmatch(str(column.name)) and words.isin(YES | NO).any():
        raise InputError(
            f'{origin}, column "{column.name}": 1 or "yes" must mean that the event happened, and this heading '
            'says otherwise; rename the column if it does, or else write "dead" and "alive" in it'
        )
    events = pd.Series(np.nan, index=column.index, name=column.name)
    events[column.notna().to_numpy()] = words.map(EVENTS).to_numpy(float)
    if len(unread := column[column.notna() & events.isna()]):
        raise _refusal(
            unread, origin, "is not an event status; write 1 or dead for an event, 0 or alive for none"
        )
    return events


def as_classes(column: pd.Series) -> pd.Series:
    """Class names. Those that differ only in case, spaces, a full stop, or as 1 and 1.0, take the commonest form."""
    counts = column.dropna().value_counts()
    commonest: dict[str, str] = {}
    classes = {}
    for value in sorted(counts.index, key=lambda value: (-counts[value], str(value))):
        name = re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(str(value).split()))
        classes[value] = commonest.setdefault(_loose(name), name)
    return column.map(classes).astype(object)


def _words(name: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).removesuffix(".")


def _loose(name: object) -> str:
    return _words(name).replace(" ", "")


def _refusal(unread: pd.Series, origin: str, cause: str) -> InputError:
    place = f"{unread.index.name or 'row'} {unread.index[0]}"
    others = f" ({len(unread) - 1:,} more like it)" if len(unread) > 1 else ""
    return InputError(f'{origin}, column "{unread.name}", {place}: "{unread.iloc[0]}" {cause}{others}')
