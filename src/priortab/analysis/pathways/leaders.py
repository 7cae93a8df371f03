"""What the report draws of the leading gene sets: their running sums, and their activity in each sample."""

import numpy as np
import pandas as pd

from priortab.analysis.pathways.activity import cohort_activity
from priortab.analysis.pathways.sets import KEYS, MeasuredSets, gseapy_ids
from priortab.analysis.pathways.table import gene_correlations, of_genes
from priortab.data.cohort import Cohort

CURVE_COLUMNS = [*KEYS, "rank", "gene", "running_sum"]
ACTIVITY_COLUMNS = [*KEYS, "sample", "outcome", "z"]
TRACED, MAPPED = 6, 15  # sets


def running_sums(cohort: Cohort, sets: MeasuredSets, leaders: pd.DataFrame) -> pd.DataFrame:
    """Trace GSEA's running sum down the genes, from the highest correlation with the outcome to the lowest.

    `leaders` are rows of `pathways`. Only the curves' corners are kept, and `gene` is empty at those of no member.
    """
    if leaders.empty:
        return pd.DataFrame(columns=CURVE_COLUMNS)
    sets = sets.named_in(leaders)
    correlations = gene_correlations(of_genes(cohort, sets), leaders["contrast"].unique().tolist())
    curves = [
        _running_sum(correlations[line.contrast].fillna(0).to_numpy(), sets.members(row), sets.names).assign(
            library=line.library, gene_set=line.gene_set
        )
        for row, line in enumerate(leaders.itertuples())
    ]
    return pd.concat(curves, ignore_index=True)[CURVE_COLUMNS]


def _running_sum(correlation: np.ndarray, members: np.ndarray, names: np.ndarray) -> pd.DataFrame:
    import gseapy  # slow to import

    order = np.argsort(-correlation, kind="stable")
    untied = correlation[order] - 1e-12 * np.arange(len(order))  # gseapy warns of ties
    ranking, gene_set = pd.Series(untied, gseapy_ids(order)), {"set": gseapy_ids(members)}
    result = gseapy.prerank(ranking, gene_set, permutation_num=0, min_size=1, max_size=len(order), threads=1)
    heights, hits = np.r_[0, result.results["set"]["RES"]], np.array(result.results["set"]["hits"]) + 1
    ranks = np.unique(np.r_[0, hits - 1, hits, len(order)])
    genes = np.where(np.isin(ranks, hits), names[order[ranks - 1]], "")
    return pd.DataFrame({"rank": ranks, "gene": genes, "running_sum": heights[ranks]})


def top_activity(
    cohort: Cohort, sets: MeasuredSets, leaders: pd.DataFrame, samples: pd.DataFrame
) -> pd.DataFrame:
    """Return the leaders' activity as z-scores, for a heat map of these rows of `sample` and `outcome`."""
    if leaders.empty or samples.empty:
        return pd.DataFrame(columns=ACTIVITY_COLUMNS)
    scores = (
        cohort_activity(cohort, sets.named_in(leaders), samples["sample"].tolist()).iloc[:, len(KEYS) :].T
    )
    z = (scores - scores.mean()) / scores.std()
    return leaders[KEYS].merge(samples, how="cross").assign(z=z.to_numpy().T.ravel().round(2))
