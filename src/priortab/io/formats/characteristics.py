"""GEO's `key: value` cells. A sample that lacks one key has all its later ones in other samples' columns."""

import re

import pandas as pd

HEADING = re.compile(r"!?(?:Sample_)?characteristics_(ch\d)([._ ]+\d+)?", re.IGNORECASE)
# A key may explain its codes in brackets: "event (0: censored; 1: dead): 1". A time, 10:30, has no key.
KEY = r"((?=[^:=]*[^\W\d])(?:[^:=(]|\([^()]*\))+?)"
PAIR = re.compile(rf"{KEY}\s*(?::(?!//)|=(?![^:]*: ))\s*(.*)|(.+?): +(.*)", re.DOTALL)


def by_key(table: pd.DataFrame, keep_aligned: bool = True) -> pd.DataFrame:
    """With a column for each key. Of the `characteristics` columns, only those with one key throughout may stay."""
    channels = {i: found[1].lower() for i, name in enumerate(table) if (found := HEADING.fullmatch(name))}
    if not channels:
        return table
    kept = [i for i in range(table.shape[1]) if i not in channels]
    columns: dict[tuple[str, str], tuple[str, list[list[str]]]] = {}
    for i, channel in channels.items():
        cells = [_pairs(cell) for cell in table.iloc[:, i].fillna("")]
        for row, pairs in enumerate(cells):
            for key, value in pairs:
                _, values = columns.setdefault((channel, key.casefold()), (key, [[] for _ in cells]))
                values[row] += [value] if value and value not in values[row] else []
        if keep_aligned and len({key for pairs in cells for key, _ in pairs}) <= 1:
            kept.append(i)
    table = table.iloc[:, sorted(kept)].copy()
    for (channel, _), (key, values) in columns.items():
        name = f"{key} ({channel})" if key and key in table else key or f"characteristics_{channel}"
        if name not in table:
            table[name] = ["; ".join(each) for each in values]
    return table


def _pairs(cell: str) -> list[tuple[str, str]]:
    """Older series write several in one cell. Text without a key gets an empty one."""
    for separator in (";", ", "):
        parts = [_pair(part.strip()) for part in re.split(rf"{separator}(?![^(]*\))", cell) if part.strip()]
        if all(key for key, _ in parts) and len(parts) > 1:
            return parts
    return [_pair(cell)] if cell else []


def _pair(text: str) -> tuple[str, str]:
    found = PAIR.fullmatch(text)
    return (" ".join((found[1] or found[3]).split()), found[2] or found[4] or "") if found else ("", text)
