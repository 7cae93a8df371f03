"""An earlier study of any kind, aligned with a cohort's features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.references import ReferenceConfig
from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.cohort import Cohort
from priortab.data.export import read_tsv, write_tsv
from priortab.data.features import shown_names
from priortab.data.genes import GeneTable
from priortab.data.mouse import check_species
from priortab.errors import InputError, listing
from priortab.findings import Finding
from priortab.models.references import reference_from_bundle, reference_from_cohort
from priortab.prediction.saved import SavedModel, load_model
from priortab.prediction.seen import shared_samples
from priortab.prediction.training import FOLDER, TrainingMetadata
from priortab.priors.effect_tables import reference_from_file, reference_from_table
from priortab.priors.references import Reference, references_in

MIN_SAMPLES = 10


@dataclass(frozen=True)
class ReferenceCohort:
    """A cohort, and what is known of its platform and samples."""

    cohort: Cohort
    training: TrainingMetadata


@dataclass(frozen=True)
class AlignedReference:
    """A reference's effects on a cohort's features. `training` knows its samples, so that none later counts as new."""

    reference: Reference
    kind: str
    samples: int | None = None
    training: TrainingMetadata | None = None
    findings: Sequence[Finding] = ()  # at most one

    def table(self) -> pd.DataFrame:
        features = int(self.reference.effects.any(axis=1).sum())
        line = {"name": self.reference.name, "kind": self.kind, "samples": self.samples, "features": features}
        for finding in self.findings:
            line |= {"finding": finding.kind, "warning": finding.text}
        return pd.DataFrame([line])

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        save_arrays(Path(folder, "effects.safetensors"), self.reference.arrays())
        write_tsv(self.table(), Path(folder, "about.tsv"))
        if self.training:
            replace(self.training, platforms={}, genes=None).write(Path(folder))

    @classmethod
    def load(cls, folder: str | Path) -> "AlignedReference":
        (reference,) = references_in(load_arrays(Path(folder, "effects.safetensors")))
        about = read_tsv(Path(folder, "about.tsv")).iloc[0]
        samples = None if pd.isna(about["samples"]) else int(about["samples"])
        training = TrainingMetadata.load(folder) if Path(folder, FOLDER).exists() else None
        findings = [Finding(about["finding"], about["warning"])] if "finding" in about else []
        return cls(reference, about["kind"], samples, training, findings)


def align_reference(
    config: ReferenceConfig,
    source: Any,
    cohort: Cohort,
    measure: Callable[[], TrainingMetadata],
    genes: GeneTable | None,
) -> AlignedReference:
    """Align a ReferenceCohort, SavedModel, DataFrame or path with `cohort`, whose metadata `measure` gives."""
    if isinstance(source, str | Path) and Path(source).is_dir():
        source = load_model(source)
    if isinstance(source, ReferenceCohort | SavedModel):
        features = source.cohort.features if isinstance(source, ReferenceCohort) else source.bundle.features
        check_species(config.name, shown_names(features), shown_names(cohort.features), config.across_species)
    if isinstance(source, ReferenceCohort):
        other = _without_shared(config, source.cohort, measure())
        reference = reference_from_cohort(config.name, other, cohort)
        return AlignedReference(reference, "cohort", other.size["samples"], source.training)
    if isinstance(source, SavedModel):
        _refuse_shared(config, shared_samples(cohort, source.training), "remove them from this cohort")
        reference = reference_from_bundle(config.name, source.bundle, cohort)
        return AlignedReference(reference, "saved model", source.training.samples, source.training)
    read = reference_from_table if isinstance(source, pd.DataFrame) else reference_from_file
    reference = read(
        config.name, source, cohort, genes, config.column, config.higher_in, config.across_species
    )
    return AlignedReference(reference, "table of effects" if reference.directed else "list of genes")


def _without_shared(config: ReferenceConfig, other: Cohort, training: TrainingMetadata) -> Cohort:
    shared = shared_samples(other, training)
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
