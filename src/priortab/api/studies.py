"""A whole study in one call."""

import logging
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd

from priortab.api.arguments import Arguments
from priortab.api.result import Result
from priortab.config.experiments import SIGNATURE, TransferFromStudy
from priortab.config.section import validated
from priortab.errors import InputError
from priortab.prediction.references import ReferenceCohort
from priortab.prediction.saved import SavedModel
from priortab.progress import log
from priortab.report.protocol import protocols
from priortab.runtime.garbage import collecting_seldom
from priortab.runtime.hardware import limited
from priortab.stages import inputs
from priortab.stages.lazy import LazyMapping
from priortab.stages.plan import Job
from priortab.stages.proposal import propose, propose_cohorts
from priortab.stages.readings import needed_sources
from priortab.stages.registry import analyses_of
from priortab.stages.runner import LazyTables, Runner
from priortab.stages.shared import SharedInputs
from priortab.stages.sources import describe_sources, source_of
from priortab.stages.stage import STAGES
from priortab.stages.validation import check

SOURCE = "earlier_study"  # what the report calls the study that a transfer starts from


def study(
    matrix: Any = None,
    samples: Any = None,
    *,
    cohorts: Mapping[str, Mapping[str, Any]] | None = None,
    target: str | dict[str, str] | None = None,
    event: str | None = None,
    responses: Any = None,
    treatments: str | os.PathLike[str] | None = None,
    verbose: bool = True,
    **keys: Any,
) -> Result:
    """Cross-validate models, judge them and their priors, rank the genes, and fit each model on all samples.

    It runs the stages of `priortab run` in this process, with the same checks and the same numbers, and writes
    nothing but the user's cache of graphs and gene sets.

    Parameters
    ----------
    matrix : DataFrame, AnnData, path or dict, optional
        The features, not normalised. A DataFrame has samples in rows. Give several modalities as a dict by name, and
        a file with its own keys as ``{"path": "counts.xlsx", "sheet": "RNA"}``.
    samples : DataFrame, Series, path or dict, optional
        The sample sheet. A Series is the target itself. An AnnData's ``obs`` serves without it.
    cohorts : dict, optional
        In place of those, several cohorts by name, which are left out in turn. Each is a dict with its ``matrix`` and
        ``samples``, and any keys of its own, such as ``scale``, ``target``, ``labels`` or ``time_unit``.
    target : str, optional
        The column to predict; for survival, the time. A screen with one outcome needs none.
    event : str, optional
        For survival, the column that says whether the event happened.
    responses : DataFrame, path or dict, optional
        A drug screen, long or wide.
    treatments : path, optional
        A table of the drugs' synonyms and targets.
    verbose : bool, default True
        Whether to show what was understood of the data, the progress and the headline, on standard error.
    **keys
        Any key of an experiment (``models``, ``covariates``, ``group``, ``splits``), of a dataset (``identifiers``,
        ``lower_is_better``), of a matrix (``scale``, ``layer``; with several matrices, a dict by name) or of the
        config's top level (``graphs``, ``device``). What is left out is decided as by `priortab init`.
        ``models`` may map each name to its settings; ``graph`` may be an edge list's path or None; ``mask`` and
        ``enrichment`` may be GMT files; and the ``source`` of ``transfer`` is an earlier Result.
        Each of ``references`` is a name from `priortab published`, an earlier Result, a SavedModel, a DataFrame or
        Series of effects, a list of genes or a path; give them as a list, or as a dict by name.

    Returns
    -------
    Result
        The answers, tables and fitted models.

    Raises
    ------
    InputError
        For bad or ambiguous input. The message names the cause and the key that settles it.

    Examples
    --------
    >>> import priortab
    >>> from priortab.paths import ROOT
    >>> example = ROOT / "resources" / "example"
    >>> result = priortab.study(
    ...     example / "gse1992_expression.tsv.gz",
    ...     example / "gse1992_samples.tsv",
    ...     target="er_status",
    ...     models=["ridge"],
    ...     graph=None,
    ...     enrichment=[],
    ...     verbose=False,
    ... )
    >>> result.answers.loc["Can the outcome be predicted?", "answer"]
    'Yes'
    """
    entries, in_memory = reference_entries(keys.pop("references", None))
    keys = {"target": target, "event": event, **keys}
    if cohorts is None and matrix is not None:
        arguments = Arguments.of(matrix, samples, responses, keys)
    elif cohorts is not None and all(table is None for table in (matrix, samples, responses, treatments)):
        arguments = Arguments.of_cohorts(cohorts, keys)
    else:
        raise InputError(
            "give either a matrix with its tables, or `cohorts`, each with its own matrix and samples"
        )
    arguments.experiment["references"] = entries
    earlier = _take_source(arguments.experiment)
    with _progress_shown(verbose), limited(1), collecting_seldom():
        table = os.fspath(treatments) if treatments else None
        if arguments.cohorts:
            proposal = propose_cohorts(
                arguments.cohorts, arguments.experiment, arguments.top, arguments.given
            )
        else:
            proposal = propose(arguments.dataset, arguments.experiment, table, arguments.top, arguments.given)
        log.info("\n".join(proposal.understood))
        ((name, entry),) = proposal.config["experiments"].items()
        if earlier:
            entry["transfer"] = validated(TransferFromStudy, entry["transfer"], "transfer")
        job = Job(check(proposal.config | {"run": [name]}, arguments.given | in_memory), name)
        shared = SharedInputs(job.settings, proposal.normalised())
        runner = Runner(shared, in_memory | _source_files(job, earlier))
        result = _run(runner, job)
        found = [
            text
            for stage in (STAGES["make_cohort"], *analyses_of(job))
            for text in runner.warnings(stage, job)
        ]
        references = runner.get(inputs.references(job))
        found += [finding.text for reference in references for finding in reference.findings]
        if verbose:
            log.info(result._headline)
    for text in (*found, *(f"{what} is left out: {why}" for what, why in job.settings.missing.items())):
        warnings.warn(text, stacklevel=2)
    return result


def _run(runner: Runner, job: Job) -> Result:
    """Make the verdicts and the saved models. Most tables, and the signature, wait until they are used."""
    settings, shared = job.settings, runner.shared
    runner.check_design(job)
    runner.check_memory(job, shared.graph)
    runner.get(inputs.references(job))  # so that a bad one is refused before any fit
    cohort, training = runner.get([inputs.cohort(job), inputs.training(job)])
    summary = runner.get(job.file("summary")) | cohort.about | cohort.size
    tables = LazyTables(runner, job)
    runner.get([job.bundle(model) for model in job.saved if model != SIGNATURE])
    models = LazyMapping[SavedModel](job.saved, lambda model: runner.get(job.bundle(model)))
    graphs = {graph: shared.graph_folders(graph, files) for graph, files in job.graph_files.items()}
    used = needed_sources(settings)
    sources = describe_sources([source_of(settings, source) for source in used], map(shared.source, used))
    protocol, reference = protocols(settings)[job.experiment], ReferenceCohort(cohort, training)
    return Result(
        job.experiment,
        protocol,
        summary,
        tables,
        models,
        sources,
        graphs,
        reference,
        settings.missing,
        runner.get(inputs.libraries(job)),
        shared.source(settings.nomenclature) if settings.nomenclature in used else None,
    )


def reference_entries(references: Any) -> tuple[list[Any], dict[str, Any]]:
    """Return the entries of `references`, and those that are in memory, by the path that stands for each."""
    if isinstance(references, Mapping) and not references.keys() & {"path", "published"}:
        references = [
            (dict(reference) if isinstance(reference, Mapping) else {"path": reference}) | {"name": name}
            for name, reference in references.items()
        ]
    entries, in_memory = [], {}
    for number, reference in enumerate(
        references if isinstance(references, list | tuple) else [] if references is None else [references], 1
    ):
        entry = dict(reference) if isinstance(reference, Mapping) else {"path": reference}
        if "published" in entry:
            entries.append(entry)
            continue
        if isinstance(source := entry.get("path"), str | os.PathLike):
            entries.append(entry | {"path": os.fspath(source)})
            continue
        if isinstance(source, Result):
            source = source._as_reference
        elif isinstance(source, pd.Series) and pd.api.types.is_numeric_dtype(source):
            source = source.rename("effect").rename_axis("gene").reset_index()
        elif isinstance(source, list | tuple | set | pd.Series | pd.Index):
            source = pd.DataFrame({"gene": sorted(source)})
        elif not isinstance(source, pd.DataFrame | SavedModel):
            raise InputError(
                f"references: a {type(source).__name__} is no reference; give an earlier Result, a saved model, "
                "a table of effects, a list of genes or a path"
            )
        in_memory[f"reference {number}"] = source
        entries.append(entry | {"path": f"reference {number}"})
    return entries, in_memory


def _take_source(experiment: dict[str, Any]) -> Result | None:
    """Return the earlier study that a transfer starts from, and put a name in its place among the keys."""
    if not isinstance(transfer := experiment.get("transfer"), dict):
        return None
    if not isinstance(earlier := transfer.get("source"), Result):
        raise InputError("transfer: its `source` must be the Result of an earlier study, on another cohort")
    transfer["source"] = SOURCE
    return earlier


def _source_files(job: Job, earlier: Result | None) -> dict[str, object]:
    """Return an earlier study's cohort and networks, by the paths that a transfer would read them from."""
    if not (earlier and job.config.transfer):
        return {}
    source = job.at(experiment=SOURCE)
    networks = {source.bundle(name).path: earlier.model(name) for name in job.config.transfer.models}
    return {source.file("cohort").path: earlier._as_reference.cohort, **networks}


@contextmanager
def _progress_shown(verbose: bool) -> Iterator[None]:
    handler = logging.StreamHandler() if verbose else logging.NullHandler()
    level, log.propagate, propagates = log.level, False, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagates
