"""The `--set SECTION.KEY=VALUE` option of `init` and `predict`."""

import re
from collections.abc import Iterable
from typing import Any

from priortab.errors import InputError, listing


def assign(assignments: Iterable[str], sections: dict[str, dict[str, Any]], word: str) -> None:
    """`word` is what the command's help calls a section. Values stay text, and a list is written [a, b]."""
    for assignment in assignments:
        parts = re.fullmatch(r"([\w-]+)\.([^=]+)=(.+)", assignment)
        if not parts or parts[1] not in sections:
            raise InputError(
                f'"{assignment}" is not {word}.KEY=VALUE; start it with one of {listing(sections, 20)}'
            )
        section, key, value = parts.groups()
        is_list = value.startswith("[") and value.endswith("]")
        sections[section][key] = [each.strip() for each in value[1:-1].split(",")] if is_list else value
