"""Reading a new cohort from files, DataFrames or AnnData."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeVar

import pandas as pd

from priortab.config.datasets import FilesDataset, TableConfig, as_sheets
from priortab.config.predictions import NewFiles
from priortab.data.companions import add_companions
from priortab.data.outcomes import kept_rows
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.files import read_contents
from priortab.io.frames import InMemory
from priortab.io.matrix import Matrix
from priortab.models.bundle import Bundle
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
    account: ProcessingLog


def name_inputs(
    matrix: Any, samples: Any, responses: Any, scale: str | Mapping[str, str] | None, modality: str
) -> tuple[dict[str, Any], InMemory]:
    """Write the arguments of `SavedModel.evaluate` as the keys of `NewFiles`. A dict with a `path` holds a file's keys.

    Also return the tables in memory, by the path that stands for each. One matrix alone is of this `modality`.
    """
    in_memory: dict[str, Any] = {}

    def keys_of(data: Any, name: str) -> dict[str, Any]:
        keys = dict(data) if isinstance(data, Mapping) and "path" in data else {"path": data}
        if isinstance(keys["path"], str | PathLike):
            return keys | {"path": str(keys["path"])}
        in_memory[name] = keys["path"]
        return keys | {"path": name}

    matrices = matrix if isinstance(matrix, Mapping) and "path" not in matrix else {modality: matrix}
    first = modality if modality in matrices else next(iter(matrices), modality)
    scales = scale if isinstance(scale, Mapping) else {first: scale}
    entry: dict[str, Any] = {"matrices": {}}
    for name, data in matrices.items():
        defaults = {
            "scale": scales.get(name),
            "samples_in": "rows" if isinstance(data, pd.DataFrame) else None,
        }
        entry["matrices"][name] = defaults | keys_of(data, f"the {name} table")
    if samples is not None:
        sheets = enumerate(samples if isinstance(samples, list) else [samples], start=1)
        entry["samples"] = [keys_of(sheet, f"`samples` {i}" if i > 1 else "`samples`") for i, sheet in sheets]
    if responses is not None:
        entry["responses"] = keys_of(responses, "`responses`")
    add_companions(entry)
    return entry, in_memory


def read_cohort(
    files: NewFiles, in_memory: InMemory | None, bundle: Bundle, training: TrainingMetadata
) -> NewCohort:
    """Read a new cohort's matrices and annotations. The model's classes and levels are values, even if spelt as NA."""
    levels = [level for encoding in bundle.covariates.values() for level in encoding.get("levels", ())]
    levels += [*bundle.task.classes, *(training.labels or ())]

    def keys_of(file: TableConfig) -> dict[str, Any]:
        return file.model_dump() | {"not_missing": [*file.not_missing, *levels]}

    matrices = _by_modality(files.matrices, training.platforms)
    config = FilesDataset.model_validate(
        {
            # Reading takes no notice of the scale, which is checked later.
            "matrices": {name: keys_of(file) | {"scale": "as_is"} for name, file in matrices.items()},
            "samples": [keys_of(file) for file in as_sheets(files.samples)] or None,
            "responses": files.responses and keys_of(files.responses),
        }
    )
    account, origin = ProcessingLog(), "`samples`" if in_memory and not files.samples else config.origin
    found = read_contents(config, _FeatureNames(training), account, in_memory)
    sheet = kept_rows(found.annotations, files.keep, origin, account)
    scales = {name: file.scale for name, file in matrices.items()}
    return NewCohort(found.matrices, scales, sheet, found.responses, origin, account)


@dataclass(frozen=True)
class _FeatureNames:
    """A model's nomenclature, with its features that are not genes. It tells which way a table lies."""

    training: TrainingMetadata

    @property
    def protein_coding(self) -> set[str]:
        return self.training.genes.protein_coding if self.training.genes else set()

    def explain(self, ids: Iterable[object]) -> pd.DataFrame:
        names = ids if isinstance(ids, pd.Series) else pd.Series(list(ids), dtype=object)
        config, genes = self.training.config, self.training.genes
        plain_names = {
            name
            for modality, platform in self.training.platforms.items()
            if not genes or config.identifiers_of(modality) in ("as_is", "none")
            for name in platform.names
        }
        if genes and not plain_names:
            return genes.explain(names)
        is_known = names.isin(plain_names)
        known = pd.DataFrame(
            {"gene": names.where(is_known), "kind": is_known.map({True: "approved symbols"})}
        )
        return genes.explain(names).mask(is_known, known, axis=0) if genes else known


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
