"""The answers about genes and the signature, and the wording that their sections share."""

from collections.abc import Iterable

import pandas as pd

from priortab.data.scales import UNLOGGED
from priortab.evaluation.significance import MAX_FDR
from priortab.report import signal, words
from priortab.report.blocks import Answer, number
from priortab.report.results import Experiment
from priortab.report.words import TOO_FEW, UNCLEAR, joined

RATE = f"a false discovery rate of {MAX_FDR:.0%}"


def why_unconfirmed(experiment: Experiment) -> str:
    """Return a clause that says why no gene's direction is stated, or "" if those of the discoveries are.

    A few genes pass the false discovery rate in 1 of 20 cohorts of noise, so the test for a signal must agree.
    """
    if experiment.discoveries.empty:
        return f"no {words.feature_noun(experiment)} passes {RATE}"
    return why_no_signal(experiment)


def why_no_signal(experiment: Experiment) -> str:
    """Return a clause that says why the features are not taken to hold a signal, or "" if they are."""
    noun = words.feature_noun(experiment)
    if signal.doubts(experiment):
        return signal.why_unusable(experiment)
    if (experiment.signal.dropna(subset="p_value")["verdict"] != "better").any():
        beyond = f" beyond {joined(names, 6)}" if (names := adjustments(experiment)) else ""
        return f"the {noun}s together were not shown to hold a signal{beyond}"
    return ""


def is_confirmed(experiment: Experiment) -> pd.Series:
    """Return, for each row of the gene list, whether its direction can be stated."""
    return (experiment.genes["fdr"] <= MAX_FDR) & (not why_unconfirmed(experiment))


def why_no_panel(experiment: Experiment) -> str:
    """Return a clause that says why the signature is not recommended, or "" if it is."""
    if reason := signal.why_unusable(experiment):
        return reason
    noun, scores = words.feature_noun(experiment), experiment.scores()
    if not experiment.proven:
        return f"no model was shown to learn from the {noun}s"
    if signal.signal_verdict(experiment) == signal.FROM_COVARIATES:
        return f"the {noun}s did not clearly improve on the covariates"
    baseline = "covariates_only" if "covariates_only" in scores else "naive"
    gain = _saved_signature(experiment)["score"] - scores[baseline]
    if (gain if experiment.higher_is_better else -gain) < words.least_gain(experiment):
        return f"it has {signature_score(experiment)}, against {number(scores[baseline])} for {baseline}"
    return ""


def top_genes(experiment: Experiment) -> Answer | None:
    """Answer which genes go with the outcome, and in which direction."""
    if (genes := experiment.genes).empty:
        return None
    noun, found = words.feature_noun(experiment), experiment.discoveries
    question = f"Which {noun}s carry it?"
    if reason := why_unconfirmed(experiment):
        text = f"No {noun} is named, as {reason}."
        if len(found):
            text += f" Treat the {len(found):,} that pass {RATE} as candidates only."
        return Answer(question, TOO_FEW if experiment.too_few else UNCLEAR, "unclear", text)
    top = found.head(6)
    details = top["direction"] + (", " + top["contrast"] if experiment.gene_tests["contrasts"] > 1 else "")
    text = (
        f"At {RATE}, {len(found):,} of {len(genes):,}, led by {joined(top['name'] + ' (' + details + ')')}. "
        f"“Higher” means higher {direction(experiment)}. A {noun} that predicts need not be a cause."
    )
    if experiment.cohorts:
        everywhere = (found["agree"] == len(experiment.cohorts)).sum()
        text += f" Of those that pass, {everywhere:,} go the same way in every cohort."
    caution = other_causes(experiment)
    names = found["name"].head(3)
    lead = f"{words.counted(len(found), noun)} {'goes' if len(found) == 1 else 'go'} with the outcome"
    lead += f", above all {joined(names)}." if len(found) > len(names) else f": {joined(names)}."
    if experiment.has_class_genes:
        firsts = found.drop_duplicates("contrast")
        marks = firsts["name"] + " (" + firsts["direction"] + " in " + firsts["contrast"] + ")"
        lead = f"{lead.partition(' with the outcome')[0]} with a class, above all {joined(marks, 6)}."
    return Answer(question, ", ".join(names), "warning" if caution else "plain", text + caution, lead)


def other_causes(experiment: Experiment) -> str:
    """Return a sentence that names the columns which the discoveries may mark instead of the outcome, or ""."""
    columns = [name for name in experiment.confounding_batches if name != experiment.protocol["batch"]]
    columns += signal.other_explanations(experiment)
    if not columns:
        return ""
    return f" These may mark {joined(columns, 3, 'or')} instead; set batch or covariates to adjust for it."


def small_panel(experiment: Experiment) -> Answer | None:
    """Answer whether a signature of a few genes would do. It is not asked unless the features hold a signal."""
    if not experiment.has_signature or not experiment.proven or signal.why_unusable(experiment):
        return None
    question, scores = "Would a small panel do?", experiment.scores()
    if reason := why_no_panel(experiment):
        return Answer(
            question, "None is recommended", "unclear", f"No signature is recommended, as {reason}."
        )
    panel = signature_size(experiment) + words.with_covariates(experiment)
    text = (
        f"A signature of {panel} was saved. Built afresh in each split, it has {signature_score(experiment)} on "
        f"held-out samples, against {number(scores[experiment.best])} for {experiment.best}"
    )
    if "covariates_only" in scores:
        text += f" and {number(scores['covariates_only'])} for the covariates alone"
    score = f"{words.metric_name(experiment.metric)} {number(_saved_signature(experiment)['score'])}"
    is_close = abs(scores[experiment.best] - _saved_signature(experiment)["score"]) < words.least_gain(
        experiment
    )
    is_ahead = (
        _saved_signature(experiment)["score"] > scores[experiment.best]
    ) == experiment.higher_is_better
    how = "about as well as" if is_close else "better than" if is_ahead else "less well than"
    lead = f"A panel of {panel} scored {how} the full model."
    return signal.advice(experiment, question, f"{panel}: {score}", f"{text}.", lead)


def direction(experiment: Experiment) -> str:
    """Say what a gene that is `higher` is higher in, or with."""
    if len(experiment.classes) > 2:
        return "in the named class than in the rest"
    if experiment.classes:
        return f"where {words.outcome(experiment)} is {experiment.classes[1]}"
    return (
        "with a higher risk" if experiment.task.is_censored else f"with a higher {words.outcome(experiment)}"
    )


def effect(experiment: Experiment) -> tuple[str, str]:
    """Return the heading of a gene's effect, and what it means."""
    noun = words.feature_noun(experiment)
    per_deviation = f"for each standard deviation of the {noun}"
    if experiment.task.is_censored:
        return "Hazard ratio", f"the factor by which the risk changes {per_deviation}"
    if experiment.task.is_continuous:
        return "Change per SD", f"the change in {words.outcome(experiment)} {per_deviation}"
    if experiment.cohorts:
        return (
            "Difference in SDs",
            "the difference between the classes' means, in each cohort's standard deviations",
        )
    scales = {matrix["scale"] for matrix in experiment.matrices.values()}
    is_logged = noun == "gene" and scales and scales <= {"log", *UNLOGGED}
    return "Log fold change" if is_logged else "Difference", "the difference between the classes' mean values"


def adjustments(experiment: Experiment) -> list[str]:
    """List the covariates, the batch and the cohort, for which each gene's test is adjusted."""
    strata = [experiment.protocol["batch"], "cohort" if experiment.cohorts else None]
    return [*experiment.protocol["covariates"], *filter(None, strata)]


def design(experiment: Experiment) -> str:
    """Return the clauses on the gene tests' groups, covariates and batch, each after a comma."""
    ways = {
        "group means": ["on the mean of each group of samples"],
        "within groups": ["within each group of samples, and across the groups"],
    }
    clauses = ways.get(experiment.gene_tests["design"], [])
    if adjusted := adjustments(experiment):
        clauses.append(f"adjusted for {joined(adjusted, 6)}")
    return "".join(f", {clause}" for clause in clauses)


def signature_score(experiment: Experiment) -> str:
    """Give the signature's held-out score, with its interval."""
    saved = _saved_signature(experiment)
    return words.score_with_interval(saved["metric"], saved["score"], saved["low"], saved["high"])


def signature_size(experiment: Experiment) -> str:
    return words.counted(int(_saved_signature(experiment)["size"]), words.feature_noun(experiment))


def noise_warning(experiment: Experiment, models: Iterable[str]) -> str:
    """Return a sentence that names those of these models whose rankings may be noise, or ""."""
    if not (doubtful := [model for model in models if model not in experiment.proven]):
        return ""
    noun = words.feature_noun(experiment)
    return f" Possibly noise, as not shown to have learned from the {noun}s: {joined(doubtful)}."


def _saved_signature(experiment: Experiment) -> pd.Series:
    return experiment.table("signature_scores").iloc[-1]
