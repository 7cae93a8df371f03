"""Each gene set's association with the outcome.

A set's score is the mean z-score of its genes, and it is tested as one gene is. The p-values thus come from the
samples. Permuting genes instead finds sets in noise, because a set's genes are expressed together.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr

from priortab.analysis.genes.association import associations
from priortab.analysis.genes.comparisons import Units
from priortab.analysis.genes.ranking import Ranking, rankings
from priortab.analysis.genes.replication import cohort_effects
from priortab.analysis.genes.table import strongest_tests
from priortab.analysis.pathways.sets import KEYS, MeasuredSets
from priortab.data.arrays import FloatMatrix
from priortab.data.cohort import Cohort
from priortab.data.profiles import CLIP, blocks, dense, moments
from priortab.evaluation.significance import MAX_FDR, false_discovery_rate

COLUMNS = [*KEYS, "direction", "effect", "p_value", "fdr", "leading_genes", "size", "stands_out"]
COLUMNS += ["competitive_p_value", "folded_into", "contrast", "modality"]
LEADING_GENES = 10
MIN_SIMILARITY = 0.5  # of near-duplicates: their shared genes, over the geometric mean of their sizes


def pathway_table(cohort: Cohort, sets: MeasuredSets) -> pd.DataFrame:
    """Test every set whose genes vary, best first. The false discovery rate is over all libraries together."""
    if not len(sets):
        return pd.DataFrame(columns=COLUMNS)
    genes = of_genes(cohort, sets)
    scores, shift = mean_z_scores(genes, sets)
    units, ranking = _rank(_of_scores(cohort, scores))
    tests = strongest_tests(units, ranking)[["effect", "p_value", "contrast"]]
    by_cohort = cohort_effects(units, tests)
    tested = tests.dropna(subset="p_value").sort_values("p_value", kind="stable").index.to_numpy()
    if not len(tested):
        return pd.DataFrame(columns=COLUMNS)

    sets, contrast = sets.take(tested), ranking.evidence.argmax(axis=0)[tested]
    table = sets.table.join(tests.iloc[tested].reset_index(drop=True))
    table["fdr"] = false_discovery_rate(table["p_value"].to_numpy())
    table["direction"] = np.where(table["effect"] < 0, "lower", "higher")
    sign, found = np.where(table["effect"] < 0, -1, 1), np.flatnonzero(table["fdr"] <= MAX_FDR)
    correlations = gene_correlations(genes, table["contrast"].unique().tolist()).to_numpy().T
    of_set = pd.factorize(table["contrast"])[0]  # each set's line of `correlations`
    table["leading_genes"] = _leading_genes(sets, correlations, of_set, sign)

    # Neither test is enough alone: the first ignores that genes differ, and the second that they are correlated.
    competitive = np.full(len(table), np.nan)
    if len(found):
        beyond_shift = _of_scores(cohort, scores[:, tested[found]] - shift[:, None])
        competitive[found] = np.maximum(
            _directed_p_values(beyond_shift, contrast[found], sign[found]),
            _against_random_sets(sets.take(found), correlations, of_set[found], sign[found]),
        )
    table["competitive_p_value"] = competitive
    table["stands_out"] = false_discovery_rate(competitive) <= MAX_FDR
    table["folded_into"] = _fold(table, sets, found)
    table["modality"] = genes.features["modality"].iloc[0]
    return table[COLUMNS].join(by_cohort.iloc[tested].reset_index(drop=True))


def leading_sets(pathways: pd.DataFrame) -> pd.DataFrame:
    """Select the sets to show: those found and not folded. Libraries and contrasts take turns."""
    found = _clearest_first(pathways[(pathways["fdr"] <= MAX_FDR) & (pathways["folded_into"] == "")])
    turn = found.groupby(["stands_out", "library", "contrast"]).cumcount()
    order = np.lexsort((turn, ~found["stands_out"].astype(bool)))
    return found.iloc[order]


def of_genes(cohort: Cohort, sets: MeasuredSets) -> Cohort:
    """Return the cohort with only the features among which the sets were found."""
    assert cohort.matrix is not None
    features = cohort.features.iloc[sets.columns].reset_index(drop=True)
    return replace(cohort, features=features, matrix=cohort.matrix[:, sets.columns])


def mean_z_scores(genes: Cohort, sets: MeasuredSets) -> tuple[np.ndarray, np.ndarray]:
    """Return each sample's mean z-score in each set, (samples, sets), and in all genes. Gaps are left out."""
    assert genes.matrix is not None
    batch = np.zeros(genes.matrix.shape[0], int)
    if "batch" in genes.table:
        batch[genes.table["position"]] = pd.factorize(genes.table["batch"].astype(str))[0]
    means, std = _moments_within(genes.matrix, batch)
    scores, shift = np.empty((len(batch), len(sets)), np.float32), np.empty(len(batch), np.float32)
    for block in blocks(len(batch), max(len(std), len(sets))):
        z = (dense(genes.matrix[block]) - means[batch[block]]) / np.where(std > 0, std, np.nan)
        is_measured, z = ~np.isnan(z), np.nan_to_num(z).clip(-CLIP, CLIP)
        has_gaps = (is_measured != is_measured[0]).any()
        counts = sets.sums((is_measured if has_gaps else is_measured[:1]).astype(np.float32))
        scores[block] = sets.sums(z) / np.where(counts > 0, counts, np.nan)
        shift[block] = z.sum(axis=1) / is_measured.sum(axis=1).clip(1)
    return scores, shift


def gene_correlations(genes: Cohort, contrasts: list[str]) -> pd.DataFrame:
    """Return the (genes, contrasts) partial correlations with the outcome; NaN where a gene cannot be tested."""
    units, ranking = _rank(genes)
    names = [comparison.names[column] for comparison, column in ranking.contrasts]
    is_wanted = np.isfinite(ranking.evidence) & np.isin(names, contrasts)[:, None]
    correlations = np.full(is_wanted.shape, np.nan)
    for found in associations(units, ranking.contrasts, is_wanted, with_effects=False):
        correlations[found.contrast, found.features] = found.correlation
    return pd.DataFrame({name: correlations[names.index(name)] for name in contrasts})


def _moments_within(matrix: FloatMatrix, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each batch's means, (batches, genes), and each gene's standard deviation around them."""
    members = [np.flatnonzero(batch == number) for number in range(batch.max() + 1)]
    means, stds = map(np.array, zip(*(moments(matrix, samples) for samples in members), strict=True))
    sizes = np.bincount(batch).astype(np.float32)
    return means, np.sqrt(sizes @ np.square(stds) / (sizes @ (stds > 0)).clip(1))


def _of_scores(cohort: Cohort, scores: np.ndarray) -> Cohort:
    """Return the cohort with scores in place of its features."""
    names = np.arange(scores.shape[1]).astype(str)
    features = pd.DataFrame({"feature": names, "gene": "", "modality": "gene sets"})
    return replace(cohort, features=features, matrix=scores)


def _rank(cohort: Cohort) -> tuple[Units, Ranking]:
    units = Units(cohort)
    return units, next(rankings(units, [np.arange(len(cohort.table))]))


def _directed_p_values(cohort: Cohort, contrast: np.ndarray, sign: np.ndarray) -> np.ndarray:
    """Test each feature in its given contrast. One that moves against its `sign` gets 1."""
    units, ranking = _rank(cohort)
    is_wanted = (np.arange(len(ranking.evidence))[:, None] == contrast) & np.isfinite(ranking.evidence)
    p_values = np.ones(len(sign))
    for found in associations(units, ranking.contrasts, is_wanted, with_effects=False):
        corrected = (found.p_value / ranking.contrasts[found.contrast][0].share).clip(max=1)
        p_values[found.features] = np.where(found.correlation * sign[found.features] > 0, corrected, 1)
    return p_values


def _member_values(sets: MeasuredSets, correlations: np.ndarray, line: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the set, the gene and the gene's correlation in that set's `line`, for each member that has one."""
    row, gene = sparse.coo_array(sets.membership).coords
    values = correlations[line[row], gene]
    is_known = ~np.isnan(values)
    return row[is_known], gene[is_known], values[is_known]


def _against_random_sets(
    sets: MeasuredSets, correlations: np.ndarray, line: np.ndarray, sign: np.ndarray
) -> np.ndarray:
    """Test whether each set's genes move further in its direction than as many genes drawn at random."""
    row, _, values = _member_values(sets, correlations, line)
    size = np.bincount(row, minlength=len(sets)).clip(1)
    excess = np.bincount(row, values, len(sets)) / size - np.nanmean(correlations, axis=1)[line]
    undrawn = 1 - size / np.isfinite(correlations).sum(axis=1)[line]
    error = np.nanstd(correlations, axis=1)[line] * np.sqrt(undrawn / size)
    return (2 * ndtr(-sign * excess / np.maximum(error, 1e-6))).clip(max=1)


def _leading_genes(
    sets: MeasuredSets, correlations: np.ndarray, line: np.ndarray, sign: np.ndarray
) -> list[str]:
    """List each set's genes that move furthest in its direction."""
    row, gene, values = _member_values(sets, correlations, line)
    strength = values * sign[row]
    order = np.lexsort((-strength, row))
    order = order[strength[order] > 0]
    by_set = np.split(gene[order], np.searchsorted(row[order], np.arange(1, len(sets))))
    return [", ".join(sets.names[genes[:LEADING_GENES]]) for genes in by_set]


def _clearest_first(found: pd.DataFrame) -> pd.DataFrame:
    """Order sets by the weaker of their two tests. By the first alone, tiny sets with one strong gene would lead."""
    return found.iloc[
        np.argsort(np.fmax(found["p_value"], found["competitive_p_value"]).to_numpy(), kind="stable")
    ]


def _fold(table: pd.DataFrame, sets: MeasuredSets, found: np.ndarray) -> np.ndarray:
    """Name, for each found set, any better set of its library that has most of its genes and moves as it does."""
    folded_into, names = np.full(len(table), "", object), table["gene_set"].to_numpy()
    best_first = _clearest_first(table.iloc[found])
    for _, alike in best_first.groupby(["library", "contrast", "direction"]):
        rows, size = alike.index.to_numpy(), alike["size"].to_numpy()
        sets_of_gene, is_open = sparse.csr_array(sets.membership[rows].T), np.ones(len(rows), bool)
        for place, row in enumerate(rows):
            if not is_open[place]:
                continue
            is_open[place] = False
            shared = np.bincount(sets_of_gene[sets.members(row)].indices, minlength=len(rows))
            is_duplicate = is_open & (shared >= MIN_SIMILARITY * np.sqrt(size * size[place]))
            folded_into[rows[is_duplicate]] = names[row]
            is_open &= ~is_duplicate
    return folded_into
