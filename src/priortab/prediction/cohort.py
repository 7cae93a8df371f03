"""A new cohort as it was given, in files or in DataFrames."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pandas as pd

from priortab.config.datasets import FilesDataset, MatrixConfig, ResponsesConfig
from priortab.config.predictions import NewFiles
from priortab.data.genes import GeneTable
from priortab.errors import InputError, listing
from priortab.io.account import Account
from priortab.io.cells import as_text
from priortab.io.formats import cleaned
from priortab.io.matching import refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.responses import read_responses
from priortab.io.tables import as_texts, tidy
from priortab.sources.cohorts.files import annotate, read_contents

T = TypeVar("T")


@dataclass
class Notes(Account):
    """An account, and what the user must also be told."""

    warnings: list[str] = field(default_factory=list)

    def warn(self, text: str) -> None:
        self.warnings.append(text)
        self.entries.append(("warning", "kept", 1, text, ""))


@dataclass(frozen=True)
class Given:
    matrix: Matrix
    scale: str | None = None


@dataclass(eq=False)
class NewCohort:
    """
    matrices: by modality, in the model's order.
    sheet: annotations as text, with a line for each sample, indexed by its ID in the first matrix.
    responses: `sample`, `treatment` and outcomes.
    origin: what holds the annotations, for messages.
    """

    matrices: dict[str, Given]
    sheet: pd.DataFrame
    responses: pd.DataFrame | None
    origin: str
    notes: Notes


def read_files(files: NewFiles, modalities: Collection[str], genes: GeneTable | None) -> NewCohort:
    configs, notes = _by_modality(files.matrices, modalities), Notes()
    # Reading takes no notice of the scale, which the guards judge later.
    unscaled = {
        name: MatrixConfig(scale="as_is", **each.model_dump(exclude={"scale"}))
        for name, each in configs.items()
    }
    config = FilesDataset(matrices=unscaled, samples=files.samples, responses=files.responses)
    found = read_contents(config, genes, notes)
    matrices = {name: Given(found.matrices[name], file.scale) for name, file in configs.items()}
    return NewCohort(matrices, found.annotations, found.responses, config.origin, notes)


def read_frames(
    frames: pd.DataFrame | Mapping[str, pd.DataFrame],
    sheet: pd.DataFrame | None,
    responses: pd.DataFrame | None,
    scale: str | Mapping[str, str] | None,
    modalities: Collection[str],
) -> NewCohort:
    """`frames` are samples x features. They and `sheet` are indexed by sample ID."""
    named = _by_modality(
        frames if isinstance(frames, Mapping) else {next(iter(modalities)): frames}, modalities
    )
    scales = scale if isinstance(scale, Mapping) else {next(iter(modalities)): scale}
    matrices = {name: Given(_as_matrix(frame, name), scales.get(name)) for name, frame in named.items()}
    first, notes = next(iter(matrices.values())).matrix, Notes()
    annotations = pd.DataFrame(index=first.samples)
    if sheet is not None:
        table = _tidied(sheet.rename_axis("the index").reset_index(), "`samples`")
        annotations = annotate(table, first.samples, "the index", "`samples`", first.origin, notes)
    if responses is not None:
        table, file = _tidied(responses, "`responses`"), ResponsesConfig(path="")
        responses = read_responses(table, file, first.samples, "`responses`", first.origin, notes)
    return NewCohort(matrices, annotations.reindex(first.samples), responses, "`samples`", notes)


def _by_modality(given: Mapping[str, T], modalities: Collection[str]) -> dict[str, T]:
    """A model with one matrix takes it under any name."""
    if len(given) == len(modalities) == 1:
        return dict(zip(modalities, given.values(), strict=True))
    if set(given) != set(modalities):
        raise InputError(
            f"the model takes the matrices {listing(modalities, 20)}, and was given {listing(given, 20)}; "
            "give each of the model's under its name (on the command line, as NAME=FILE)"
        )
    return {name: given[name] for name in modalities}


def _as_matrix(frame: pd.DataFrame, modality: str) -> Matrix:
    origin = f"the {modality} table"
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{origin} must be a DataFrame, with samples in rows and named features in columns")
    if words := [name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]:
        raise InputError(
            f"{origin} has columns that are not numbers ({listing(words)}); "
            "put sample IDs in the index, and covariates in `samples`"
        )
    samples = list(map(as_text, frame.index))
    refuse_repeats(samples, origin)
    labels = pd.DataFrame({"gene": list(map(as_text, frame.columns))}, dtype=object)
    return cleaned(Matrix(frame.to_numpy(np.float32, copy=True, na_value=np.nan), samples, labels, origin))


def _tidied(table: pd.DataFrame, origin: str) -> pd.DataFrame:
    return tidy(as_texts(table).rename(columns=str), origin, decimal=".")
