"""How people spell numbers and missing values."""

import re
from collections.abc import Iterable

MISSING = frozenset(
    {"", ".", "?", "--", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "missing", "unknown"}
    | {"not available", "#n/a", "#na", "#value!", "#div/0!", "#num!", "#null!", "#ref!"}
    | {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]", "'--"}
)
# Among words these can be answers: receptor status "-", treatment "None".
MISSING_NUMBER = MISSING | {"-", "\N{EN DASH}", "\N{EM DASH}", "none", "nd", "n.d.", "filtered"}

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
    """Whether this is a number under either decimal mark."""
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark of the first number that can be read in one way only; None if all are like 12 or 1,234."""
    for text in texts:
        point, comma = NUMBER["."].fullmatch(text), NUMBER[","].fullmatch(text)
        if bool(point) != bool(comma):
            return "." if point else ","
    return None


def respell(text: str, mark: str) -> str:
    """A number with a decimal point and no grouping. Anything else stays as it is."""
    return text.translate(RESPELL[mark]) if NUMBER[mark].fullmatch(text) else text
