"""Reading a new cohort from files, DataFrames or AnnData."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeVar

import pandas as pd

from priortab.config.datasets import FilesDataset, MatrixConfig, TableConfig, as_sheets
from priortab.config.predictions import NewFiles
from priortab.data.companions import add_companions
from priortab.data.outcomes import kept_rows
from priortab.data.targets import validated
from priortab.errors import InputError, listing
from priortab.io.account import Account
from priortab.io.files import read_contents
from priortab.io.frames import InMemory
from priortab.io.matrix import Matrix
from priortab.prediction.training import TrainingMetadata

T = TypeVar("T")


@dataclass(eq=False)
class NewCohort:
    """A new cohort as the user gave it."""

    matrices: dict[str, Matrix]  # by modality, in the model's order
    scales: Mapping[str, str | None]  # by modality, where the user declared one
    sheet: pd.DataFrame  # annotations as text, indexed by each sample's ID in the first matrix
    responses: pd.DataFrame | None  # `sample`, `treatment` and outcomes
    origin: str  # what holds the annotations, for messages
    account: Account


@dataclass(frozen=True)
class CohortReader:
    """Reads new cohorts for one model."""

    training: TrainingMetadata
    not_missing: Sequence[str]  # the model's classes and levels, which are values even if spelt as NA is

    def from_files(self, files: NewFiles) -> NewCohort:
        configs = _by_modality(files.matrices, self.training.platforms)
        # Reading takes no notice of the scale, which is checked later.
        unscaled = {
            name: MatrixConfig(scale="as_is", **config.model_dump(exclude={"scale"}))
            for name, config in configs.items()
        }
        dataset = FilesDataset(matrices=unscaled, samples=files.samples, responses=files.responses)
        cohort = self._read(dataset, {name: config.scale for name, config in configs.items()})
        cohort.sheet = kept_rows(cohort.sheet, files.keep, cohort.origin, cohort.account)
        return cohort

    def from_frames(
        self, frames: Any, sheet: Any, responses: Any, scale: str | Mapping[str, str] | None
    ) -> NewCohort:
        """Read the arguments of `SavedModel.evaluate`. A dict with a `path` holds a file's keys."""
        first = next(iter(self.training.platforms))
        is_named = isinstance(frames, Mapping) and "path" not in frames
        named = _by_modality(frames if is_named else {first: frames}, self.training.platforms)
        in_memory: dict[str, Any] = {}

        def keys_of(data: Any, name: str) -> dict[str, Any]:
            keys = dict(data) if isinstance(data, Mapping) and "path" in data else {"path": data}
            if isinstance(keys["path"], str | PathLike):
                return keys | {"path": str(keys["path"])}
            in_memory[name] = keys["path"]
            return keys | {"path": name}

        sheets = [] if sheet is None else sheet if isinstance(sheet, list) else [sheet]
        entry = {
            "matrices": {
                name: {"scale": "as_is", "samples_in": "rows" if isinstance(data, pd.DataFrame) else None}
                | keys_of(data, f"the {name} table")
                for name, data in named.items()
            },
            "samples": [
                keys_of(table, f"`samples`{f' {i + 1}' if i else ''}") for i, table in enumerate(sheets)
            ]
            or None,
            "responses": None if responses is None else keys_of(responses, "`responses`"),
        }
        add_companions(entry)
        scales = scale if isinstance(scale, Mapping) else {first: scale}
        cohort = self._read(validated(FilesDataset, entry), scales, in_memory)
        if sheet is None and in_memory:
            cohort.origin = "`samples`"
        return cohort

    def _read(
        self, config: FilesDataset, scales: Mapping[str, str | None], in_memory: InMemory | None = None
    ) -> NewCohort:
        def with_levels(file: TableConfig | None) -> TableConfig | None:
            return file and file.model_copy(update={"not_missing": [*file.not_missing, *self.not_missing]})

        files = {
            "matrices": {name: with_levels(file) for name, file in config.matrices.items()},
            "samples": [with_levels(file) for file in as_sheets(config.samples)] or None,
            "responses": with_levels(config.responses),
        }
        account, nomenclature = Account(), self.training.genes or _FeatureNames(self.training)
        found = read_contents(config.model_copy(update=files), nomenclature, account, in_memory)
        return NewCohort(found.matrices, scales, found.annotations, found.responses, config.origin, account)


@dataclass(frozen=True)
class _FeatureNames:
    """The nomenclature of a model whose features are not genes. It tells which way a table lies."""

    training: TrainingMetadata

    @property
    def protein_coding(self) -> set[str]:
        return set()

    def explain(self, ids: Iterable[object]) -> pd.DataFrame:
        names = ids if isinstance(ids, pd.Series) else pd.Series(list(ids), dtype=object)
        is_known = names.isin(
            {name for platform in self.training.platforms.values() for name in platform.names}
        )
        return pd.DataFrame({"gene": names.where(is_known), "kind": is_known.map({True: "approved symbols"})})


def _by_modality(matrices: Mapping[str, T], modalities: Collection[str]) -> dict[str, T]:
    """Put the matrices in the model's order. A model with one matrix takes it under any name."""
    if len(matrices) == len(modalities) == 1:
        return dict(zip(modalities, matrices.values(), strict=True))
    if set(matrices) != set(modalities):
        raise InputError(
            f"the model takes the matrices {listing(modalities, 20)}, and was given {listing(matrices, 20)}; "
            "give each of the model's under its name (on the command line, as NAME=FILE)"
        )
    return {name: matrices[name] for name in modalities}
