"""Whether a model, a prior, earlier studies or transfer gained anything, in plain words."""

import pandas as pd

from priortab.report import words
from priortab.report.blocks import Answer, number
from priortab.report.results import Experiment
from priortab.report.sections.published import learned_references
from priortab.report.signal import YES, doubts, why_unusable
from priortab.report.words import NO_GAIN, TOO_FEW, UNCLEAR, gap, joined

MAX_PRIORS = 3  # that an answer spells out
COMPARED = {"better": "did better than", "worse": "did worse than", "unclear": "did not clearly differ from"}


def best_model(experiment: Experiment) -> Answer | None:
    """Answer which model is best. None is named without a signal, as their order is then chance."""
    question, headline_model = "Which model is best?", experiment.best
    ranked = [name for name in experiment.scores().index if name in experiment.summary["contenders"]]
    if len(ranked) < 2:
        return None
    if reason := why_unusable(experiment):
        short = TOO_FEW if experiment.too_few else "None is recommended"
        return Answer(question, short, "unclear", f"No model is recommended, as {reason}.")
    top, *rivals = ranked
    text = f"Of the models that see the features, {top} has the best mean score"
    fixed = "was fixed before any score was seen"
    if experiment.beats(top, headline_model):
        advice = f"It clearly beats {headline_model}, which keeps the headline because it {fixed}."
    elif experiment.clearly_predicts(headline_model):
        advice = f"Use {headline_model}: it {fixed}, so its score is a fair one."
    else:
        advice = f"The headline is about {headline_model}, which {fixed}; it did not clearly beat naive."
    if close := [name for name in rivals if not experiment.beats(top, name)]:
        text += f", but cannot be told apart from {joined(close, 5, 'or')}."
        lead = f"No model is clearly ahead, so the answers are about {headline_model}, which was chosen in advance."
        return Answer(question, "No clear winner", "unclear", f"{text} {advice}", lead)
    text += f", and is clearly ahead of the rest. {advice}"
    return Answer(question, top, "better", text, f"The {top} model clearly did best.")


def prior_helped(experiment: Experiment) -> Answer | None:
    """Answer whether any model gained from its graph or gene sets."""
    if not (comparisons := experiment.prior_gains):
        return None
    shown = sorted(comparisons, key=lambda model: comparisons[model]["verdict"] == "unclear")[:MAX_PRIORS]
    text = " ".join(_describe_prior(experiment, model) for model in shown)
    if len(comparisons) > len(shown):
        text += f" The comparison below has all {len(comparisons)} models with a prior; one may stand out by chance."
    answer = _judge_gains("Did prior knowledge help?", experiment, list(comparisons.values()), text)
    if answer.short != YES:
        return answer
    helped = [model for model, comparison in comparisons.items() if _is_clear_gain(comparison)]
    return Answer(answer.question, f"Yes, for {joined(helped, 2)}", "better", text)


def references_helped(experiment: Experiment) -> Answer | None:
    """Answer whether earlier studies improved the model that learns from them, and name any that point backwards."""
    if not (model := experiment.referencing_model):
        return None
    comparison, scores = experiment.versus(model, f"{model}_cohort_alone"), experiment.scores()
    assert comparison is not None
    cohorts = "these cohorts" if experiment.cohorts else "this cohort"
    text = (
        f"With {joined(learned_references(experiment), 4)}, {model} has {words.metric_name(experiment.metric)} "
        f"{number(scores[model])}, against {number(scores[f'{model}_cohort_alone'])} from {cohorts} alone "
        f"(difference {gap(comparison)}) and {number(scores[f'{model}_references_alone'])} from the references "
        f"alone. {words.unchecked_references(experiment)}"
    )
    answer = _judge_gains("Did earlier studies help?", experiment, [comparison], text.strip())
    if (flawed := experiment.references.query("finding != ''")).empty:
        return answer
    backwards = flawed["name"][flawed["finding"] == "reversed_reference"]
    short = "In doubt"
    if len(backwards) == len(flawed):
        short = f"{joined(backwards, 2)} {'points' if len(backwards) == 1 else 'point'} backwards"
        short = f"Yes, but {short}" if answer.short == YES else short
    return Answer(answer.question, short, "warning", f"{words.sentences(flawed['warning'])} {answer.text}")


def transfer_helped(experiment: Experiment) -> Answer | None:
    """Answer whether a pretrained network beat one that was trained from scratch."""
    if not (transfer := experiment.protocol["transfer"]):
        return None
    comparisons = [
        comparison
        for network in transfer["models"]
        for way in ("frozen", "fine_tuned")
        if (comparison := experiment.versus(f"{network}_{way}", network)) is not None
    ]
    text = f"Starting from {transfer['source']}, against training from scratch: "
    text += "; ".join(f"{comparison['model']} {gap(comparison)}" for comparison in comparisons) + "."
    return _judge_gains("Did transfer help?", experiment, comparisons, text)


def _judge_gains(question: str, experiment: Experiment, comparisons: list[pd.Series], text: str) -> Answer:
    """Combine rows of comparison.tsv into one answer. One clear gain is a yes, if that model predicts at all."""
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text)
    if helped := [comparison["model"] for comparison in comparisons if _is_clear_gain(comparison)]:
        names = joined(helped, 2)
        if not any(map(experiment.clearly_predicts, helped)):
            text += f" Even so, {names} did not clearly beat naive."
            return Answer(question, f"Only for {names}, not clearly above naive", "plain", text)
        if doubts(experiment):
            return Answer(question, "In doubt", "warning", f"{text} But {why_unusable(experiment)}.")
        return Answer(question, YES, "better", text)
    if all(comparison["verdict"] == "worse" for comparison in comparisons):
        return Answer(question, "No", "worse", text)
    if all(comparison["negligible"] for comparison in comparisons):
        largest = max(comparisons, key=lambda comparison: comparison["gain_at_most"])
        return Answer(question, NO_GAIN, "plain", f"{text} {words.too_small(experiment, largest)}")
    needed = pd.Series([comparison["samples_needed"] for comparison in comparisons]).min()
    return Answer(question, UNCLEAR, "unclear", f"{text} {words.to_settle(experiment, needed)}".strip())


def _is_clear_gain(comparison: pd.Series) -> bool:
    return comparison["verdict"] == "better" and not comparison["negligible"]


def _describe_prior(experiment: Experiment, model: str) -> str:
    prior, against_shuffled = experiment.priors.loc[model], experiment.against_shuffled[model]
    clauses = [f"{COMPARED[against_shuffled['verdict']]} one with a shuffled prior ({gap(against_shuffled)})"]
    if (against_none := experiment.versus(model, prior["without_prior"])) is not None:
        clauses.insert(0, f"{COMPARED[against_none['verdict']]} one with no prior ({gap(against_none)})")
    text = f"The {model} model with prior knowledge {', and '.join(clauses)}."
    if prior["shuffles"]:
        text += (
            f" Of {prior['shuffles']} more shuffled priors, {prior['shuffles_as_good']:.0f} fitted as well."
        )
    return text
