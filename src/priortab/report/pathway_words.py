"""The answer about pathways, and the wording that their section shares."""

import pandas as pd

from priortab.analysis.pathways.table import leading_sets
from priortab.evaluation.significance import MAX_FDR
from priortab.report import gene_words
from priortab.report.blocks import Answer
from priortab.report.gene_words import RATE
from priortab.report.results import Experiment
from priortab.report.words import TOO_FEW, UNCLEAR, counted, joined

QUESTION = "Which pathways are involved?"
NAMED = 5


def discoveries(experiment: Experiment) -> pd.DataFrame:
    return experiment.pathways[experiment.pathways["fdr"] <= MAX_FDR]


def why_unconfirmed(experiment: Experiment) -> str:
    """Return a clause that says why no set is named, or "" if the discoveries are."""
    if discoveries(experiment).empty:
        return f"none of the {len(experiment.pathways):,} tested passes {RATE}"
    return gene_words.why_no_signal(experiment)


def top_pathways(experiment: Experiment) -> Answer | None:
    """Answer which gene sets go with the outcome, and in which direction."""
    if not experiment.protocol["enrichment"] or experiment.pathways.empty:
        return None
    found = discoveries(experiment)
    if reason := why_unconfirmed(experiment):
        text = f"No gene set is named, as {reason}."
        if len(found):
            text += f" Treat the {len(found):,} that pass {RATE} as candidates only."
        return Answer(QUESTION, TOO_FEW if experiment.too_few else UNCLEAR, "unclear", text)
    top = leading_sets(experiment.pathways).head(NAMED)
    names = top["gene_set"].map(title)
    details = top["direction"] + (", " + top["contrast"] if experiment.gene_tests["contrasts"] > 1 else "")
    caution = gene_words.other_causes(experiment)
    text = (
        f"{counts(experiment)} The clearest: {joined(names + ' (' + details + ')')}. "
        f"“Higher” means higher {gene_words.direction(experiment)}.{caution}"
    )
    if not found["stands_out"].any():
        lead = f"Some sets go with the outcome, such as {names.iloc[0]}, but not clearly more than other genes do."
        return Answer(QUESTION, "None stands out", "unclear", text, lead)
    names = names[top["stands_out"]]
    lead = f"What goes most clearly with the outcome: {joined(names.head(3))}."
    return Answer(QUESTION, "; ".join(names.head(2)), "warning" if caution else "plain", text, lead)


def counts(experiment: Experiment) -> str:
    """Say how many sets were found, are distinct, and stand out."""
    found = discoveries(experiment)
    distinct, standing = (found["folded_into"] == "").sum(), found["stands_out"].sum()
    text = f"At {RATE}, {len(found):,} of {counted(len(experiment.pathways), 'gene set')} "
    text += f"{'goes' if len(found) == 1 else 'go'} with the outcome"
    if distinct < len(found):
        text += f" ({distinct:,} with near-duplicates folded together)"
    subject = {0: "none stands", 1: "1 stands"}.get(standing, f"{standing:,} stand")
    return f"{text}, and {subject} out from any shift that all genes share."


def title(gene_set: str) -> str:
    """Write a Hallmark set's name as words. Other names stay as they are."""
    if gene_set.startswith("HALLMARK_"):
        return gene_set.removeprefix("HALLMARK_").replace("_", " ")
    return gene_set


def effect(experiment: Experiment) -> tuple[str, str]:
    """Return the heading of a set's effect, and what it means."""
    if experiment.task.has_classes:
        return (
            "Difference in mean z-score",
            "the average difference of the set's genes, in standard deviations",
        )
    heading = "Log hazard ratio per SD" if experiment.task.is_censored else "Change per SD"
    outcome = "log hazard" if experiment.task.is_censored else "outcome"
    return heading, f"the change in {outcome} for each standard deviation of the set's mean z-score"
