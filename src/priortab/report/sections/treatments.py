"""Scores and genes for each drug, and each sample's most promising and unusually good drugs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.analysis.significance import MAX_FDR
from priortab.report import drawing
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.decisions import figures, percent, pick_outcome, points, with_interval
from priortab.report.drawing import BLUE, HALF, ORANGE
from priortab.report.results import Experiment
from priortab.report.signal import why_unusable
from priortab.report.words import capital, feature_noun, outcome

MAX_BARS = 25
MAX_ROWS = 60
MAX_GENES = 4  # in each direction
RANKS = 3


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not experiment.is_screen or len(experiment.classes) > 2:
        return
    model, scores = experiment.best, experiment.table("treatments")
    scored = scores[(scores["model"] == model) & (scores["prior"] != "shuffled")]
    scored = scored.sort_values("pearson", ascending=False)
    predictions = experiment.predictions(model)
    # Ranks compare one split's predictions, so each sample keeps the first split that held it out.
    predictions = predictions[predictions["split"] == predictions.groupby("sample")["split"].transform("min")]
    if model != "naive" and not (experiment.beats(model, "naive") or experiment.clearly_predicts(model)):
        yield Text(
            f"{model} was not shown to beat naive, so its order of treatments may say nothing about the "
            "particular sample.",
            "warning",
        )
    if len(picks := experiment.best_rows("picks")):
        yield _picks(picks, experiment)
    if scored["pearson"].notna().any():
        yield _correlations(scored.dropna(subset="pearson"), model)
    if experiment.task.is_continuous:
        yield _one_sample(predictions, outcome(experiment))
        naive = scores[scores["model"] == "naive"].set_index("treatment")["rmse"]
        frame = scored[["treatment", "samples", "pearson", "rmse"]].assign(
            naive=scored["treatment"].map(naive)
        )
        frame.columns = ["Treatment", "Held-out samples a split", "Pearson", "RMSE", "RMSE of naive"]
        note = "Averaged over splits and seeds. With a handful of samples a split, one drug's score is mostly noise."
        yield Table("treatments", f"Scores of {model} for each treatment", frame, note, folded=True)
    yield _ranked(predictions, experiment)
    if len(selective := experiment.best_rows("selective_treatments")) and not why_unusable(experiment):
        yield _selective(selective, experiment)
    if len(genes := experiment.table("treatment_genes")):
        yield _genes(genes, experiment)


def _genes(genes: pd.DataFrame, experiment: Experiment) -> Table:
    """Tabulate each treatment's genes, with the strongest evidence first."""
    by_treatment = genes.groupby("treatment", sort=False)
    frame = pd.DataFrame(
        {"Found": by_treatment["significant"].first(), "Lowest FDR": by_treatment["fdr"].min()}
    )
    top = genes[genes["fdr"] < MAX_FDR].groupby(["treatment", "direction"]).head(MAX_GENES)
    for direction in ("higher", "lower"):
        names = top[top["direction"] == direction].groupby("treatment")["gene"].agg(", ".join)
        frame[direction.capitalize()] = names.reindex(frame.index)
    classes, noun = experiment.classes, feature_noun(experiment)
    where = experiment.wording.rising.format(
        outcome=outcome(experiment), positive=classes[1] if classes else ""
    )
    surviving = genes["treatment"][genes["fdr_overall"] < MAX_FDR].nunique()
    note = (
        f"Each {noun} is higher or lower {where}, and was found at a false discovery rate (FDR) of {MAX_FDR:.0%}: "
        "of a treatment's findings, about that share are chance. Corrected for trying all treatments too, "
        f"{surviving:,} of {len(frame):,} keep a {noun}. More are in {experiment.place.format('treatment_genes')}."
    )
    frame = (
        frame.sort_values("Lowest FDR", kind="stable").head(MAX_ROWS).rename_axis("Treatment").reset_index()
    )
    return Table(
        "treatment_genes",
        f"{capital(noun)}s for each treatment",
        frame,
        note,
        folded=True,
        lists_genes=True,
        data=genes,
    )


def _picks(picks: pd.DataFrame, experiment: Experiment) -> Table:
    is_value = experiment.task.is_continuous
    measures = {
        "outcome": (
            capital(pick_outcome(experiment)),
            *((figures, figures) if is_value else (percent, points)),
        ),
        "best_treatment": ("No tested treatment did better", percent, points),
    }
    lines = [
        (name, level(line["value"]), level(line["baseline"]), with_interval(line, "gain", change))
        for _, line in picks[picks["measure"].isin(measures)].iterrows()
        for name, level, change in [measures[line["measure"]]]
    ]
    frame = pd.DataFrame(lines, columns=["Measure", "Top pick", "Most potent", "Gain (95% interval)"])
    note = (
        f"For {picks['samples'].iloc[0]:,} held-out samples, among the treatments that each was tested with. The most "
        "potent is the best on average in the training rows, and takes no omics to choose. A gain above 0 favours the "
        "model."
    )
    return Table("picks", f"The top pick of {experiment.best}, against one treatment for all", frame, note)


def _selective(table: pd.DataFrame, experiment: Experiment) -> Table:
    """Tabulate each sample's most selective treatment, with the strongest predictions first."""
    firsts = table[table["rank"] == 1].nlargest(MAX_ROWS, "selectivity")
    frame = firsts[["sample", "treatment", "selectivity", "observed_selectivity"]].dropna(axis=1, how="all")
    frame = frame.rename(columns={"selectivity": "predicted", "observed_selectivity": "observed"})
    note = (
        "How much better the treatment does for this sample than for the average training sample, in "
        f"{experiment.wording.selectivity_unit}. A weak or toxic drug can stand out so, as its potency is taken away. "
    )
    for _, line in experiment.best_rows("picks").query("measure == 'selectivity'").iterrows():
        seen = with_interval(line, "gain", figures)
        note += f"Over all samples, the first choice was observed at {seen}, where 0 is chance. "
    note += f"Up to three for every sample are in {experiment.place.format('selective_treatments')}."
    title = f"Unusually good treatments, by {experiment.best}"
    frame = frame.rename(columns=str.capitalize)
    return Table("selective_treatments", title, frame, note, folded=True, data=table)


def _correlations(scores: pd.DataFrame, model: str) -> Figure:
    axes = drawing.new_axes(HALF, drawing.rows_height(MAX_BARS, 0.15))
    if len(scores) <= MAX_BARS:
        axes.barh(range(len(scores)), scores["pearson"], height=0.6, color=BLUE)
        drawing.name_rows(axes, scores["treatment"], 26)
    else:
        axes.hist(scores["pearson"], bins=30, range=(-1, 1), color=BLUE, edgecolor="white")
        axes.set_ylabel("Treatments")
    axes.axvline(0, **drawing.GUIDE)
    axes.set_xlabel("Pearson, across held-out samples")
    note = (
        f"{(scores['pearson'] > 0).sum():,} of {len(scores):,} are above 0. Treatments share their samples, "
        "so they rise and fall together: this count is no test."
    )
    return drawing.finish(axes, "treatments", f"How well {model} predicts each treatment", note)


def _one_sample(predictions: pd.DataFrame, target: str) -> Figure:
    sample = predictions.groupby("sample").size().idxmax()
    rows = predictions[predictions["sample"] == sample].sort_values("rank")
    shown, axes = rows.head(MAX_BARS), drawing.new_axes(HALF, drawing.rows_height(MAX_BARS, 0.15))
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
    rows = predictions[predictions["sample"].isin(samples[:MAX_ROWS])].sort_values(["sample", "rank"])
    once = rows.drop_duplicates(["sample", "treatment"])  # survival keeps replicates as rows
    frame = once.groupby("sample").head(RANKS)[["sample", "rank", "treatment", "predicted", "observed"]]
    note = (
        f"For {min(len(samples), MAX_ROWS)} of {len(samples):,} samples. Every rank is in "
        f"{experiment.place.format('predictions')}."
    )
    title = f"Each sample's {RANKS} most promising treatments, by {experiment.best}"
    whole = predictions.sort_values(["sample", "rank"])[list(frame)]
    return Table(
        "ranked_treatments", title, frame.rename(columns=str.capitalize), note, folded=True, data=whole
    )
