"""A table of numbers, converted row by row so that its text is never in memory at once."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import pandas as pd

from priortab.errors import InputError
from priortab.io.header import Grid
from priortab.io.limits import DENSE_VALUES, check_count
from priortab.io.notation import MISSING_NUMBER, NUMBER, is_number, likely_mark, respell
from priortab.progress import Progress

# Headings of columns that name things, even where the names are numbers.
NAMING = re.compile(
    r"|unnamed: 0|index|entrez.*|ncbi.*|(gene|sample|patient|subject|cell|model|probe|feature|hgnc)?[ _.]?id"
    r"|gene|sample|patient|subject",
    re.IGNORECASE,
)
# A gene's place can start as numbers and go on as "X" or "17;17".
POSITION = re.compile(
    r"(chr|chrom|chromosome|start|end|strand)([ _.](name|position))?|seqnames", re.IGNORECASE
)
COMMON_MISSING = dict.fromkeys(("", "NA", "N/A", "#N/A", "null", "NULL"), "nan")
SAMPLED_CELLS = 200_000


@dataclass
class Numbers:
    """The file's rows x its numeric columns. `labels` holds the other columns; `skipped` names rows of words."""

    values: np.ndarray
    columns: list[str]
    labels: pd.DataFrame
    skipped: list[str]
    delimiter: str = ","


def read_numbers(grid: Grid, decimal: str | None = None, text: Collection[str] = ()) -> Numbers:
    """Split a table into numbers and labels. Columns named in `text` are labels, whatever they hold."""
    names = grid.header[1]
    head = [cells for _, cells in grid.head[: max(20, SAMPLED_CELLS // len(names))]]
    # Rows such as "group, tumour, normal" below the header describe the columns.
    described = next((i for i, cells in enumerate(head) if any(map(_is_value, cells[1:]))), 0)
    head = head[described:]
    labelled = _label_columns(names, head, text)
    numeric = [i for i in range(len(names)) if i not in labelled]
    if not numeric or not head:
        raise InputError(
            f"{grid.origin} holds no columns of numbers; check that it is the matrix, and complete"
        )
    pick = itemgetter(*numeric, numeric[0])  # the repeat keeps the result a tuple
    parser = _Parser(grid, [names[i] for i in numeric], decimal)
    parser.learn([cell for cells in head for cell in pick(cells)], grid.head[0][0])

    values, labels, skipped, progress = [], [], [], Progress()
    for position, (line, cells) in enumerate(grid.rows):
        if position < described:
            skipped.append(cells[0] or f"line {line}")
            continue
        values.append(parser.parse(pick(cells)[:-1], line))
        labels.append([cells[i] for i in labelled])
        check_count(len(values) * len(numeric), DENSE_VALUES, "values", grid.origin)
        progress(f"{grid.origin}: read {len(values):,} rows")
    table = pd.DataFrame(labels, columns=distinct([names[i] for i in labelled]), dtype=object)
    return Numbers(np.vstack(values), parser.columns, table, skipped, grid.delimiter)


def _label_columns(names: list[str], head: list[list[str]], text: Collection[str]) -> list[int]:
    labelled, names_rows = [], False
    for i, name in enumerate(names):
        cells = [cells[i] for cells in head if cells[i].casefold() not in MISSING_NUMBER]
        words = 2 * sum(map(_is_value, cells)) < len(cells)
        if POSITION.fullmatch(name):
            labelled.append(i)
        elif words or name in text or NAMING.fullmatch(name):
            labelled.append(i)
            names_rows |= name not in text and 2 * len(set(cells)) > len(head)
    return labelled if names_rows or 0 in labelled else [0, *labelled]


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.casefold() in ("inf", "-inf", "true", "false")


def distinct(names: list[str]) -> list[str]:
    return [f"{name} ({i + 1})" if name in names[:i] else name for i, name in enumerate(names)]


class _Parser:
    """Rows of text as float32, under one decimal mark for the whole file."""

    def __init__(self, grid: Grid, columns: list[str], mark: str | None) -> None:
        self.grid, self.columns, self.mark = grid, columns, mark

    def learn(self, cells: Collection[str], line: int) -> None:
        if self.mark is None and re.search("[.,]", "".join(cells)):
            place = f"{self.grid.origin}, from line {line}"
            self.mark = likely_mark(cells, self.grid.delimiter, place, counts=True)

    def parse(self, cells: tuple[str, ...], line: int) -> np.ndarray:
        self.learn(cells, line)
        joined = "\n".join(cells)
        # Python reads 1_000 as a number, and 1.234 as a fraction whatever the file's mark.
        if "_" not in joined and not (self.mark == "," and "." in joined):
            plain = [cell.replace(",", ".") for cell in cells] if self.mark == "," else cells
            with suppress(ValueError), np.errstate(over="ignore"):
                return np.array(list(map(COMMON_MISSING.get, plain, plain)), dtype=np.float32)
        return np.array([self._cell(cell, i, line) for i, cell in enumerate(cells)], dtype=np.float32)

    def _cell(self, cell: str, column: int, line: int) -> float:
        word, mark = cell.casefold(), self.mark or "."
        if NUMBER[mark].fullmatch(cell):
            return float(respell(cell, mark))
        if word in MISSING_NUMBER:
            return np.nan
        if word in ("true", "false", "inf", "-inf"):
            return float(word == "true" if word in ("true", "false") else word)
        cause = f'does not fit the file\'s decimal mark "{mark}"' if is_number(cell) else "is not a number"
        raise InputError(
            f'{self.grid.origin}, line {line}, column "{self.columns[column]}": "{cell}" {cause}; '
            "correct it, leave the cell empty, or name the column under `exclude`"
        )
