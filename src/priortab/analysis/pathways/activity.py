"""Each gene set's activity in each sample, by ssGSEA (Barbie et al. 2009).

It rests on the order of the genes within one sample, so a sample gets the same score alone as in any cohort.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from priortab.analysis.pathways.sets import KEYS, MeasuredSets
from priortab.data.cohort import Cohort
from priortab.data.profiles import blocks, dense, moments

WEIGHT = 0.25  # the power of a gene's rank
MIN_MEASURED = 0.5  # the share of a set's genes that a sample must have values for


def activity_table(
    read: Callable[[slice], np.ndarray], samples: Sequence[str], typical: np.ndarray, sets: MeasuredSets
) -> pd.DataFrame:
    """Return a row for each set, with its `library`, its `gene_set` and a column for each sample.

    `read` gives some of the samples' values, (samples, genes). A gap is ranked at the gene's `typical` value.
    """
    scores = np.empty((len(sets), len(samples)))
    for block in blocks(len(samples), 4 * max(len(typical), len(sets))) if len(sets) else ():
        values = read(block)
        gaps = np.isnan(values)
        part = ssgsea(np.where(gaps, typical, values), sets) / len(typical)
        if gaps.any():
            measured = sets.sums((~gaps).astype(np.float32)) / sets.table["size"].to_numpy()
            part[measured < MIN_MEASURED] = np.nan
        scores[:, block] = part.T
    return pd.concat([sets.table[KEYS], pd.DataFrame(scores.round(5), columns=list(samples))], axis=1)


def cohort_activity(cohort: Cohort, sets: MeasuredSets, samples: Sequence[str] | None = None) -> pd.DataFrame:
    """Score the sets in some of a cohort's samples, or in all."""
    matrix = cohort.matrix
    assert matrix is not None
    positions = cohort.table.drop_duplicates("sample").set_index("sample")["position"]
    positions = positions if samples is None else positions[list(samples)]
    typical, rows = moments(matrix, np.arange(matrix.shape[0]))[0][sets.columns], positions.to_numpy()
    return activity_table(
        lambda block: dense(matrix[rows[block]][:, sets.columns]), positions.index.tolist(), typical, sets
    )


def ssgsea(values: np.ndarray, sets: MeasuredSets) -> np.ndarray:
    """Return the (samples, sets) enrichment scores of (samples, genes) values, which are equal to gseapy's.

    gseapy walks through all genes for each set, which for GO takes minutes.
    The area under the running sum is the members' weighted mean rank, less the other genes' mean rank.
    """
    ranks, mean_ranks = _ranks(values)
    weights = mean_ranks**WEIGHT
    count = values.shape[1]
    outside = (count * (count + 1) / 2 - sets.sums(ranks)) / (count - sets.table["size"].to_numpy())
    return sets.sums(weights * ranks) / sets.sums(weights) - outside


def _ranks(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rank each row twice from 1: with ties in their order, and with ties at their mean. SciPy sorts anew for each."""
    ranks, mean_ranks = np.empty((2, *values.shape))
    places = np.arange(values.shape[1])
    for row, ordinal, mean in zip(values, ranks, mean_ranks, strict=True):
        _, tie, counts = np.unique(row, return_inverse=True, return_counts=True)
        mean[:] = (np.cumsum(counts) - (counts - 1) / 2)[tie]
        ordinal[np.sort(tie * len(row) + places) % len(row)] = places + 1
    return ranks, mean_ranks
