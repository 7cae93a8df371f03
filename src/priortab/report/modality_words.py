"""The answer on which modality matters."""

from priortab.report import words
from priortab.report.blocks import Answer, number
from priortab.report.results import Experiment
from priortab.report.signal import why_unusable
from priortab.report.words import TOO_FEW, UNCLEAR, gap, joined

QUESTION = "Which modality matters?"
COMPARISONS = {"alone": "alone", "added": "added to the rest"}


def which_matters(experiment: Experiment) -> Answer | None:
    """Name the modalities that the others cannot replace or, failing that, those that predict alone."""
    if not experiment.has_modalities:
        return None
    table = experiment.table("modalities")
    alone, added = (table[table["comparison"] == kind].set_index("modality") for kind in COMPARISONS)
    text = " ".join(
        f"{name} alone has {words.metric_name(experiment.metric)} {number(alone.loc[name, 'score'])} (against "
        f"{describe_baseline(experiment)}, {gap(alone.loc[name])}); adding it to the rest gives {gap(added.loc[name])}."
        for name in alone.index
    )
    if reason := why_unusable(experiment):
        short = TOO_FEW if experiment.too_few else UNCLEAR
        return Answer(QUESTION, short, "unclear", text, lead=f"None is named, as {reason}.")
    predictive, needed = (
        part.index[(part["verdict"] == "better") & ~part["negligible"]] for part in (alone, added)
    )
    if len(needed):
        lead = f"The model does clearly worse without {joined(needed, 3, 'or')}."
        if len(spare := predictive.difference(needed, sort=False)):
            lead += f" Alone, {joined(spare, 3)} can predict too, but no gain from adding that was shown."
        return Answer(QUESTION, joined(needed, 3), "better", text, lead=lead)
    if len(predictive):
        lead = f"Alone, {joined(predictive, 3)} can predict, but no modality clearly adds to the rest."
        return Answer(QUESTION, joined(predictive, 3, "or"), "plain", text, lead=lead)
    lead = "No modality clearly predicts alone, or adds to the rest."
    return Answer(QUESTION, UNCLEAR, "unclear", text, lead=lead)


def describe_baseline(experiment: Experiment) -> str:
    """Name what a modality alone is compared with."""
    return "the covariates" if experiment.protocol["covariates"] else "a naive guess"
