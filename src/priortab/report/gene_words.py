"""How the report speaks of the gene list and the signature."""

from collections.abc import Iterable

import pandas as pd

from priortab.analysis.significance import MAX_FDR
from priortab.data.scales import UNLOGGED
from priortab.report import words
from priortab.report.blocks import number
from priortab.report.results import Experiment

RATE = f"a false discovery rate of {MAX_FDR:.0%}"


def direction(experiment: Experiment) -> str:
    """What a gene that is `higher` is higher in, or with."""
    classes, outcome = experiment.summary["classes"], words.outcome(experiment)
    if len(classes) > 2:
        return "in the named class than in the rest"
    if classes:
        return f"where {outcome} is {classes[1]}"
    return "with a higher risk" if experiment.protocol["task"] == "survival" else f"with a higher {outcome}"


def effect(experiment: Experiment) -> tuple[str, str]:
    """The effect's heading, and what it means."""
    task, noun = experiment.protocol["task"], words.feature_noun(experiment)
    each = f"for each standard deviation of the {noun}"
    if task == "survival":
        return "Hazard ratio", f"the factor by which the risk changes {each}"
    if task == "regression":
        return "Change per SD", f"the change in {words.outcome(experiment)} {each}"
    scales = {matrix["scale"] for matrix in (experiment.protocol["data"].get("matrices") or {}).values()}
    is_logged = noun == "gene" and scales and scales <= {"log", *UNLOGGED}
    return "Log fold change" if is_logged else "Difference", "the difference between the classes' mean values"


def adjustments(experiment: Experiment) -> list[str]:
    return [*experiment.protocol["covariates"], *filter(None, [experiment.protocol["batch"]])]


def design(experiment: Experiment) -> str:
    """A clause on groups, covariates and batch, or nothing."""
    ways = {
        "group means": ["on the mean of each group of samples"],
        "within groups": ["within each group of samples, and across the groups"],
    }
    clauses = ways.get(experiment.gene_tests["design"], [])
    if adjusted := adjustments(experiment):
        clauses.append(f"adjusted for {words.joined(adjusted, 6)}")
    return "".join(f", {clause}" for clause in clauses)


def named(experiment: Experiment, genes: pd.DataFrame) -> list[str]:
    """'FOXA1 (higher)', with the class or treatment where there are several."""
    several = experiment.gene_tests["contrasts"] > 1
    details = genes["direction"] + (", " + genes["contrast"] if several else "")
    return list(genes["name"] + " (" + details + ")")


def signature_score(experiment: Experiment, with_interval: bool = True) -> str:
    line = experiment.table("signature_scores").iloc[-1]
    text = f"{words.metric_name(line['metric'])} {number(line['score'])}"
    if not with_interval or pd.isna(line["low"]):
        return text
    return f"{text} (95% interval {number(line['low'])} to {number(line['high'])})"


def signature_size(experiment: Experiment) -> str:
    return words.counted(
        int(experiment.table("signature_scores")["size"].iloc[-1]), words.feature_noun(experiment)
    )


def doubt(experiment: Experiment, models: Iterable[str]) -> str:
    """A sentence on those of these models whose own rankings may be noise, or nothing."""
    if not (doubtful := [model for model in models if model not in experiment.proven]):
        return ""
    noun = words.feature_noun(experiment)
    return f" Possibly noise, as not shown to have learned from the {noun}s: {words.joined(doubtful)}."
