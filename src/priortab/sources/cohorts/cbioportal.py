"""A cBioPortal study, as an archive or a folder."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import IO

import numpy as np
import pandas as pd

from priortab.config.datasets import CbioportalDataset, MatrixFile, MemberConfig
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.errors import InputError, suggestion
from priortab.io.account import Account
from priortab.io.columns import find_column, optional_column
from priortab.io.formats import cleaned
from priortab.io.layout import Grid, find_table
from priortab.io.matching import refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.mutations import read_maf
from priortab.io.orientation import table_matrix
from priortab.io.tables import as_table, without_repeated_columns
from priortab.io.text import chunks, decoding, split_text
from priortab.paths import locate
from priortab.sources.archives import members, open_member

SAMPLES, PATIENTS, SEQUENCED = (
    "data_clinical_sample.txt",
    "data_clinical_patient.txt",
    "case_lists/cases_sequenced.txt",
)
PANEL_TABLES = ("data_gene_panel_matrix.txt", "data_gene_matrix.txt")
PANEL_FILES = "*data_gene_panel_*.txt"
ALL_GENES = ["WXS", "WGS", "WXS/WGS"]
# Batch correction leaves a few negative values among unlogged ones. More than this means another scale.
MAX_NEGATIVE_SHARE = 0.02


class Study:
    """A study's files, by their path below the folder that holds its clinical data."""

    def __init__(self, path: str, origin: str) -> None:
        self.path, self.origin = path, origin
        names = members(path)
        folders = [name.removesuffix(SAMPLES) for name in names if PurePosixPath(name).name == SAMPLES]
        if len(folders) != 1:
            raise InputError(
                f"{origin} holds {len(folders)} files named {SAMPLES}; give the archive or folder of one study"
            )
        self.members = {name.removeprefix(folders[0]): name for name in names if name.startswith(folders[0])}

    @contextmanager
    def lines(self, name: str) -> Iterator[IO[str]]:
        if name not in self.members:
            raise InputError(f'{self.origin} has no member "{name}"; {suggestion(name, self.members)}')
        with open_member(self.path, self.members[name]) as stream, decoding(f"{name} in {self.origin}"):
            yield io.TextIOWrapper(stream, encoding="utf-8-sig")

    def field(self, name: str, key: str) -> list[str]:
        """The tab-separated values of a line `key: ...`, in a case list or a panel's file."""
        with self.lines(name) as lines:
            listed = [line.removeprefix(f"{key}:") for line in lines if line.startswith(f"{key}:")]
        return [value.strip() for line in listed for value in line.strip().split("\t")]

    @contextmanager
    def table(self, name: str, pad: bool = True) -> Iterator[Grid]:
        """cBioPortal's tables are split at tabs, whatever quotation marks they hold, below any `#` lines."""
        with self.lines(name) as lines:
            cells = split_text(chunks(lines, name), name, "\t", quoted=False)
            header_row = next((line for line, row in cells.head() if not row[0].startswith("#")), 1)
            yield find_table(cells, header_row, pad)


def read(config: CbioportalDataset, sources: Mapping[str, str], genes: GeneTable | None) -> Dataset:
    study = Study(sources[config.source] if config.source else locate(config.path or ""), config.origin)
    samples = _clinical(study)
    modalities = {
        name: Modality(_matrix(study, member, genes), member.scale)
        for name, member in config.matrices.items()
    }
    return assemble(modalities, samples, None, config, genes, Account(), "no clinical data")


def _clinical(study: Study) -> pd.DataFrame:
    """Each sample's columns, then its patient's."""
    samples = _clinical_table(study, SAMPLES, "SAMPLE_ID")
    if PATIENTS not in study.members:
        return samples
    patients = _clinical_table(study, PATIENTS, "PATIENT_ID").drop(columns=samples.columns, errors="ignore")
    return samples.join(patients, on=find_column(samples, "PATIENT_ID", SAMPLES).name)


def _clinical_table(study: Study, name: str, key: str) -> pd.DataFrame:
    with study.table(name) as grid:
        table = without_repeated_columns(as_table(grid, decimal="."), name).drop_duplicates()
    ids = find_column(table, key, name).dropna()
    refuse_repeats(ids, name)
    return table.loc[ids.index].set_axis(ids.tolist())


def _matrix(study: Study, config: MemberConfig, genes: GeneTable | None) -> Matrix:
    if config.scale == "mutations":
        return _mutations(study, config.member)
    with study.table(config.member, pad=False) as grid:
        file = MatrixFile(path=config.member, samples_in="columns", decimal=".")
        matrix = cleaned(table_matrix(grid, file, genes, ()))
    if config.scale in ("counts", "linear"):
        negative = matrix.values < 0
        if negative.mean() <= MAX_NEGATIVE_SHARE:
            matrix.values[negative] = 0
            matrix.account.note("values", "mapped", int(np.count_nonzero(negative)), "negative; set to 0")
    return matrix


def _mutations(study: Study, member: str) -> Matrix:
    # The case list decides. A MAF's own first line can name samples that were never sequenced.
    sequenced = study.field(SEQUENCED, "case_list_ids") if SEQUENCED in study.members else []
    with study.table(member) as grid:
        matrix = cleaned(read_maf(grid, sequenced))
    for name in PANEL_TABLES:
        if name in study.members:
            panels = optional_column(_clinical_table(study, name, "SAMPLE_ID"), "mutations")
            if panels is not None:
                _blank_off_panel(matrix, panels.reindex(matrix.samples), _panel_genes(study))
    return matrix


def _panel_genes(study: Study) -> dict[str, list[str]]:
    files = [name for name in study.members if fnmatchcase(name, PANEL_FILES) and name not in PANEL_TABLES]
    return {
        panel: study.field(name, "gene_list") for name in files for panel in study.field(name, "stable_id")
    }


def _blank_off_panel(matrix: Matrix, panels: pd.Series, listed: Mapping[str, list[str]]) -> None:
    """A panel covers its `listed` genes and, as few studies list any, those mutated in one of its samples."""
    genes = matrix.labels.iloc[:, 0]
    for panel in sorted(set(panels.dropna()) - set(ALL_GENES)):
        rows = (panels == panel).to_numpy()
        off = ~(matrix.values[rows].any(axis=0) | genes.isin(listed.get(panel, ())).to_numpy())
        matrix.values[np.ix_(rows, off)] = np.nan
        reason = f"not known to be on the panel {panel}, so missing for its {rows.sum():,} samples"
        matrix.account.note("features", "kept", genes[off], reason)
