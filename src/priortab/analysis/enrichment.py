"""Gene sets that hold more of the top genes than chance would give."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from priortab.analysis.importance import top_size
from priortab.analysis.pathways.sets import MAX_SIZE, MIN_SIZE, gseapy_ids
from priortab.data.features import shown_names
from priortab.evaluation.comparison import learned_from_features
from priortab.evaluation.significance import MAX_FDR, false_discovery_rate
from priortab.priors.masks import measured_sets

GENE_LIST = "genes.tsv"  # in the column `model`, where no model can have this name
COLUMNS = ["model", "library", "gene_set", "size", "overlap", "p_value", "adjusted_p_value", "genes"]

GeneSets = Mapping[str, Sequence[str]]


def top_lists(
    genes: pd.DataFrame, importance: pd.DataFrame, comparison: pd.DataFrame
) -> dict[str, pd.Series]:
    """List the features that are more than noise: the gene list's, and those of each model that learned from them.

    Genes that are expressed together rise in a ranking together, even by chance, and they share pathways. So the
    top of a ranking of noise can look enriched, and is not tested.
    """
    ranked = importance[
        importance["model"].isin(learned_from_features(comparison)) & (importance["excess"] > 0)
    ]
    by_model = {model: lines["feature"] for model, lines in ranked.groupby("model", sort=False)}
    return {GENE_LIST: genes["feature"][genes["fdr"] <= MAX_FDR]} | by_model


def enrich_lists(
    lists: Mapping[str, pd.Series], features: pd.DataFrame, libraries: Mapping[str, GeneSets]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Test each list's top genes among all `features`, and count each library's testable sets."""
    known = features[features["gene"] != ""]
    gene_of = known.set_index("feature")["gene"]
    shown = dict(zip(known["gene"], shown_names(known), strict=True))
    background = sorted(shown)
    eligible = {name: measured_sets(sets, background, MIN_SIZE, MAX_SIZE) for name, sets in libraries.items()}
    names, tables = [shown[gene] for gene in background], []
    for model, listed in lists.items():
        top = listed.map(gene_of).dropna().drop_duplicates().head(top_size(len(background))).map(shown)
        tables += [
            enrich(top, names, sets).assign(model=model, library=name) for name, sets in eligible.items()
        ]
    tables = [table for table in tables if len(table)]
    tests = pd.concat(tables, ignore_index=True)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
    sizes = [(name, len(libraries[name]), len(sets)) for name, sets in eligible.items()]
    return tests, pd.DataFrame(sizes, columns=["library", "sets", "testable"])


def enrich(top: Sequence[str], background: list[str], sets: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Run gseapy's hypergeometric test of each set with a top gene. Sets hold positions in `background`."""
    chosen = set(np.flatnonzero(pd.Index(background).isin(top)).tolist())
    hits = {
        name: found for name, genes in sets.items() if (found := sorted(chosen.intersection(genes.tolist())))
    }
    if not hits:
        return pd.DataFrame(columns=COLUMNS[2:])
    import gseapy  # slow to import

    # Sets of one size and overlap have one p-value, and gseapy takes long over each set.
    counts = {name: (len(sets[name]), len(found)) for name, found in hits.items()}
    tested = {pair: name for name, pair in counts.items()}
    tests = gseapy.enrich(
        gseapy_ids(sorted(chosen)),
        {name: gseapy_ids(sets[name]) for name in tested.values()},
        background=gseapy_ids(range(len(background))),
        no_plot=True,
    )
    p_values = (
        tests.res2d.set_index("Term").loc[[tested[pair] for pair in counts.values()], "P-value"].to_numpy()
    )
    # gseapy corrects for the sets with a top gene alone, but all of them were tried.
    adjusted = false_discovery_rate(np.r_[p_values, np.ones(len(sets) - len(hits))])[: len(hits)]
    table = pd.DataFrame({"gene_set": list(hits), "p_value": p_values, "adjusted_p_value": adjusted})
    table[["size", "overlap"]] = list(counts.values())
    table["genes"] = [", ".join(background[gene] for gene in found) for found in hits.values()]
    return table.sort_values(["p_value", "gene_set"], ignore_index=True)[COLUMNS[2:]]
