"""Data that travel inside the page, compressed: the tables' downloads, and what its scripts need."""

import base64
import gzip
import io
import json
from typing import NamedTuple

import pandas as pd

from priortab.data.export import write_tsv
from priortab.report.blocks import Table

MAX_CELLS = 800_000  # of one download, which then adds up to 3 MB; every human gene fits
LONG_ROWS = 5000  # longer tables, which are of genes or gene sets, get four digits in place of six


class Download(NamedTuple):
    packed: str
    label: str


def pack(text: str) -> str:
    """Compress text for an attribute of the page. `unpack` in templates/report.js undoes it."""
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def pack_json(value: object) -> str:
    return pack(json.dumps(value, separators=(",", ":"), allow_nan=False))


def download(table: Table) -> Download:
    """Pack a table as tab-separated text, with a label that says how much of it is there."""
    whole = plain_frame(table) if table.data is None else table.data
    kept, text = whole.head(MAX_CELLS // max(whole.shape[1], 1)), io.StringIO()
    write_tsv(kept, text, digits=4 if len(kept) > LONG_ROWS else 6)
    label = "TSV"
    if len(kept) < len(whole):
        label += f", first {len(kept):,} of {len(whole):,} rows"
    elif len(whole) > len(table.frame):
        label += f", all {len(whole):,} rows"
    return Download(pack(text.getvalue()), label)


def plain_frame(table: Table) -> pd.DataFrame:
    """Return what a table shows as text and plain numbers. A value and its interval become three columns."""
    columns: dict[str, list] = {}
    for place, heading in enumerate(table.frame.columns):
        cells = [row[place] for row in table.rows]
        parts = dict.fromkeys(part for cell in cells for part in cell.numbers)
        if not parts or not all(cell.numbers or cell.is_missing for cell in cells):
            columns[heading] = [
                None if cell.is_missing else cell.numbers.get("", cell.text) for cell in cells
            ]
        for part in parts:
            columns.setdefault(f"{heading} {part}".strip(), [cell.numbers.get(part) for cell in cells])
    return pd.DataFrame(columns)
