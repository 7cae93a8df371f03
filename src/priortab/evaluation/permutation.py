"""Whether the features hold any signal: the outcome is fitted as it is, and then with its samples shuffled."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, orth

from priortab.data.arrays import indicator
from priortab.evaluation.samples import Samples, components, group_means

PERMUTATIONS = 999
PENALTIES = np.array([0.3, 3.0, 30.0])  # of the ridges, on a kernel whose diagonal averages 1
MAX_SINGLE_COLUMNS = 3  # of the residuals, against which each feature is also tried alone
MIN_STRATUM, MAX_STRATA = 20, 5  # in groups; they are cut by what the covariates predict
MAX_VALUES = 2**22  # of shuffled residuals at a time
FEATURE_BLOCK = 256


@dataclass(frozen=True)
class Lines:
    """What is exchanged: each group's mean, and then the samples' departures from their group's mean.

    Means swap places within a stratum. A group's departures change sign together, which for a pair swaps its two
    labels. So groups of any sizes stay whole, and a group counts once however many samples it has.
    """

    group: np.ndarray  # (samples,)
    stratum: np.ndarray  # (groups,); empty if all groups have the same mean outcome
    varied: np.ndarray  # the samples of the groups within which the outcome varies

    @classmethod
    def of(cls, residuals: np.ndarray, group: np.ndarray, strata: list[np.ndarray]) -> "Lines":
        """Find what can be exchanged. `strata` are (groups,) numbers, all of which two groups must share to swap."""
        means = group_means(residuals, group)
        varies = np.bincount(group, np.abs(residuals - means[group]).max(axis=1) > 1e-4) > 0
        if varies.any():  # the mean of more samples then scatters less
            strata = [*strata, np.ceil(np.log(np.bincount(group)) / np.log(3) - 1e-9)]
        stratum = np.unique(np.column_stack(strata), axis=0, return_inverse=True)[1].ravel()
        differ = np.abs(means - group_means(means, stratum)[stratum]).max() > 1e-4
        return cls(group, stratum if differ else stratum[:0], np.flatnonzero(varies[group]))

    def parts(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Split `values`, (samples, columns), into the groups' means and the departures from them."""
        means = group_means(values, self.group)
        return means[: len(self.stratum)], values[self.varied] - means[self.group[self.varied]]

    def explained(self, known: np.ndarray) -> np.ndarray:
        """Return an orthonormal basis, (lines, rank), of the strata and of `known`, (samples, columns)."""
        means, departures = self.parts(known)
        means = np.hstack([means, indicator(self.stratum, self.stratum.max(initial=0) + 1).toarray()])
        bases = (orth(np.where(np.abs(part) > 1e-5, part, 0), 1e-5) for part in (means, departures))
        return block_diag(*bases).astype(np.float32)

    def shuffled(self, values: np.ndarray, count: int) -> Iterator[np.ndarray]:
        """Yield `values`, (lines, columns), as they are and then in `count` shuffles, as (draws, columns, lines)."""
        rng, order = np.random.default_rng(0), np.argsort(self.stratum, kind="stable")
        means, departures = values[: len(order)].T, values[len(order) :].T
        for draws in np.array_split(np.arange(count + 1), 1 + min(count * values.size // MAX_VALUES, count)):
            places = np.empty((len(draws), len(order)), int)
            places[:, order] = np.argsort(self.stratum + rng.random(places.shape), axis=1)
            signs = rng.choice(np.array([-1, 1], np.float32), (len(draws), self.group.max() + 1))
            places[draws == 0], signs[draws == 0] = np.arange(len(order)), 1
            flipped = departures * signs[:, None, self.group[self.varied]]
            yield np.concatenate([means[:, places].swapaxes(0, 1), flipped], axis=2)


def signal_p_value(samples: Samples, beyond_batch: bool = False, beyond_covariates: bool = False) -> float:
    """Return the chance of so good a fit if the outcome were unrelated to the features, given batch or covariates.

    Covariates that it is not tested beyond count as further features. Those that it is, and the batches, are
    regressed out of both sides, and residuals are shuffled, as by Freedman and Lane.
    """
    covariates, batch = samples.inputs.covariates, samples.batch * beyond_batch
    known = [indicator(batch[samples.inputs.position] - 1, batch.max()).toarray()]
    if beyond_covariates:
        known += [
            covariates,
            np.square(covariates[:, [len(np.unique(column)) > 3 for column in covariates.T]]),
        ]
    # Shuffling within batches is exact, so they alone need no regression.
    scores = samples.fitted(np.hstack(known)) if beyond_covariates else samples.inputs.offset
    residuals, group = samples.residuals(scores), samples.group
    strata = [batch[np.unique(group, return_index=True)[1]]]
    if beyond_covariates:  # how far an outcome can stray depends on what the covariates predict
        strata.append(_quantiles(group_means(samples.means(scores - samples.inputs.offset), group)))
    lines = Lines.of(residuals, group, strata)
    if not len(lines.stratum) + len(lines.varied):
        return 1.0
    basis = lines.explained(samples.means(np.hstack(known)))

    def adjusted(values: np.ndarray) -> np.ndarray:
        values = np.vstack(lines.parts(values), dtype=np.float32)
        values -= basis @ (basis.T @ values)
        return values

    features = adjusted(samples.profiles)
    # Each modality is tried by itself too, so that a large one cannot hide a small one's signal.
    modalities = samples.modalities
    kernels = [components(features)]
    if len(modalities) > 1:
        kernels += [components(features[:, columns]) for columns in modalities]
    if covariates.shape[1] and not beyond_covariates:
        kernels.append(components(adjusted(samples.means(covariates))))
    features /= np.maximum(np.sqrt(np.einsum("ij,ij->j", features, features)), 0.1)
    shuffles = lines.shuffled(adjusted(residuals), PERMUTATIONS)
    blocks = [features[:, columns] for columns in modalities]
    return combined_p_value(np.vstack([_statistics(draws, basis, kernels, blocks) for draws in shuffles]))


def combined_p_value(statistics: np.ndarray) -> float:
    """Return the p-value of the first of (draws, statistics). Each draw combines its own, so none counts twice."""
    ordered = np.sort(statistics, axis=0)
    below = [
        np.searchsorted(column, values - 1e-5 * np.abs(values))  # rounding must not break a tie
        for column, values in zip(ordered.T, statistics.T, strict=True)
    ]
    surprise = (1 / (len(statistics) - np.array(below))).sum(axis=0)
    return float(np.mean(surprise >= surprise[0]))


def _statistics(
    residuals: np.ndarray,
    basis: np.ndarray,
    kernels: list[tuple[np.ndarray, np.ndarray]],
    modalities: list[np.ndarray],
) -> np.ndarray:
    """Return (draws, statistics): the share of `residuals` that each ridge explains, and each modality's best fit."""
    draws, columns, lines = residuals.shape

    def squares(axes: np.ndarray) -> np.ndarray:
        return np.square(residuals.reshape(-1, lines) @ axes).reshape(draws, columns, -1).sum(axis=1)

    total = np.maximum(np.square(residuals).sum(axis=(1, 2)) - squares(basis).sum(axis=1), 1e-3)[:, None]
    found = [
        squares(axes) @ (spectrum[:, None] / (spectrum[:, None] + PENALTIES)) / total
        for axes, spectrum in kernels
    ]
    leading = (residuals[:, :MAX_SINGLE_COLUMNS] * np.sqrt(lines / total)[:, None]).reshape(-1, lines)
    for features in modalities:
        powers = np.zeros(len(leading))
        for start in range(0, features.shape[1], FEATURE_BLOCK):
            z = leading @ features[:, start : start + FEATURE_BLOCK]
            np.square(np.square(z, out=z), out=z)
            powers += np.vecdot(z, z)  # in a sum of eighth powers, only the largest count
        found.append(powers.reshape(draws, -1).sum(axis=1))
    return np.column_stack(found)


def _quantiles(values: np.ndarray) -> np.ndarray:
    """Bin the groups along the main axis of `values`, (groups, outputs). Equal values share a bin."""
    values = values - values.mean(axis=0)
    along = (values @ np.linalg.eigh(values.T @ values)[1][:, -1]).round(5)
    count = int(np.clip(len(along) // MIN_STRATUM, 1, MAX_STRATA))
    return np.searchsorted(np.quantile(along, np.arange(1, count) / count), along)
