"""Sample sheets as one table. A sheet names the samples themselves, or their patients."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from priortab.config.datasets import TableConfig
from priortab.errors import listing
from priortab.io.account import Account
from priortab.io.columns import find_column, label_key
from priortab.io.formats import gdc
from priortab.io.frames import INDEX
from priortab.io.indexes import check_same_order, ids_in_index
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


@dataclass(frozen=True, eq=False)
class Sheet:
    table: pd.DataFrame
    file: TableConfig

    @property
    def origin(self) -> str:
        return Path(self.file.path).name


def join_sheets(
    sheets: Sequence[Sheet], matrix: Matrix, account: Account, on_ids: Callable[[list[str]], None]
) -> pd.DataFrame:
    """A row for each of the matrix's samples that any sheet has. `on_ids` is first shown each sheet's sample IDs."""
    waiting = [_prepared(sheet, matrix, account) for sheet in sheets]
    listed, by_patient = pd.DataFrame(index=pd.Index([], dtype=object)), False
    while waiting:
        # Sheets of samples come first, since they may name the patients.
        sheet = next((each for each in waiting[:-1] if _sample_columns(each, matrix)), waiting[-1])
        keys = _keys(listed, matrix)
        if len(waiting) > 1 and not _sample_columns(sheet, matrix):
            sheet = next((each for each in waiting if _link(each, keys, matrix)), sheet)
        waiting.remove(sheet)
        if link := _link(sheet, keys, matrix):
            rows, by_patient = _by_link(sheet, link[0], keys[link[1]], account), True
        else:
            rows = _by_sample(sheet, matrix, account, on_ids)
        listed = _merged(listed, rows.drop(columns=INDEX, errors="ignore"), sheet.origin, account)
    return gdc.completed(listed, by_patient)


def _prepared(sheet: Sheet, matrix: Matrix, account: Account) -> Sheet:
    if gdc.is_sample_sheet(sheet.table.columns):
        return replace(sheet, table=gdc.name_samples(matrix, sheet.table, sheet.origin))
    if not any(name in sheet.table for name in gdc.PATIENT_COLUMNS):
        return sheet
    if _sample_columns(sheet, matrix).keys() - set(gdc.PATIENT_COLUMNS):  # it has a row for each sample
        return sheet
    return replace(sheet, table=gdc.one_row_a_patient(sheet.table, sheet.origin, account))


def _by_sample(
    sheet: Sheet, matrix: Matrix, account: Account, on_ids: Callable[[list[str]], None]
) -> pd.DataFrame:
    """Indexed by the matrix's IDs. The ID column stays, as written."""
    (table, file), origin = ids_in_index(sheet.table, sheet.file, matrix.samples), sheet.origin
    name = id_column(table, matrix.samples, file.id_column, origin, matrix.origin)
    on_ids(table[name].dropna().unique().tolist())
    if name == INDEX:
        check_same_order(table, matrix, origin)
    check_overlap(table[name], matrix.samples, origin, matrix.origin, account, file.allow_unmatched)
    rows = table.drop_duplicates()
    account.note("rows", "merged", len(table) - len(rows), f"exact copies in {origin}")
    ids = matched(rows[name], matrix.samples, origin, account)
    refuse_repeats(ids.dropna(), origin, "; a table of treatments belongs under `responses`")
    account.note(
        "samples", "dropped", rows.loc[ids.isna(), name].dropna(), f"in {origin}, not in {matrix.origin}"
    )
    return rows[ids.notna()].set_axis(pd.Index(ids.dropna().tolist(), dtype=object))


def _by_link(sheet: Sheet, name: str, key: pd.Series, account: Account) -> pd.DataFrame:
    """Each sample gets the row whose column `name` holds its `key`."""
    rows, origin, known = sheet.table.drop_duplicates(), sheet.origin, key.dropna().unique()
    check_overlap(rows[name], known, origin, f'"{key.name}"', account, sheet.file.allow_unmatched)
    ids = matched(rows[name], known, origin, account)
    refuse_repeats(ids.dropna(), origin)
    has_row = key.isin(ids.dropna())
    account.note("samples", "mapped", int(has_row.sum()), f'to the rows of {origin}, by its "{name}"')
    account.note("samples", "kept", key.index[~has_row], f"no row in {origin}")
    account.note("rows", "dropped", rows.loc[ids.isna(), name].dropna(), f"in {origin}, with no sample")
    return rows[ids.notna()].set_axis(ids.dropna()).loc[key[has_row]].set_axis(key.index[has_row])


def _keys(listed: pd.DataFrame, matrix: Matrix) -> pd.DataFrame:
    """All that is known of each sample so far."""
    keys = listed.reindex(matrix.samples)
    if matrix.annotations is not None:
        keys = keys.join(matrix.annotations.set_axis(keys.index).drop(columns=keys.columns, errors="ignore"))
    return keys.assign(**{BARCODES: barcode_patients(keys.index.to_series())})


def _link(sheet: Sheet, keys: pd.DataFrame, matrix: Matrix) -> tuple[str, str] | None:
    """The sheet's column, and the key, by which most samples find a row. None for a sheet that names samples."""
    table, given = sheet.table, sheet.file.id_column
    names = [str(find_column(table, given, sheet.origin).name)] if given else list(table)
    reach = {
        (name, key): keys[key].isin(match_ids(table[name].dropna(), keys[key].dropna()).values()).sum()
        for key in keys.columns[keys.notna().any()]
        for name in names
        if _may_link(table[name], key, bool(given))
    }
    if not any(reach.values()):
        return None
    name, key = max(reach, key=lambda pair: (reach[pair], has_role(pair[0], "patient")))
    direct = _sample_columns(sheet, matrix)
    if direct.keys() - {name} or direct.get(name, 0) >= reach[name, key]:
        return None
    if table.drop_duplicates()[name].dropna().duplicated().any():  # so its rows are not patients
        return None if any(match_ids(table[each].dropna(), matrix.samples) for each in names) else (name, key)
    return name, key


def _may_link(column: pd.Series, key: str, is_named: bool) -> bool:
    """Numbers meet by chance, so they link only under headings that say what they are."""
    name, is_patient = str(column.name), key == BARCODES or has_role(key, "patient")
    is_id = is_named or has_role(name, "patient", "identifier")
    if not (is_patient or label_key(name) == label_key(key)):
        return False
    if not is_id and (2 * column.nunique() < len(column) or _is_numbers(column)):
        return False
    return is_patient or column.dropna().is_unique


def _sample_columns(sheet: Sheet, matrix: Matrix) -> dict[str, int]:
    """The columns that hold sample IDs, and how many each."""
    given = sheet.file.id_column
    table = find_column(sheet.table, given, sheet.origin).to_frame() if given else sheet.table
    names = [name for name in table if has_role(name, "sample") or not _is_numbers(table[name])]
    counts = {name: len(match_ids(table[name].dropna(), matrix.samples)) for name in names}
    return {name: count for name, count in counts.items() if count}


def _is_numbers(column: pd.Series) -> bool:
    return all(re.fullmatch(r"[-\d.]+", text) for text in column.dropna().unique())


def _merged(listed: pd.DataFrame, rows: pd.DataFrame, origin: str, account: Account) -> pd.DataFrame:
    """A column that both have fills its gaps from `rows`. Where the two disagree, the later gets another name."""
    if listed.index.empty:
        return rows
    listed, rows = listed.align(rows, axis=0)
    shared = rows.columns.intersection(listed.columns)
    ours, theirs = (each[shared].map(label_key, na_action="ignore") for each in (listed, rows))
    clashing = shared[(ours.notna() & theirs.notna() & (ours != theirs)).any()]
    if len(clashing):
        warning = f"{origin} disagrees with an earlier sheet in {listing(clashing)}"
        account.note("warning", "kept", 1, f'{warning}; its own column is named "{clashing[0]} ({origin})"')
    rows = rows.rename(columns={name: f"{name} ({origin})" for name in clashing})
    agreeing = shared.difference(clashing)
    listed[agreeing] = listed[agreeing].where(listed[agreeing].notna(), rows[agreeing])
    return listed.join(rows.drop(columns=agreeing))
