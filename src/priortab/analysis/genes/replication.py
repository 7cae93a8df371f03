"""Genes in several cohorts: an order that favours those that replicate, and each cohort's own effects."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from priortab.analysis.genes.association import associations
from priortab.analysis.genes.comparisons import Comparison, Units
from priortab.analysis.genes.modalities import with_modality_odds
from priortab.analysis.genes.ranking import Ranking, rankings

EFFECT_IN = "effect_in_"  # and a cohort's name: the heading of its effects


def replicated_rankings(units: Units, subsets: Sequence[np.ndarray]) -> Iterator[Ranking]:
    """Rank the genes in each subset of rows, by `replicated_z` if there are several cohorts.

    Features of several modalities are put in one order by `with_modality_odds`.
    """
    modalities = list(units.cohort.modalities.values())
    for ranking in _rankings_over_cohorts(units, subsets):
        yield with_modality_odds(ranking, modalities) if len(modalities) > 1 else ranking


def _rankings_over_cohorts(units: Units, subsets: Sequence[np.ndarray]) -> Iterator[Ranking]:
    if not units.by_cohort:
        yield from rankings(units, subsets)
        return
    streams = []
    for rows, own_units in units.by_cohort.values():
        shares = [np.flatnonzero(np.isin(rows, subset)) for subset in subsets]
        streams.append((shares, rankings(own_units, [share for share in shares if len(share)])))
    for number, subset in enumerate(subsets):
        found = [next(stream) for shares, stream in streams if len(shares[number])]
        yield _combine(units, units.comparisons(subset), found)


def replicated_z(z: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Average the size of Stouffer's combined z with that which is left without the most supportive cohort.

    Both arrays are (cohorts, ...), with weight 0 where a cohort lacks the gene. A random-effects z would mark a gene
    down for being stronger in one cohort than in another, even if it led in both.
    """
    terms, squares = weights * z, np.square(weights)
    total, norm = terms.sum(axis=0), squares.sum(axis=0)
    others = np.sqrt(np.where(norm - squares > 1e-6 * norm, norm - squares, np.inf))
    weakest = (np.sign(total) * (total - terms) / others).min(axis=0)
    return (np.abs(total) / np.sqrt(np.where(norm > 0, norm, np.inf)) + weakest) / 2


def cohort_effects(units: Units, tests: pd.DataFrame) -> pd.DataFrame:
    """Estimate each feature's effect in each cohort alone, in the `contrast` that `tests` gives it.

    Also count the `cohorts` that could test it, and those that `agree` with the sign of its combined `effect`.
    """
    if not units.by_cohort:
        return pd.DataFrame(index=tests.index)
    effects = pd.DataFrame(index=tests.index)
    for name, (rows, own_units) in units.by_cohort.items():
        ranking, effect = next(rankings(own_units, [np.arange(len(rows))])), np.full(len(tests), np.nan)
        is_wanted = np.array(_names(ranking.comparisons), object)[:, None] == tests["contrast"].to_numpy()
        for found in associations(own_units, ranking.contrasts, is_wanted & np.isfinite(ranking.evidence)):
            effect[found.features] = found.effect
        effects[EFFECT_IN + name] = effect
    agree = effects.mul(tests["effect"], axis=0).gt(0).sum(axis=1)
    return pd.DataFrame({"cohorts": effects.count(axis=1), "agree": agree}).join(effects)


def _combine(units: Units, comparisons: list[Comparison], by_cohort: list[Ranking]) -> Ranking:
    """Combine the cohorts' rankings, contrast by contrast. Each weighs by the root of its information."""
    names = _names(comparisons)
    z, weights = np.zeros((2, len(by_cohort), len(names), len(units.cohort.features)), np.float32)
    for number, ranking in enumerate(by_cohort):
        for line, (comparison, column) in enumerate(ranking.contrasts):
            place, evidence = names.index(comparison.names[column]), ranking.evidence[line]
            size = np.sqrt(np.maximum(evidence - 2 * np.log(comparison.share), 0))
            z[number, place] = np.where(ranking.is_rising[line], size, -size)
            # The norm allows for rare classes and few events. That of a value only reflects its units.
            weight = comparison.df_resid**0.5 if units.task.is_continuous else comparison.norms[column]
            weights[number, place] = weight * np.isfinite(evidence)
    combined = replicated_z(z, weights).astype(float)
    prices = np.log([[comparison.share] for comparison in comparisons for _ in comparison.names])
    evidence = np.where(weights.any(axis=0), combined * np.abs(combined) + 2 * prices, -np.inf)
    return Ranking(comparisons, evidence, (weights * z).sum(axis=0) > 0)


def _names(comparisons: list[Comparison]) -> list[str]:
    return [name for comparison in comparisons for name in comparison.names]
