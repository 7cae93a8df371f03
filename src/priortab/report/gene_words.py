"""How the report speaks of the gene list and the signature."""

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


def signature_score(experiment: Experiment) -> str:
    scores = experiment.signature_scores
    return f"{words.metric_name(experiment.metric)} {number(scores['value'][scores['chosen']].mean())}"


def signature_size(experiment: Experiment) -> str:
    return words.counted(
        int((experiment.table("signature")["term"] == "gene").sum()), words.feature_noun(experiment)
    )


def size_rule(experiment: Experiment) -> str:
    if experiment.protocol["signature"] != "auto":
        return "set in advance"
    return "the smallest whose log likelihood in inner folds of the training rows was within 1 of the best"
