"""Gene sets, and the GMT format: one set a line, as its name, its ID and its genes, separated by tabs."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from priortab.data.arrays import load_arrays, save_arrays
from priortab.errors import InputError
from priortab.io.text import decoding
from priortab.runtime.cache import cached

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
    """Tell apart sets that share a name by their IDs, or else by a number."""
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


class Library(Mapping[str, list[str]]):
    """Gene sets by name. GO has over a million members, so they are held as a sparse matrix, (sets, genes)."""

    def __init__(self, names: Iterable[str], genes: Iterable[str], membership: sparse.csr_array) -> None:
        self.names, self.genes, self.membership = pd.Index(names), pd.Index(genes), membership

    @classmethod
    def of(cls, sets: Mapping[str, Sequence[str]]) -> "Library":
        if isinstance(sets, Library):
            return sets
        return cls.of_lists(list(sets), pa.array(list(map(list, sets.values())), pa.list_(pa.string())))

    @classmethod
    def of_lists(cls, names: list[str], members: pa.ListArray) -> "Library":
        coded = members.flatten().dictionary_encode()
        starts = np.r_[0, np.cumsum(members.value_lengths().to_numpy())].astype(np.int32)
        entries = np.ones(len(coded), bool), coded.indices.to_numpy(), starts
        return cls(
            names,
            coded.dictionary.to_pylist(),
            sparse.csr_array(entries, (len(names), len(coded.dictionary))),
        )

    def __getitem__(self, name: str) -> list[str]:
        row, starts = self.names.get_loc(name), self.membership.indptr
        return self.genes[self.membership.indices[starts[row] : starts[row + 1]]].tolist()

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def read_gmt(path: str | Path) -> Library:
    """Read a file that `write_gmt` wrote. Many jobs do, so its matrix is kept in the user's cache."""

    def make(folder: Path) -> None:
        lines = pc.split_pattern(pa.array(Path(path).read_bytes().splitlines(), pa.string()), "\t")
        library = Library.of_lists(pc.list_element(lines, 0).to_pylist(), pc.list_slice(lines, 2))
        save_arrays(folder / "sets.safetensors", {"membership": library.membership})
        (folder / "names.json").write_text(json.dumps([library.names.tolist(), library.genes.tolist()]))

    folder = cached("libraries", [path], None, make)
    names, genes = json.loads((folder / "names.json").read_bytes())
    return Library(names, genes, load_arrays(folder / "sets.safetensors")["membership"])


def write_gmt(sets: Iterable[GeneSet], path: str | Path) -> None:
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        for one in unique_names(sets):
            file.write("\t".join([one.name.replace("\t", " "), one.id.replace("\t", " "), *one.genes]) + "\n")
