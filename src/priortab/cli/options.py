"""How the commands declare their options, and read those that hold keys of a config."""

import re
from collections.abc import Iterable
from typing import Any

import typer

from priortab.errors import InputError, listing


def option(metavar: str | None, description: str, *names: str) -> Any:
    """Declare an option that takes a value, and is None unless given. It is named after its parameter by default."""
    return typer.Option(None, *names, metavar=metavar, help=description)


def flag(name: str, description: str) -> Any:
    """Declare an option that takes no value."""
    return typer.Option(False, name, help=description)


def assign(assignments: Iterable[str], sections: dict[str, dict[str, Any]], word: str) -> None:
    """Write SECTION.KEY=VALUE assignments into `sections`. Values stay text, and a list is written [a, b].

    A key with a dot is one inside another, as in experiment.splits.folds=3. `word` is what the command's help
    calls a section.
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


def sheet_sections(paths: list[str]) -> dict[str, dict[str, Any]]:
    """Make a section for each sample sheet, named samples, samples2 and so on."""
    return {f"samples{i if i > 1 else ''}": {"path": path} for i, path in enumerate(paths, 1)}


def kept_values(pairs: Iterable[str]) -> dict[str, list[str]]:
    """Convert `--keep COLUMN=VALUE` pairs to the key `keep`."""
    keep: dict[str, list[str]] = {}
    for pair in pairs:
        column, _, value = pair.partition("=")
        if not (column and value):
            raise InputError(f'--keep "{pair}" is not COLUMN=VALUE; write it as --keep "arm=treated"')
        keep.setdefault(column, []).append(value)
    return keep


def _value(text: str) -> str | list[str]:
    if not (text.startswith("[") and text.endswith("]")):
        return text
    return [part.strip() for part in text[1:-1].split(",") if part.strip()]
