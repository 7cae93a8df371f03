"""Gene sets that are enriched among the top genes, and those that `joint` leans on."""

from collections.abc import Iterator

import pandas as pd

from priortab.analysis.enrichment import GENE_LIST
from priortab.evaluation.significance import MAX_FDR
from priortab.models.registry import MODELS
from priortab.report.blocks import Block, Table
from priortab.report.gene_words import RATE, noise_warning, why_unconfirmed
from priortab.report.results import Experiment

LISTED = 25


def blocks(experiment: Experiment) -> Iterator[Block]:
    if experiment.protocol["enrichment"]:
        yield from _enrichment(experiment)
    units = experiment.table("gene_set_importance")
    units = units[(units["rank"] <= LISTED) & (units["excess"] > 0)]
    networks = [name for name, variant in experiment.variants.items() if MODELS[variant.model].network]
    units = units[~units["model"].isin(networks)]  # they have a section of their own
    if len(units):
        frame = units[["model", "rank", "gene_set", "score", "stability"]]
        note = "These models have a unit for each gene set. Scores and stability are as for their genes."
        note += noise_warning(experiment, units["model"].unique())
        yield Table("pathway_units", "Gene sets that the models lean on", _titled(frame), note, folded=True)


def _enrichment(experiment: Experiment) -> Iterator[Block]:
    """Yield the enriched sets, unless the top genes may be noise: even that can look enriched."""
    if why_unconfirmed(experiment):
        return
    table = experiment.table("enrichment").sort_values(["adjusted_p_value", "p_value"])
    found = table[(table["adjusted_p_value"] <= MAX_FDR) & (table["model"] == GENE_LIST)]
    if len(found):
        note = (
            f"These hold more of the top genes than chance would give, at {RATE}. Every test, also of each model's "
            f"own top genes, is in {experiment.place.format('enrichment')}."
        )
        frame = _titled(found.drop(columns=["model", "p_value"]).head(LISTED))
        yield Table("enrichment", "Sets enriched among the top genes", frame, note, folded=True, data=found)


def _titled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.rename(columns=lambda name: name.replace("_", " ").capitalize())
