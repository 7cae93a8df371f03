"""Columns of text, as numbers or classes. Missing values stay missing."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from priortab.errors import InputError, listing, suggestion
from priortab.io.missing import DASHES, MISSING, MISSING_CODES, MISSING_NUMBER, is_missing, says_no_value
from priortab.io.notation import is_number

# A number with a bound or a unit: "<5", "45 years". Not "3a" or "2+", which are levels.
QUALIFIED = re.compile(r"[<>≤≥=~ ]*[-+]?\d[\d.,]*(\s*%|\s+[^\W\d].*|[^\W\d]{2,})?")
MAX_CODED_LEVELS = 5
MIN_NINES = 4


def find_column(table: pd.DataFrame, name: str, origin: str) -> pd.Series:
    """Return the column of that name, whatever its letter case and spaces, if only one fits."""
    fitting = [name] if name in table.columns else [c for c in table.columns if _loose(c) == _loose(name)]
    # The GDC puts the name of a table before each heading: demographic.vital_status.
    fitting = fitting or [
        c for c in table.columns if "_" in name and re.fullmatch(rf"[a-z_]+\.{re.escape(name)}", str(c))
    ]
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


def without_missing(column: pd.Series) -> pd.Series:
    """Put NA for phrases such as "not reported", for "none" or "ND" among numbers, and for "-" with no "+".

    Plain spellings such as NA were taken out in reading, so any that is left is a value (`not_missing`).
    """
    if pd.api.types.is_numeric_dtype(column):
        return column
    texts = {value: _words(value) for value in column.dropna().unique() if not is_number(str(value))}
    missing = [value for value, text in texts.items() if not is_missing(text) and says_no_value(text)]
    blanks = [value for value in texts if str(value).casefold() in MISSING_NUMBER - MISSING]
    numbers = column.nunique() - len(texts)
    if numbers and len(texts) == len({*missing, *blanks}):
        # Beside a few codes, such as grades, "none" may be one more.
        missing += [value for value in blanks if texts[value] != "none" or numbers > MAX_CODED_LEVELS]
    elif not any("+" in text for text in texts.values()) and column.nunique() > 2:
        missing += [value for value in blanks if value in DASHES]
    return column.mask(column.isin(missing))


def without_null(column: pd.Series) -> pd.Series:
    """Put NA for "null", which reading keeps among words as it may be a genotype."""
    return column.mask(column.astype(str).str.casefold() == "null")


def is_numeric(column: pd.Series) -> bool:
    """Test whether these are measurements. `as_numbers` refuses those that are no plain number, such as "<5"."""
    values = without_missing(column).dropna().astype(str)
    distinct = values.unique()
    numbers = [text for text in distinct if is_number(text.removesuffix("%").strip())]
    if len(values) and values.isin(numbers).mean() >= 0.8:
        return True
    qualified = {*numbers, *filter(QUALIFIED.fullmatch, distinct)}
    is_bounded = len(numbers) > 2 and len(qualified) == len(distinct)
    return is_bounded or (len(qualified) > MAX_CODED_LEVELS and bool(values.isin(qualified).mean() >= 0.5))


def refuse_missing_codes(values: pd.Series, origin: str) -> None:
    """Refuse numbers such as 999 or -9 that lie far from all the others, or that recur outside their range."""
    is_code = values.isin(MISSING_CODES)
    low, high = values[~is_code].min(), values[~is_code].max()
    is_far = (values < low - 3 * (high - low)) | (values > high + 3 * (high - low))
    # A score may well run from -1 through 0, or up to 99.
    is_outside = ((values < 0) & (low > 0)) | (values > max(high, 100))
    recurs = values.duplicated(keep=False) & (values.nunique() > MAX_CODED_LEVELS)
    # A count, as of nodes, reaches 9 now and then. As a code, 9 stands beside two others, or recurs beside a few.
    nines, levels = np.count_nonzero(values == 9), values[~is_code].nunique()
    if high < 9 and levels > 2 and (nines < MIN_NINES or levels > 3):
        is_code &= values != 9
    far = values[is_code & (is_far | (is_outside & recurs))]
    if len(far) and values[~is_code].count() >= 10 and high > low:
        cause = f"seems to be a code, as the others lie between {low:g} and {high:g}; leave such cells empty"
        raise refusal(far.map("{:g}".format), origin, cause)


def as_numbers(column: pd.Series, origin: str, otherwise: str = "") -> pd.Series:
    """Convert to numbers; among percentages, "12%" is 12. `otherwise` is a further remedy for what is no number."""
    if not pd.api.types.is_numeric_dtype(column):
        column = without_missing(column)
        column = column.mask(column.astype(str).str.casefold().isin(MISSING_NUMBER))
        texts = column.dropna().astype(str)
        if len(texts) and texts.str.endswith("%").all():
            column = column.str.removesuffix("%").str.strip()
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    unread = column[column.notna() & ~np.isfinite(numbers)]
    if len(unread) and is_number(str(unread.iloc[0])) and "," in str(unread.iloc[0]):
        raise refusal(
            unread, origin, 'could have a decimal comma or not; set `decimal: ","` or `decimal: "."`'
        )
    if len(unread):
        raise refusal(
            unread, origin, f"is not a number; write a number there, or leave the cell empty{otherwise}"
        )
    return numbers


def as_classes(column: pd.Series) -> pd.Series:
    """Return class names. Those that differ only in case, spaces, hyphens or as 1 and 1.0 take the commonest form."""
    counts = without_missing(column).value_counts()
    commonest: dict[str, str] = {}
    classes = {
        value: commonest.setdefault(label_key(value), plain_label(value))
        for value in sorted(counts.index, key=lambda value: (-counts[value], str(value)))
    }
    return column.map(classes).astype(object)


def spelt_as(column: pd.Series, names: Sequence[str]) -> pd.Series:
    """Return each value as the one of `names` that it spells, or NA. No value depends on the others."""
    # YAML reads yes and on as true, and no and off as false.
    synonyms = {"true": ("yes", "on"), "false": ("no", "off")}
    by_key = {synonym: name for name in names for synonym in synonyms.get(name.casefold(), ())}
    by_key |= {label_key(name): name for name in names}
    spelt = {value: by_key.get(label_key(value), np.nan) for value in column.dropna().unique()}
    return column.map(spelt).astype(object)


def label_key(label: object) -> str:
    """Return what all spellings of a label share. A hyphen between words goes; a sign, as in ER-PR+, stays."""
    text = _words(plain_label(label)).replace("\N{MINUS SIGN}", "-")
    return re.sub(r" |(?<=[a-z]{3})[-_](?=[a-z]{3})", "", text)


def plain_label(label: object) -> str:
    """Return the label with single spaces, and 1 for 1.0."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(str(label).split()))


def _words(name: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).removesuffix(".")


def _loose(name: object) -> str:
    return _words(name).replace(" ", "")


def refusal(unread: pd.Series, origin: str, cause: str) -> InputError:
    place = f"{unread.index.name or 'row'} {unread.index[0]}"
    others = f" ({len(unread) - 1:,} more like it)" if len(unread) > 1 else ""
    return InputError(f'{origin}, column "{unread.name}", {place}: "{unread.iloc[0]}" {cause}{others}')
