"""Gene sets, and the GMT format: one set a line, as its name, its ID and its genes, separated by tabs."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple

from priortab.errors import InputError
from priortab.io.text import decoding

WEIGHT = re.compile(r",[\d.]+$")  # some of Enrichr's libraries write "TP53,1.0"


class GeneSet(NamedTuple):
    name: str
    id: str
    genes: list[str]


def parse_gmt(stream: IO[bytes], origin: str | Path) -> list[GeneSet]:
    sets = []
    with decoding(str(origin)):
        lines = list(io.TextIOWrapper(stream, encoding="utf-8-sig"))
    for number, line in enumerate(lines, start=1):
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter="\t"))]
        if not any(cells) or cells[0].startswith("#"):
            continue
        if len(cells) < 2:
            raise InputError(
                f"{origin}, line {number}: found no tab; "
                "a GMT line holds a name, a description and genes, separated by tabs"
            )
        if not cells[0]:
            raise InputError(f"{origin}, line {number}: the set has no name; write one before the first tab")
        genes = dict.fromkeys(WEIGHT.sub("", cell) for cell in cells[2:] if cell)
        sets.append(GeneSet(cells[0], cells[1], list(genes)))
    return sets


def unique_names(sets: Iterable[GeneSet]) -> list[GeneSet]:
    """Sets that share a name are told apart by their IDs, or else by a number."""
    sets = list(sets)
    names = Counter(one.name for one in sets)
    labels = Counter((one.name, one.id) for one in sets)
    taken: dict[str, GeneSet] = {}
    for one in sets:
        by_id = names[one.name] > 1 and one.id and labels[one.name, one.id] == 1
        name, number = f"{one.name} ({one.id})" if by_id else one.name, 1
        while name in taken:
            number += 1
            name = f"{one.name} ({number})"
        taken[name] = one._replace(name=name)
    return list(taken.values())


def read_gmt(path: str | Path) -> dict[str, list[str]]:
    """The genes of each set, by its name, from a file that `write_gmt` wrote."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        return {row[0]: row[2:] for row in csv.reader(file, delimiter="\t")}


def write_gmt(sets: Iterable[GeneSet], path: str | Path) -> None:
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        rows = ([one.name, one.id, *one.genes] for one in unique_names(sets))
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
