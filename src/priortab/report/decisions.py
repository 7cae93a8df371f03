"""What the best model means for a decision, in plain words."""

from collections.abc import Callable

import pandas as pd

from priortab.evaluation.decisions.hazards import SCORE
from priortab.report import words
from priortab.report.blocks import MISSING, number
from priortab.report.results import Experiment


def own(experiment: Experiment, name: str) -> pd.DataFrame:
    """The best model's lines of a table."""
    table = experiment.table(name)
    return table[table["model"] == experiment.best]


def percent(share: float) -> str:
    return MISSING if pd.isna(share) else f"{share:.0%}"


def figures(value: float) -> str:
    return MISSING if pd.isna(value) else number(value) if abs(value) >= 100 else f"{value + 0.0:#.3g}"


def with_interval(line: pd.Series, column: str = "value", form: Callable[[float], str] = percent) -> str:
    """'85% (64% to 95%)'."""
    return form(line[column]) + (
        f" ({form(line['low'])} to {form(line['high'])})" if pd.notna(line["low"]) else ""
    )


def cutoff_choice(experiment: Experiment) -> str:
    wanted = experiment.protocol.get("cutoff") or {}
    for name in ("sensitivity", "specificity"):
        if wanted.get(name):
            return f"a cut-off chosen on each split's training rows for a {name} of {100 * wanted[name]:g}%"
    if wanted.get("probability"):
        return f"a fixed cut-off of {wanted['probability']:g}"
    return "a cut-off equal to the class's share of the training rows"


def about_calls(experiment: Experiment) -> tuple[str, str] | None:
    """A short answer, and its explanation."""
    if (calls := own(experiment, "calls")).empty:
        return None
    if calls["class"].nunique() > 1:
        found = calls[calls["measure"] == "sensitivity"].dropna(subset="value").sort_values("value")
        worst, best = found.iloc[0], found.iloc[-1]
        text = (
            f"At {cutoff_choice(experiment)}, {experiment.best} found {with_interval(best)} of the held-out "
            f'"{best["class"]}" samples, and {with_interval(worst)} of the "{worst["class"]}" ones. The ranges are '
            "95% intervals."
        )
        return f"Finds {percent(worst['value'])} to {percent(best['value'])} of a class", text
    line, name = dict(calls.set_index("measure").iterrows()), calls["class"].iloc[0]
    text = (
        f"At {cutoff_choice(experiment)}, {experiment.best} found {with_interval(line['sensitivity'])} of the "
        f'held-out "{name}" samples (its sensitivity), and cleared {with_interval(line["specificity"])} of the '
        "others (its specificity). The ranges are 95% intervals."
    )
    short = f"Sensitivity {percent(line['sensitivity']['value'])}, specificity {percent(line['specificity']['value'])}"
    return short, text


def about_risks(experiment: Experiment) -> tuple[str, str] | None:
    ratios = own(experiment, "hazard_ratios").dropna(subset="hazard_ratio")
    if (ratios := ratios[ratios["term"] == SCORE]).empty:
        return None
    text = (
        f"One standard deviation more of {experiment.best}'s held-out risk score, from the features alone, goes with "
        f"{with_interval(ratios.iloc[0], 'hazard_ratio', figures)} times the rate of events (the hazard ratio, with "
        "its 95% interval; 1 is no difference)."
    )
    if len(ratios) > 1:
        text += f" With the covariates held equal, it is {with_interval(ratios.iloc[1], 'hazard_ratio', figures)}."
    if len(bins := own(experiment, "survival").dropna(subset="observed").query("bin != 'all'")) > 1:
        lowest, highest = bins.iloc[0], bins.iloc[-1]
        text += (
            f" Of the samples given about {percent(lowest['predicted'])} and {percent(highest['predicted'])} chances "
            f"of reaching {horizon(experiment, lowest['horizon'])} with no event, {percent(lowest['observed'])} and "
            f"{percent(highest['observed'])} did."
        )
    return f"Hazard ratio {figures(ratios['hazard_ratio'].iloc[0])}", text


def about_picks(experiment: Experiment) -> tuple[pd.Series, str] | None:
    """The line of picks.tsv that decides, and its explanation."""
    lines = dict(own(experiment, "picks").set_index("measure").iterrows())
    if "outcome" not in lines:
        return None
    line, form = lines["outcome"], figures if experiment.protocol["task"] == "regression" else points
    level = figures if form is figures else percent
    text = (
        f"Under each held-out sample's top pick by {experiment.best}, {pick_outcome(experiment)} was "
        f"{level(line['value'])}. Under the treatment that was most potent in the training rows, it was "
        f"{level(line['baseline'])}. "
    )
    if experiment.too_few:
        return line, text.strip()
    text += f"The gain, with its 95% interval, is {with_interval(line, 'gain', form)}."
    if (best := lines.get("best_treatment")) is not None and experiment.protocol["task"] == "regression":
        text += (
            f" The pick was the sample's best treatment {best['value']:.1%} of the time, against "
            f"{best['baseline']:.1%}."
        )
    return line, text


def points(share: float) -> str:
    return MISSING if pd.isna(share) else f"{100 * share:+.1f} points"


def pick_outcome(experiment: Experiment) -> str:
    if classes := experiment.summary["classes"]:
        return f'the share of "{classes[1]}"'
    if experiment.protocol["task"] == "regression":
        return f"the mean {words.outcome(experiment)}"
    times = experiment.table("survival")["horizon"]
    return f"the share that reached {horizon(experiment, times.iloc[0]) if len(times) else 'the horizon'} with no event"


def horizon(experiment: Experiment, time: float) -> str:
    return f"{experiment.protocol['target']['time']} = {time:g}"
