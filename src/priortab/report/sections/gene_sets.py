"""Gene sets that are enriched among the top genes, and the pathway units that a network leans on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.analysis.enrichment import GENE_LIST, MAX_SIZE, MIN_SIZE
from priortab.analysis.significance import MAX_FDR
from priortab.report import drawing, words
from priortab.report.blocks import Block, Figure, Table, Text
from priortab.report.gene_words import RATE, noise_warning, why_unconfirmed
from priortab.report.results import Experiment

DRAWN, LISTED = 12, 25


def blocks(experiment: Experiment) -> Iterator[Block]:
    if experiment.protocol["enrichment"]:
        yield from _enrichment(experiment)
    units = experiment.table("gene_set_importance")
    units = units[(units["rank"] <= LISTED) & (units["excess"] > 0)]
    if len(units):
        frame = units[["model", "rank", "gene_set", "score", "stability"]]
        note = "These models have a unit for each gene set. Scores and stability are as for their genes."
        note += noise_warning(experiment, units["model"].unique())
        yield Table("pathway_units", "Gene sets that the models lean on", _titled(frame), note, folded=True)


def _enrichment(experiment: Experiment) -> Iterator[Block]:
    if reason := why_unconfirmed(experiment):
        yield Text(
            f"No enrichment is given, as {reason}. Genes that are expressed together rise in "
            "a ranking together, so even a ranking of noise can look enriched."
        )
        return
    libraries = experiment.table("enrichment_libraries").set_index("library")["testable"]
    libraries = libraries.rename(lambda name: words.library_title(experiment, name))
    if unfit := libraries.index[libraries == 0].tolist():
        yield Text(
            f"Nothing was tested against {words.joined(unfit)}: no set has {MIN_SIZE} to {MAX_SIZE} of the measured "
            "genes. Check that the sets use the same identifiers and species as the matrix.",
            "warning",
        )
    if not libraries.any():
        return
    table = experiment.table("enrichment").sort_values(["adjusted_p_value", "p_value"])
    found = table[table["adjusted_p_value"] <= MAX_FDR]
    found = found[found["model"] == GENE_LIST].drop(columns=["model", "p_value"])
    yield Text(
        f"A set is enriched if it holds more of the top genes than chance would give. Of those in "
        f"{words.joined(libraries.index[libraries > 0])}, {len(found) or 'none'} "
        f"{'are' if len(found) > 1 else 'is'} enriched at {RATE}."
    )
    if len(found):
        yield _figure(found.head(DRAWN))
        note = (
            f"Every test, also of each model's own top genes, is in {experiment.place.format('enrichment')}."
        )
        yield Table("enrichment", "Enriched gene sets", _titled(found.head(LISTED)), note, folded=True)


def _titled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.rename(columns=lambda name: name.replace("_", " ").capitalize())


def _figure(found: pd.DataFrame) -> Figure:
    axes = drawing.new_axes(drawing.FULL, drawing.rows_height(len(found), 0.2))
    strength = -np.log10(found["adjusted_p_value"].clip(lower=1e-300))
    bars = axes.barh(range(len(found)), strength, height=0.62, color=drawing.BLUE)
    shares = [f"{line.overlap} of {line.size}" for line in found.itertuples()]
    axes.bar_label(bars, shares, padding=3, fontsize=8)
    axes.axvline(-np.log10(MAX_FDR), **drawing.GUIDE)
    drawing.name_rows(axes, found["gene_set"], 70)
    axes.margins(x=0.12)
    axes.set_xlabel("-log10 of the adjusted p-value")
    note = "Labels give how many of a set's measured genes are top genes. Related sets share genes, so come in runs."
    note += f" The dashed line is {RATE}."
    return drawing.finish(axes, "enrichment", "Sets enriched among the top genes", note)
