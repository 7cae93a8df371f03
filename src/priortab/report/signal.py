"""Whether the outcome can be predicted, and beyond the covariates and the batch, in plain words."""

import pandas as pd

from priortab.evaluation.verdicts import MAX_P_VALUE
from priortab.report import words
from priortab.report.blocks import number
from priortab.report.gains import TOO_FEW, TOO_SMALL, Answer
from priortab.report.results import Experiment
from priortab.report.words import counted, gap, joined, metric_name

CONFOUNDED, WEAK = "Cannot be told apart from batch", "Yes, but too weakly to use"


def headline(experiment: Experiment) -> str:
    outcome, best, score = words.outcome(experiment), experiment.best, words.score(experiment)
    if best == "naive":
        return f"Only the naive baseline was fitted to {outcome}."
    if experiment.too_few:
        held_out = counted(experiment.summary["held_out"], words.held_out_unit(experiment))
        little = "one split" if experiment.summary["splits"] < 2 else held_out
        return f"Too little was held out ({little}) to judge whether {outcome} can be predicted."
    short, model = (
        predictable(experiment).short,
        "the ensemble" if best == "ensemble" else f"the {best} model",
    )
    if short == CONFOUNDED:
        batches = joined(experiment.confounding_batches, 3)
        return (
            f"{words.capital(model)} has {score}, but {outcome} and batch ({batches}) cannot be told apart."
        )
    if not short.startswith("Yes"):
        return f"It was not shown that {outcome} can be predicted: {model} has {score}."
    if short == WEAK or not experiment.clearly_predicts(best):
        return (
            f"The data hold a signal for {outcome}, but {model} may do little better than a guess: {score}."
        )
    return f"{words.capital(model)} predicts {outcome} better than a naive guess: {score}."


def predictable(experiment: Experiment) -> Answer:
    question, best = "Can the outcome be predicted?", experiment.best
    name, reading = words.METRIC_WORDS.get(experiment.metric, (experiment.metric, ""))
    if (line := experiment.versus(best, "naive")) is None:
        return Answer(question, "Not tested", "unclear", "No model but naive was given the features.")
    scored = (
        f"On held-out data, {best} has {words.score(experiment)}, against {number(experiment.scores()['naive'])} for "
        f"naive, which guesses {words.naive_guess(experiment)}. {words.capital(name)}: {reading}."
    )
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", f"{words.shortfall(experiment)} {scored}")
    test = experiment.signal.loc["naive"]
    text = f"{scored} {_tested(test, 'The data', 'the real outcomes')}".strip()
    is_found = test["verdict"] == "better"
    if (is_found or line["verdict"] == "better") and (batches := experiment.confounding_batches):
        text += (
            f" But the batch ({joined(batches, 3)}) predicts {words.outcome(experiment)} too, so the two cannot be "
            "told apart: the model may have learned the batch, and would then fail on a new cohort. If each batch "
            "holds different outcomes, set batch and splits.method: by_batch to test on unseen batches."
        )
        return Answer(question, CONFOUNDED, "warning", text)
    if proxies := [name for name, is_batch in experiment.summary["confounders"].items() if not is_batch]:
        text += (
            f" The outcome nearly follows from {joined(proxies, 3, 'or')} in the sample sheet. If that records how "
            "samples were collected or processed, the two cannot be told apart."
        )
    if is_found and experiment.signal["verdict"].get("batch_only") == "unclear":
        within = experiment.signal.loc["batch_only"]
        text += f" But that was not shown within batches ({experiment.protocol['batch']}), so they may be its source."
        return Answer(
            question, "Unclear", "unclear", f"{text} {_to_settle(experiment, within, line)}".strip()
        )
    if is_found:
        return _found(question, experiment, line, text)
    if line["verdict"] == "worse" and -line["gain_at_most"] >= words.least_gain(experiment):
        return Answer(question, "No, worse than naive", "worse", text)
    if line["verdict"] == "better":
        text += " The model's lead over naive is not enough alone."
    return Answer(question, "Unclear", "unclear", f"{text} {_to_settle(experiment, test, line)}".strip())


def _found(question: str, experiment: Experiment, line: pd.Series, text: str) -> Answer:
    """A signal can be real, and yet too weak for a model to learn from so few samples."""
    best = experiment.best
    if experiment.clearly_predicts(best) and not line["negligible"]:
        return Answer(question, "Yes", "better", text)
    others = [
        name for name in experiment.summary["contenders"] if name != best and experiment.beats(name, "naive")
    ]
    if line["negligible"] and line["gain_at_most"] > 0:
        text += f" The signal is real, but {best} makes little of it. {words.too_small(experiment, line)}"
    else:
        text += f" The signal is real, but {best} may do no better than naive on new samples, so do not rely on it yet."
    if others:
        text += f" {joined(others, 3)} did beat naive."
    is_weak = not others and (line["negligible"] or not experiment.is_ahead(best, "naive"))
    return Answer(question, WEAK if is_weak else "Yes", "plain", text)


def omics_added(experiment: Experiment) -> Answer | None:
    best, question = experiment.best, "Does omics add to the covariates?"
    if (line := experiment.versus(best, "covariates_only")) is None:
        return None
    scores, test = experiment.scores(), experiment.signal.loc["covariates_only"]
    text = (
        f"The covariates alone ({joined(experiment.protocol['covariates'], 6)}) give {metric_name(experiment.metric)} "
        f"{number(scores['covariates_only'])}; {best}, which sees the omics, gives {number(scores[best])} "
        f"(difference {gap(line)}). {_tested(test, 'The omics', 'what the covariates leave unexplained')}"
    ).strip()
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text)
    if test["verdict"] == "better":
        if line["verdict"] == "better" and not line["negligible"]:
            return Answer(question, "Yes", "better", text)
        text += (
            f" So the omics hold something more, but {best} has not clearly turned it into a better score."
        )
        is_weak = line["negligible"] or not experiment.is_ahead(best, "covariates_only")
        return Answer(question, WEAK if is_weak else "Yes", "plain", text)
    if line["verdict"] == "worse":
        return Answer(question, "No", "worse", text)
    if line["negligible"]:
        return Answer(question, TOO_SMALL, "plain", f"{text} {words.too_small(experiment, line)}")
    if line["verdict"] == "better":
        text += f" So {best} may only make better use of the covariates."
    elif test["p_value"] <= MAX_P_VALUE:
        text += " That does not count while it is unclear whether the outcome can be predicted at all."
    return Answer(question, "Unclear", "unclear", f"{text} {_to_settle(experiment, test, line)}".strip())


def batch_predicts(experiment: Experiment) -> Answer | None:
    if (line := experiment.versus("batch_only", "naive")) is None:
        return None
    question = "Does batch alone predict the outcome?"
    text = (
        f"Knowing only the batch ({experiment.protocol['batch']}) gives {metric_name(experiment.metric)} "
        f"{number(experiment.scores()['batch_only'])} (difference from naive {gap(line)})."
    )
    if experiment.protocol["splits"]["method"] == "by_batch":
        text = "Whole batches were held out, so no model could score by recognising a test sample's batch."
        return Answer(question, "Ruled out by design", "plain", text)
    if line["verdict"] != "better":
        return Answer(question, TOO_FEW if experiment.too_few else "No sign of it", "plain", text)
    beyond = (
        "still does better" if experiment.beats(experiment.best, "batch_only") else "does not clearly beat it"
    )
    text += f" {experiment.best} {beyond}."
    if experiment.signal["verdict"].get("batch_only") == "better":
        text += " A signal remains among the samples of one batch, so the batch is not all there is."
    text += (
        " Any model may have learned the batch in place of the biology; "
        "set splits.method: by_batch to test on unseen batches."
    )
    return Answer(question, "Yes, take care", "warning", text)


def _tested(test: pd.Series, subject: str, fitted: str) -> str:
    """What a line of signal.tsv rests on."""
    if pd.isna(test["p_value"]):
        return ""
    chance = f"than a shuffled copy (permutation test, p = {test['p_value']:.3f})"
    if test["p_value"] <= MAX_P_VALUE:
        return f"{subject} fit {fitted} better {chance}."
    text = f"{subject} do not clearly fit {fitted} better {chance}"
    if test["verdict"] == "better":
        return f"{text}, but that test is linear, and the lead of {test['model']} is too large for chance."
    return f"{text}."


def _to_settle(experiment: Experiment, test: pd.Series, line: pd.Series) -> str:
    return words.to_settle(
        experiment, test["samples_needed"] if pd.notna(test["p_value"]) else line["samples_needed"]
    )
