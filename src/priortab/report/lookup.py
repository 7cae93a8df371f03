"""All that a page needs to answer for any gene by itself, in about ten bytes a gene."""

import base64
import gzip
import json
from typing import Any

import pandas as pd

from priortab.data.features import shown_names
from priortab.report import gene_words, words
from priortab.report.blocks import Lookup
from priortab.report.results import Experiment


def gene_lookup(experiment: Experiment) -> Lookup:
    """Its keys are read by templates/lookup.js."""
    genes, noun = experiment.genes, words.feature_noun(experiment)
    features, account = experiment.features, experiment.account.query("what == 'features'")
    dropped, mapped = (account[account["action"] == action] for action in ("dropped", "mapped"))
    untested = shown_names(features[~features["feature"].isin(genes["feature"])])
    reason = "cannot be tested, as it does not vary between the samples that are compared"
    absent = [
        (f"was measured, but dropped: {line.reason}", line.names)
        for line in dropped.itertuples()
        if line.names
    ]
    unnamed = dropped[dropped["names"] == ""]
    missing = "is not in the matrix under that name"
    if len(unnamed):
        missing += f", unless among the {unnamed['count'].sum():,} dropped ({'; '.join(unnamed['reason'])})"
    if experiment.protocol["data"]["identifiers"] == "hgnc":
        missing += ". Genes go by their approved HGNC symbols, such as ERBB2 for HER2"
    data: dict[str, Any] = {
        "names": genes["gene"].tolist(),
        "directions": "".join(genes["direction"].str[0].where(gene_words.is_confirmed(experiment), "?")),
        "effect": _figures(genes.get("hazard_ratio", genes["effect"])),
        "fdr": _figures(genes["fdr"]),
        "stability": (100 * genes["stability"]).round().astype(int).tolist(),
        "absent": [(f"was measured, but {reason}", ", ".join(untested)), *absent],
        "renamed": ", ".join(mapped["names"][mapped["names"] != ""]),
        "missing": missing,
        "direction": gene_words.direction(experiment),
        "measure": gene_words.effect(experiment)[0],
        "signature": experiment.signature.query("term == 'gene'")["gene"].tolist()
        if experiment.has_signature and not gene_words.why_no_panel(experiment)
        else [],
    }
    several = {"modality": experiment.has_modalities, "contrast": experiment.gene_tests["contrasts"] > 1}
    for column, is_shown in several.items():
        codes, levels = pd.factorize(genes[column])
        data[column] = {"codes": codes.tolist(), "levels": list(levels)} if is_shown else None
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)
    return Lookup(f"Look up any {noun}", base64.b64encode(packed).decode())


def _figures(values: pd.Series) -> str:
    return " ".join(f"{value:.2g}" for value in values)
