"""The methods' clauses on the cohort, its normalisation, and what was left out."""

from priortab.config.outcomes import as_list
from priortab.data.profiles import CLIP
from priortab.report import words
from priortab.report.methods.citations import Citations, file_name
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


def cohort(experiment: Experiment, cite: Citations) -> str:
    protocol = experiment.protocol
    clause = "the cohort" + (f" ({protocol['description'].rstrip('.')})" if protocol["description"] else "")
    origins = [*cite.sources(protocol["data_sources"]), *dict.fromkeys(map(file_name, protocol["files"]))]
    origin = f"was read from {joined(origins)}" if origins else "was simulated"
    return f"{clause} {origin}, and gave {words.size(experiment)}"


def outcome(experiment: Experiment, cite: Citations) -> str:
    protocol, classes = experiment.protocol, experiment.classes
    if protocol["task"] == "survival":
        return "the outcome was survival, with times in {time} and events in {event}".format(
            **protocol["target"]
        )
    clause = f"the outcome was {words.outcome(experiment)}"
    if len(classes) == 2:
        return f"{clause} ({classes[1]} against {classes[0]})"
    return f"{clause}, in {len(classes)} classes ({joined(classes, 12)})" if classes else clause


def kept(experiment: Experiment, cite: Citations) -> str:
    rules = [
        f"{column} was {joined(as_list(values), last='or')}"
        for column, values in experiment.protocol["keep"].items()
    ]
    return f"only samples whose {joined(rules)} were used" if rules else ""


def normalisation(experiment: Experiment, cite: Citations) -> str:
    data = experiment.protocol["data"]
    matrices = data.get("matrices") or {}
    if data["reader"] in ("pdxe", "gdsc"):
        matrices = {"expression": data.get("expression") or {"scale": "linear"}}
    elif data["reader"] == "tisch":
        matrices = {"expression": {"scale": "log"}}
    clauses = []
    for name, matrix in matrices.items():
        how = SCALES[matrix["scale"]]
        how = how.format(tmm=cite("tmm")) if how == PER_MILLION else how
        combined = "combined by gene, and " if matrix.get("gene_map") else ""
        values = f"the values of {name}" if len(matrices) > 1 else "values"
        clauses.append(f"{values} were {combined}{how}")
    return "; ".join(clauses)


def identifiers(experiment: Experiment, cite: Citations) -> str:
    kind, table = experiment.protocol["data"]["identifiers"], [experiment.protocol["nomenclature"]]
    if kind == "hgnc":
        return f"genes were given their approved symbols by {joined(cite.sources(table))}"
    if kind == "mouse":
        return f"mouse genes were matched to one-to-one human orthologues by HCOP and {joined(cite.sources(table))}"
    return ""


def left_out(experiment: Experiment, cite: Citations) -> str:
    losses = [words.account_line(line) for line in experiment.dropped.itertuples()]
    return f"we left out {joined(losses)}" if losses else ""


def selection(experiment: Experiment, cite: Citations) -> str:
    noun = words.feature_noun(experiment)
    limited = [
        f"{name} was given only the {counted(variant.top_features, noun)}"
        for name, variant in experiment.variants.items()
        if variant.top_features
    ]
    if not limited:
        return f"the models were given all of these {noun}s, and none was selected beforehand by the outcome"
    return f"in each split, {joined(limited)} most associated with the outcome in the training samples"


def scaling(experiment: Experiment, cite: Citations) -> str:
    clause = (
        f"each {words.feature_noun(experiment)} was standardised on the training samples and clipped at {CLIP:g} "
        "standard deviations, and a missing value became the mean"
    )
    return clause + ("; XGBoost took the values as they were" if "xgboost" in experiment.kinds else "")


CLAUSES = (cohort, outcome, kept, normalisation, identifiers, left_out, selection, scaling)
