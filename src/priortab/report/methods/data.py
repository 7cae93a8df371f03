"""The methods' sentences on the cohort, its normalisation, and what was left out."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from priortab.config.outcomes import as_list
from priortab.data.logged_counts import READ_AS_COUNTS
from priortab.data.profiles import CLIP
from priortab.report import words
from priortab.report.methods import cohorts
from priortab.report.methods.citations import Citations
from priortab.report.results import Experiment
from priortab.report.words import counted, joined

PER_MILLION = "normalised by the trimmed mean of M values{tmm} and transformed as log2(1 + value per million)"
SCALES = {
    "counts": PER_MILLION,
    "linear": PER_MILLION,
    "intensity": "log2-transformed and median-normalised, with missing values imputed as left-censored",
    "log": "used on the log scale given",
    "cell_counts": "scaled to equal depth in each cell and transformed as ln(1 + value)",
    "mutations": "coded as mutated or not",
    "as_is": "used as given",
}


def describe(experiment: Experiment, cite: Citations) -> Iterator[str]:
    """Yield the sentences of the paragraph on data."""
    yield from _cohort(experiment, cite)
    yield from _normalisation(experiment, cite)
    if experiment.cohorts:
        yield from cohorts.harmonisation(experiment)
    yield from _features(experiment)


def _cohort(experiment: Experiment, cite: Citations) -> Iterator[str]:
    protocol, classes = experiment.protocol, experiment.classes
    description = f" ({protocol['description'].rstrip('.')})" if protocol["description"] else ""
    origins = cite.origins(protocol)
    origin = f"read from {joined(origins)}" if origins else "simulated"
    subject = f"the cohorts{description} were" if experiment.cohorts else f"the cohort{description} was"
    yield f"{subject} {origin}, and gave {words.size(experiment)}"
    outcome = f"the outcome was {words.outcome(experiment)}"
    if experiment.task.is_censored:
        yield "the outcome was survival, with times in {time} and events in {event}".format(
            **protocol["target"]
        )
    elif len(classes) == 2:
        yield f"{outcome} ({classes[1]} against {classes[0]})"
    else:
        yield f"{outcome}, in {len(classes)} classes ({joined(classes, 12)})" if classes else outcome
    rules = [f"{column} was {joined(as_list(kept), last='or')}" for column, kept in protocol["keep"].items()]
    if rules:
        yield f"only samples whose {joined(rules)} were used"


def _normalisation(experiment: Experiment, cite: Citations) -> Iterator[str]:
    data, matrices = experiment.protocol["data"], experiment.matrices
    if data["reader"] in ("pdxe", "gdsc"):
        matrices = {"expression": data.get("expression") or {"scale": "linear"}}
    elif data["reader"] == "tisch":
        matrices = {"expression": {"scale": "log"}}
    for name, facts in experiment.cohorts.items():
        hows = [SCALES[scale] for scale in facts["scales"]]
        how = joined(how.format(tmm=cite("tmm")) if how == PER_MILLION else how for how in hows)
        yield f"in {name} ({counted(facts['samples'], 'sample')}), values were {how}"
    for name, matrix in () if experiment.cohorts else matrices.items():
        was_unlogged = _was_unlogged(experiment, matrix)
        how = SCALES["counts" if was_unlogged and matrix["scale"] == "log" else matrix["scale"]]
        how = how.format(tmm=cite("tmm")) if how == PER_MILLION else how
        combined = "combined by gene, and " if matrix.get("gene_map") else ""
        combined = f"turned back from logarithms into counts, {combined}" if was_unlogged else combined
        values = f"the values of {name}" if len(matrices) > 1 else "values"
        yield f"{values} were {combined}{how}"
    nomenclature = [experiment.protocol["nomenclature"]]
    if data["identifiers"] == "hgnc":
        yield f"genes were given their approved symbols by {joined(cite.sources(nomenclature))}"
    elif data["identifiers"] == "mouse":
        sources = joined(["HCOP", *cite.sources(nomenclature)])
        yield f"mouse genes were matched to one-to-one human orthologues by {sources}"


def _features(experiment: Experiment) -> Iterator[str]:
    noun = words.feature_noun(experiment)
    if losses := [words.account_line(line) for line in experiment.dropped.itertuples()]:
        yield f"we left out {joined(losses)}"
    limited = [
        f"{name} was given only the {counted(variant.top_features, noun)}"
        for name, variant in experiment.variants.items()
        if variant.top_features
    ]
    if limited:
        yield f"in each split, {joined(limited)} most associated with the outcome in the training samples"
    else:
        yield f"the models were given all of these {noun}s"
    exception = "; XGBoost took the values as they were" if "xgboost" in experiment.kinds else ""
    yield (
        f"each {noun} was standardised on the training samples and clipped at {CLIP:g} standard deviations, and a "
        f"missing value became the mean{exception}"
    )


def _was_unlogged(experiment: Experiment, matrix: dict[str, Any]) -> bool:
    """Test whether the matrix turned out to hold logged counts, whatever its declared scale."""
    reasons = experiment.account["reason"].fillna("").astype(str)
    is_of_matrix = reasons.str.startswith(PurePath(matrix.get("path", "")).name)
    return bool((is_of_matrix & reasons.str.endswith(READ_AS_COUNTS)).any())
