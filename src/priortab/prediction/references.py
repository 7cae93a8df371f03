"""An earlier study of any kind, aligned with a cohort's features."""

from collections.abc import Callable, Mapping, Sequence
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
from priortab.priors.effect_tables import reference_from_file, reference_from_table, sides_of
from priortab.priors.references import Reference, references_in
from priortab.sources.published.alignment import PublishedWeights, align_published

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
    higher_in: str | None = None  # the side of the outcome in which a table's score is taken to be high

    def table(self) -> pd.DataFrame:
        features = int(self.reference.effects.any(axis=1).sum())
        line = {"name": self.reference.name, "kind": self.kind, "samples": self.samples, "features": features}
        line |= {"listed": self.reference.listed, "higher_in": self.higher_in or ""}
        for finding in self.findings:
            line |= {"finding": finding.kind, "warning": finding.text}
        return pd.DataFrame([line])

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        weights = {} if self.reference.weights is None else {"weights": self.reference.weights}
        save_arrays(Path(folder, "effects.safetensors"), self.reference.arrays() | weights)
        write_tsv(self.table(), Path(folder, "about.tsv"))
        if self.training:
            replace(self.training, platforms={}, genes=None).write(Path(folder))

    @classmethod
    def load(cls, folder: str | Path) -> "AlignedReference":
        arrays: Mapping[str, Any] = load_arrays(Path(folder, "effects.safetensors"))
        about = read_tsv(Path(folder, "about.tsv"), ("higher_in",)).iloc[0]
        samples, listed = (None if pd.isna(about[key]) else int(about[key]) for key in ("samples", "listed"))
        reference = replace(references_in(arrays)[0], weights=arrays.get("weights"), listed=listed)
        training = TrainingMetadata.load(folder) if Path(folder, FOLDER).exists() else None
        findings = [Finding(about["finding"], about["warning"])] if "finding" in about else []
        return cls(reference, about["kind"], samples, training, findings, about["higher_in"] or None)


def align_reference(
    config: ReferenceConfig,
    source: Any,
    cohort: Cohort,
    measure: Callable[[], TrainingMetadata],
    genes: GeneTable | None,
) -> AlignedReference:
    """Align a reference's `source` with `cohort`, whose metadata `measure` gives.

    The source is a ReferenceCohort, a SavedModel, PublishedWeights, a DataFrame or a path.
    """
    if isinstance(source, PublishedWeights):
        reference, higher_in = align_published(config, source, cohort, genes)
        return AlignedReference(reference, "published result", higher_in=higher_in)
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
    if not reference.directed:
        return AlignedReference(reference, "list of genes")
    return AlignedReference(reference, "table of effects", higher_in=config.higher_in or sides_of(cohort)[1])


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
