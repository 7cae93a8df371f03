"""The order of the genes in any subset of a cohort, by the statistic of SAM (Tusher et al. 2001).

That is a t statistic whose denominator is averaged with the typical gene's. A gene that hardly varies owes a
large t to luck more often than one that varies much, so this order repeats better in other cohorts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from priortab.analysis.genes.comparisons import Comparison, Units

MAX_SCORES = 2**24  # that are held at once
ROUNDING = 1e-4  # a sum of squares that adjustment cuts to this share is none


@dataclass(frozen=True)
class Ranking:
    comparisons: list[Comparison]
    evidence: np.ndarray  # (contrasts, features); -inf where a feature cannot be tested
    is_rising: np.ndarray  # (contrasts, features) whether the feature rises with the outcome

    @property
    def contrasts(self) -> list[tuple[Comparison, int]]:
        """The comparison and the column behind each line of `evidence`."""
        return [
            (comparison, column) for comparison in self.comparisons for column in range(len(comparison.names))
        ]

    def top(self, count: int) -> np.ndarray:
        """Return the best features in order, each judged by its strongest contrast."""
        return best_first(self.evidence.max(axis=0), count)

    def top_in_turns(self, count: int) -> np.ndarray:
        """Return the best features with the classes taking turns, so that the easiest cannot fill a short list."""
        if len(self.comparisons) > 1:
            return self.top(count)
        turns = sorted(
            (turn, -contrast[feature], feature)
            for contrast in self.evidence
            for turn, feature in enumerate(best_first(contrast, count))
        )
        return np.array(list(dict.fromkeys(feature for _, _, feature in turns))[:count], int)


def rankings(units: Units, subsets: Sequence[np.ndarray]) -> Iterator[Ranking]:
    """Rank the genes in each subset of rows. The sums are linear, so many subsets share one matrix product."""
    features, waiting = units.cohort.features, []
    # Columns of a plain table have arbitrary units, and keep their t statistic.
    modalities = [
        slice(columns[0], columns[-1] + 1)
        for columns in features.groupby("modality").indices.values()
        if (features["gene"].iloc[columns] != "").any()
    ]
    for number, rows in enumerate(subsets, 1):
        waiting.append(units.comparisons(rows))
        pending = list(chain(*waiting))
        if number < len(subsets) and sum(map(_width, pending)) * len(features) <= MAX_SCORES:
            continue
        step = max(MAX_SCORES // (max(map(_width, pending)) * len(features)), 1)
        sums = chain.from_iterable(
            _sums(units, pending[at : at + step]) for at in range(0, len(pending), step)
        )
        for comparisons in waiting:
            evidence, is_rising = [], []
            for comparison in comparisons:
                squares, products = next(sums)
                evidence.append(_evidence(comparison, squares, products, modalities))
                is_rising.append(products > 0)
            yield Ranking(comparisons, np.vstack(evidence), np.vstack(is_rising))
        waiting = []


def _width(comparison: Comparison) -> int:
    return comparison.basis.shape[1] + len(comparison.names)


def _sums(units: Units, comparisons: list[Comparison]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return each comparison's adjusted sums of squares, and its (contrasts, features) products with the responses."""
    used = np.unique(np.concatenate([comparison.units for comparison in comparisons]))
    edges = np.r_[0, np.cumsum([(one.basis.shape[1], len(one.names)) for one in comparisons])]
    masks = np.zeros((len(comparisons), len(used)), np.float32)
    maps = np.zeros((edges[-1], len(used)), np.float32)
    for number, comparison in enumerate(comparisons):
        places = np.searchsorted(used, comparison.units)
        masks[number, places] = 1
        maps[edges[2 * number] : edges[2 * number + 2], places] = np.c_[
            comparison.basis, comparison.responses
        ].T
    totals = np.empty((len(masks), len(units.cohort.features)), np.float32)
    projections = np.empty((len(maps), totals.shape[1]), np.float32)
    for place, values, _ in units.values():
        values = values if len(used) == len(values) else values[used]
        totals[:, place], projections[:, place] = masks @ np.square(values), maps @ values
    parts = np.split(projections, edges[1:-1])
    squares = totals - [np.square(along_basis).sum(axis=0) for along_basis in parts[::2]]
    return list(zip(squares * (squares > ROUNDING * totals), parts[1::2], strict=True))


def _evidence(
    comparison: Comparison, squares: np.ndarray, products: np.ndarray, modalities: list[slice]
) -> np.ndarray:
    """Return twice a log likelihood ratio, less the price of trying many contrasts, so that any two compare."""
    residual = np.sqrt(np.maximum(squares - np.square(products), 1e-6 * squares + 1e-30))
    for modality in modalities:
        if len(varying := squares[modality][squares[modality] > 0]):
            typical = np.sqrt(np.partition(varying, len(varying) // 2)[len(varying) // 2])
            residual[:, modality] = (residual[:, modality] + typical) / 2
    evidence = comparison.df_resid * np.log1p(np.square(products / residual)).astype(float)
    evidence += 2 * np.log(comparison.share)
    evidence[:, squares == 0] = -np.inf
    evidence[~comparison.responses.any(axis=0)] = -np.inf
    return evidence


def best_first(evidence: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the `count` highest finite values, in order."""
    least = np.partition(evidence, -count)[-count] if count < len(evidence) else -np.inf
    found = np.flatnonzero((evidence >= least) & (evidence > -np.inf))
    return found[np.argsort(-evidence[found], kind="stable")][:count]
