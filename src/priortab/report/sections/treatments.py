"""Scores for each drug, and each sample's drugs in order of predicted response."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.report import drawing
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.drawing import BLUE, GREY, HALF, ORANGE
from priortab.report.results import Experiment

MOST_BARS = 25
MOST_SAMPLES = 60
RANKS = 3


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not experiment.summary["treatments"] or len(experiment.summary["classes"]) > 2:
        return
    model, scores = experiment.best, experiment.table("treatments")
    own = scores[(scores["model"] == model) & (scores["prior"] != "shuffled")]
    own = own.sort_values("pearson", ascending=False)
    predictions = experiment.predictions(model)
    # Ranks compare one split's predictions, so each sample keeps the first split that held it out.
    predictions = predictions[predictions["split"] == predictions.groupby("sample")["split"].transform("min")]
    if model != "naive" and not experiment.beats(model, "naive"):
        yield Text(
            f"{model} was not shown to beat naive, so its order of treatments may say nothing about the "
            "particular sample.",
            "warning",
        )
    if own["pearson"].notna().any():
        yield _correlations(own.dropna(subset="pearson"), model)
    if experiment.protocol["task"] == "regression":
        yield _one_sample(predictions, experiment.protocol["target"])
        naive = scores[scores["model"] == "naive"].set_index("treatment")["rmse"]
        frame = own[["treatment", "samples", "pearson", "rmse"]].assign(naive=own["treatment"].map(naive))
        frame.columns = ["Treatment", "Held-out samples a split", "Pearson", "RMSE", "RMSE of naive"]
        note = "Averaged over splits and seeds. With a handful of samples a split, one drug's score is mostly noise."
        yield Table("treatments", f"Scores of {model} for each treatment", frame, note, folded=True)
    yield _ranked(predictions, experiment)


def _correlations(scores: pd.DataFrame, model: str) -> Figure:
    axes = drawing.new_axes(HALF, drawing.rows_height(MOST_BARS, 0.15))
    if len(scores) <= MOST_BARS:
        axes.barh(range(len(scores)), scores["pearson"], height=0.6, color=BLUE)
        drawing.name_rows(axes, scores["treatment"], 26)
    else:
        axes.hist(scores["pearson"], bins=30, range=(-1, 1), color=BLUE, edgecolor="white")
        axes.set_ylabel("Treatments")
    axes.axvline(0, color=GREY, linestyle="--", linewidth=0.8)
    axes.set_xlabel("Pearson, across held-out samples")
    note = (
        f"{(scores['pearson'] > 0).sum():,} of {len(scores):,} are above 0. Treatments share their samples, "
        "so they rise and fall together: this count is no test."
    )
    return drawing.finish(axes, "treatments", f"How well {model} predicts each treatment", note)


def _one_sample(predictions: pd.DataFrame, target: str) -> Figure:
    sample = predictions.groupby("sample").size().idxmax()
    rows = predictions[predictions["sample"] == sample].sort_values("rank")
    shown, axes = rows.head(MOST_BARS), drawing.new_axes(HALF, drawing.rows_height(MOST_BARS, 0.15))
    places = np.arange(len(shown))
    axes.hlines(places, shown["predicted"], shown["observed"], color=drawing.FAINT, linewidth=1.5)
    axes.plot(shown["predicted"], places, "o", color=BLUE, ms=5, label="predicted")
    axes.plot(shown["observed"], places, "D", color=ORANGE, ms=4, label="observed")
    drawing.name_rows(axes, shown["treatment"], 26)
    drawing.legend_above(axes)
    axes.set_xlabel(drawing.short(target))
    note = (
        f"The first {len(shown)} of {len(rows):,}, most promising on top. This sample is shown because it has the "
        "most held-out treatments, not for its fit."
    )
    return drawing.finish(axes, "ranked_treatments", f"Treatments ranked for {sample}", note)


def _ranked(predictions: pd.DataFrame, experiment: Experiment) -> Table:
    samples = sorted(predictions["sample"].unique())
    rows = predictions[predictions["sample"].isin(samples[:MOST_SAMPLES])].sort_values(["sample", "rank"])
    once = rows.drop_duplicates(["sample", "treatment"])  # survival keeps replicates as rows
    frame = once.groupby("sample").head(RANKS)[["sample", "rank", "treatment", "predicted", "observed"]]
    note = (
        f"For {min(len(samples), MOST_SAMPLES)} of {len(samples):,} samples. Every rank is in "
        f"{experiment.place.format('predictions')}."
    )
    title = f"Each sample's {RANKS} most promising treatments, by {experiment.best}"
    return Table("ranked_treatments", title, frame.rename(columns=str.capitalize), note, folded=True)
