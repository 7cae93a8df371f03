"""The search box for genes."""

from typing import Any, TypedDict

import pandas as pd

from priortab.data.features import shown_names
from priortab.report import gene_words, words
from priortab.report.blocks import Lookup
from priortab.report.downloads import pack_json
from priortab.report.gene_names import has_gene_names
from priortab.report.gene_plots import gene_plots
from priortab.report.results import Experiment


class Absences(TypedDict):
    absent: list[tuple[str, str]]  # each reason, with its features' names
    renamed: str
    unless: str  # a clause on the dropped features whose names were not kept


def gene_lookup(experiment: Experiment) -> Lookup:
    """Pack what templates/gene_lookup.js needs to answer for any gene."""
    genes, noun = experiment.genes, words.feature_noun(experiment)
    has_panel = experiment.has_signature and not gene_words.why_no_panel(experiment)
    data: dict[str, Any] = {
        "names": genes["gene"].tolist(),
        "human": genes["human_gene"].tolist() if "human_gene" in genes else None,
        "hasDictionary": has_gene_names(experiment),
        "directions": "".join(genes["direction"].str[0].where(gene_words.is_confirmed(experiment), "?")),
        "unconfirmed": gene_words.why_unconfirmed(experiment) or f"it misses {gene_words.RATE}",
        "effect": _two_figures(genes.get("hazard_ratio", genes["effect"])),
        "fdr": _two_figures(genes["fdr"]),
        "stability": (100 * genes["stability"]).round().astype(int).tolist(),
        "direction": gene_words.direction(experiment),
        "hasClassGenes": experiment.has_class_genes,
        "measure": gene_words.effect(experiment)[0],
        "signature": experiment.signature.query("term == 'gene'")["gene"].tolist() if has_panel else [],
        "adjustments": words.joined(gene_words.adjustments(experiment), 6),
        "plots": gene_plots(experiment),
        **_absences(experiment),
    }
    several = {"modality": experiment.has_modalities, "contrast": experiment.gene_tests["contrasts"] > 1}
    for column, is_shown in several.items():
        codes, levels = pd.factorize(genes[column])
        data[column] = {"codes": codes.tolist(), "levels": list(levels)} if is_shown else None
    hint = "Symbols, aliases or IDs" if has_gene_names(experiment) else "One name, or several"
    return Lookup("genes", f"Look up any {noun}", hint, pack_json(data))


def _absences(experiment: Experiment) -> Absences:
    """List the features that were read but are not in the gene list under that name, with the reasons."""
    features, account = experiment.features, experiment.account.query("what == 'features'")
    dropped, mapped = (account[account["action"] == action] for action in ("dropped", "mapped"))
    untested = shown_names(features[~features["feature"].isin(experiment.genes["feature"])])
    reason = "cannot be tested, as it does not vary between the samples that are compared"
    absent = [(f"was measured, but {reason}", ", ".join(untested))]
    absent += [
        (f"was measured, but dropped: {line.reason}", line.names)
        for line in dropped.itertuples()
        if line.names
    ]
    unnamed, unless = dropped[dropped["names"] == ""], ""
    if len(unnamed):
        unless = f", unless among the {unnamed['count'].sum():,} dropped ({'; '.join(unnamed['reason'])})"
    return {"absent": absent, "renamed": ", ".join(mapped["names"][mapped["names"] != ""]), "unless": unless}


def _two_figures(values: pd.Series) -> str:
    return " ".join(f"{value:.2g}" for value in values)
