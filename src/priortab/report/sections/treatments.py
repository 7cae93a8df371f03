"""Scores and genes for each drug, and each sample's most promising and unusually good drugs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.evaluation.decisions.treatments import CHANCE
from priortab.evaluation.significance import MAX_FDR
from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, Table, Text, number
from priortab.report.decisions import figures, percent, pick_outcome, points, with_interval
from priortab.report.drawing import BLUE, HALF, ORANGE
from priortab.report.results import Experiment
from priortab.report.signal import why_unusable
from priortab.report.words import capital, feature_noun, outcome

MAX_BARS = 25
MAX_ROWS, MAX_SAMPLES = 1000, 2000
MAX_DOWNLOADED = 20_000  # ranks, over all samples
MAX_GENES = 4  # in each direction
CHOICES = ("First", "Second", "Third")
VERDICTS = {
    "better": Text("predicted", "better"),
    "no gain": Text("not predicted", "plain"),
    "unclear": Text("unclear", "unclear"),
    "too few": Text("too few to judge", "unclear"),
}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not experiment.is_screen:
        return
    model = experiment.best
    if len(verdicts := _verdicts(experiment)):
        yield from _scores(verdicts, experiment)
    if len(experiment.classes) > 2:
        return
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
    if experiment.task.is_continuous:
        yield _one_sample(predictions, outcome(experiment))
    yield _ranked(predictions, experiment)
    if len(selective := experiment.best_rows("selective_treatments")) and not why_unusable(experiment):
        yield _selective(selective, experiment)
    if len(genes := experiment.table("treatment_genes")):
        yield _genes(genes, experiment)


def _verdicts(experiment: Experiment) -> pd.DataFrame:
    """Return each treatment's score, the best first. Without a usable signal, none counts as predicted."""
    table = experiment.best_rows("treatment_verdicts").sort_values("value", ascending=False)
    if why_unusable(experiment):
        return table.replace({"verdict": {"better": "unclear"}})
    return table


def _scores(table: pd.DataFrame, experiment: Experiment) -> Iterator[Block]:
    model, metric = experiment.best, table["metric"].iloc[0]
    name, found = (
        "Pearson" if experiment.task.is_continuous else words.metric_name(metric),
        table.query("verdict == 'better'"),
    )
    if reason := why_unusable(experiment):
        yield Text(f"No treatment counts as predicted, as {reason}.")
    else:
        names = f": {words.joined(found['treatment'], 8)}" if len(found) else ""
        yield Text(
            f"The response to {len(found):,} of {len(table):,} treatments is predicted better than chance{names}."
        )
    frame = pd.DataFrame({"Treatment": table["treatment"], "Held-out samples": table["samples"]})
    # Series.apply would turn the cells into plain text, without their numbers.
    frame[f"{name} (95% interval)"] = pd.Series(
        [with_interval(line, form=number) for _, line in table.iterrows()], table.index, object
    )
    frame["FDR"], frame["Verdict"] = table["fdr"], table["verdict"].map(VERDICTS)
    if experiment.task.is_continuous:
        errors = (
            experiment.table("treatments")
            .query("prior != 'shuffled'")
            .groupby(["model", "treatment"])["rmse"]
            .first()
        )
        for heading, each in {"RMSE": model, "RMSE of naive": "naive"}.items():
            frame[heading] = table["treatment"].map(errors[each])
    note = (
        f"Each held-out sample counts once, and is compared only within its split; {CHANCE[metric]:g} is chance. "
        f"“Predicted” passes a false discovery rate (FDR) of {MAX_FDR:.0%} over all treatments, and “not predicted” "
        "has its whole interval too low to matter."
    )
    yield Table(
        "treatments", f"Scores of {model} for each treatment", frame, note, folded=len(frame) > MAX_BARS
    )
    if table["value"].notna().any():
        yield _intervals(table.dropna(subset="value"), name, model)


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
    firsts = table[table["rank"] == 1].nlargest(MAX_SAMPLES, "selectivity")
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


def _intervals(table: pd.DataFrame, metric_name: str, model: str) -> Figure:
    height = drawing.rows_height(int(np.clip(len(table), 8, MAX_BARS)), 0.15)
    axes, places = drawing.new_axes(HALF, height), np.arange(len(table))
    colours, is_named = np.where(table["verdict"] == "better", BLUE, drawing.GREY), len(table) <= MAX_BARS
    axes.hlines(places, table["low"], table["high"], list(colours), linewidth=1.2 if is_named else 0.4)
    axes.scatter(table["value"], places, 18 if is_named else 3, list(colours))
    if is_named:
        drawing.name_rows(axes, table["treatment"], 26)
    else:
        axes.set(ylim=(len(table), -1), ylabel="Treatments, the best first")
    axes.axvline(CHANCE[table["metric"].iloc[0]], **drawing.GUIDE)
    axes.set_xlabel(f"{metric_name}, across held-out samples")
    note = "With 95% intervals. Blue treatments are predicted better than chance, which is the dashed line."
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
    """Tabulate each sample's first choices, in a row."""
    whole = predictions.sort_values(["sample", "rank"])[
        ["sample", "rank", "treatment", "predicted", "observed"]
    ]
    once = whole.drop_duplicates(["sample", "treatment"])  # survival keeps replicates as rows
    top = once.assign(place=once.groupby("sample").cumcount()).query(f"place < {len(CHOICES)}")
    frame = top.pivot(index="sample", columns="place", values="treatment").rename(
        columns=dict(enumerate(CHOICES))
    )
    note = (
        f"For {min(len(frame), MAX_SAMPLES):,} of {len(frame):,} samples. The search box under Samples gives what was "
        f"predicted and observed, and every rank is in {experiment.place.format('predictions')}."
    )
    if len(whole) > MAX_DOWNLOADED:
        each = max(MAX_DOWNLOADED // len(frame), len(CHOICES))
        whole, note = (
            whole.groupby("sample").head(each),
            f"{note} The download has each sample's first {each}.",
        )
    title = f"Each sample's most promising treatments, by {experiment.best}"
    frame = frame.head(MAX_SAMPLES).rename_axis("Sample").reset_index()
    return Table("ranked_treatments", title, frame, note, folded=True, data=whole)
