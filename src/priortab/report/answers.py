"""What each experiment found, in plain words. Every verdict comes from comparison.tsv."""

from dataclasses import dataclass

from priortab.report import decisions, words
from priortab.report.blocks import Tone, number
from priortab.report.results import Experiment
from priortab.report.words import counted, gap, joined, metric_name

TOO_FEW = "Too few to judge"
STABLE = 0.5  # a gene is named in the answers if more than this share of fits put it near the top


@dataclass(frozen=True)
class Answer:
    question: str
    short: str
    tone: Tone
    text: str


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


def headline(experiment: Experiment) -> str:
    outcome, best = words.outcome(experiment), experiment.best
    score = f"{metric_name(experiment.metric)} {number(experiment.scores()[best])}"
    if best == "naive":
        return f"Only the naive baseline was fitted to {outcome}."
    if experiment.too_few:
        held_out = counted(experiment.summary["held_out"], words.held_out_unit(experiment))
        little = "one split" if experiment.summary["splits"] < 2 else held_out
        return f"Too little was held out ({little}) to judge whether {outcome} can be predicted."
    if experiment.beats(best, "naive"):
        if batches := experiment.confounding_batches:
            return (
                f"The best model, {best}, scores above a naive guess ({score}), but {outcome} and batch "
                f"({joined(batches, 3)}) cannot be told apart."
            )
        return f"The best model, {best}, predicts {outcome} better than a naive guess ({score})."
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
    text += f"{words.capital(name)}: {reading}." if reading else ""
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", f"{words.shortfall(experiment)} {text}")
    others = [model for model in experiment.summary["contenders"] if experiment.beats(model, "naive")]
    if others and line["verdict"] != "better":
        text += (
            f" With a lower but steadier score, {joined(others, 3)} did beat naive; among "
            f"{len(experiment.summary['contenders'])} models, that can be chance."
        )
    if line["verdict"] == "better" and (batches := experiment.confounding_batches):
        text += (
            f" But the batch ({joined(batches, 3)}) predicts {words.outcome(experiment)} too, so the two cannot be "
            "told apart: the model may have learned the batch, and would then fail on a new cohort. If each batch "
            "holds different outcomes, set batch and splits.method: by_batch to test on unseen batches."
        )
        return Answer(question, "Cannot be told apart from batch", "warning", text)
    if proxies := [name for name, is_batch in experiment.summary["confounders"].items() if not is_batch]:
        text += (
            f" The outcome nearly follows from {joined(proxies, 3, 'or')} in the sample sheet. If that records how "
            "samples were collected or processed, the two cannot be told apart."
        )
    short = {"better": "Yes", "worse": "No, worse than naive", "unclear": "Unclear"}[line["verdict"]]
    return Answer(question, short, line["verdict"], text)


def input_warnings(experiment: Experiment) -> Answer | None:
    reasons = experiment.table("account").query("what == 'warning'")["reason"]
    text = " ".join(f"{reason.rstrip('.')}." for reason in reasons)
    return Answer("Is anything amiss in the data?", "Take care", "warning", text) if text else None


def best_model(experiment: Experiment) -> Answer | None:
    question, best = "Which model is best?", experiment.best
    rivals = [name for name in experiment.scores().index if name in experiment.summary["contenders"]]
    rivals = [name for name in rivals if name != best]
    if not rivals:
        return None
    leads = f"Of the models that see the features, {best} has the best mean score"
    optimism = words.optimism(experiment)
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", f"{leads}. {optimism}")
    if close := [name for name in rivals if not experiment.beats(best, name)]:
        text = f"{leads}, but cannot be told apart from {joined(close, 5, 'or')}."
        return Answer(question, "No clear winner", "unclear", f"{text} {optimism}")
    return Answer(question, best, "better", f"{leads}, and is clearly ahead of the rest. {optimism}")


def prior_helped(experiment: Experiment) -> Answer | None:
    if not (lines := experiment.against_shuffled):
        return None
    question = "Did prior knowledge help?"
    said = {"better": "did better than", "worse": "did worse than"}
    shown = sorted(lines, key=lambda model: lines[model]["verdict"] == "unclear")[:3]
    sentences = [
        f"With its real prior, {model} {said[lines[model]['verdict']]} with a shuffled copy ({gap(lines[model])})."
        for model in shown
        if lines[model]["verdict"] in said
    ]
    if unclear := [
        f"{model} ({gap(lines[model])})" for model in shown if lines[model]["verdict"] not in said
    ]:
        sentences.append(f"The real prior could not be told from a shuffled copy for {joined(unclear)}.")
    text = " ".join(sentences)
    if len(lines) > len(shown):
        text += (
            f" The comparison below has all {len(lines)} models with a prior; one may stand out by chance."
        )
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text)
    if helped := [model for model, line in lines.items() if line["verdict"] == "better"]:
        if any(experiment.beats(model, "naive") for model in helped):
            return Answer(question, f"Yes, for {joined(helped, 2)}", "better", text)
        text += f" Even so, {joined(helped, 2)} did not clearly beat naive."
        return Answer(question, f"Only for {joined(helped, 2)}, not clearly above naive", "plain", text)
    if all(line["verdict"] == "worse" for line in lines.values()):
        return Answer(question, "No", "worse", text)
    return Answer(question, "Unclear", "unclear", f"{text} That is a common finding.")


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
    short = {"better": "Yes", "worse": "No", "unclear": "Unclear"}[line["verdict"]]
    return Answer(
        "Did earlier studies help?", TOO_FEW if experiment.too_few else short, line["verdict"], text.strip()
    )


def omics_added(experiment: Experiment) -> Answer | None:
    if (line := experiment.versus(experiment.best, "covariates_only")) is None:
        return None
    scores, covariates = experiment.scores(), joined(experiment.protocol["covariates"], 6)
    text = (
        f"The covariates alone ({covariates}) give {metric_name(experiment.metric)} "
        f"{number(scores['covariates_only'])}; {experiment.best}, which sees the omics, gives "
        f"{number(scores[experiment.best])} (difference {gap(line)})."
    )
    short = {"better": "Yes", "worse": "No", "unclear": "Unclear"}[line["verdict"]]
    question = "Does omics add to the covariates?"
    return Answer(question, TOO_FEW if experiment.too_few else short, line["verdict"], text)


def calls_right(experiment: Experiment) -> Answer | None:
    found = decisions.about_calls(experiment) if experiment.beats(experiment.best, "naive") else None
    return found and Answer("How good are its calls?", found[0], "plain", found[1])


def risks_differ(experiment: Experiment) -> Answer | None:
    found = decisions.about_risks(experiment) if experiment.beats(experiment.best, "naive") else None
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
    return Answer(question, TOO_FEW if experiment.too_few else "Unclear", "unclear", text)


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
