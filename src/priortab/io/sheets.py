"""Sample sheets as one table. A sheet names the samples themselves, or their patients."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from priortab.config.datasets import TableConfig
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import find_column, label_key
from priortab.io.formats import gdc
from priortab.io.frames import INDEX
from priortab.io.matching import (
    barcode_patients,
    check_overlap,
    id_column,
    match_ids,
    matched,
    refuse_repeats,
)
from priortab.io.matrix import Matrix
from priortab.io.roles import has_role

BARCODES = "the patient in each barcode"
File = TypeVar("File", bound=TableConfig)


@dataclass(frozen=True, eq=False)
class Sheet:
    table: pd.DataFrame
    file: TableConfig

    @property
    def origin(self) -> str:
        return Path(self.file.path).name


def join_sheets(
    sheets: Sequence[Sheet], matrix: Matrix, account: ProcessingLog, on_ids: Callable[[list[str]], None]
) -> pd.DataFrame:
    """Join the sheets, with a row for each of the matrix's samples in any. `on_ids` first sees each one's IDs."""
    waiting = [_as_gdc_sheet(sheet, matrix, account) for sheet in sheets]
    listed, by_patient = pd.DataFrame(index=pd.Index([], dtype=object)), False
    while waiting:
        # Sheets of samples come first, since they may name the patients.
        sheet = next((other for other in waiting[:-1] if _sample_columns(other, matrix)), waiting[-1])
        keys = all_annotations(listed, matrix)
        keys[BARCODES] = barcode_patients(keys.index.to_series())
        if len(waiting) > 1 and not _sample_columns(sheet, matrix):
            sheet = next((other for other in waiting if _link(other, keys, matrix)), sheet)
        waiting.remove(sheet)
        if link := _link(sheet, keys, matrix):
            rows, by_patient = _by_link(sheet, link[0], keys[link[1]], account), True
        else:
            rows = _by_sample(sheet, matrix, account, on_ids)
        listed = _merge_sheets(listed, rows.drop(columns=INDEX, errors="ignore"), sheet.origin, account)
    return gdc.completed(listed, by_patient)


def _as_gdc_sheet(sheet: Sheet, matrix: Matrix, account: ProcessingLog) -> Sheet:
    if gdc.is_sample_sheet(sheet.table.columns):
        return replace(sheet, table=gdc.name_samples(matrix, sheet.table, sheet.origin))
    if not any(name in sheet.table for name in gdc.PATIENT_COLUMNS):
        return sheet
    if _sample_columns(sheet, matrix).keys() - set(gdc.PATIENT_COLUMNS):  # it has a row for each sample
        return sheet
    return replace(sheet, table=gdc.one_row_a_patient(sheet.table, sheet.origin, account))


def _by_sample(
    sheet: Sheet, matrix: Matrix, account: ProcessingLog, on_ids: Callable[[list[str]], None]
) -> pd.DataFrame:
    """Index a sheet by the matrix's sample IDs. Its ID column stays, as written."""
    (table, file), origin = ids_in_index(sheet.table, sheet.file, matrix.samples), sheet.origin
    name = id_column(table, matrix.samples, file.id_column, origin, matrix.origin)
    on_ids(table[name].dropna().unique().tolist())
    if name == INDEX:
        _check_same_order(table, matrix, origin)
    check_overlap(table[name], matrix.samples, origin, matrix.origin, account, file.allow_unmatched)
    rows = table.drop_duplicates()
    account.note("rows", "merged", len(table) - len(rows), f"exact copies in {origin}")
    ids = matched(rows[name], matrix.samples, origin, account)
    refuse_repeats(ids.dropna(), origin, "; a table of treatments belongs under `responses`")
    account.note(
        "samples", "dropped", rows.loc[ids.isna(), name].dropna(), f"in {origin}, not in {matrix.origin}"
    )
    return rows[ids.notna()].set_axis(pd.Index(ids.dropna().tolist(), dtype=object))


def _by_link(sheet: Sheet, name: str, key: pd.Series, account: ProcessingLog) -> pd.DataFrame:
    """Give each sample the row whose column `name` holds its `key`."""
    rows, origin, known = sheet.table.drop_duplicates(), sheet.origin, key.dropna().unique()
    check_overlap(rows[name], known, origin, f'"{key.name}"', account, sheet.file.allow_unmatched)
    ids = matched(rows[name], known, origin, account)
    refuse_repeats(ids.dropna(), origin)
    has_row = key.isin(ids.dropna())
    account.note("samples", "mapped", int(has_row.sum()), f'to the rows of {origin}, by its "{name}"')
    account.note("samples", "kept", key.index[~has_row], f"no row in {origin}")
    account.note("rows", "dropped", rows.loc[ids.isna(), name].dropna(), f"in {origin}, with no sample")
    return rows[ids.notna()].set_axis(ids.dropna()).loc[key[has_row]].set_axis(key.index[has_row])


def all_annotations(listed: pd.DataFrame, matrix: Matrix) -> pd.DataFrame:
    """Return a row for each of the matrix's samples, with the sheets' columns and any others that it has itself."""
    table = listed.reindex(matrix.samples)
    if matrix.annotations is None:
        return table
    return table.join(matrix.annotations.set_axis(table.index).drop(columns=table.columns, errors="ignore"))


def _link(sheet: Sheet, keys: pd.DataFrame, matrix: Matrix) -> tuple[str, str] | None:
    """Find the sheet's column, and the key, by which most samples get a row. Returns None if it names samples."""
    table, stated = sheet.table, sheet.file.id_column
    names = [str(find_column(table, stated, sheet.origin).name)] if stated else list(table)
    reach = {
        (name, key): keys[key].isin(match_ids(table[name].dropna(), keys[key].dropna()).values()).sum()
        for key in keys.columns[keys.notna().any()]
        for name in names
        if _may_link(table[name], key, bool(stated))
    }
    if not any(reach.values()):
        return None
    name, key = max(reach, key=lambda pair: (reach[pair], has_role(pair[0], "patient")))
    direct = _sample_columns(sheet, matrix)
    if direct.keys() - {name} or direct.get(name, 0) >= reach[name, key]:
        return None
    if table.drop_duplicates()[name].dropna().duplicated().any():  # so its rows are not patients
        names_samples = any(match_ids(table[heading].dropna(), matrix.samples) for heading in names)
        return None if names_samples else (name, key)
    return name, key


def _may_link(column: pd.Series, key: str, is_named: bool) -> bool:
    """Test whether a column could link to a key. Numbers match by chance, so they need a heading of IDs."""
    name, is_patient = str(column.name), key == BARCODES or has_role(key, "patient")
    is_id = is_named or has_role(name, "patient", "identifier")
    if not (is_patient or label_key(name) == label_key(key)):
        return False
    if not is_id and (2 * column.nunique() < len(column) or _is_numbers(column)):
        return False
    return is_patient or column.dropna().is_unique


def _sample_columns(sheet: Sheet, matrix: Matrix) -> dict[str, int]:
    """Count the sample IDs in each column that holds any."""
    stated = sheet.file.id_column
    table = find_column(sheet.table, stated, sheet.origin).to_frame() if stated else sheet.table
    names = [name for name in table if has_role(name, "sample") or not _is_numbers(table[name])]
    counts = {name: len(match_ids(table[name].dropna(), matrix.samples)) for name in names}
    return {name: count for name, count in counts.items() if count}


def _is_numbers(column: pd.Series) -> bool:
    return all(re.fullmatch(r"[-\d.]+", text) for text in column.dropna().unique())


def _merge_sheets(
    listed: pd.DataFrame, rows: pd.DataFrame, origin: str, account: ProcessingLog
) -> pd.DataFrame:
    """Add `rows` to the earlier sheets. A shared column fills its gaps, or is renamed where the two disagree."""
    if listed.index.empty:
        return rows
    listed, rows = listed.align(rows, axis=0)
    shared = rows.columns.intersection(listed.columns)
    earlier, later = (part[shared].map(label_key, na_action="ignore") for part in (listed, rows))
    clashing = shared[(earlier.notna() & later.notna() & (earlier != later)).any()]
    if len(clashing):
        warning = f"{origin} disagrees with an earlier sheet in {listing(clashing)}"
        account.note("warning", "kept", 1, f'{warning}; its own column is named "{clashing[0]} ({origin})"')
    rows = rows.rename(columns={name: f"{name} ({origin})" for name in clashing})
    agreeing = shared.difference(clashing)
    listed[agreeing] = listed[agreeing].where(listed[agreeing].notna(), rows[agreeing])
    return listed.join(rows.drop(columns=agreeing))


def ids_in_index(table: pd.DataFrame, file: File, samples: list[str]) -> tuple[pd.DataFrame, File]:
    """Make a DataFrame's unnamed index its `id_column` if it holds the IDs, or drop it if it only numbers rows."""
    if INDEX not in table or file.id_column == INDEX:
        return table, file
    ids, others = table[INDEX].dropna(), table.drop(columns=INDEX)
    found = len(match_ids(ids, samples))
    other_columns = [
        (str(name), column, len(match_ids(column.dropna(), samples))) for name, column in others.items()
    ]
    if numbered := bool(ids.str.isdigit().all()):
        # Row numbers match numeric IDs by chance, so they must fit wholly, and no column may fit instead.
        holds_ids = found == min(ids.nunique(), len(samples)) and not any(
            count and (has_role(name, "sample") or (2 * count > found and column.is_unique))
            for name, column, count in other_columns
        )
    else:
        holds_ids = found >= max([1, *(count for _, _, count in other_columns)])
    if holds_ids and not file.id_column:
        return table, file.model_copy(update={"id_column": INDEX})
    return (others if numbered and not others.empty else table), file


def _check_same_order(sheet: pd.DataFrame, matrix: Matrix, origin: str) -> None:
    """Refuse to join by row numbers where a column that both tables have, such as numeric IDs, contradicts them."""
    rows, features = pd.Index(matrix.samples).get_indexer(sheet[INDEX]), matrix.labels.iloc[:, 0]
    if not isinstance(matrix.values, np.ndarray) or not sheet[INDEX].str.isdigit().all():
        return
    for column, name in features[features.isin(sheet.columns)].items():
        listed = pd.to_numeric(sheet[name], errors="coerce")[rows >= 0]
        if listed.is_unique and not np.allclose(
            listed, matrix.values[rows[rows >= 0], column], equal_nan=True
        ):
            raise InputError(
                f'{matrix.origin} and {origin} differ in "{name}" on rows of the same number; put the sample '
                "IDs in the index of both, or set `id_column` for both"
            )
