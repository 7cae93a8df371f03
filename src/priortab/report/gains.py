"""Whether a model, a prior, earlier studies or transfer gained anything, in plain words."""

from dataclasses import dataclass

import pandas as pd

from priortab.report import words
from priortab.report.blocks import Tone, number
from priortab.report.results import Experiment
from priortab.report.words import gap, joined, metric_name

TOO_FEW, TOO_SMALL = "Too few to judge", "Too little to matter"
MAX_PRIORS = 3  # that an answer spells out


@dataclass(frozen=True)
class Answer:
    question: str
    short: str
    tone: Tone
    text: str


def of_gains(question: str, experiment: Experiment, lines: list[pd.Series], text: str) -> Answer:
    """The answer that these lines of comparison.tsv give together: one clear gain is a yes."""
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text)
    gains = [line for line in lines if line["verdict"] == "better"]
    if any(not line["negligible"] for line in gains):
        return Answer(question, "Yes", "better", text)
    if all(line["verdict"] == "worse" for line in lines):
        return Answer(question, "No", "worse", text)
    if all(line["negligible"] for line in lines):
        largest = max(lines, key=lambda line: line["gain_at_most"])
        return Answer(question, TOO_SMALL, "plain", f"{text} {words.too_small(experiment, largest)}")
    needed = pd.Series([line["samples_needed"] for line in lines]).min()
    return Answer(question, "Unclear", "unclear", f"{text} {words.to_settle(experiment, needed)}".strip())


def best_model(experiment: Experiment) -> Answer | None:
    question, lead = "Which model is best?", experiment.best
    top, *rivals = [
        name for name in experiment.scores().index if name in experiment.summary["contenders"]
    ] or [lead]
    if not rivals:
        return None
    text = f"Of the models that see the features, {top} has the best mean score"
    use = f"Use {lead}: it was fixed before any score was seen, so its score is a fair one."
    if experiment.beats(top, lead):
        use = f"It clearly beats {lead}, which keeps the headline because it was fixed before any score was seen."
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", f"{text}. {use}")
    if close := [name for name in rivals if not experiment.beats(top, name)]:
        text += f", but cannot be told apart from {joined(close, 5, 'or')}."
        return Answer(question, "No clear winner", "unclear", f"{text} {use}")
    return Answer(question, top, "better", f"{text}, and is clearly ahead of the rest. {use}")


def prior_helped(experiment: Experiment) -> Answer | None:
    if not (lines := experiment.prior_gains):
        return None
    question = "Did prior knowledge help?"
    shown = sorted(lines, key=lambda model: lines[model]["verdict"] == "unclear")[:MAX_PRIORS]
    text = " ".join(_about_prior(experiment, model) for model in shown)
    if len(lines) > len(shown):
        text += (
            f" The comparison below has all {len(lines)} models with a prior; one may stand out by chance."
        )
    answer = of_gains(question, experiment, list(lines.values()), text)
    if answer.short != "Yes":
        return answer
    helped = [
        model for model, line in lines.items() if line["verdict"] == "better" and not line["negligible"]
    ]
    if any(experiment.clearly_predicts(model) for model in helped):
        return Answer(question, f"Yes, for {joined(helped, 2)}", "better", text)
    text += f" Even so, {joined(helped, 2)} did not clearly beat naive."
    return Answer(question, f"Only for {joined(helped, 2)}, not clearly above naive", "plain", text)


def _about_prior(experiment: Experiment, model: str) -> str:
    said = {"better": "did better than", "worse": "did worse than", "unclear": "could not be told from"}
    own, control = experiment.priors.loc[model], experiment.against_shuffled[model]
    clauses = [f"{said[control['verdict']]} itself with a shuffled copy ({gap(control)})"]
    if (plain := experiment.versus(model, own["without_prior"])) is not None:
        clauses.insert(0, f"{said[plain['verdict']]} itself with none ({gap(plain)})")
    text = f"With its prior, {model} {', and '.join(clauses)}."
    if own["shuffles"]:
        text += f" Of {own['shuffles']} more shuffled copies, {own['shuffles_as_good']:.0f} fitted the outcome as well."
    return text


def references_helped(experiment: Experiment) -> Answer | None:
    if not (model := experiment.referencing_model):
        return None
    line, scores = experiment.versus(model, f"{model}_cohort_alone"), experiment.scores()
    assert line is not None
    text = (
        f"With {joined(experiment.references['name'], 4)}, {model} has {metric_name(experiment.metric)} "
        f"{number(scores[model])}, against {number(scores[f'{model}_cohort_alone'])} from this cohort alone "
        f"(difference {gap(line)}) and {number(scores[f'{model}_references_alone'])} from the references alone. "
        + words.unchecked_references(experiment)
    )
    return of_gains("Did earlier studies help?", experiment, [line], text.strip())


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
    return of_gains("Did transfer help?", experiment, lines, text)
