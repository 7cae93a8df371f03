"""The samples that the best model got wrong while it was sure."""

from collections.abc import Iterator

from priortab.evaluation.decisions.outcomes import CONFIDENT, MIN_ERROR
from priortab.report.blocks import Block, Table, Text
from priortab.report.decisions import own
from priortab.report.results import Experiment
from priortab.report.words import counted, joined

MAX_ROWS, MAX_NAMED = 40, 8
MEANINGS = {
    "classification": f"it gave a wrong class a chance of {CONFIDENT:.0%} or more",
    "survival": f"it gave a chance of {CONFIDENT:.0%} or more to being on the other side of the horizon",
    "regression": f"its error was {MIN_ERROR} or more times the usual size",
}


def blocks(experiment: Experiment) -> Iterator[Block]:
    model, task = experiment.best, experiment.protocol["task"]
    if model == "naive" or (task == "survival" and own(experiment, "survival").empty):
        return
    if (table := own(experiment, "mistakes").drop(columns="model")).empty:
        yield Text(
            f"{model} was confidently wrong about no held-out sample, which would mean that {MEANINGS[task]}."
        )
        return
    samples = table["sample"].unique()
    responses = f"{counted(len(table), 'response')} of " if experiment.summary["treatments"] else ""
    yield Text(
        f"{model} was confidently wrong about {responses}{counted(len(samples), 'held-out sample')}: "
        f"{joined(samples, MAX_NAMED)}. That is, {MEANINGS[task]}. Chance alone gives some. Check these for a swapped "
        "label or a failed assay, but do not drop one for being here: that would flatter the scores."
    )
    names = (
        {"observed": "Observed time", "predicted": "Predicted chance of no event"}
        if task == "survival"
        else {}
    )
    frame = table.head(MAX_ROWS).drop(columns=[] if task == "classification" else "confidence")
    note = f"The worst first. All {len(table):,} are in {experiment.place.format('mistakes')}."
    frame = frame.rename(columns=lambda name: names.get(name, name.capitalize()))
    yield Table("mistakes", f"Confident mistakes of {model}", frame, note, folded=True)
