"""Errors that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad config or data. The message names the file or key, the cause and the remedy."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """Suggest the nearest known name, or else the choices, to end an error message."""
    by_case = {choice.casefold(): choice for choice in known}
    if close := get_close_matches(name.casefold(), by_case, n=1):
        return f'did you mean "{by_case[close[0]]}"?'
    return f"choose from {listing(by_case.values(), 20)}" if by_case else "none is defined"


def listing(names: Iterable[object], most: int = 5) -> str:
    """Join a few names for a message: 'a, b and 7 more'."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
