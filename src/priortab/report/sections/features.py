"""The top genes, with how stable their places are."""

from collections.abc import Iterator

import pandas as pd

from priortab.analysis.importance import top_size
from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.drawing import BLUE, GREEN
from priortab.report.results import Experiment

DRAWN = 20
OF_OTHERS = 10


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not (ranked := experiment.rankings):
        if experiment.protocol["importance"] == []:
            yield Text(
                "Features were not ranked, because this experiment's importance setting lists no model."
            )
        return
    (lead, top), *others = ranked.items()
    noun, cut = words.feature_noun(experiment), top_size(experiment.summary["features"])
    yield Text(
        f"These {noun}s come from {lead}, the best-scoring model that ranks them. The score is a {noun}'s "
        "importance in excess of what it gets when the labels are shuffled, in standard deviations. Stability is "
        f"the share of fits that put it in the top {cut}. A {noun} that predicts need not be a cause."
    )
    if lead not in experiment.proven:
        rival = words.featureless(experiment)
        yield Text(f"{lead} was not shown to beat {rival}, so this ranking may be noise.", "warning")
    yield _figure(top.head(DRAWN), lead, noun)
    frame = _frame(top, noun).drop(columns="Model")
    if others:
        frame["Also in the top of"] = [
            ", ".join(model for model, rows in others if name in set(rows["name"][rows["rank"] <= cut]))
            for name in top["name"]
        ]
    note = f"The whole ranking is in {experiment.place.format('importance')}."
    yield Table("top_features", f"Top {noun}s of {lead}", frame, note, folded=True)
    if others:
        frame = _frame(pd.concat(rows.head(OF_OTHERS) for _, rows in others), noun)
        yield Table("top_features_of_others", f"Top {noun}s of the other models", frame, note, folded=True)


def _frame(top: pd.DataFrame, noun: str) -> pd.DataFrame:
    frame = top[["model", "rank", "name", "score", "stability"]].rename(columns={"name": noun})
    return frame.rename(columns=str.capitalize)


def _figure(top: pd.DataFrame, model: str, noun: str) -> Figure:
    canvas = drawing.new_canvas(drawing.FULL, drawing.rows_height(len(top), 0.17))
    score, stability = canvas.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    score.barh(range(len(top)), top["score"], height=0.62, color=BLUE)
    stability.barh(range(len(top)), 100 * top["stability"], height=0.62, color=GREEN)
    for axes in (stability, score):
        drawing.name_rows(axes, top["name"])
    score.set_xlabel("Score: excess over shuffled labels")
    stability.set(xlabel="Stability (% of fits)", xlim=(0, 100))
    return drawing.finish(score, "top_features", f"Top {noun}s of {model}")
