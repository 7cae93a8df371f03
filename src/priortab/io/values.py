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
from priortab.io.layout import Grid
from priortab.io.limits import DENSE_VALUES
from priortab.io.missing import MISSING_NUMBER, USUAL_SPELLINGS, is_missing_number
from priortab.io.notation import NUMBER, is_number, likely_mark, respell
from priortab.io.roles import has_role
from priortab.progress import Progress

WORDS = dict.fromkeys(MISSING_NUMBER, np.nan) | {"true": 1.0, "false": 0.0, "inf": np.inf, "-inf": -np.inf}
SAMPLED_CELLS = 50_000


@dataclass
class Numbers:
    """The file's rows x its numeric columns. `labels` holds the other columns; `skipped` names rows of words."""

    values: np.ndarray
    columns: list[str]
    labels: pd.DataFrame
    skipped: list[str]
    delimiter: str = ","


def read_numbers(
    grid: Grid, decimal: str | None = None, text: Collection[str] = (), labelled: Sequence[int] = ()
) -> Numbers:
    """Split a table into numbers and labels. Columns named in `text` are labels, whatever they hold.

    A format that knows which columns are its labels gives their positions as `labelled`.
    """
    names, head, described = grid.names, grid.head(), 0
    if not labelled:
        # Rows such as "group, tumour, normal" below the header describe the columns.
        described = next((i for i, (_, row) in enumerate(head) if any(map(_is_value, row[1:]))), 0)
        labelled = _label_columns(names, [row for _, row in head[described:]], text)
    numeric = np.setdiff1d(np.arange(len(names)), labelled)
    if not len(numeric) or not head:
        raise InputError(
            f"{grid.origin} holds no columns of numbers; check that it is the matrix, and complete"
        )
    grid.cells.skip_to(head[described][0])

    # A buffer that grows in place needs half the memory of blocks that are joined at the end.
    stored, labels, mark, progress = bytearray(), [], decimal, Progress()
    for chunk in grid.chunks(DENSE_VALUES, "values"):
        cells = chunk.select(numeric).flat()
        if mark is None and (_holds(cells, ".") or _holds(cells, ",")):
            place = f"{grid.origin}, from line {chunk.lines[0]}"
            mark = likely_mark(cells.unique().tolist(), grid.cells.delimiter, place, counts=True)
        values, unread = _convert(cells, mark or ".")
        if unread is not None:
            (row, column), cell = divmod(unread, len(numeric)), cells[unread].as_py()
            cause = (
                f'does not fit the file\'s decimal mark "{mark}"' if is_number(cell) else "is not a number"
            )
            raise InputError(
                f'{grid.origin}, line {chunk.lines[row]}, column "{names[numeric[column]]}": "{cell}" {cause}; '
                "correct it, leave the cell empty, or name the column under `exclude`"
            )
        with np.errstate(over="ignore"):
            stored += values.astype(np.float32).data
        labels.append(chunk.select(labelled).texts())
        progress(f"{grid.origin}: read {chunk.lines[-1]:,} lines")
    return Numbers(
        np.frombuffer(stored, np.float32).reshape(-1, len(numeric)),
        [names[i] for i in numeric],
        pd.DataFrame(np.vstack(labels), columns=distinct([names[i] for i in labelled]), dtype=object),
        [row[0] or f"line {line}" for line, row in head[:described]],
        grid.cells.delimiter,
    )


def _convert(cells: pa.Array, mark: str) -> tuple[np.ndarray, int | None]:
    """The cells' values, and the position of the first that has none."""
    if mark == "." or not _holds(cells, "."):  # beside a decimal comma, 1.234 is a number of thousands
        plain = cells if mark == "." else pc.replace_substring(cells, ",", ".")
        if (missing := pc.is_in(plain, pa.array(USUAL_SPELLINGS))).true_count:
            plain = pc.if_else(missing, None, plain)
        with suppress(pa.ArrowInvalid):
            return plain.cast(pa.float64()).to_numpy(zero_copy_only=False), None
    coded = cells.dictionary_encode()
    texts, codes = coded.dictionary.tolist(), coded.indices.to_numpy()
    values = [
        float(respell(t, mark)) if NUMBER[mark].fullmatch(t) else WORDS.get(t.casefold()) for t in texts
    ]
    unread = int(np.argmax(codes == values.index(None))) if None in values else None
    return np.array(values, float)[codes], unread


def _holds(cells: pa.Array, character: str) -> bool:
    return character.encode() in bytes(cells.buffers()[2] or b"")


def _label_columns(names: list[str], head: list[list[str]], text: Collection[str]) -> list[int]:
    labelled, names_rows, wanted = [], False, max(20, SAMPLED_CELLS // len(names))
    for i, name in enumerate(names):
        present = (row[i] for row in head if i < len(row) and not is_missing_number(row[i]))
        cells = list(islice(present, wanted))
        # Sorted by symbol, a table starts with the genes that have none.
        words = 2 * sum(map(_is_value, cells)) < len(cells) or (i == 0 and not cells)
        if has_role(name, "position"):
            labelled.append(i)
        elif words or name in text or has_role(name, "row_name"):
            labelled.append(i)
            names_rows |= name not in text and 2 * len(set(cells)) > min(len(head), wanted)
    return labelled if names_rows or 0 in labelled else [0, *labelled]


def _is_value(cell: str) -> bool:
    return cell.isdecimal() or is_number(cell) or cell.casefold() in ("inf", "-inf", "true", "false")


def distinct(names: list[str]) -> list[str]:
    return [f"{name} ({i + 1})" if name in names[:i] else name for i, name in enumerate(names)]
