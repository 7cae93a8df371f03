"""The gene sets that go with the outcome: their effects, running sums and activity in each sample."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.analysis.pathways.leaders import MAPPED
from priortab.analysis.pathways.sets import KEYS, MAX_SIZE, MIN_SIZE
from priortab.analysis.pathways.table import leading_sets
from priortab.report import drawing, gene_words, pathway_words, words
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.heat_map import draw_heat_map
from priortab.report.results import Experiment

LISTED = 40
NAME_LENGTH = 38
CURVES_PER_ROW = 3
COLOURS = {"higher": drawing.VERMILION, "lower": drawing.BLUE}


def blocks(experiment: Experiment) -> Iterator[Block]:
    if not (libraries := experiment.protocol["enrichment"]):
        return
    tested = set(experiment.pathways["library"])
    titles = {name: words.library_title(experiment, name) for name in libraries}
    if unfit := [title for name, title in titles.items() if name not in tested]:
        yield Text(
            f"Nothing was tested against {words.joined(unfit)}: no set has {MIN_SIZE} to {MAX_SIZE} measured genes "
            "that vary. Check that the sets use the same identifiers and species as the matrix.",
            "warning",
        )
    if not tested:
        return
    text = (
        f"Each set of {words.joined(title for name, title in titles.items() if name in tested)} was compared with "
        f"{words.outcome(experiment)} by the mean z-score of all its genes"
        f"{' in ' + experiment.pathways['modality'].iloc[0] if experiment.has_modalities else ''}"
        f"{gene_words.design(experiment)}."
    )
    if reason := pathway_words.why_unconfirmed(experiment):
        yield Text(f"{text} No set is named, as {reason}.")
        return
    yield Text(f"{text} {pathway_words.counts(experiment)}")
    leaders = leading_sets(experiment.pathways).head(LISTED)
    yield _effects(experiment, leaders.head(MAPPED))
    yield _activity(experiment, leaders.head(MAPPED))
    yield _running_sums(experiment, leaders)
    yield _table(experiment, leaders, titles)


def _labels(experiment: Experiment, sets: pd.DataFrame, most: int = NAME_LENGTH) -> list[str]:
    """Shorten the sets' names, and add each one's class or treatment if there are several."""
    if experiment.gene_tests["contrasts"] == 1:
        return [drawing.short(pathway_words.title(name), most) for name in sets["gene_set"]]
    endings = [f" ({drawing.short(contrast, 14)})" for contrast in sets["contrast"]]
    pairs = zip(sets["gene_set"], endings, strict=True)
    return [drawing.short(pathway_words.title(name), most - len(ending)) + ending for name, ending in pairs]


def _by_effect(leaders: pd.DataFrame) -> pd.DataFrame:
    return leaders.sort_values(["contrast", "effect"], ascending=[True, False])


def _height(leaders: pd.DataFrame) -> float:
    return max(drawing.rows_height(len(leaders), 0.17), 2.5)


def _effects(experiment: Experiment, leaders: pd.DataFrame) -> Figure:
    leaders, (heading, meaning) = _by_effect(leaders), pathway_words.effect(experiment)
    axes = drawing.new_axes(drawing.HALF, _height(leaders))
    colours = leaders["direction"].map(COLOURS)
    filled = colours.where(leaders["stands_out"], "white")
    axes.barh(range(len(leaders)), leaders["effect"], 0.62, color=filled, edgecolor=colours, linewidth=0.8)
    axes.axvline(0, color=drawing.GREY, linewidth=0.6)
    drawing.name_rows(axes, _labels(experiment, leaders), NAME_LENGTH)
    axes.tick_params(axis="y", labelsize=7)
    axes.set_xlabel(heading)
    note = f"A bar is {meaning}; to the right is higher {gene_words.direction(experiment)}."
    if not leaders["stands_out"].all():
        note += " An open bar does not stand out from the shift that all genes share."
    return drawing.finish(axes, "pathways", "The clearest gene sets", note)


def _activity(experiment: Experiment, leaders: pd.DataFrame) -> Figure:
    leaders, values = _by_effect(leaders), experiment.table("top_pathway_activity")
    samples = values.drop_duplicates("sample")
    z = values.pivot(index=KEYS, columns="sample", values="z")
    z = z.loc[pd.MultiIndex.from_frame(leaders[KEYS]), samples["sample"]]
    axes = drawing.new_axes(drawing.HALF, _height(leaders))
    note = "These are ssGSEA scores of sets that were picked on these samples."
    note += draw_heat_map(axes, experiment, z.set_axis(_labels(experiment, leaders, 32)), samples["outcome"])
    return drawing.finish(axes, "pathway_activity", "Their activity in each sample", note)


def _running_sums(experiment: Experiment, leaders: pd.DataFrame) -> Figure:
    curves = experiment.table("pathway_curves").groupby(KEYS, sort=False)
    leaders = leaders.head(len(curves))
    rows = -(-len(leaders) // CURVES_PER_ROW)
    canvas = drawing.new_canvas(drawing.FULL, 0.35 + 1.45 * rows)
    labels = _labels(experiment, leaders, 52)
    for place, (line, label) in enumerate(zip(leaders.itertuples(), labels, strict=True), start=1):
        axes = canvas.add_subplot(rows, CURVES_PER_ROW, place)
        curve, colour = curves.get_group((line.library, line.gene_set)), COLOURS[line.direction]
        axes.axhline(0, **drawing.GUIDE)
        axes.plot(curve["rank"], curve["running_sum"], color=colour, linewidth=1.4)
        members, floor = curve["rank"][curve["gene"] != ""], curve["running_sum"].min() - 0.06
        ticks = np.tile(
            [floor, floor - 0.12, np.nan], len(members)
        )  # one path is far smaller than a line each
        axes.plot(members.repeat(3), ticks, color=drawing.INK, linewidth=0.4)
        axes.set_title(label, fontsize=8, loc="left")
        axes.locator_params(nbins=4)
        axes.tick_params(labelsize=8)
        axes.margins(x=0.01)
    canvas.supxlabel("Genes, from the highest correlation with the outcome to the lowest", fontsize=9)
    canvas.supylabel("Running sum", fontsize=9)
    note = (
        "The line steps up at each of a set's genes, marked below it, and drifts down between them. An early peak "
        "shows a higher set, and a late trough a lower one."
    )
    return drawing.finish(axes, "running_sums", "Where their genes lie among all genes", note)


def _table(experiment: Experiment, leaders: pd.DataFrame, titles: dict[str, str]) -> Table:
    heading, meaning = pathway_words.effect(experiment)
    found = pathway_words.discoveries(experiment)
    folded = found.groupby(["library", "folded_into"]).size()
    frame = pd.DataFrame(
        {
            "Gene set": leaders["gene_set"].map(pathway_words.title),
            "Library": leaders["library"].map(titles),
            "Direction": leaders["direction"],
        }
    )
    if experiment.gene_tests["contrasts"] > 1:
        frame["Treatment" if experiment.is_screen else "Class"] = leaders["contrast"]
    frame[heading], frame["FDR"] = leaders["effect"], leaders["fdr"]
    if "agree" in leaders:
        frame["Cohorts that agree"] = leaders["agree"].astype(str) + " of " + leaders["cohorts"].astype(str)
    frame["Stands out"] = np.where(leaders["stands_out"], "yes", "no")
    frame["Near-duplicates"] = [
        int(folded.get(key, 0)) for key in leaders[KEYS].itertuples(index=False, name=None)
    ]
    frame["Leading genes"] = leaders["leading_genes"]
    note = f"The effect is {meaning}. All sets are in {experiment.place.format('pathways')}."
    return Table("pathways", "Gene sets that go with the outcome", frame, note, folded=True, data=found)
