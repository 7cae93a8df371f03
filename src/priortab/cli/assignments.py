"""The `--set SECTION.KEY=VALUE` option of `init` and `predict`."""

import re
from collections.abc import Iterable
from typing import Any

from priortab.errors import InputError, listing


def assign(assignments: Iterable[str], sections: dict[str, dict[str, Any]], word: str) -> None:
    """`word` is what the command's help calls a section. Values stay text, and a list is written [a, b].

    A key with a dot is one inside another, as in experiment.splits.folds=3.
    """
    for assignment in assignments:
        parts = re.fullmatch(r"([\w-]+)\.([^=]+)=(.+)", assignment)
        if not parts or parts[1] not in sections:
            raise InputError(
                f'"{assignment}" is not {word}.KEY=VALUE; start it with one of {listing(sections, 20)}'
            )
        section, key, value = parts.groups()
        outer, _, inner = key.partition(".")
        keys = sections[section].setdefault(outer, {}) if inner else sections[section]
        if not isinstance(keys, dict):
            raise InputError(f'"{assignment}": {outer} has a value already; give one or the other')
        keys[inner or outer] = _value(value)


def _value(text: str) -> str | list[str]:
    if not (text.startswith("[") and text.endswith("]")):
        return text
    return [each.strip() for each in text[1:-1].split(",") if each.strip()]
