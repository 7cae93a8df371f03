"""What each experiment found, in plain words. Every verdict comes from one of its tables."""

from priortab.report import decisions, words
from priortab.report.gains import (
    TOO_FEW,
    Answer,
    best_model,
    prior_helped,
    references_helped,
    transfer_helped,
)
from priortab.report.results import Experiment
from priortab.report.signal import batch_predicts, omics_added, predictable
from priortab.report.words import joined

STABLE = 0.5  # a gene is named in the answers if more than this share of fits put it near the top


def answers(experiment: Experiment) -> list[Answer]:
    asked = (
        predictable,
        input_warnings,
        best_model,
        prior_helped,
        references_helped,
        omics_added,
        calls_right,
        risks_differ,
        picks_gain,
        batch_predicts,
        transfer_helped,
        top_genes,
    )
    return [answer for ask in asked if (answer := ask(experiment))]


def input_warnings(experiment: Experiment) -> Answer | None:
    reasons = experiment.table("account").query("what == 'warning'")["reason"]
    text = " ".join(f"{reason.rstrip('.')}." for reason in reasons)
    return Answer("Is anything amiss in the data?", "Take care", "warning", text) if text else None


def calls_right(experiment: Experiment) -> Answer | None:
    found = decisions.about_calls(experiment) if experiment.clearly_predicts(experiment.best) else None
    return found and Answer("How good are its calls?", found[0], "plain", found[1])


def risks_differ(experiment: Experiment) -> Answer | None:
    found = decisions.about_risks(experiment) if experiment.clearly_predicts(experiment.best) else None
    return found and Answer("How much do the risks differ?", found[0], "plain", found[1])


def picks_gain(experiment: Experiment) -> Answer | None:
    if not (found := decisions.about_picks(experiment)):
        return None
    (line, text), question = found, "Do its picks beat the most potent drug?"
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text)
    if line["low"] > 0:
        return Answer(question, "Yes", "better", text)
    if line["high"] <= 0:
        return Answer(question, "No", "worse" if line["gain"] else "plain", text)
    return Answer(question, "Unclear", "unclear", text)


def top_genes(experiment: Experiment) -> Answer | None:
    if not (ranked := experiment.rankings):
        return None
    noun, (model, top) = words.feature_noun(experiment), next(iter(ranked.items()))
    question = f"Which {noun}s carry it?"
    if model not in experiment.proven:
        text = f"{model} was not shown to beat {words.featureless(experiment)}, so its ranking may be noise."
        return Answer(question, TOO_FEW if experiment.too_few else "Unclear", "unclear", text)
    stable = top["name"][top["stability"] > STABLE].tolist()
    if not stable:
        text = f"No {noun} is near the top in most fits of {model}."
        return Answer(question, "None is stable", "unclear", text)
    text = (
        f"Near the top in most fits of {model}: {joined(stable, 8)}. "
        f"A {noun} that predicts need not be a cause."
    )
    return Answer(question, ", ".join(stable[:3]), "plain", text)
