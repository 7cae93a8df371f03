"""GEO's `key: value` cells. A sample that lacks one key has all its later ones in other samples' columns."""

import re

import pandas as pd

HEADING = re.compile(r"!?(?:Sample_)?characteristics_(ch\d)([._ ]+\d+)?", re.IGNORECASE)
# A key may explain its codes in brackets: "event (0: censored; 1: dead): 1". A time, 10:30, has no key.
KEY = r"((?=[^:=]*[^\W\d])(?:[^:=(]|\([^()]*\))+?)"
PAIR = re.compile(rf"{KEY}\s*(?::(?!//)|=(?![^:]*: ))\s*(.*)|(.+?): +(.*)", re.DOTALL)
SAMPLE_CHANNEL = "sample_channel"

Pairs = list[tuple[str, str]]  # one sample's keys and values


def by_key(table: pd.DataFrame, keep_aligned: bool = True) -> pd.DataFrame:
    """Give each key a column. With `keep_aligned`, a `characteristics` column of one key throughout stays too."""
    channels: dict[str, list[Pairs]] = {}
    kept = []
    for i, name in enumerate(table):
        if not (heading := HEADING.fullmatch(name)):
            kept.append(i)
            continue
        cells = [_pairs(cell) for cell in table.iloc[:, i].fillna("")]
        earlier = channels.get(heading[1].lower(), [[] for _ in cells])
        channels[heading[1].lower()] = [old + new for old, new in zip(earlier, cells, strict=True)]
        if keep_aligned and len({key for pairs in cells for key, _ in pairs}) <= 1:
            kept.append(i)
    if not channels:
        return table
    table, channels = table.iloc[:, kept].copy(), dict(sorted(channels.items()))
    if len(channels) == 2 and any(is_swapped := _dye_swaps(*channels.values())):
        table[SAMPLE_CHANNEL] = ["ch2" if swapped else "ch1" for swapped in is_swapped]
        both = list(zip(*channels.values(), is_swapped, strict=True))
        channels = {
            "sample": [second if swapped else first for first, second, swapped in both],
            "reference": [first if swapped else second for first, second, swapped in both],
        }
    columns = [(channel, *column) for channel, samples in channels.items() for column in _columns(samples)]
    varying = {key for _, key, values in columns if len(set(values)) > 1}
    for channel, key, values in columns:
        # Of two colours, the channel that varies holds the samples, and the other a common reference.
        is_second = key in table or (key in varying and len(set(values)) == 1)
        name = f"{key} ({channel})" if key and is_second else key or f"characteristics_{channel}"
        if name not in table:
            table[name] = values
    return table


def _dye_swaps(first: list[Pairs], second: list[Pairs]) -> list[bool]:
    """Mark the arrays whose common reference is in the first channel, if others have it in the second."""
    arrays = list(zip(first, second, strict=True))
    common = [pairs for array in arrays[:1] for pairs in array if all(pairs in other for other in arrays)]
    if len(common) != 1 or all(pairs == common[0] for pairs in first):
        return []
    return [pairs != common[0] for pairs in second]


def _columns(samples: list[Pairs]) -> list[tuple[str, list[str]]]:
    """Return each key, in its first spelling, with every sample's value."""
    columns: dict[str, tuple[str, list[list[str]]]] = {}
    for row, pairs in enumerate(samples):
        for key, value in pairs:
            if key.casefold() not in columns:
                columns[key.casefold()] = (key, [[] for _ in samples])
            values = columns[key.casefold()][1][row]
            if value and value not in values:
                values.append(value)
    return [(key, ["; ".join(values) for values in column]) for key, column in columns.values()]


def _pairs(cell: str) -> Pairs:
    """Split a cell into keys and values, as older series write several in one. Text without a key gets ""."""
    for separator in (";", ", "):
        parts = [_pair(part.strip()) for part in re.split(rf"{separator}(?![^(]*\))", cell) if part.strip()]
        if all(key for key, _ in parts) and len(parts) > 1:
            return parts
    return [_pair(cell)] if cell else []


def _pair(text: str) -> tuple[str, str]:
    found = PAIR.fullmatch(text)
    return (" ".join((found[1] or found[3]).split()), found[2] or found[4] or "") if found else ("", text)
