"""A new cohort as it was given, in files, DataFrames or AnnData."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, TypeVar

import pandas as pd

from priortab.config.datasets import FilesDataset, MatrixConfig, TableConfig, as_sheets
from priortab.config.predictions import NewFiles
from priortab.data.companions import add_companions
from priortab.data.genes import GeneTable
from priortab.data.outcomes import kept_rows
from priortab.data.targets import validated
from priortab.errors import InputError, listing
from priortab.io.account import Account
from priortab.io.files import read_contents
from priortab.io.frames import InMemory
from priortab.io.matrix import Matrix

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


def read_files(
    files: NewFiles, modalities: Collection[str], genes: GeneTable | None, not_missing: Sequence[str] = ()
) -> NewCohort:
    configs = _by_modality(files.matrices, modalities)
    # Reading takes no notice of the scale, which the guards judge later.
    unscaled = {
        name: MatrixConfig(scale="as_is", **each.model_dump(exclude={"scale"}))
        for name, each in configs.items()
    }
    config = FilesDataset(matrices=unscaled, samples=files.samples, responses=files.responses)
    cohort = _read(config, {name: file.scale for name, file in configs.items()}, genes, not_missing)
    cohort.sheet = kept_rows(cohort.sheet, files.keep, cohort.origin, cohort.notes)
    return cohort


def read_frames(
    frames: Any,
    sheet: Any,
    responses: Any,
    scale: str | Mapping[str, str] | None,
    modalities: Collection[str],
    genes: GeneTable | None = None,
    not_missing: Sequence[str] = (),
) -> NewCohort:
    """`frames` is a DataFrame of samples x features, an AnnData or a path, or one of these for each modality.

    `sheet` (or each of a list) and `responses` are DataFrames or paths. A dict holds a `path` and its file's keys.
    `genes` helps to tell which way a file's table lies.
    `not_missing` holds the model's own classes and levels, which are values even if spelt as NA is.
    """
    first = next(iter(modalities))
    named = _by_modality(
        frames if isinstance(frames, Mapping) and "path" not in frames else {first: frames}, modalities
    )
    given: dict[str, Any] = {}

    def path_of(data: Any, name: str) -> str:
        if isinstance(data, str | PathLike):
            return str(data)
        given[name] = data
        return name

    def keys_of(data: Any, name: str) -> dict[str, Any]:
        if isinstance(data, Mapping) and "path" in data:
            return {**data, "path": path_of(data["path"], name)}
        return {"path": path_of(data, name)}

    sheets = [] if sheet is None else sheet if isinstance(sheet, list) else [sheet]
    entry = {
        "matrices": {
            name: {"scale": "as_is", "samples_in": "rows" if isinstance(data, pd.DataFrame) else None}
            | keys_of(data, f"the {name} table")
            for name, data in named.items()
        },
        "samples": [keys_of(each, f"`samples`{f' {i + 1}' if i else ''}") for i, each in enumerate(sheets)]
        or None,
        "responses": None if responses is None else keys_of(responses, "`responses`"),
    }
    add_companions(entry)
    config = validated(FilesDataset, entry)
    cohort = _read(config, scale if isinstance(scale, Mapping) else {first: scale}, genes, not_missing, given)
    if sheet is None and given:
        cohort.origin = "`samples`"
    return cohort


def _read(
    config: FilesDataset,
    scales: Mapping[str, str | None],
    genes: GeneTable | None,
    not_missing: Sequence[str],
    given: InMemory | None = None,
) -> NewCohort:
    def keeping(file: TableConfig | None) -> TableConfig | None:
        return file and file.model_copy(update={"not_missing": [*file.not_missing, *not_missing]})

    sheets = [keeping(each) for each in as_sheets(config.samples)]
    tables = {"samples": sheets or None, "responses": keeping(config.responses)}
    files = {name: keeping(file) for name, file in config.matrices.items()}
    config, notes = config.model_copy(update={"matrices": files, **tables}), Notes()
    found = read_contents(config, genes, notes, given)
    matrices = {name: Given(matrix, scales.get(name)) for name, matrix in found.matrices.items()}
    return NewCohort(matrices, found.annotations, found.responses, config.origin, notes)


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
