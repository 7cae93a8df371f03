"""The tests for signal, and whether more samples would help."""

from collections.abc import Iterator

import pandas as pd

from priortab.evaluation.permutation import PERMUTATIONS
from priortab.evaluation.verdicts import MAX_P_VALUE
from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, Table, Text, signed
from priortab.report.results import Experiment

QUESTIONS = {
    "naive": "Any signal",
    "batch_only": "A signal within batches",
    "covariates_only": "A signal beyond the covariates",
}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if experiment.signal["p_value"].notna().any():
        yield _tests(experiment)
    if len(curve := experiment.table("learning_curve").dropna(subset="score")) > 1:
        yield _curve(experiment, curve)


def _tests(experiment: Experiment) -> Table:
    tests = experiment.signal
    frame = {
        "Tested for": tests.index.map(QUESTIONS),
        "p-value": tests["p_value"].to_numpy(),
        "Found": [Text("yes" if verdict == "better" else verdict, verdict) for verdict in tests["verdict"]],
    }
    if tests["samples_needed"].notna().any():
        needed = tests["samples_needed"].astype("Int64").array
        frame[f"{words.capital(words.held_out_unit(experiment))}s that might settle it"] = needed
    units = f"{words.held_out_unit(experiment)}s" + (" of each cohort" if experiment.cohorts else "")
    note = (
        f"The outcomes were dealt out to the {units} at random {PERMUTATIONS} times. The "
        f"p-value is how often the data then fitted them as well as they fit the real ones; {MAX_P_VALUE} or less is a "
        "yes, and so is a model whose lead is far beyond chance. A signal can be real and still too weak to use."
    )
    return Table("signal", "Is there a signal?", pd.DataFrame(frame), note)


def _curve(experiment: Experiment, curve: pd.DataFrame) -> Figure:
    axes, name = drawing.new_axes(drawing.HALF, 3.0), words.metric_name(experiment.metric)
    sizes, scores = curve["samples"], curve["score"]
    axes.axhline(experiment.scores()["naive"], **drawing.GUIDE, label="naive")
    axes.errorbar(
        sizes,
        scores,
        curve["std"],
        marker="o",
        ms=4,
        elinewidth=0.7,
        color=drawing.BLUE,
        label="a simple model",
    )
    axes.set(xlabel="Samples learned from", ylabel=words.metric_label(experiment), xlim=(0, None))
    axes.grid(axis="y")
    drawing.legend_above(axes)
    half = (sizes - sizes.iloc[-1] / 2).iloc[:-1].abs().idxmin()
    change = signed(scores.iloc[-1] - scores[half])
    note = (
        f"From {sizes[half]:,} to {sizes.iloc[-1]:,} samples, {name} changed by {change}. "
        "If the curve is still improving on the right, more samples should give a better model. It is drawn for a "
        "simple linear model of the features alone, so read its shape and not its height. Bars are standard "
        "deviations over splits."
    )
    return drawing.finish(axes, "learning_curve", "Would more samples help?", note)
