"""What each experiment found, in plain words. Every verdict comes from comparison.tsv."""

from dataclasses import dataclass

from priortab.evaluation.comparison import LEAST_HELD_OUT
from priortab.report import words
from priortab.report.blocks import Tone, number
from priortab.report.results import Experiment
from priortab.report.words import counted, gap, joined, metric_name

TOO_FEW = "Too few to judge"


@dataclass(frozen=True)
class Answer:
    question: str
    short: str
    tone: Tone
    text: str


def answers(experiment: Experiment) -> list[Answer]:
    asked = (predictable, best_model, prior_helped, omics_added, batch_predicts, transfer_helped)
    return [answer for ask in asked if (answer := ask(experiment))]


def headline(experiment: Experiment) -> str:
    outcome, best = words.outcome(experiment), experiment.best
    score = f"{metric_name(experiment.metric)} {number(experiment.scores()[best])}"
    if best == "naive":
        return f"Only the naive baseline was fitted to {outcome}."
    if experiment.too_few:
        return f"Too little was held out to judge whether {outcome} can be predicted."
    if experiment.beats(best, "naive"):
        doubt = ", but batch alone predicts it too" * experiment.beats("batch_only", "naive")
        return f"The best model, {best}, predicts {outcome} better than a naive guess ({score}){doubt}."
    return f"The best model, {best}, does not clearly beat a naive guess at {outcome} ({score})."


def predictable(experiment: Experiment) -> Answer:
    question, best, scores = "Can the outcome be predicted?", experiment.best, experiment.scores()
    name, reading = words.METRIC_WORDS.get(experiment.metric, (experiment.metric, ""))
    if (line := experiment.versus(best, "naive")) is None:
        return Answer(question, "Not tested", "unclear", "No model but naive was given the features.")
    text = (
        f"On held-out data, {best} has {name} {number(scores[best])}, against {number(scores['naive'])} for "
        f"naive, which guesses {words.naive_guess(experiment)} (difference {gap(line)}). "
    )
    text += f"For {name}, {reading}." if reading else ""
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", f"{_shortfall(experiment)} {text}")
    short = {"better": "Yes", "worse": "No, worse than naive", "unclear": "Not shown"}[line["verdict"]]
    return Answer(question, short, line["verdict"], text)


def best_model(experiment: Experiment) -> Answer | None:
    question, best = "Which model is best?", experiment.best
    rivals = [name for name in experiment.scores().index if name in experiment.summary["contenders"]]
    rivals = [name for name in rivals if name != best]
    if not rivals:
        return None
    leads = f"Of the models that see the features, {best} has the best mean score"
    optimism = (
        f"Its score is optimistic, because it was picked as the best of {len(rivals) + 1} on the same held-out "
        "data; expect somewhat less on a new cohort."
    )
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", f"{leads}. {optimism}")
    if close := [name for name in rivals if not experiment.beats(best, name)]:
        text = f"{leads}, but cannot be told apart from {joined(close, 5, 'or')}."
        return Answer(question, "No clear winner", "unclear", f"{text} {optimism}")
    return Answer(question, best, "better", f"{leads}, and is clearly ahead of the rest. {optimism}")


def prior_helped(experiment: Experiment) -> Answer | None:
    lines = {
        model: line
        for model in experiment.full_models
        if (line := experiment.versus(model, "shuffled")) is not None
    }
    if not lines:
        return None
    question = "Did prior knowledge help?"
    said = {"better": "did better than", "worse": "did worse than"}
    shown = sorted(lines, key=lambda model: lines[model]["verdict"] == "unclear")[:3]
    text = " ".join(
        f"With its real prior, {model} {said[lines[model]['verdict']]} with a shuffled copy ({gap(lines[model])})."
        if lines[model]["verdict"] != "unclear"
        else f"For {model}, the real prior could not be told from a shuffled copy ({gap(lines[model])})."
        for model in shown
    )
    if len(lines) > len(shown):
        text += (
            f" The comparison below has all {len(lines)} models with a prior; one may stand out by chance."
        )
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text)
    if helped := [model for model, line in lines.items() if line["verdict"] == "better"]:
        return Answer(question, f"Yes, for {joined(helped, 2)}", "better", text)
    if all(line["verdict"] == "worse" for line in lines.values()):
        return Answer(question, "No", "worse", text)
    return Answer(question, "Not shown", "unclear", f"{text} That is a common finding.")


def omics_added(experiment: Experiment) -> Answer | None:
    if (line := experiment.versus(experiment.best, "covariates_only")) is None:
        return None
    scores, covariates = experiment.scores(), joined(experiment.protocol["covariates"], 6)
    text = (
        f"The covariates alone ({covariates}) give {metric_name(experiment.metric)} "
        f"{number(scores['covariates_only'])}; {experiment.best}, which sees the omics, gives "
        f"{number(scores[experiment.best])} (difference {gap(line)})."
    )
    short = {"better": "Yes", "worse": "No", "unclear": "Not shown"}[line["verdict"]]
    question = "Does omics add to the covariates?"
    return Answer(question, TOO_FEW if experiment.too_few else short, line["verdict"], text)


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
    text += (
        f" {experiment.best} {beyond}. Any model may have learned the batch in place of the biology; "
        "set splits.method: by_batch to test on unseen batches."
    )
    return Answer(question, "Yes, take care", "warning", text)


def transfer_helped(experiment: Experiment) -> Answer | None:
    if not (transfer := experiment.protocol["transfer"]):
        return None
    lines = [
        line
        for network in transfer["models"]
        for way in ("frozen", "fine_tuned")
        if (line := experiment.versus(f"{network}_{way}", network)) is not None
    ]
    text = f"Starting from {transfer['source']}, against training from scratch: "
    text += "; ".join(f"{line['model']} {gap(line)}" for line in lines) + "."
    question, verdicts = "Did transfer help?", {line["verdict"] for line in lines}
    if "better" in verdicts:
        return Answer(question, "Yes", "better", text)
    if verdicts == {"worse"}:
        return Answer(question, "No", "worse", text)
    return Answer(question, TOO_FEW if experiment.too_few else "Not shown", "unclear", text)


def _shortfall(experiment: Experiment) -> str:
    summary, unit = experiment.summary, words.held_out_unit(experiment)
    if summary["splits"] < 2:
        return "One split gives no interval, so there is no verdict; add folds or repeats."
    return (
        f"Too few {unit}s were held out to judge: {counted(summary['held_out'], unit)}, where a verdict needs "
        f"{LEAST_HELD_OUT}. The scores describe these alone."
    )
