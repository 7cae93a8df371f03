"""A cBioPortal study, as an archive or a folder whose meta files name its data."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from pathlib import PurePosixPath
from typing import IO

import numpy as np
import pandas as pd

from priortab.config.datasets import CbioportalDataset, MatrixFile, MemberConfig, TableConfig
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.errors import InputError, suggestion
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_numbers, find_column, optional_column
from priortab.io.formats.mutations import read_maf
from priortab.io.layout import Grid, find_table
from priortab.io.matching import refuse_repeats
from priortab.io.matrices import cleaned
from priortab.io.matrix import Matrix
from priortab.io.orientation import table_matrix
from priortab.io.tables import as_table, without_repeated_columns
from priortab.io.text import TextCells, chunks, decoding
from priortab.paths import locate
from priortab.sources.archives import members, open_member, read_members

# Meta files, case lists and gene panels, which are lines of `key: value`.
RECORD = re.compile(r"(.*/)?((?!\._)[^/]*(meta|gene_panel(?!_matrix))[^/]*|case_lists/[^/.][^/]*)\.txt")
ANCHOR = re.compile(r"meta_study\.txt|(data|meta)_clinical_samples?\.txt")
MAX_RECORD_BYTES = 5_000_000
# Copies of a study often lack its meta files, so the usual names count too.
CLINICAL = re.compile(r"data_(bcr_)?clinical[^/]*\.txt|data_(patient|sample)s?\.txt")
SEQUENCED = "case_lists/cases_sequenced.txt"
PANEL_TABLES = ("data_gene_panel_matrix.txt", "data_gene_matrix.txt")
ALL_GENES = ["WXS", "WGS", "WXS/WGS"]
# Batch correction leaves a few negative values among unlogged ones. More than this means another scale.
MAX_NEGATIVE_SHARE = 0.02


class StudyFiles:
    """A study's files, by their path below its folder. `records` holds the fields of the descriptive ones."""

    def __init__(self, path: str, origin: str) -> None:
        self.path, self.origin = path, origin
        names = members(path)
        folders = {
            name.removesuffix(file) for name in names if ANCHOR.fullmatch(file := PurePosixPath(name).name)
        }
        if len(folders) != 1:
            raise InputError(
                f"{origin} holds {len(folders)} folders with a meta_study.txt or a data_clinical_sample.txt; "
                "give the archive or folder of one study"
            )
        (folder,) = folders
        self.members = {name.removeprefix(folder): name for name in names if name.startswith(folder)}
        wanted = {full: name for name, full in self.members.items() if RECORD.fullmatch(full)}
        self.records: dict[str, dict[str, str]] = {}
        for full, data in read_members(path, wanted, MAX_RECORD_BYTES):
            # Free text may be in any encoding, and only file names and IDs are used.
            fields = re.findall(rb"(?m)^(?:\xef\xbb\xbf)?(\w+):(.*)", data)
            self.records[wanted[full]] = {
                key.decode(): value.decode("latin-1").strip() for key, value in fields
            }

    def described(self, key: str, *values: str) -> dict[str, dict[str, str]]:
        """Return the meta files' fields by their data file, where `key` has one of these values."""
        return {
            str(PurePosixPath(name).parent / fields["data_filename"]): fields
            for name, fields in self.records.items()
            if "data_filename" in fields and key in fields and (not values or fields[key] in values)
        }

    def data_file(self, member: str) -> str:
        """Return the file of that name, or the one that has it as its `stable_id`."""
        return member if member in self.members else next(iter(self.described("stable_id", member)), member)

    @contextmanager
    def table(self, name: str, pad: bool = True) -> Iterator[Grid]:
        """Open a table below its `#` lines. It is split at tabs, whatever quotation marks it holds."""
        if name not in self.members:
            raise InputError(f'{self.origin} has no member "{name}"; {suggestion(name, self.members)}')
        with open_member(self.path, self.members[name]) as stream, decoding(f"{name} in {self.origin}"):
            lines: IO[str] = io.TextIOWrapper(stream, encoding="utf-8-sig")
            cells = TextCells(chunks(lines, name), name, "\t", quoted=False)
            header_row = next((line for line, row in cells.head() if not row[0].startswith("#")), 1)
            yield find_table(cells, header_row, pad)


def read(config: CbioportalDataset, sources: Mapping[str, str], genes: GeneTable | None) -> Dataset:
    study = StudyFiles(sources[config.source] if config.source else locate(config.path or ""), config.origin)
    account = ProcessingLog()
    samples = _clinical(study, account)
    modalities = {
        name: Modality(_matrix(study, member, genes), member.scale)
        for name, member in config.matrices.items()
    }
    return assemble(modalities, samples, None, config, genes, account, "no clinical data")


def _clinical(study: StudyFiles, account: ProcessingLog) -> pd.DataFrame:
    """Join each sample's columns and its patient's, from every clinical file."""
    named = list(study.described("datatype", "SAMPLE_ATTRIBUTES", "PATIENT_ATTRIBUTES"))
    usual = sorted(filter(CLINICAL.fullmatch, study.members), key=lambda name: ("supp" in name, name))
    tables: dict[str, list[pd.DataFrame]] = {"SAMPLE_ID": [], "PATIENT_ID": []}
    for name in dict.fromkeys([*named, *usual]):
        try:
            table = _table(study, name)
            key = "PATIENT_ID" if optional_column(table, "SAMPLE_ID") is None else "SAMPLE_ID"
            tables[key].append(_indexed(table, key, name))
        except InputError as error:
            # A further file, such as a list of visits, is no reason to refuse a study.
            if name in study.members and (name in named or re.search(r"(sample|patient)s?\.txt", name)):
                raise
            account.note("warning", "kept", 1, f"the columns of {name} are left out: {error}")
    if not tables["SAMPLE_ID"]:
        raise InputError(
            f"{study.origin} has no clinical file of samples; add a meta file with `datatype: SAMPLE_ATTRIBUTES`, "
            "or name it data_clinical_sample.txt"
        )
    samples = reduce(_outer_join, tables["SAMPLE_ID"])
    if not tables["PATIENT_ID"]:
        return samples
    patients = reduce(_outer_join, tables["PATIENT_ID"]).drop(columns=samples.columns, errors="ignore")
    return samples.join(patients, on=find_column(samples, "PATIENT_ID", study.origin).name)


def _outer_join(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    merged = table.combine_first(more)
    return merged.loc[
        table.index.union(more.index, sort=False), table.columns.union(more.columns, sort=False)
    ]


def _table(study: StudyFiles, name: str) -> pd.DataFrame:
    with study.table(name) as grid:
        return without_repeated_columns(
            as_table(grid, TableConfig(path=name, decimal=".")), name
        ).drop_duplicates()


def _indexed(table: pd.DataFrame, key: str, origin: str) -> pd.DataFrame:
    ids = find_column(table, key, origin).dropna()
    refuse_repeats(ids, origin)
    return table.loc[ids.index].set_axis(ids.tolist())


def _matrix(study: StudyFiles, config: MemberConfig, genes: GeneTable | None) -> Matrix:
    member = study.data_file(config.member)
    if config.scale == "mutations":
        return _mutations(study, member)
    with study.table(member, pad=False) as grid:
        is_long = {"Sample_Id", "Value"} <= set(grid.names)
        if not is_long:
            file = MatrixFile(path=member, samples_in="columns", decimal=".")
            matrix = cleaned(table_matrix(grid, file, genes, ()))
    if is_long:
        return _from_long(_table(study, member), member)
    if "Composite.Element.REF" in matrix.labels:  # a gene and its antibody: "BRAF|B-Raf"
        matrix.labels["gene"] = matrix.labels["Composite.Element.REF"].str.partition("|")[0]
    if config.scale in ("counts", "linear"):
        negative = matrix.values < 0
        if negative.mean() <= MAX_NEGATIVE_SHARE:
            matrix.values[negative] = 0
            matrix.account.note("values", "mapped", int(np.count_nonzero(negative)), "negative; set to 0")
    return matrix


def _from_long(table: pd.DataFrame, origin: str) -> Matrix:
    """Pivot copy numbers that have a row for each gene and sample."""
    genes = table.filter(["Hugo_Symbol", "Entrez_Gene_Id"]).fillna("")
    values = as_numbers(table["Value"], origin).groupby(
        [*(genes[name] for name in genes), table["Sample_Id"]]
    )
    wide = values.mean().unstack()
    labels = wide.index.to_frame(index=False)
    return cleaned(Matrix(wide.to_numpy(np.float32).T, list(wide.columns), labels, origin))


def _mutations(study: StudyFiles, member: str) -> Matrix:
    # The case list decides. A MAF's own first line can name samples that were never sequenced.
    sequenced = [
        sample
        for name, fields in study.records.items()
        if name == SEQUENCED or fields.get("stable_id", "").endswith("_sequenced")
        for sample in _split_tabs(fields.get("case_list_ids", ""))
    ]
    with study.table(member) as grid:
        matrix = cleaned(read_maf(grid, sequenced))
    meta = study.described("stable_id").get(member, {})
    panels = pd.Series(meta.get("gene_panel"), matrix.samples, object)
    for name in dict.fromkeys([*study.described("datatype", "GENE_PANEL_MATRIX"), *PANEL_TABLES]):
        if name in study.members:
            table = _indexed(_table(study, name), "SAMPLE_ID", name)
            if (column := optional_column(table, meta.get("stable_id", "mutations"))) is not None:
                panels = column.reindex(matrix.samples)
    listed = {
        fields.get("stable_id", ""): _split_tabs(fields["gene_list"])
        for fields in study.records.values()
        if "gene_list" in fields
    }
    _blank_off_panel(matrix, panels, listed)
    return matrix


def _split_tabs(field: str) -> list[str]:
    return [value.strip() for value in field.split("\t") if value.strip()]


def _blank_off_panel(matrix: Matrix, panels: pd.Series, listed: Mapping[str, list[str]]) -> None:
    """Set to NaN the genes that a sample's panel neither lists nor shows mutated in any of its samples."""
    genes = matrix.labels.iloc[:, 0]
    for panel in sorted(set(panels.dropna()) - set(ALL_GENES)):
        rows = (panels == panel).to_numpy()
        off = ~(matrix.values[rows].any(axis=0) | genes.isin(listed.get(panel, ())).to_numpy())
        matrix.values[np.ix_(rows, off)] = np.nan
        reason = f"not known to be on the panel {panel}, so missing for its {rows.sum():,} samples"
        matrix.account.note("features", "kept", genes[off], reason)
