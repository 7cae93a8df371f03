"""What the best model means for a decision, in plain words."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from priortab.evaluation.decisions.hazards import SCORE
from priortab.report import words
from priortab.report.blocks import MISSING, Answer, Formatted, number
from priortab.report.results import Experiment, first_held_out
from priortab.report.signal import YES, advice, why_unusable
from priortab.report.words import TOO_FEW, UNCLEAR


def percent(share: float) -> str:
    return MISSING if pd.isna(share) else Formatted(f"{share:.0%}", share)


def figures(value: float) -> str:
    if pd.isna(value):
        return MISSING
    return Formatted(number(value) if abs(value) >= 100 else f"{value + 0.0:#.3g}", value)


def with_interval(line: pd.Series, column: str = "value", form: Callable[[float], str] = percent) -> str:
    """Format a value with its interval, as in '85% (64% to 95%)'."""
    value, low, high = line[[column, "low", "high"]]
    interval = f" ({form(low)} to {form(high)})" if pd.notna(low) else ""
    return Formatted(form(value) + interval, value, low=low, high=high)


def cutoff_choice(experiment: Experiment) -> str:
    wanted = experiment.protocol.get("cutoff") or {}
    for name in ("sensitivity", "specificity"):
        if wanted.get(name):
            return f"a cut-off chosen on each split's training rows for a {name} of {100 * wanted[name]:g}%"
    if wanted.get("probability"):
        return f"a fixed cut-off of {wanted['probability']:g}"
    return "a cut-off equal to the class's share of the training rows"


def is_usable(experiment: Experiment) -> bool:
    """Test whether the headline model's calls and risks are worth quoting."""
    return not why_unusable(experiment) and experiment.clearly_predicts(experiment.best)


def calls_right(experiment: Experiment) -> Answer | None:
    """Answer how many samples of each class the headline model finds."""
    if (calls := experiment.best_rows("calls")).empty or not is_usable(experiment):
        return None
    question, model = "How good are its calls?", experiment.best + words.with_covariates(experiment)
    if calls["class"].nunique() > 1:
        found = calls[calls["measure"] == "sensitivity"].dropna(subset="value").sort_values("value")
        worst, best = found.iloc[0], found.iloc[-1]
        text = (
            f"At {cutoff_choice(experiment)}, {model} found {with_interval(best)} of the held-out "
            f'"{best["class"]}" samples, and {with_interval(worst)} of the "{worst["class"]}" ones. The ranges are '
            "95% intervals."
        )
        short = f"Finds {percent(worst['value'])} to {percent(best['value'])} of a class"
        lead = f'It finds "{best["class"]}" most often, and misses "{worst["class"]}" most often.'
        return Answer(question, short, "plain", f"{text} {most_confused(experiment)}".strip(), lead)
    line, name = dict(calls.set_index("measure").iterrows()), calls["class"].iloc[0]
    text = (
        f"At {cutoff_choice(experiment)}, {model} found {with_interval(line['sensitivity'])} of the "
        f'held-out "{name}" samples (its sensitivity), and cleared {with_interval(line["specificity"])} of the '
        "others (its specificity). The ranges are 95% intervals."
    )
    short = f"Sensitivity {percent(line['sensitivity']['value'])}, specificity {percent(line['specificity']['value'])}"
    lead = (
        f'It finds {percent(line["sensitivity"]["value"])} of the "{name}" samples, and wrongly calls '
        f"{percent(1 - line['specificity']['value'])} of the others."
    )
    return advice(experiment, question, short, text, lead)


def most_confused(experiment: Experiment) -> str:
    """Return a sentence that names the two classes most often taken for each other, or "" if none was."""
    table, classes = first_held_out(experiment.predictions(experiment.best)), experiment.classes
    counts = pd.crosstab(table["observed"], table["predicted"])
    counts = counts.reindex(index=classes, columns=classes, fill_value=0).to_numpy()
    if not (swaps := np.triu(counts + counts.T, 1)).any():
        return ""
    one, other = np.unravel_index(swaps.argmax(), swaps.shape)
    return (
        f'The most confused pair is "{classes[one]}" and "{classes[other]}": {counts[one, other]:,} of the '
        f"{counts[one].sum():,} in the first were called the second, and {counts[other, one]:,} of "
        f"{counts[other].sum():,} the reverse."
    )


def risks_differ(experiment: Experiment) -> Answer | None:
    """Answer how much the rate of events rises with the headline model's risk score."""
    ratios = experiment.best_rows("hazard_ratios").dropna(subset="hazard_ratio")
    if (ratios := ratios[ratios["term"] == SCORE]).empty or not is_usable(experiment):
        return None
    text = (
        f"One standard deviation more of {experiment.best}'s held-out risk score, from the features alone, goes with "
        f"{with_interval(ratios.iloc[0], 'hazard_ratio', figures)} times the rate of events (the hazard ratio, with "
        "its 95% interval; 1 is no difference)."
    )
    if len(ratios) > 1:
        text += f" With the covariates held equal, it is {with_interval(ratios.iloc[1], 'hazard_ratio', figures)}."
    if len(bins := experiment.best_rows("survival").dropna(subset="observed").query("bin != 'all'")) > 1:
        lowest, highest = bins.iloc[0], bins.iloc[-1]
        text += (
            f" Of the samples given about {percent(lowest['predicted'])} and {percent(highest['predicted'])} chances "
            f"of reaching {horizon(experiment, lowest['horizon'])} with no event, {percent(lowest['observed'])} and "
            f"{percent(highest['observed'])} did."
        )
    question, ratio = "How much do the risks differ?", ratios.iloc[-1]
    beyond = ", beyond the covariates" if len(ratios) > 1 else ""
    if not ratio["low"] > 1:
        lead = "A higher predicted risk was not shown to go with earlier events"
        return Answer(question, UNCLEAR, "unclear", text, f"{lead}{beyond}.")
    short = f"Hazard ratio {figures(ratio['hazard_ratio'])}"
    lead = f"Samples with a higher predicted risk had the event sooner{beyond}."
    return advice(experiment, question, short + beyond, text, lead)


def picks_gain(experiment: Experiment) -> Answer | None:
    """Answer whether each sample's top treatment did better than one treatment for all."""
    question = "Do its picks beat the most potent drug?"
    lines = dict(experiment.best_rows("picks").set_index("measure").iterrows())
    if "outcome" not in lines:
        return None
    line, form = lines["outcome"], figures if experiment.task.is_continuous else points
    level = figures if form is figures else percent
    text = (
        f"Under each held-out sample's top pick by {experiment.best}, {pick_outcome(experiment)} was "
        f"{level(line['value'])}. Under the treatment that was most potent in the training rows, it was "
        f"{level(line['baseline'])}. "
    )
    claim = "its pick for each sample did better than one drug for all"
    unknown = f"These data cannot tell whether {claim}."
    if experiment.too_few:
        return Answer(question, TOO_FEW, "unclear", text.strip(), unknown)
    text += f"The gain, with its 95% interval, is {with_interval(line, 'gain', form)}."
    if (best := lines.get("best_treatment")) is not None and experiment.task.is_continuous:
        text += (
            f" The pick was the sample's best treatment {best['value']:.1%} of the time, against "
            f"{best['baseline']:.1%}."
        )
    if line["high"] <= 0:
        lead = "One drug for all did at least as well as its pick for each sample."
        return Answer(question, "No", "worse" if line["gain"] else "plain", text, lead)
    if not line["low"] > 0:
        return Answer(question, UNCLEAR, "unclear", text, unknown)
    if reason := why_unusable(experiment):
        return Answer(question, UNCLEAR, "unclear", f"{text} But {reason}.", unknown)
    return Answer(question, YES, "better", text, f"{words.capital(claim)}.")


def points(share: float) -> str:
    return MISSING if pd.isna(share) else f"{100 * share:+.1f} points"


def pick_outcome(experiment: Experiment) -> str:
    if classes := experiment.classes:
        return f'the share of "{classes[1]}"'
    if experiment.task.is_continuous:
        return f"the mean {words.outcome(experiment)}"
    times = experiment.table("survival")["horizon"]
    return f"the share that reached {horizon(experiment, times.iloc[0]) if len(times) else 'the horizon'} with no event"


def horizon(experiment: Experiment, time: float) -> str:
    return f"{experiment.protocol['target']['time']} = {time:g}"
