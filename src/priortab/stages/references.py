"""An earlier study of any kind, lined up with a cohort."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.references import ReferenceConfig
from priortab.data.arrays import save_arrays
from priortab.data.cohort import Cohort
from priortab.data.export import write_tsv
from priortab.data.features import shown_names
from priortab.data.genes import GeneTable
from priortab.data.mouse import check_species
from priortab.errors import InputError, listing
from priortab.models.references import reference_from_bundle, reference_from_cohort
from priortab.prediction.saved import SavedModel, load_model
from priortab.prediction.seen import shared_samples
from priortab.prediction.training import TrainingMetadata
from priortab.priors.effect_tables import reference_from_file, reference_from_table
from priortab.priors.references import Reference

MIN_SAMPLES = 10


@dataclass(frozen=True)
class Trained:
    """A cohort, and what is known of its platform and samples."""

    cohort: Cohort
    training: TrainingMetadata


@dataclass(frozen=True)
class LinedUp:
    """`training` knows the reference's samples, where there are any, so that no later score counts them as new."""

    reference: Reference
    kind: str
    samples: int | None = None
    training: TrainingMetadata | None = None

    def table(self) -> pd.DataFrame:
        features = int(self.reference.effects.any(axis=1).sum())
        line = {"name": self.reference.name, "kind": self.kind, "samples": self.samples, "features": features}
        return pd.DataFrame([line])

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        save_arrays(Path(folder, "effects.safetensors"), self.reference.arrays())
        write_tsv(self.table(), Path(folder, "about.tsv"))
        if self.training:
            replace(self.training, platforms={}, genes=None).write(Path(folder))


def line_up_reference(
    config: ReferenceConfig,
    source: Any,
    cohort: Cohort,
    own: Callable[[], TrainingMetadata],
    genes: GeneTable | None,
) -> LinedUp:
    """`source` is a Trained cohort, a SavedModel, a DataFrame or a path. `own` gives this cohort's TrainingMetadata."""
    if isinstance(source, str | Path) and Path(source).is_dir():
        source = load_model(source)
    if isinstance(source, Trained | SavedModel):
        features = source.cohort.features if isinstance(source, Trained) else source.bundle.features
        check_species(config.name, shown_names(features), shown_names(cohort.features), config.across_species)
    if isinstance(source, Trained):
        other = _without_shared(config, source.cohort, own())
        reference = reference_from_cohort(config.name, other, cohort)
        return LinedUp(reference, "cohort", other.size["samples"], source.training)
    if isinstance(source, SavedModel):
        _refuse_shared(config, shared_samples(cohort, source.training), "remove them from this cohort")
        reference = reference_from_bundle(config.name, source.bundle, cohort)
        return LinedUp(reference, "saved model", source.training.samples, source.training)
    read = reference_from_table if isinstance(source, pd.DataFrame) else reference_from_file
    reference = read(
        config.name, source, cohort, genes, config.column, config.higher_in, config.across_species
    )
    return LinedUp(reference, "table of effects" if reference.directed else "list of genes")


def _without_shared(config: ReferenceConfig, other: Cohort, own: TrainingMetadata) -> Cohort:
    shared = shared_samples(other, own)
    if not config.drop_shared:
        _refuse_shared(config, shared, "set its `drop_shared: true` to leave them out of it")
    patients = other.table["group"][other.table["sample"].isin(shared.index)]
    table = other.table[~other.table["group"].isin(patients)].reset_index(drop=True)
    if table["sample"].nunique() < MIN_SAMPLES:
        raise InputError(
            f'the reference "{config.name}" has fewer than {MIN_SAMPLES} samples that are not in this cohort; '
            "use a study of other patients"
        )
    assert other.matrix is not None
    rows, position = np.unique(table["position"], return_inverse=True)
    return replace(other, table=table.assign(position=position), matrix=other.matrix[rows])


def _refuse_shared(config: ReferenceConfig, shared: pd.Series, remedy: str) -> None:
    if len(shared):
        raise InputError(
            f'the reference "{config.name}" shares {len(shared):,} samples with this cohort '
            f"({listing(shared.index, 3)}; the first by its {shared.iloc[0]}), which would inflate the scores; "
            f"{remedy}, or rename them if different patients only share an ID"
        )
