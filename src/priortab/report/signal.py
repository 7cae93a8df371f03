"""The first answers: whether the outcome can be predicted, and whether by more than covariates or batch.

Everything that the report recommends depends on `why_unusable`.
"""

import pandas as pd

from priortab.evaluation.verdicts import MAX_P_VALUE, USEFUL_GAINS
from priortab.findings import Finding
from priortab.report import words
from priortab.report.blocks import Answer, Tone, number
from priortab.report.results import Experiment
from priortab.report.words import NO_GAIN, TOO_FEW, UNCLEAR, counted, gap, joined

NOT_TESTED, WORSE, CONFOUNDED = "Not tested", "No, worse than naive", "Cannot be told apart from batch"
YES, WEAK, FROM_COVARIATES = "Yes", "Yes, but too weakly to use", "Yes, from the covariates"
KNOWN_SAMPLES = "Yes, for known samples"
SIGNALS = (YES, WEAK, FROM_COVARIATES, KNOWN_SAMPLES)
OTHER_EXPLANATION = "other_explanation"
# The plain sentence for each verdict. A model that gains little from a real signal gets that of WEAK.
LEADS = {
    YES: "The model predicted {outcome} better than chance, in samples that it had never seen.",
    WEAK: "The measurements are related to {outcome}, but the model may do little better than a guess.",
    FROM_COVARIATES: "The covariates predict {outcome}, and the omics did not clearly add to them.",
    KNOWN_SAMPLES: "The model predicts {outcome} in samples that it knows, but new samples were not tested.",
    UNCLEAR: "These data do not show that {outcome} can be predicted.",
    WORSE: "The model predicted {outcome} worse than a guess that ignores the measurements.",
    CONFOUNDED: "The batches differ in {outcome}, so the model may only have learned the batch.",
    TOO_FEW: "Too little was set aside for testing to tell.",
}


def signal_verdict(experiment: Experiment) -> str:
    """Return what the tests alone say of whether the outcome can be predicted, as a short answer."""
    best = experiment.best
    if (comparison := experiment.versus(best, "naive")) is None:
        return NOT_TESTED
    if experiment.too_few:
        return TOO_FEW
    tests = experiment.signal["verdict"]
    has_signal = tests["naive"] == "better"
    if (has_signal or comparison["verdict"] == "better") and experiment.confounding_batches:
        return CONFOUNDED
    if _is_worse_than_naive(experiment) and (experiment.holds_out_batches or not has_signal):
        return WORSE
    if not has_signal or tests.get("batch_only") == "unclear":
        return UNCLEAR
    is_behind = comparison["negligible"] or not experiment.is_ahead(best, "naive")
    if is_behind and not _others_that_beat_naive(experiment):
        return WEAK
    if experiment.beats("covariates_only", "naive") and not _omics_improve_score(experiment):
        return FROM_COVARIATES
    return YES if experiment.protocol["splits"]["unit"] == "samples" else KNOWN_SAMPLES


def doubts(experiment: Experiment) -> list[Finding]:
    """Return the findings under which a score is no evidence of a signal, such as a leak made upstream.

    The user has vouched for an accepted finding, and a column that explains a signal may be its true cause.
    """
    return [
        found for found in _caveats(experiment) if found.level == "answer" and found.kind != OTHER_EXPLANATION
    ]


def other_explanations(experiment: Experiment) -> list[str]:
    """Return the columns of the sample sheet within whose levels the signal was not found."""
    return [name for found in experiment.findings if found.kind == OTHER_EXPLANATION for name in found.names]


def advice(experiment: Experiment, question: str, short: str, text: str, lead: str = "") -> Answer:
    """Make an answer about a model's use, which is a warning if a column of the sheet may explain its score."""
    if not (columns := other_explanations(experiment)):
        return Answer(question, short, "plain", text, lead)
    caveat = f"This may only reflect {joined(columns, 3, 'or')}; rule that out before you use it."
    return Answer(question, short, "warning", f"{text} {caveat}", lead)


def why_unusable(experiment: Experiment) -> str:
    """Return a clause that says why no model, cut-off or panel is recommended, or "" if they may be."""
    result = signal_verdict(experiment)
    if result in SIGNALS and (findings := doubts(experiment)):
        return _titles(findings)
    reasons = {
        **dict.fromkeys((YES, FROM_COVARIATES, KNOWN_SAMPLES), ""),
        WEAK: "the signal is too weak to use",
        CONFOUNDED: "the outcome cannot be told apart from batch",
        TOO_FEW: "too little was held out to judge",
    }
    return reasons.get(result, "it was not shown that the outcome can be predicted")


def headline(experiment: Experiment) -> str:
    """Return the one sentence that opens an experiment's answers."""
    result, findings = signal_verdict(experiment), _caveats(experiment)
    outcome, score = words.outcome(experiment), words.score(experiment)
    model = "the ensemble" if experiment.best == "ensemble" else f"the {experiment.best} model"
    if result == NOT_TESTED:
        return f"Only the naive baseline was fitted to {outcome}."
    if result == TOO_FEW:
        held_out = counted(experiment.summary["held_out"], words.held_out_unit(experiment))
        little = "one split" if experiment.summary["splits"] < 2 else held_out
        return f"Too little was held out ({little}) to judge whether {outcome} can be predicted."
    if result == CONFOUNDED:
        batches = joined(experiment.confounding_batches, 3)
        return (
            f"{words.capital(model)} has {score}, but {outcome} and batch ({batches}) cannot be told apart."
        )
    if result not in SIGNALS:
        return f"It was not shown that {outcome} can be predicted: {model} has {score}."
    if findings:
        return f"{words.capital(model)} has {score} for {outcome}, but {_titles(findings)}."
    if result == FROM_COVARIATES:
        return (
            f"The covariates predict {outcome}, and the omics did not clearly improve on them: {model} has {score}, "
            f"and the covariates alone {number(experiment.scores()['covariates_only'])}."
        )
    if result == WEAK or not experiment.clearly_predicts(experiment.best):
        return (
            f"The data hold a signal for {outcome}, but {model} may do little better than a guess: {score}."
        )
    model += words.with_covariates(experiment)
    outcome += " in known samples" if result == KNOWN_SAMPLES else ""
    if experiment.cohorts and experiment.holds_out_batches:
        model = f"in cohorts that it had not seen, {model}"
    return f"{words.capital(model)} predicts {outcome} better than a naive guess: {score}."


def predictable(experiment: Experiment) -> Answer:
    """Answer whether the outcome can be predicted. What the checks found in the data comes first."""
    question, result = "Can the outcome be predicted?", signal_verdict(experiment)
    remarks = [found.text for found in experiment.findings if found.in_first_answer and not found.title]
    text = " ".join(filter(None, [*_explain_result(experiment, result), words.sentences(remarks)]))
    if findings := _caveats(experiment):
        if result not in SIGNALS:
            short = f"{result}; {_titles(findings)}"
        else:
            short = (
                f"In doubt: {_titles(findings)}" if doubts(experiment) else f"Yes, but {_titles(findings)}"
            )
        text = f"{words.sentences(found.text for found in findings)} {text}"
        return Answer(question, short, "warning", text, f"The score may mislead, as {_titles(findings)}.")
    tones: dict[str, Tone] = {CONFOUNDED: "warning", WORSE: "worse"}
    tone = tones.get(result, "plain" if result in SIGNALS else "unclear")
    lead = LEADS.get(result, "")
    if result == YES:
        tone, lead = ("better", lead) if _is_useful(experiment) else (tone, LEADS[WEAK])
    return Answer(question, result, tone, text, lead.format(outcome=words.outcome(experiment)))


def input_warnings(experiment: Experiment) -> Answer | None:
    """List the warnings that do not stand in the first answer."""
    answered = [found.text for found in experiment.findings if found.in_first_answer]
    warnings = experiment.account.query("what == 'warning'")["reason"]
    text = words.sentences(warnings[~warnings.isin(answered)])
    titles = dict.fromkeys(found.title for found in experiment.findings if not found.in_first_answer)
    lead = f"{words.capital(joined(titles))}." if titles else ""
    return Answer("Is anything amiss in the data?", "Take care", "warning", text, lead) if text else None


def omics_added(experiment: Experiment) -> Answer | None:
    """Answer whether the omics predict what the covariates do not."""
    best, question = experiment.best, "Does omics add to the covariates?"
    if (comparison := experiment.versus(best, "covariates_only")) is None:
        return None
    scores, test = experiment.scores(), experiment.signal.loc["covariates_only"]
    text = (
        f"The covariates alone ({joined(experiment.protocol['covariates'], 6)}) give "
        f"{words.metric_name(experiment.metric)} {number(scores['covariates_only'])}; {best}, which sees the omics, "
        f"gives {number(scores[best])} (difference {gap(comparison)}). "
        + _describe_test(test, "The omics", "what the covariates leave unexplained")
    ).strip()
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text)
    if test["verdict"] == "better":
        if doubts(experiment) or experiment.confounding_batches:
            return Answer(question, "In doubt", "warning", f"{text} But {why_unusable(experiment)}.")
        if comparison["verdict"] == "better" and not comparison["negligible"]:
            return Answer(question, YES, "better", text)
        text += (
            f" So the omics hold something more, but {best} has not clearly turned it into a better score."
        )
        if not _omics_improve_score(experiment):
            return Answer(question, WEAK, "plain", text)
        lead = "The omics hold information that the covariates lack, but the gain in score is uncertain."
        return Answer(question, YES, "plain", text, lead)
    if comparison["verdict"] == "worse":
        return Answer(question, "No", "worse", text)
    if comparison["negligible"]:
        return Answer(question, NO_GAIN, "plain", f"{text} {words.too_small(experiment, comparison)}")
    if comparison["verdict"] == "better":
        text += f" So {best} may only make better use of the covariates."
    elif test["p_value"] <= MAX_P_VALUE:
        text += " That does not count while it is unclear whether the outcome can be predicted at all."
    return Answer(question, UNCLEAR, "unclear", f"{text} {_to_settle(experiment, 'covariates_only')}".strip())


def batch_predicts(experiment: Experiment) -> Answer | None:
    """Answer whether the declared batch predicts the outcome by itself."""
    if (comparison := experiment.versus("batch_only", "naive")) is None:
        return None
    question, best = "Does batch alone predict the outcome?", experiment.best
    if experiment.holds_out_batches:
        text = "Whole batches were held out, so no model could score by recognising a test sample's batch."
        if _is_worse_than_naive(experiment):
            text += (
                f" But on unseen batches {best} did worse than naive, so the batches differ in their values or in "
                "how those go with the outcome. Do not expect it to work on a new batch."
            )
            return Answer(question, "The model fails on new batches", "warning", text)
        if signal_verdict(experiment) in SIGNALS and experiment.clearly_predicts(best):
            return Answer(question, "Not the source of the score", "plain", text)
        return Answer(question, NOT_TESTED, "unclear", f"{text} {best} was not shown to work on a new batch.")
    text = (
        f"Knowing only the batch ({experiment.protocol['batch']}) gives {words.metric_name(experiment.metric)} "
        f"{number(experiment.scores()['batch_only'])} (difference from naive {gap(comparison)})."
    )
    if comparison["verdict"] != "better":
        short, lead = "No sign of it", "The batch alone was not shown to predict the outcome."
        return Answer(question, TOO_FEW if experiment.too_few else short, "plain", text, lead)
    text += (
        f" {best} still does better."
        if experiment.beats(best, "batch_only")
        else f" {best} does not clearly beat it."
    )
    if experiment.signal["verdict"].get("batch_only") == "better":
        text += " A signal remains among the samples of one batch, so the batch is not all there is."
    text += (
        " Any model may have learned the batch in place of the biology; "
        "set splits.method: by_batch to test on unseen batches."
    )
    return Answer(question, "Yes, take care", "warning", text, "The outcome differs between the batches.")


def _explain_result(experiment: Experiment, result: str) -> list[str]:
    """Return the sentences that give the evidence for `signal_verdict`."""
    if result == NOT_TESTED:
        return ["No model but naive was given the features."]
    best, scores = experiment.best, experiment.scores()
    name, reading = words.METRIC_WORDS.get(experiment.metric, (experiment.metric, ""))
    scored = (
        f"On held-out data, {best}{words.with_covariates(experiment)} has {words.score(experiment)}, against "
        f"{number(scores['naive'])} for naive, which guesses {words.naive_guess(experiment)}. "
        f"{words.capital(name)}: {reading}."
    )
    if "covariates_only" in scores:
        scored += f" The covariates alone give {number(scores['covariates_only'])}."
    if result == TOO_FEW:
        return [words.shortfall(experiment), scored]
    test = experiment.signal.loc["naive"]
    text = [
        scored,
        _describe_test(
            test, "Within cohorts, the data" if experiment.cohorts else "The data", "the real outcomes"
        ),
    ]
    if result == CONFOUNDED:
        text.append(
            f"But the batch ({joined(experiment.confounding_batches, 3)}) predicts {words.outcome(experiment)} too, "
            "so the two cannot be told apart: the model may have learned the batch, and would then fail on a new "
            "cohort. If each batch holds different outcomes, set batch and splits.method: by_batch to test on "
            "unseen batches."
        )
    elif result == WORSE and test["verdict"] == "better":
        text.append(
            f"So there is a signal within a {experiment.batch_noun}, but {best} does not carry it to an unseen one."
        )
    elif result == UNCLEAR and test["verdict"] == "better":
        text.append(
            f"But that was not shown within batches ({experiment.protocol['batch']}), so they may be its source."
        )
        text.append(_to_settle(experiment, "batch_only"))
    elif result == UNCLEAR:
        if experiment.beats(best, "naive"):
            text.append("The model's lead over naive is not enough alone.")
        text.append(_to_settle(experiment, "naive"))
    elif result in SIGNALS and not _is_useful(experiment) and not doubts(experiment):
        text.append(_explain_weakness(experiment))
    if result == KNOWN_SAMPLES:
        text.append(
            "The test samples were also trained on, under other treatments, so this does not show that new samples "
            "can be predicted, or that the features matter."
        )
    return text


def _explain_weakness(experiment: Experiment) -> str:
    """Explain a real signal that the headline model has not learned, as can happen with few samples."""
    best, comparison = experiment.best, experiment.versus(experiment.best, "naive")
    assert comparison is not None
    if comparison["negligible"] and comparison["gain_at_most"] > 0:
        text = f"The signal is real, but {best} makes little of it. {words.too_small(experiment, comparison)}"
    else:
        text = f"The signal is real, but {best} may do no better than naive on new samples, so do not rely on it yet."
    others = _others_that_beat_naive(experiment)
    return f"{text} {joined(others, 3)} did beat naive." if others else text


def _describe_test(test: pd.Series, subject: str, fitted: str) -> str:
    """Describe the permutation test in a row of signal.tsv."""
    if pd.isna(test["p_value"]):
        return ""
    chance = f"than a shuffled copy (permutation test, p = {test['p_value']:.3f})"
    if test["p_value"] <= MAX_P_VALUE:
        return f"{subject} fit {fitted} better {chance}."
    text = f"{subject} do not clearly fit {fitted} better {chance}"
    if test["verdict"] == "better":
        return f"{text}, but that test is linear, and the lead of {test['model']} is too large for chance."
    return f"{text}."


def _to_settle(experiment: Experiment, baseline: str) -> str:
    """Say how many samples would settle the test against a baseline, or else the comparison with it."""
    test, comparison = experiment.signal.loc[baseline], experiment.versus(experiment.best, baseline)
    evidence = test if pd.notna(test["p_value"]) or comparison is None else comparison
    return words.to_settle(experiment, evidence["samples_needed"])


def _caveats(experiment: Experiment) -> list[Finding]:
    """Return the findings that change the first answer. A batch is left to `signal_verdict`, which knows the splits."""
    return [
        found
        for found in experiment.findings
        if found.in_first_answer and found.title and found.kind != "batch"
    ]


def _titles(findings: list[Finding]) -> str:
    """Join the findings' titles into one clause, which names any columns that may explain the signal."""
    titles = [found.title for found in findings if found.kind != OTHER_EXPLANATION]
    if columns := [name for found in findings if found.kind == OTHER_EXPLANATION for name in found.names]:
        titles.append(f"{joined(columns, 3, 'or')} may explain it")
    return joined(dict.fromkeys(titles))


def _is_useful(experiment: Experiment) -> bool:
    comparison = experiment.versus(experiment.best, "naive")
    return (
        comparison is not None
        and not comparison["negligible"]
        and experiment.clearly_predicts(experiment.best)
    )


def _is_worse_than_naive(experiment: Experiment) -> bool:
    """Test whether the headline model trails naive by an amount that matters.

    A few held-out batches seldom give a clear verdict, so there the mean score is enough if it is far behind.
    """
    best, scores, least_gain = experiment.best, experiment.scores(), words.least_gain(experiment)
    if (comparison := experiment.versus(best, "naive")) is None or experiment.is_ahead(best, "naive"):
        return False
    if experiment.holds_out_batches and abs(scores[best] - scores["naive"]) >= USEFUL_GAINS * least_gain:
        return True
    return comparison["verdict"] == "worse" and -comparison["gain_at_most"] >= least_gain


def _omics_improve_score(experiment: Experiment) -> bool:
    """Test whether the omics hold a signal beyond the covariates, and the headline model gains from it."""
    comparison = experiment.versus(experiment.best, "covariates_only")
    if comparison is None or experiment.signal.loc["covariates_only", "verdict"] != "better":
        return False
    return not comparison["negligible"] and experiment.is_ahead(experiment.best, "covariates_only")


def _others_that_beat_naive(experiment: Experiment) -> list[str]:
    models = experiment.summary["contenders"]
    return [name for name in models if name != experiment.best and experiment.beats(name, "naive")]
