"""A cBioPortal study, as an archive or a folder."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import dropwhile
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from priortab.config.datasets import CbioportalDataset, MatrixFile, MemberConfig
from priortab.data.account import Account
from priortab.data.assembly import Modality, assemble
from priortab.data.cells import Cells
from priortab.data.columns import find_column
from priortab.data.dataset import Dataset
from priortab.data.formats import cleaned
from priortab.data.genes import GeneTable
from priortab.data.header import Grid, find_table
from priortab.data.matching import refuse_repeats
from priortab.data.matrix import Matrix
from priortab.data.mutations import read_maf
from priortab.data.orientation import table_matrix
from priortab.data.tables import as_table, without_repeated_columns
from priortab.errors import InputError, suggestion
from priortab.paths import locate
from priortab.sources.archives import members, open_member

SAMPLES, PATIENTS, SEQUENCED = (
    "data_clinical_sample.txt",
    "data_clinical_patient.txt",
    "case_lists/cases_sequenced.txt",
)
# Batch correction leaves a few negative values among unlogged ones. More than this means another scale.
MOST_NEGATIVE_SHARE = 0.02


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
    def lines(self, name: str) -> Iterator[Iterator[str]]:
        if name not in self.members:
            raise InputError(f'{self.origin} has no member "{name}"; {suggestion(name, self.members)}')
        with open_member(self.path, self.members[name]) as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")

    @contextmanager
    def table(self, name: str, pad: bool = True) -> Iterator[Grid]:
        """cBioPortal's tables are split at tabs, whatever quotation marks they hold, below any `#` lines."""
        with self.lines(name) as lines:
            below = dropwhile(lambda row: row[1].startswith("#"), enumerate(lines, 1))
            rows = ((number, [cell.strip('\n "') for cell in line.split("\t")]) for number, line in below)
            yield find_table(Cells(name, rows, "\t"), header_row=1, pad=pad)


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
        sequenced = _sequenced(study)
        with study.table(config.member) as grid:
            return cleaned(read_maf(grid, sequenced))
    with study.table(config.member, pad=False) as grid:
        file = MatrixFile(path=config.member, samples_in="columns", decimal=".")
        matrix = cleaned(table_matrix(grid, file, genes, ()))
    if config.scale in ("counts", "linear"):
        negative = matrix.values < 0
        if negative.mean() <= MOST_NEGATIVE_SHARE:
            matrix.values[negative] = 0
            matrix.account.note("values", "mapped", int(np.count_nonzero(negative)), "negative; set to 0")
    return matrix


def _sequenced(study: Study) -> list[str]:
    """The case list decides. A MAF's own first line can name samples that were never sequenced."""
    if SEQUENCED not in study.members:
        return []
    with study.lines(SEQUENCED) as lines:
        listed = [line.removeprefix("case_list_ids:") for line in lines if line.startswith("case_list_ids:")]
    return [sample.strip() for line in listed for sample in line.strip().split("\t")]
