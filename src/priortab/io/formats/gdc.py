"""The Genomic Data Commons: its manifest, its sample sheet, and clinical sheets with several rows a patient."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import optional_column
from priortab.io.matching import sample_of_file
from priortab.io.matrix import Matrix
from priortab.io.tables import read_table

FILE_COLUMNS = ["fileid", "filename", "datacategory", "datatype"]
PATIENT_COLUMNS = ["cases.submitter_id", "case_submitter_id"]
FOLLOW_UPS = ["days_to_last_follow_up", "days_to_follow_up"]
# TCGA's codes 01 to 09 are tumours, and 10 to 19 normal tissue.
TISSUE_CODE = r"(?i)^TCGA[\W_]\w\w[\W_]\w{4}[\W_]([01])\d"


def is_sample_sheet(names: pd.Index | list[str]) -> bool:
    return {"fileid", "filename", "sampleid"} <= set(map(_plain, names))


def check_manifest(manifest: Path, files: list[Path], account: ProcessingLog) -> None:
    """Refuse files that did not arrive whole. If all differ, they have been rewritten since."""
    table = read_table(manifest)
    if not {"filename", "md5"} <= set(table):
        return
    sums = dict(zip(table["filename"].fillna("").str.split("/").str[-1], table["md5"], strict=True))
    listed = [file for file in files if file.name in sums]
    damaged = [file.name for file in listed if _md5(file) != sums[file.name]]
    differ = f"{listing(damaged, 3)} in {manifest.parent.name}: the MD5 sum is not that in {manifest.name}"
    if 0 < len(damaged) < len(listed):
        raise InputError(f"{differ}; download again, or remove the manifest if you edited them")
    if damaged:
        account.note("warning", "kept", 1, differ)
    endings = {file.name.partition(".")[2] for file in files}
    absent = sorted(set(sums) - {file.name for file in files})
    absent = [name for name in absent if name.partition(".")[2] in endings]
    account.note("files", "dropped", absent, f"in {manifest.name}, but not downloaded")


def name_samples(matrix: Matrix, sheet: pd.DataFrame, origin: str) -> pd.DataFrame:
    """Give the matrix's files their sample IDs. Returns the sheet with a row for each sample."""
    names = {_plain(name): name for name in sheet}
    # A file of pooled aliquots lists the same case once for each.
    sheet = sheet.map(lambda cell: ", ".join(dict.fromkeys(cell.split(", "))), na_action="ignore")
    files, ids = sheet[names["filename"]].fillna(""), sheet[names["sampleid"]]
    keys = (sheet[names["fileid"]], files, files.map(sample_of_file))
    row_of = {key: row for column in keys for row, key in column.items() if pd.notna(ids[row])}
    rows = pd.Series([row_of.get(sample) for sample in matrix.samples], dtype=object)
    if rows.isna().all():
        return sheet.drop(columns=[names[heading] for heading in FILE_COLUMNS if heading in names])
    samples = rows.map(ids).fillna(pd.Series(matrix.samples))
    repeated = samples[np.argsort(-np.nansum(matrix.values, axis=1), kind="stable")].duplicated().sort_index()
    matrix.account.note(
        "files",
        "dropped",
        [f"{files[row]} ({ids[row]})" for row in rows[repeated]],
        f"{origin} has another file of the same sample, with more reads",
    )
    matrix.samples = samples.tolist()
    matrix.keep_samples(~repeated.to_numpy())
    absent = sheet[~ids.isin(matrix.samples)].drop_duplicates(names["sampleid"])
    return pd.concat([sheet.loc[rows[~repeated].dropna()], absent])


def one_row_a_patient(sheet: pd.DataFrame, origin: str, account: ProcessingLog) -> pd.DataFrame:
    """Merge the rows that a clinical sheet has for each diagnosis, treatment or visit of a patient."""
    key = next(name for name in PATIENT_COLUMNS if name in sheet)
    patients, latest = sheet[key], {}
    for column in (optional_column(sheet, name) for name in ["days_to_death", *FOLLOW_UPS]):
        if column is not None:
            days = pd.to_numeric(column, errors="coerce")
            account.note(
                "values", "dropped", patients[days < 0].unique(), f"{column.name} below 0 in {origin}"
            )
            latest[column.name] = _as_text(days.where(days >= 0).groupby(patients).max())
    if (primary := optional_column(sheet, "diagnosis_is_primary_disease")) is not None:
        is_primary = primary.str.casefold() == "true"
        kept = is_primary | ~patients.isin(patients[is_primary])
        account.note("rows", "dropped", int((~kept).sum()), f"diagnoses besides the primary one in {origin}")
        sheet = sheet[kept]
    by_patient = sheet.groupby(key, sort=False)
    differs = by_patient.nunique() > 1
    account.note("rows", "merged", len(sheet) - len(differs), f"further rows of one patient in {origin}")
    reason = f"missing for the patients whose rows differ in {origin}"
    account.note("columns", "merged", differs.columns[differs.any()].difference(list(latest)), reason)
    return by_patient.first().mask(differs).assign(**latest).astype(object).reset_index()


def completed(samples: pd.DataFrame, by_patient: bool) -> pd.DataFrame:
    """Add the later of two sheets' last follow-ups and, where only barcodes tell it, the `Tissue Type`."""
    days = [column for name in FOLLOW_UPS if (column := optional_column(samples, name)) is not None]
    if len(days) == 2:
        latest = pd.concat(days, axis=1).apply(pd.to_numeric, errors="coerce").max(axis=1)
        samples = samples.assign(**{days[0].name: _as_text(latest)})
    if by_patient and tissue_column(samples) is None:
        codes = samples.index.to_series().str.extract(TISSUE_CODE, expand=False)
        if codes.notna().any():
            samples = samples.assign(**{"Tissue Type": codes.map({"0": "Tumor", "1": "Normal"})})
    return samples


def tissue_column(samples: pd.DataFrame) -> str | None:
    names = {_plain(name): name for name in samples}
    return names.get("tissuetype") or names.get("sampletype")


def _as_text(days: pd.Series) -> pd.Series:
    return days.map("{:g}".format, na_action="ignore").astype(object)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
