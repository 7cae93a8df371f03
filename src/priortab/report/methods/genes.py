"""The methods' sentences on ranking genes, and on the signature."""

from collections.abc import Iterator

from priortab.analysis.signature.selection import MAX_LOSS, SIZES
from priortab.report import gene_words, words
from priortab.report.methods import cohorts
from priortab.report.methods.citations import Citations
from priortab.report.results import Experiment


def describe(experiment: Experiment, cite: Citations) -> Iterator[str]:
    """Yield the sentences of the paragraph on ranking."""
    if len(experiment.genes):
        yield from _gene_tests(experiment, cite)
    if kinds := {experiment.protocol["variants"][name]["model"] for name in experiment.rankings}:
        excess = ", sTabNet's in excess of fits to shuffled labels" if "stabnet" in kinds else ""
        yield f"each model's own importances were averaged over splits{excess}"
    if experiment.has_signature:
        yield _signature(experiment, cite)


def _gene_tests(experiment: Experiment, cite: Citations) -> Iterator[str]:
    noun = words.feature_noun(experiment)
    statistic = f"the moderated t statistic of SAM{cite('sam')}" if noun == "gene" else "the t statistic"
    text = f"{noun}s were ranked by {statistic} in a linear model on {experiment.wording.tested_outcome}"
    text += gene_words.design(experiment)
    if experiment.gene_tests["contrasts"] > 1:
        tried = (
            "all treatments together and each alone"
            if experiment.is_screen
            else "each class against the rest"
        )
        text += f", taking the strongest of {tried} with Bonferroni correction"
    if experiment.task.is_censored:
        text += f"; hazard ratios are from a Cox model for each {noun}"
    yield text
    if experiment.cohorts:
        yield cohorts.replication(experiment)
    yield (
        "two-sided t-test p-values were raised to Chernoff's bound where values and outcome were both skewed or "
        f"heavy-tailed, and adjusted by the Benjamini-Hochberg method{cite('fdr')}; stability was measured on "
        f"{experiment.gene_tests['halves']} random halves of the cohort"
    )


def _signature(experiment: Experiment, cite: Citations) -> str:
    noun = words.feature_noun(experiment)
    text = f"a signature was made of the top {noun}s"
    if references := (experiment.signature["term"] == "reference").sum():
        text += f", normalised by the {references} reference {noun}s with the least coefficient of variation"
    size = "set in advance"
    if experiment.protocol["signature"] == "auto":
        size = (
            f"the smallest of {words.joined(map(str, SIZES), last='or')} whose log likelihood in those folds was "
            f"within {MAX_LOSS:g} of the best"
        )
    folds = "inner folds of whole cohorts" if experiment.cohorts else "inner folds"
    return (
        f"{text}, weighted by ridge regression{cite('ridge')} and calibrated on {folds}; its size was "
        f"{size}, and all steps were repeated within each split's training rows"
    )
