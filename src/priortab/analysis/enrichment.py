"""Gene sets that hold more of a model's top genes than chance would give."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import betaln

from priortab.analysis.importance import top_size
from priortab.analysis.significance import false_discovery_rate
from priortab.evaluation.comparison import learned_from_features
from priortab.priors.masks import measured_sets

MIN_SIZE, MAX_SIZE = 5, 500
COLUMNS = ["model", "library", "gene_set", "size", "overlap", "p_value", "adjusted_p_value", "genes"]

GeneSets = Mapping[str, Sequence[str]]


def enrich_rankings(
    importance: pd.DataFrame, comparison: pd.DataFrame, libraries: Mapping[str, GeneSets]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tests of each model that learned from the features, and how many sets of each library are testable.

    Genes that are expressed together rise in a ranking together, even by chance, and they share pathways. So the
    top genes of a model that has learned nothing can look enriched, and are not tested.
    """
    ranked, proven = importance[importance["gene"] != ""], learned_from_features(comparison)
    background = sorted(set(ranked["gene"]))
    eligible = {name: measured_sets(sets, background, MIN_SIZE, MAX_SIZE) for name, sets in libraries.items()}
    tables = []
    for model, ranking in ranked[ranked["model"].isin(proven)].groupby("model", sort=False):
        top = ranking.drop_duplicates("gene").head(top_size(len(background))).query("excess > 0")["gene"]
        tables += [
            enrich(top, background, sets).assign(model=model, library=name) for name, sets in eligible.items()
        ]
    tables = [table for table in tables if len(table)]
    tests = pd.concat(tables, ignore_index=True)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
    sizes = [(name, len(libraries[name]), len(sets)) for name, sets in eligible.items()]
    return tests, pd.DataFrame(sizes, columns=["library", "sets", "testable"])


def enrich(top: Sequence[str], background: list[str], sets: Mapping[str, list[int]]) -> pd.DataFrame:
    """Hypergeometric tests of the sets with a top gene, corrected over all. Sets hold positions in `background`."""
    chosen = set(pd.Index(background).get_indexer(top))
    hits = {name: found for name, genes in sets.items() if (found := sorted(chosen.intersection(genes)))}
    if not hits:
        return pd.DataFrame(columns=COLUMNS[2:])
    size, overlap = np.array([(len(sets[name]), len(found)) for name, found in hits.items()]).T
    p_value = _upper_tail(overlap, size, len(chosen), len(background))
    table = pd.DataFrame({"gene_set": list(hits), "size": size, "overlap": overlap, "p_value": p_value})
    table["genes"] = [", ".join(background[gene] for gene in found) for found in hits.values()]
    table["adjusted_p_value"] = false_discovery_rate(p_value, len(sets))
    return table.sort_values(["p_value", "gene_set"], ignore_index=True)[COLUMNS[2:]]


def _upper_tail(overlap: np.ndarray, size: np.ndarray, drawn: int, total: int) -> np.ndarray:
    """The chance of so large an overlap. scipy.stats has it too, but takes a tenth of a small study to import."""

    def log_choices(count: np.ndarray | int, some: np.ndarray | int) -> np.ndarray:
        return -np.log1p(count) - betaln(some + 1, count - some + 1)

    hits = np.arange(drawn + 1)
    rows, columns = np.nonzero(
        (hits >= np.maximum(overlap, drawn + size - total)[:, None]) & (hits <= size[:, None])
    )
    logs = log_choices(size[rows], columns) + log_choices(total - size[rows], drawn - columns)
    return np.bincount(rows, np.exp(logs - log_choices(total, drawn)), len(size)).clip(0, 1)
