"""Features and covariates that only restate the target, and so would predict it without any biology."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import log_expit

from priortab.config.outcomes import CohortConfig
from priortab.data.checks.agreement import (
    MAX_CHANCE,
    MIN_SAMPLES,
    determines,
    is_copy,
    log_orders,
    same_order,
)
from priortab.data.cohort import COVARIATE
from priortab.data.dataset import Dataset
from priortab.errors import listing
from priortab.findings import Finding
from priortab.io.roles import heading_words

COMPARED_SAMPLES = 300  # enough to show that a feature copies the target
MIN_SUSPECT_CORRELATION = 0.6
MIN_CLASS_TO_CUT = 5
MAX_CUT_CHANCE = 1e-2  # that a real marker puts every sample on its own side of so narrow a gap
MAX_SUSPECT_CHANCE = 0.8  # the same, for a feature that names or labels already point to
# Labels that name ranges of some measurement.
RANGE = re.compile(
    r"(?<![a-z])(high|low|hi|lo|above|below|over|under|elevated)(?![a-z])|[<>≤≥]", re.IGNORECASE
)
REMEDY = "remove it from the matrix, or list it under the matrix's `exclude`"


def find_copies(
    dataset: Dataset, table: pd.DataFrame, config: CohortConfig, classes: Sequence[str]
) -> Iterator[Finding]:
    """Find copies of the target. `table` is a Cohort's, with each sample's `position` in the dataset."""
    yield from _among_features(dataset, table, config, classes)
    for name in table.columns[table.columns.str.startswith(COVARIATE)]:
        for part, written in zip(table.filter(["target", "event"]), config.target_columns, strict=True):
            if is_copy(table[name], table[part], config.task_type.has_classes or part == "event"):
                covariate = name.removeprefix(COVARIATE)
                measured = (
                    f'covariates: "{covariate}" is a copy of the target "{written}", as one follows from the '
                    "other, and would predict it with no help from the features"
                )
                yield Finding("target_copy", measured, "remove it", [covariate])


def _among_features(
    dataset: Dataset, table: pd.DataFrame, config: CohortConfig, classes: Sequence[str]
) -> Iterator[Finding]:
    """Compare names, and values as they were read: normalisation disguises a copy, and leaves it as telling."""
    names, is_gene = dataset.features.index, (dataset.features["gene"] != "").to_numpy()
    is_classes = config.task_type.has_classes
    is_copied = names.str.casefold().isin([name.casefold() for name in config.target_columns])
    if is_classes:  # a gene's status, such as TP53's, is not its expression
        is_copied &= ~is_gene

    cut_chances = np.full(len(names), np.nan)
    if table["sample"].is_unique:
        some = table.sample(min(len(table), COMPARED_SAMPLES), random_state=0)
        for columns, values in dataset.blocks_as_read(some["position"].to_numpy()):
            for part, target in some.filter(["target", "event"]).items():
                if is_classes or part == "event":
                    is_copied[columns] |= _coded_classes(
                        values, target.to_numpy(), is_gene[columns], len(names)
                    )
                else:
                    is_copied[columns] |= _rescaled_values(values, target.to_numpy())
            if is_classes:
                cut_chances[columns] = _cut_chances(values, some["target"].to_numpy())

    if is_copied.any():
        measured = (
            f"the target is among the features, as {listing(names[is_copied])}, and would predict itself"
        )
        yield Finding("target_copy", measured, REMEDY, list(names[is_copied]))
    elif len(
        cut := names[_is_cut(cut_chances, names, is_gene, table["target"], [config.target_name, *classes])]
    ):
        measured = (
            f"the classes seem cut from the feature {listing(cut)}: each is one range of it, with no overlap, "
            "so it would predict them perfectly"
        )
        yield Finding("target_copy", measured, REMEDY, list(cut))


def _coded_classes(values: np.ndarray, classes: np.ndarray, is_gene: np.ndarray, tried: int) -> np.ndarray:
    """Find the columns that have one value a class, also where several classes share a value.

    A gene may well separate two classes, as XIST does the sexes, so a gene must do so without a stray cell.
    """
    ordered = np.sort(values, axis=0)
    steps = (np.diff(ordered, axis=0) > 1e-4 * np.abs(ordered[1:])).sum(axis=0)  # well above rounding error
    suspects = np.flatnonzero((steps > 0) & (steps <= len(np.unique(classes))))
    suspects = suspects[_explained_by(classes, values[:, suspects]) > MIN_SUSPECT_CORRELATION**2]
    is_coded, target = np.zeros(values.shape[1], bool), pd.Series(classes)
    for column in suspects:
        codes = pd.Series(values[:, column] / np.nanmax(np.abs(values[:, column]))).round(3)
        has_strays = not is_gene[column]
        is_coded[column] = determines(codes, target, tried, has_strays) or (
            has_strays and determines(target, codes, tried, has_strays)
        )
    return is_coded


def _rescaled_values(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Find the columns that order the samples as the target does, or the other way round."""
    ranks = np.empty_like(values)
    np.put_along_axis(ranks, _filled(values).argsort(axis=0), np.linspace(-1, 1, len(ranks))[:, None], axis=0)
    order = pd.Series(target).rank().to_numpy() - (len(target) + 1) / 2
    least = MIN_SUSPECT_CORRELATION * np.linalg.norm(order) * np.linalg.norm(ranks[:, 0])
    is_rescaled = np.zeros(values.shape[1], bool)
    for column in np.flatnonzero(np.abs(order @ ranks) > least):
        is_rescaled[column] = same_order(pd.Series(values[:, column]), pd.Series(target))
    return is_rescaled


def _cut_chances(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return `_log_chance_of_no_overlap` for the columns whose classes do not overlap, and NaN for the others."""
    groups = [values[classes == label] for label in np.unique(classes)]
    lows, highs = (np.array([end.reduce(group, axis=0) for group in groups]) for end in (np.fmin, np.fmax))
    order = np.argsort(lows + highs, axis=0)
    lows, highs = np.take_along_axis(lows, order, axis=0), np.take_along_axis(highs, order, axis=0)
    # Rounding can put one value on both sides of a cut.
    is_apart = (lows[1:] >= highs[:-1]).all(axis=0) & (highs[1:] > highs[:-1]).all(axis=0)
    chances = np.full(values.shape[1], np.nan)
    for column in np.flatnonzero(is_apart):
        ranges = [groups[label][:, column] for label in order[:, column]]
        ranges = [group[~np.isnan(group)] for group in ranges]
        ties = sum(np.isin(upper, lower).sum() for lower, upper in pairwise(ranges))
        if min(map(len, ranges)) >= MIN_CLASS_TO_CUT and ties <= 0.05 * len(values) + 1:
            chances[column] = sum(_log_chance_of_no_overlap(*pair) for pair in pairwise(ranges))
    return chances


def _log_chance_of_no_overlap(lower: np.ndarray, upper: np.ndarray) -> float:
    """Return the log chance that two normal classes of these means and spreads leave no sample on the wrong side.

    A real marker's classes thin out towards each other. Those of a cut are crowded right up to it. Of the values
    and their logarithms, those more favourable to a real marker count.
    """
    scales = [(lower, upper)]
    if lower.min() >= 0 and upper.min() > 0:
        scales.append((np.log(lower + 0.1 * upper.min()), np.log(upper + 0.1 * upper.min())))
    chances = []
    for low, high in scales:
        cut = (low.max() + high.min()) / 2
        least = 1e-3 * (high.mean() - low.mean())
        # The slope of the log odds between the two normal distributions, at the cut.
        slope = sum(abs(side.mean() - cut) / max(side.std(), least) ** 2 for side in (low, high))
        chances.append(log_expit(slope * np.abs(np.r_[low, high] - cut)).sum())
    return float(max(chances))


def _is_cut(
    log_chances: np.ndarray, names: pd.Index, is_gene: np.ndarray, classes: pd.Series, wording: list[str]
) -> np.ndarray:
    """Decide which of the features that separate the classes are what the classes were made from.

    Where many do, the classes truly differ. On few samples no gap is narrow enough to tell, so a wider one will do
    if the `wording` of the target's heading and labels names the feature. It also will if just one feature
    separates them, and it is unlike the others or the wording speaks of ranges.
    """
    separates = ~np.isnan(log_chances)
    if not separates.any() or len(classes) < MIN_SAMPLES:
        return np.zeros(len(is_gene), bool)
    sizes = classes.value_counts().to_numpy()
    log_accident = log_orders(np.ones(len(sizes))) - log_orders(sizes)
    is_crowded = log_chances < np.log(MAX_CUT_CHANCE) - 2 * np.log(separates.sum())
    is_suspect = _is_alien(names, is_gene) | any(map(RANGE.search, wording))
    is_named = np.zeros(len(names), bool)
    is_named[separates] = [_is_named(name, wording) for name in names[separates]]
    has_no_wide_gap = log_chances < np.log(MAX_SUSPECT_CHANCE)
    is_cut = is_crowded | (has_no_wide_gap & (is_named | (is_suspect & (separates.sum() == 1))))
    tried = np.where(is_named, 1, len(names))
    return separates & is_cut & (log_accident + np.log(tried) < np.log(MAX_CHANCE))


def _is_alien(names: pd.Index, is_gene: np.ndarray) -> np.ndarray:
    """Mark the features that are no gene among genes, or stand outside a series such as M1, M2 and M3."""
    series = pd.Series(names.str.replace(r"\d+", "0", regex=True))
    is_usual = is_gene | (series.map(series.value_counts()) > 3).to_numpy()
    return ~is_usual & (is_usual.mean() > 0.9)


def _is_named(feature: str, wording: list[str]) -> bool:
    """Test whether a heading or label has the feature's first word, as "Ki-67 group" has of "ki67_percent"."""
    words = [re.sub(r" (?=\d)", "", " ".join(heading_words(text))).split() for text in (feature, *wording)]
    return any(len(word) > 2 and word in others for word in words[0][:1] for others in words[1:])


def _explained_by(classes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the share of each column's variance that lies between the classes."""
    centred = _filled(values)
    centred = centred - centred.mean(axis=0)
    groups = [centred[classes == label] for label in np.unique(classes)]
    return sum(len(group) * group.mean(axis=0) ** 2 for group in groups) / np.square(centred).sum(axis=0)


def _filled(values: np.ndarray) -> np.ndarray:
    is_missing = np.isnan(values)
    if not is_missing.any():
        return values
    return np.where(is_missing, np.nansum(values, axis=0) / (~is_missing).sum(axis=0).clip(1), values)
