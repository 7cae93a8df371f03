"""The answer on whether a result holds in a new cohort, and the wording that the section on cohorts shares."""

import pandas as pd

from priortab.evaluation.comparison import MIN_GAIN
from priortab.report import signal, words
from priortab.report.blocks import Answer, number
from priortab.report.results import Experiment
from priortab.report.words import UNCLEAR

FEW_COHORTS = 5  # with fewer, how much they differ is barely known


def cohort_scores(experiment: Experiment, metric: str, model: str | None = None) -> pd.DataFrame:
    """Return a model's rows of cohorts.tsv, by cohort. The default is the headline model."""
    table = experiment.table("cohorts")
    is_wanted = (table["model"] == (model or experiment.best)) & (table["metric"] == metric)
    return table[is_wanted].set_index("cohort")


def summary(experiment: Experiment, metric: str, model: str | None = None) -> pd.Series | None:
    """Return a model's row of heterogeneity.tsv, if cohorts or batches were held out and gave an interval."""
    table = experiment.table("heterogeneity").dropna(subset="low")
    rows = table[(table["model"] == (model or experiment.best)) & (table["metric"] == metric)]
    return rows.iloc[0] if len(rows) else None


def metric_name(metric: str) -> str:
    """Name a metric without the "pooled" that sets Pearson apart in screens, as here it would suggest the cohorts."""
    return words.metric_name(metric).removeprefix("pooled ")


def describe_heterogeneity(line: pd.Series) -> str:
    return f"I² = {line['i2']:.0%}, τ = {number(line['tau'])}, p = {number(line['p_value'])}"


def holds_in_new_cohort(experiment: Experiment) -> Answer | None:
    """Answer whether the headline model should beat chance in a cohort or batch that it has not seen."""
    noun, best = experiment.batch_noun, experiment.best
    question = f"Will it hold in a new {noun}?"
    if signal.why_unusable(experiment):
        return None
    if experiment.cohorts and not experiment.holds_out_batches:
        text = "Every cohort was also trained on. Remove `splits.method` to leave each out in turn."
        return Answer(question, signal.NOT_TESTED, "unclear", text)
    # An error depends on each cohort's spread and level, so it has no one value for chance.
    metric = experiment.metric if experiment.higher_is_better else "pearson"
    if (line := summary(experiment, metric)) is None:
        return None
    scores, name = cohort_scores(experiment, metric)["score"].dropna(), metric_name(metric)
    chance = experiment.scores(metric)["naive"]
    text = (
        f"With each {noun} left out in turn, {best} has {name} from {number(scores.min())} ({scores.idxmin()}) to "
        f"{number(scores.max())} ({scores.idxmax()}), where chance is {number(chance)}. Their random-effects summary "
        f"is {number(line['score'])} (95% interval {number(line['low'])} to {number(line['high'])}); heterogeneity "
        f"is {describe_heterogeneity(line)}. A new {noun} like these should have {number(line['new_low'])} to "
        f"{number(line['new_high'])} (95% prediction interval), apart from its own sampling error."
    )
    if len(scores) < FEW_COHORTS:
        text += f" As there are only {len(scores)}, that range is rough."
    expect = f"Expect {name} {line['new_low']:.2f} to {line['new_high']:.2f} in a new {noun}"
    if line["new_low"] > chance + MIN_GAIN:
        return Answer(question, signal.YES, "better", text, f"{expect}.")
    if line["low"] > chance:
        lead = f"{expect}: better than a guess on average, but perhaps not in every one."
        return Answer(question, "On average", "plain", text, lead)
    return Answer(question, UNCLEAR, "unclear", text, f"{expect}, which may be no better than a guess.")
