"""A table of numbers and the labels beside them. pyarrow converts the numbers."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from priortab.errors import InputError
from priortab.io.cells import Chunk, Row
from priortab.io.layout import Grid
from priortab.io.limits import DENSE_VALUES
from priortab.io.missing import MISSING_NUMBER, USUAL_SPELLINGS, is_missing_number
from priortab.io.notation import NUMBER, is_number, likely_mark, respell
from priortab.io.roles import has_role
from priortab.progress import Progress

WORDS = dict.fromkeys(MISSING_NUMBER, np.nan) | {"true": 1.0, "false": 0.0, "inf": np.inf, "-inf": -np.inf}
NARROW_COLUMNS = 30
SAMPLED_CELLS, MAX_HEADER_ROWS, MIN_WORDS = 50_000, 40, 3


@dataclass
class Numbers:
    """A table's rows x its numeric columns, and the text around them.

    `labels` has a row for each row of `values`. `headers` has a row for each of its columns, and a column for the
    header and for each further row of words. `measure` is the column that a long table's values came from.
    """

    values: np.ndarray
    headers: pd.DataFrame
    labels: pd.DataFrame
    delimiter: str = ","
    measure: str | None = None

    @property
    def columns(self) -> list[str]:
        return self.headers.iloc[:, 0].tolist()


def read_numbers(
    grid: Grid, decimal: str | None = None, text: Collection[str] = (), labelled: Sequence[int] = ()
) -> Numbers:
    """Split a table into numbers, labels and headers. Columns named in `text` are labels, whatever they hold.

    A format that knows which columns are its labels gives their positions as `labelled`, and has one header.
    """
    head, n_headers, is_plain = grid.head(), 0, bool(labelled)
    if not is_plain:
        n_headers = next((i for i, (_, row) in enumerate(head) if any(map(_is_value, row[1:]))), 0)
        labelled = _label_columns(grid.names, [row for _, row in head[n_headers:]], text)
    numeric = np.setdiff1d(np.arange(len(grid.names)), labelled)
    if not len(numeric) or not head:
        raise InputError(
            f"{grid.origin} holds no columns of numbers; check that it is the matrix, and complete"
        )
    if not is_plain:
        has_words = any(not is_missing_number(row[i]) for _, row in head[:n_headers] for i in numeric)
        n_headers = max(n_headers if has_words else 0, _count_headers(head, grid.names, numeric))
    word_rows = [(grid.line, grid.names), *head[:n_headers]]
    label_names = _label_names([row for _, row in word_rows], labelled)
    grid.cells.skip_to(head[n_headers][0])

    # A buffer that grows in place needs half the memory of chunks that are joined at the end.
    stored, labels, mark, progress = bytearray(), [], decimal, Progress()
    for chunk in grid.chunks(DENSE_VALUES, "values"):
        cells = chunk.select(numeric).flat()
        if mark is None and (_holds(cells, ".") or _holds(cells, ",")):
            place = f"{grid.origin}, from line {chunk.lines[0]}"
            mark = likely_mark(cells.unique().tolist(), grid.cells.delimiter, place, counts=True)
        values, unread = (array.reshape(-1, len(numeric)) for array in _convert(cells, mark or "."))
        if unread.any():
            has_words = unread.sum(axis=1) >= max(MIN_WORDS, len(numeric) / 2)
            is_words = has_words & np.isnan(values).all(axis=1) & (not is_plain)
            if (unread := unread & ~is_words[:, None]).any():
                raise _not_a_number(grid.select(numeric.tolist()), chunk.select(numeric), unread, mark)
            word_rows += chunk.take(is_words).rows()
            chunk, values = chunk.take(~is_words), values[~is_words]
        with np.errstate(over="ignore"):
            stored += values.astype(np.float32).tobytes()
        labels.append(chunk.select(labelled).texts())
        progress(f"{grid.origin}: read {sum(map(len, labels)):,} rows")
    # A row that only names the label columns says nothing of the others.
    word_rows[1:] = [(line, row) for line, row in word_rows[1:] if any(row[i] for i in numeric)]
    titles = [next((row[i] for i in labelled if row[i]), f"line {line}") for line, row in word_rows]
    headers = np.array([row for _, row in word_rows], object)[:, numeric].T
    return Numbers(
        np.frombuffer(stored, np.float32).reshape(-1, len(numeric)),
        pd.DataFrame(headers, columns=distinct(titles), dtype=object),
        pd.DataFrame(np.vstack(labels), columns=distinct(label_names), dtype=object),
        grid.cells.delimiter,
    )


def _count_headers(head: list[Row], names: list[str], numeric: np.ndarray) -> int:
    """Count the further header rows. Rows of numbers among those, such as ages, are headers too.

    They end with the last row of varied words, or with one that only names the label columns that had no heading.
    """
    rows = [row for _, row in head[: min(MAX_HEADER_ROWS, len(head) // 2)]]
    is_header = [_is_words(row, numeric) and len({row[i] for i in numeric} - {""}) > 1 for row in rows]
    unnamed = [i for i in range(numeric[0]) if not names[i]]
    naming = next((position for position, row in enumerate(rows) if all(row[i] for i in unnamed)), 0)
    if naming and not any(rows[naming][i] for i in numeric):
        is_header[naming] = True
    return max((position + 1 for position in np.flatnonzero(is_header).tolist()), default=0)


def _is_words(row: list[str], numeric: np.ndarray) -> bool:
    """Test whether a row has words, and no number, in most of the numeric columns."""
    if any(_is_value(row[i]) for i in numeric):
        return False
    return sum(not is_missing_number(row[i]) for i in numeric) >= max(MIN_WORDS, len(numeric) / 2)


def _label_names(header_rows: list[list[str]], labelled: Sequence[int]) -> list[str]:
    """Name the label columns by the first header or, where that is empty or names a group, by the last that does."""
    top = header_rows[0]
    return [
        top[i]
        if top[i] and top.count(top[i]) == 1
        else next((row[i] for row in reversed(header_rows) if row[i]), "")
        for i in labelled
    ]


def _not_a_number(grid: Grid, chunk: Chunk, unread: np.ndarray, mark: str | None) -> InputError:
    row, column = np.argwhere(unread)[0]
    cell = chunk.texts()[row, column]
    cause = f'does not fit the file\'s decimal mark "{mark}"' if is_number(cell) else "is not a number"
    return InputError(
        f'{grid.origin}, line {chunk.lines[row]}, column "{grid.names[column]}": "{cell}" {cause}; '
        "correct it, leave the cell empty, or name the column under `exclude`"
    )


def _convert(cells: pa.Array, mark: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells' values, and which cells are neither numbers nor missing."""
    if mark == "." or not _holds(cells, "."):  # beside a decimal comma, 1.234 is a number of thousands
        plain = cells if mark == "." else pc.replace_substring(cells, ",", ".")
        if (missing := pc.is_in(plain, pa.array(USUAL_SPELLINGS))).true_count:
            plain = pc.if_else(missing, None, plain)
        with suppress(pa.ArrowInvalid):
            return plain.cast(pa.float64()).to_numpy(zero_copy_only=False), np.zeros(len(cells), bool)
    coded = cells.dictionary_encode()
    texts, codes = coded.dictionary.tolist(), coded.indices.to_numpy()
    values = [
        float(respell(t, mark)) if NUMBER[mark].fullmatch(t) else WORDS.get(t.casefold()) for t in texts
    ]
    return np.array(values, float)[codes], np.array([value is None for value in values])[codes]


def _holds(cells: pa.Array, character: str) -> bool:
    return character.encode() in bytes(cells.buffers()[2] or b"")


def _label_columns(names: list[str], head: list[list[str]], text: Collection[str]) -> list[int]:
    labelled, names_rows, wanted = [], False, max(20, SAMPLED_CELLS // len(names))
    for i, name in enumerate(names):
        present = (row[i] for row in head if not is_missing_number(row[i]))
        cells = list(islice(present, wanted))
        # Sorted by symbol, a table starts with the genes that have none.
        words = 2 * sum(map(_is_value, cells)) < len(cells) or (i == 0 and not cells)
        if has_role(name, "position"):
            labelled.append(i)
        elif words or name in text or is_id_heading(name, len(names)):
            labelled.append(i)
            names_rows |= name not in text and 2 * len(set(cells)) > min(len(head), wanted)
    is_only_values = len(labelled) == len(names) - 1 > 1  # as in a long table that starts with its values
    return labelled if names_rows or 0 in labelled or is_only_values else [0, *labelled]


def is_id_heading(heading: str, n_columns: int) -> bool:
    """Test whether a column holds IDs even if they are numbers. Among many columns, PAT may be a gene."""
    return has_role(heading, "row_name") or (
        n_columns <= NARROW_COLUMNS and has_role(heading, "sample", "patient")
    )


def _is_value(cell: str) -> bool:
    return cell.isdecimal() or is_number(cell) or cell.casefold() in ("inf", "-inf", "true", "false")


def distinct(names: list[str]) -> list[str]:
    return [f"{name} ({i + 1})" if name in names[:i] else name for i, name in enumerate(names)]
