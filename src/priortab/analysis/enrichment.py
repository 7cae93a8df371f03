"""Gene sets that hold more of a model's top genes than chance would give."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from priortab.analysis.importance import top_size
from priortab.evaluation.comparison import learned_from_features
from priortab.priors.masks import measured_sets

MIN_SIZE, MAX_SIZE = 5, 500
COLUMNS = ["model", "library", "gene_set", "size", "overlap", "p_value", "adjusted_p_value", "genes"]

GeneSets = Mapping[str, Sequence[str]]


def enrich(top: list[str], background: list[str], gene_sets: GeneSets) -> pd.DataFrame:
    """Hypergeometric tests of the sets with a top gene, corrected over all sets of an eligible size."""
    eligible = measured_sets(gene_sets, background, MIN_SIZE, MAX_SIZE)
    # gseapy changes the case of names that look like mouse genes, so it is given positions instead.
    position = {gene: index for index, gene in enumerate(background)}
    chosen = {position[gene] for gene in top}
    touched = {
        name: [f"G{gene}" for gene in genes] for name, genes in eligible.items() if chosen.intersection(genes)
    }
    if not touched:
        return pd.DataFrame(columns=COLUMNS[2:])
    # These take a second to import, and many jobs have nothing to test.
    import gseapy
    from scipy.stats import false_discovery_control

    universe = [f"G{gene}" for gene in range(len(background))]
    tests = gseapy.enrich(
        [f"G{gene}" for gene in chosen], touched, background=universe, outdir=None, no_plot=True, cutoff=1
    ).results
    hits = [[background[gene] for gene in eligible[name] if gene in chosen] for name in tests["Term"]]
    p_values = np.r_[tests["P-value"].clip(0, 1), np.ones(len(eligible) - len(tests))]
    table = pd.DataFrame(
        {
            "gene_set": tests["Term"],
            "size": [len(eligible[name]) for name in tests["Term"]],
            "overlap": [len(genes) for genes in hits],
            "p_value": p_values[: len(tests)],
            "adjusted_p_value": false_discovery_control(p_values)[: len(tests)],
            "genes": [", ".join(genes) for genes in hits],
        }
    )
    return table.sort_values(["p_value", "gene_set"], ignore_index=True)


def enrich_rankings(
    importance: pd.DataFrame, comparison: pd.DataFrame, libraries: Mapping[str, GeneSets]
) -> pd.DataFrame:
    """For each model that was shown to learn from the features.

    Genes that are expressed together rise in a ranking together, even by chance, and they share pathways. So the
    top genes of a model that has learned nothing can look enriched, and are not tested.
    """
    proven, tables = learned_from_features(comparison), []
    for model, ranking in importance[importance["gene"] != ""].groupby("model", sort=False):
        genes = ranking.drop_duplicates("gene")
        top = genes.head(top_size(len(genes))).query("excess > 0")["gene"].tolist()
        for library, gene_sets in libraries.items() if model in proven else ():
            tables.append(enrich(top, genes["gene"].tolist(), gene_sets).assign(model=model, library=library))
    tables = [table for table in tables if len(table)]
    return pd.concat(tables, ignore_index=True)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
