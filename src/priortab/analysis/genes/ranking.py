"""The order of the genes in any subset of a cohort, by the statistic of SAM (Tusher et al. 2001).

That is a t statistic whose denominator is averaged with the typical gene's. A gene that hardly varies owes a
large t to luck more often than one that varies much, so this order repeats better in other cohorts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from priortab.analysis.genes.comparisons import Comparison, Units

MAX_SCORES = 2**24  # that are held at once
ROUNDING = 1e-4  # a sum of squares that adjustment cuts to this share is none


@dataclass(frozen=True)
class Ranking:
    comparisons: list[Comparison]
    evidence: (
        np.ndarray
    )  # (contrasts, features), in the comparisons' order; -inf where a feature cannot be tested

    def top(self, count: int) -> np.ndarray:
        """The best features in order, each by its strongest contrast."""
        return best_first(self.evidence.max(axis=0), count)

    def top_in_turns(self, count: int) -> np.ndarray:
        """As `top`, but several classes take turns, so that the easiest one cannot fill a short list."""
        if len(self.comparisons) > 1:
            return self.top(count)
        turns = sorted(
            (turn, -each[feature], feature)
            for each in self.evidence
            for turn, feature in enumerate(best_first(each, count))
        )
        return np.array(list(dict.fromkeys(feature for _, _, feature in turns))[:count], int)


def rankings(units: Units, subsets: Sequence[np.ndarray]) -> Iterator[Ranking]:
    """One for each subset of rows. Its sums are linear in the values and their squares, so many share a product."""
    features, waiting = units.cohort.features, []
    # Columns of a plain table have arbitrary units, and keep their t statistic.
    modalities = [
        slice(own[0], own[-1] + 1)
        for own in features.groupby("modality").indices.values()
        if (features["gene"].iloc[own] != "").any()
    ]
    for number, rows in enumerate(subsets, 1):
        waiting.append(units.comparisons(rows))
        every = [comparison for each in waiting for comparison in each]
        if number == len(subsets) or sum(map(_width, every)) * len(features) > MAX_SCORES:
            step = max(MAX_SCORES // (max(map(_width, every)) * len(features)), 1)
            sums = (
                each
                for start in range(0, len(every), step)
                for each in _sums(units, every[start : start + step])
            )
            for own in waiting:
                yield Ranking(own, np.vstack([_evidence(each, *next(sums), modalities) for each in own]))
            waiting = []


def _width(comparison: Comparison) -> int:
    return comparison.basis.shape[1] + len(comparison.names)


def _sums(units: Units, comparisons: list[Comparison]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each, the features' adjusted sums of squares, and their (contrasts, features) products with the responses."""
    used, width = np.unique(np.concatenate([each.units for each in comparisons])), len(units.cohort.features)
    edges = np.r_[0, np.cumsum([(each.basis.shape[1], len(each.names)) for each in comparisons])]
    masks = np.zeros((len(comparisons), len(used)), np.float32)
    maps = np.zeros((edges[-1], len(used)), np.float32)
    for number, each in enumerate(comparisons):
        own = np.searchsorted(used, each.units)
        masks[number, own] = 1
        maps[edges[2 * number] : edges[2 * number + 2], own] = np.hstack([each.basis, each.responses]).T
    sums = [
        (np.empty(width, np.float32), np.empty((len(each.names), width), np.float32)) for each in comparisons
    ]
    for place, values, _ in units.values():
        values = values if len(used) == len(values) else values[used]
        parts = np.split(maps @ values, edges[1:-1])
        for (squares, products), total, along, own in zip(
            sums, masks @ np.square(values), parts[::2], parts[1::2], strict=True
        ):
            left = total - np.square(along).sum(axis=0)
            squares[place], products[:, place] = left * (left > ROUNDING * total), own
    return sums


def _evidence(
    comparison: Comparison, squares: np.ndarray, products: np.ndarray, modalities: list[slice]
) -> np.ndarray:
    """Twice a log likelihood ratio, less the price of trying many contrasts, so that those of any size compare."""
    residual = np.sqrt(np.maximum(squares - np.square(products), 1e-6 * squares + 1e-30))
    for own in modalities:
        if len(varying := (some := squares[own])[some > 0]):
            typical = np.sqrt(np.partition(varying, len(varying) // 2)[len(varying) // 2])
            residual[:, own] = (residual[:, own] + typical) / 2
    evidence = comparison.freedom * np.log1p(np.square(products / residual)).astype(float) + 2 * np.log(
        comparison.share
    )
    evidence[:, squares == 0] = -np.inf
    evidence[~comparison.responses.any(axis=0)] = -np.inf
    return evidence


def best_first(evidence: np.ndarray, count: int) -> np.ndarray:
    least = np.partition(evidence, -count)[-count] if count < len(evidence) else -np.inf
    found = np.flatnonzero((evidence >= least) & (evidence > -np.inf))
    return found[np.argsort(-evidence[found], kind="stable")][:count]
