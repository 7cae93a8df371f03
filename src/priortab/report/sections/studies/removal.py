"""MoRF and LeRF curves."""

from collections.abc import Iterator

import pandas as pd

from priortab.report import drawing, words
from priortab.report.blocks import Block, Table
from priortab.report.results import Experiment
from priortab.report.sections.studies.curves import (
    agreement_table,
    curves,
    means_and_stds,
    over_splits,
    ranking_names,
)

ORDERS = {"morf": ("MoRF", "Most relevant first"), "lerf": ("LeRF", "Least relevant first")}
READING = (
    "Features are ranked on each split's training rows, and the model is trained anew without them. Under a good "
    "ranking, the score worsens quickly under MoRF and holds under LeRF."
)


def blocks(experiment: Experiment) -> Iterator[Block]:
    scores, metric = _scores(experiment)
    panels = drawing.new_canvas(drawing.FULL, 3.2).subplots(1, 2, sharey=True)
    for axes, (order, (short, long)) in zip(panels, ORDERS.items(), strict=True):
        curves(axes, scores[scores["order"] == order], "removed", "value", "name")
        axes.set_xlabel("Features removed")
        axes.set_title(f"{long} ({short})", loc="left", fontsize=9)
    panels[0].set_ylabel(metric)
    panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    note = f"{words.capital(over_splits(scores))}. {READING}"
    yield drawing.finish(panels[0], "removal", "Retraining without features", note)
    yield from tables(experiment)


def tables(experiment: Experiment) -> Iterator[Table]:
    scores, metric = _scores(experiment)
    scores["Order"] = scores["order"].map(lambda order: ORDERS[order][0])
    frame = means_and_stds(scores, ["Order", "removed"], "name", "value").reset_index()
    note = f"{metric} after removing features, {over_splits(scores)}. {READING}"
    frame = frame.rename(columns={"removed": "Features removed"})
    yield Table("removal", "MoRF and LeRF", frame, note, folded=True)
    if len(agreement := experiment.table("studies/removal_agreement")):
        yield agreement_table(agreement, "removal_agreement")


def _scores(experiment: Experiment) -> tuple[pd.DataFrame, str]:
    """Return the scores and the name of their metric: accuracy, as in the paper, or else the primary one."""
    metric = "accuracy" if experiment.task.has_classes else experiment.metric
    scores = experiment.table("studies/removal")
    scores = scores[scores["metric"] == metric]
    return scores.assign(name=ranking_names(scores)), words.metric_title(metric)
