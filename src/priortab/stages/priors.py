"""The stages that align graphs, gene sets and earlier studies with an experiment's features."""

from dataclasses import replace
from functools import partial

import pandas as pd

from priortab.config.masks import GeneSetMask, RandomMask, WalksMask
from priortab.config.published import PublishedResult, find_published
from priortab.config.references import ReferenceConfig
from priortab.config.training import TrainingConfig
from priortab.data.cohort import Cohort
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.splits import Split
from priortab.findings import enforce
from priortab.models.reference_checks import check_reference
from priortab.paths import locate
from priortab.prediction.references import ReferenceCohort, align_reference
from priortab.prediction.training import TrainingMetadata
from priortab.priors.alignment import align_graph
from priortab.priors.embedding import Embedding
from priortab.priors.gene_sets import Library
from priortab.priors.graph import Graph
from priortab.priors.wiring import fixed_mask, walk_masks
from priortab.sources.published.alignment import read_for_cohort
from priortab.stages import inputs
from priortab.stages.plan import Job
from priortab.stages.sources import source_of
from priortab.stages.stage import Outputs, stage
from priortab.stages.values import Call, File


@stage(
    "align_graph",
    outputs=["aligned_graph"],
    inputs={"graph": lambda job: job.file("graph"), "embedding": lambda job: job.file("embedding")},
)
def select_nodes(cohort: Cohort, graph: Graph, embedding: Embedding) -> Outputs:
    """Take from a graph the vectors and neighbours of the cohort's genes and drugs."""
    return {"aligned_graph": align_graph(graph, embedding, cohort.genes[1], cohort.drugs)}


def _mask_library(job: Job) -> File | None:
    config = job.settings.masks[job.mask]
    return job.file("gene_sets", gene_sets=config.gene_sets) if isinstance(config, GeneSetMask) else None


@stage(
    outputs=["mask"],
    tables=["masks/{mask}", "masks/{mask}.account"],
    inputs={"config": lambda job: job.settings.masks[job.mask], "library": _mask_library},
)
def make_mask(cohort: Cohort, config: GeneSetMask | RandomMask, library: Library | None) -> Outputs:
    """Connect the cohort's genes to one unit for each gene set."""
    membership, units, account = fixed_mask(cohort, config, library or {})
    return {
        "mask": {"membership": membership},
        "masks/{mask}": pd.DataFrame({"gene_set": units}),
        "masks/{mask}.account": account.table(),
    }


@stage("walk_masks", outputs=["walks"], inputs={"config": lambda job: job.settings.masks[job.mask]})
def draw_walks(cohort: Cohort, part_splits: list[Split], config: WalksMask) -> Outputs:
    """Connect features by random walks on their correlations in each split's training rows."""
    return {"walks": walk_masks(cohort, part_splits, config)}


def reference_cohort(dataset: Dataset, cohort: Cohort, config: TrainingConfig) -> ReferenceCohort:
    return ReferenceCohort(cohort, TrainingMetadata.of(dataset, cohort, config, None))


def _reference_config(job: Job) -> ReferenceConfig:
    return next(reference for reference in job.config.references if reference.name == job.reference)


def _patient_keys(job: Job) -> TrainingConfig:
    """Return only the keys that identify patients, so that a new description remakes no reference."""
    return TrainingConfig(
        **job.cohort_config.plain(),
        experiment=job.experiment,
        identifiers="none",
        assume_human=False,
        lower_is_better=None,
    )


def _published_source(job: Job, entry: PublishedResult) -> Call:
    """Describe the reading of a published result, beside all that may show the cohort to be one of its own."""
    sources = [source_of(job.settings, name) for name in entry.sources]
    return Call(
        read_for_cohort,
        entry=entry,
        files=[job.file("user_file" if source.path else "source", path=source.file) for source in sources],
        cohort=job.file("cohort"),
        datasets=[job.file("dataset", dataset=name) for name in job.config.datasets],
        names=job.dataset_names,
        heading=job.cohort_config.target_name,
    )


def _reference_source(job: Job) -> Call | File:
    config = _reference_config(job)
    if entry := find_published(config.published or ""):
        return _published_source(job, entry)
    if not config.experiment:
        return job.file("user_file", path=locate(str(config.path)))
    other = Job(job.settings, config.experiment)
    dataset = inputs.dataset(other)
    return Call(reference_cohort, dataset=dataset, cohort=other.file("cohort"), config=_patient_keys(other))


@stage(
    outputs=["reference"],
    inputs={"config": _reference_config, "source": _reference_source, "patient_keys": _patient_keys},
    models=["joint"],
    warnings=lambda made: [finding.text for finding in made["reference"].findings],
)
def make_reference(
    cohort: Cohort,
    dataset: Dataset,
    nomenclature: GeneTable | None,
    config: ReferenceConfig,
    source: object,
    patient_keys: TrainingConfig,
) -> Outputs:
    """Align what an earlier study found with the cohort's features, unless it knows the cohort's samples."""
    measure = partial(TrainingMetadata.of, dataset, cohort, patient_keys, None)
    aligned = align_reference(config, source, cohort, measure, nomenclature)
    findings = check_reference(aligned.reference, cohort, knows_samples=aligned.training is not None)
    enforce(findings, patient_keys.accept)
    return {"reference": replace(aligned, findings=findings)}
