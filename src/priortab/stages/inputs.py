"""The inputs that any stage can ask for, by giving one of its parameters the name of a function here."""

from collections.abc import Callable
from typing import TypeVar

from priortab.config.decisions import DecisionsConfig
from priortab.config.experiments import SearchConfig, TransferFromStudy
from priortab.config.training import TrainingConfig
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.errors import InputError, listing
from priortab.models import specs
from priortab.models.bundle import Bundle
from priortab.prediction.references import AlignedReference
from priortab.prediction.saved import SavedModel
from priortab.prediction.seen import shared_samples
from priortab.prediction.training import TrainingMetadata
from priortab.priors.pooling import pooled_dataset
from priortab.priors.prior import PriorArrays
from priortab.stages.fitting import make_fitter
from priortab.stages.plan import Job
from priortab.stages.sources import source_path
from priortab.stages.values import Call, File, SharedCall, concatenate

INPUTS: dict[str, Callable[[Job], object]] = {}
Input = TypeVar("Input", bound=Callable[[Job], object])


def stage_input(function: Input) -> Input:
    INPUTS[function.__name__] = function
    return function


@stage_input
def dataset(job: Job) -> File | Call:
    """Describe the Dataset: normalised, with the whole sheet; of several cohorts, only the joined rows."""
    if job.config.has_cohorts:
        return Call(pooled_dataset, cohort=cohort(job))
    return job.file("dataset", dataset=job.config.datasets[0])


@stage_input
def cohort(job: Job) -> File:
    """Describe the Cohort: the experiment's labelled rows and its features."""
    return job.file("cohort")


@stage_input
def nomenclature(job: Job) -> File | None:
    """Describe the GeneTable, or None if the features are no genes."""
    if not job.dataset_config.has_genes:
        return None
    return job.file("nomenclature", path=source_path(job.settings, job.settings.nomenclature))


@stage_input
def graph(job: Job) -> File | None:
    """Describe the experiment's Graph, or None."""
    return job.file("graph", graph=job.config.graph) if job.config.graph else None


@stage_input
def libraries(job: Job) -> dict[str, File]:
    """Describe the Library of each of `enrichment`, by name."""
    return {name: job.file("gene_sets", gene_sets=name) for name in job.config.enrichment}


@stage_input
def splits(job: Job) -> Call:
    """Describe the list of Split of all repeats."""
    return Call(concatenate, lists=[job.file("splits", repeat=repeat) for repeat in job.repeats])


@stage_input
def fits(job: Job) -> Call:
    """Describe the list of Fit of every model, control and split."""
    ensemble = [job.file("ensemble_fits")] if job.ensemble else []
    return Call(concatenate, lists=[job.fits(list(job.variants), with_controls=True), *ensemble])


@stage_input
def references(job: Job) -> list[File]:
    """Describe the experiment's list of AlignedReference."""
    return [job.file("reference", reference=reference.name) for reference in job.config.references]


@stage_input
def training(job: Job) -> SharedCall:
    """Describe the TrainingMetadata: what a saved model records of the cohort."""
    config = TrainingConfig(
        **job.cohort_config.plain(),
        **job.dataset_config.plain("identifiers", "assume_human"),
        matrix_identifiers=job.dataset_config.matrix_identifiers,
        experiment=job.experiment,
        description=job.config.description,
        lower_is_better=job.lower_is_better,
    )
    return SharedCall(
        TrainingMetadata.of, dataset=dataset(job), cohort=cohort(job), config=config, genes=nomenclature(job)
    )


@stage_input
def decisions(job: Job) -> DecisionsConfig:
    """Return the cut-off and the horizon."""
    return job.decisions


@stage_input
def seeds(job: Job) -> int:
    """Return how many fits each split has."""
    return job.config.seeds


# The rest are for the jobs of one variant or one repeat.


@stage_input
def part_splits(job: Job) -> Call:
    """Describe the list of Split that is the job's share."""
    fold = job.part.partition(".")[2]
    return Call(
        select_splits,
        splits=job.file("splits", repeat=job.part_repeat),
        fold=int(fold) if fold else None,
        limit=job.split_limit if job.study else None,
    )


@stage_input
def fitter(job: Job) -> Call:
    """Describe the Fitter: the job's variant with its prior, ready to fit."""
    variant, source = job.variant_config, _source_model(job)
    reference_arrays = [Call(arrays_of, reference=file) for file in _variant_references(job)]
    return Call(
        make_fitter,
        cohort=cohort(job),
        name=job.variant,
        # Every key reaches the fit but these: a graph or mask comes as arrays, and a control is a job of its own.
        variant=variant.model_copy(update={"graph": None, "mask": None, "control": True}),
        prior=job.prior or specs.fitted_priors(variant)[0],
        arrays=[job.prior_arrays, *reference_arrays],
        search=job.config.search if job.searches else SearchConfig(),
        new_treatments=job.config.splits.unit == "treatments",
        source=source and SharedCall(unseen_bundle, cohort=cohort(job), model=source, name=_source_name(job)),
    )


@stage_input
def earlier_training(job: Job) -> list[Call]:
    """Describe the TrainingMetadata, or None, of each reference and source that the job's variant learns from."""
    files = [*_variant_references(job), _source_model(job)]
    return [Call(training_of, earlier=file) for file in files if file]


def _variant_references(job: Job) -> list[File]:
    return [job.file("reference", reference=reference.name) for reference in job.references]


def _source_model(job: Job) -> File | None:
    path = job.variant_config.start_from
    return job.file("user_model", path=path) if path else None


def _source_name(job: Job) -> str | None:
    """Name the network to start from in a message. That of an earlier `study` has no folder."""
    is_in_memory = isinstance(job.config.transfer, TransferFromStudy)
    return "the earlier study's network" if is_in_memory else job.variant_config.start_from


def select_splits(splits: list[Split], fold: int | None, limit: int | None) -> list[Split]:
    """Keep one fold of a repeat, or all, among the experiment's first `limit` splits."""
    chosen = splits if fold is None else [splits[fold]]
    return [split for split in chosen if limit is None or split.number < limit]


def unseen_bundle(cohort: Cohort, model: SavedModel, name: str) -> Bundle:
    """Return the network to start from, unless it was trained on samples of this cohort."""
    if len(seen := shared_samples(cohort, model.training)):
        raise InputError(
            f"{name} was trained on {len(seen):,} of these samples ({listing(seen.index, 3)}; the first by its "
            f"{seen.iloc[0]}), which would inflate the scores; remove them from one cohort, or rename them if "
            "different patients only share an ID"
        )
    return model.bundle


def arrays_of(reference: AlignedReference) -> PriorArrays:
    return reference.reference.arrays()


def training_of(earlier: AlignedReference | SavedModel) -> TrainingMetadata | None:
    return earlier.training
