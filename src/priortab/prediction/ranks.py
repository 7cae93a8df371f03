"""Scoring each sample alone, from any platform, by the ranks of its own values.

Ranks do not depend on the scale or on a sample's depth. Their normal scores, less what the features' usual levels
explain, stand in for the z-scores that a model takes. Each still holds the platform's bias for that feature, but that
is the same in every sample. So it moves the level of the scores, and hardly their order.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from priortab.config.predictions import PredictOptions
from priortab.data.profiles import dense
from priortab.errors import InputError
from priortab.prediction.alignment import Aligned, match
from priortab.prediction.cohort import NewCohort
from priortab.prediction.scales import MIN_COHORT, scale_for_ranks
from priortab.prediction.training import TrainingMetadata

MIN_RANKED = 200  # features; among fewer, a shift that the outcome causes would move the ranks of all


def ranked_modalities(cohort: NewCohort, training: TrainingMetadata) -> list[str]:
    """Return the matrices to rank. Mutations, or a few clinical values beside the genes, are read as they are."""
    measured = {
        name: matrix
        for name, matrix in cohort.matrices.items()
        if matrix.layout != "MAF" and training.platforms[name].normalisation.scale != "mutations"
    }
    if not measured:
        raise InputError("--ranks (`ranks`) is not for mutations, which need no correction; leave it out")
    ranked = [name for name, matrix in measured.items() if len(matrix.labels) >= MIN_RANKED]
    for name, matrix in measured.items():
        # A model of several cohorts knows no platform, on which to read a matrix as it is.
        if name not in ranked and (not ranked or training.platforms[name].is_pooled):
            raise InputError(
                f"{matrix.origin} has {len(matrix.labels)} features, and --ranks (`ranks`) needs {MIN_RANKED}; give "
                f"the unfiltered matrix, with the genes that the model does not use too, or {MIN_COHORT} or more "
                "samples with --standardise (`standardise`) in its place"
            )
    return ranked


def align_ranked(
    cohort: NewCohort, modality: str, training: TrainingMetadata, options: PredictOptions
) -> "Ranked":
    """Match one matrix to the model's features, to be read by ranks."""
    scale = scale_for_ranks(
        cohort.matrices[modality], cohort.scales.get(modality), training.platforms[modality]
    )
    return Ranked(**vars(match(cohort, modality, scale, training, options)))


@dataclass(frozen=True, eq=False)
class Ranked(Aligned):
    """A matrix that is standardised within each sample."""

    # From labelled samples: each feature's mean, and one standard deviation for all.
    anchor: tuple[np.ndarray, float] | None = None

    def __getitem__(self, samples: slice | np.ndarray) -> np.ndarray:
        scores = self._z_scores(samples)
        if self.anchor:
            scores = (scores - self.anchor[0]) / self.anchor[1]
        return (scores * self.platform.std + self.platform.mean).astype(np.float32)

    @property
    def is_standardised(self) -> bool:
        return True

    def anchored(self, samples: np.ndarray) -> "Ranked":
        """Take the platform's bias from these samples, and give their values the spread that the model expects."""
        count, total, squares = np.zeros((3, len(self.platform.used)))
        for block in self.slices:
            if len(part := samples[(block.start <= samples) & (samples < block.stop)]):
                scores = self._z_scores(part)
                count += np.isfinite(scores).sum(axis=0)
                total += np.nansum(scores, axis=0)
                squares += np.nansum(np.square(scores), axis=0)
        mean = total / np.where(count, count, np.nan)
        variance = np.nansum(squares - total * mean) / max(np.maximum(count - 1, 0).sum(), 1)
        return replace(self, anchor=(mean, float(np.sqrt(variance)))) if variance > 1e-6 else self

    def _z_scores(self, samples: slice | np.ndarray) -> np.ndarray:
        """Return (samples, used features) stand-ins for z-scores, NaN where missing."""
        platform = self.platform
        if len(platform.used) < MIN_RANKED:  # a signature's genes move together, so rank them among all
            rows, columns = self.rows[samples], self.columns[platform.used]
            scores = self._normal_scores(dense(self.matrix.values[rows]))[:, columns]
            return np.where((rows < 0)[:, None] | (columns < 0), np.nan, scores)
        scores = self._normal_scores(self.raw(samples)[:, platform.used])
        for line in scores:
            if (has_value := np.isfinite(line)).any():
                levels = platform.mean[has_value] if platform.has_levels else np.zeros(has_value.sum())
                line[has_value] = _standardised_residuals(line[has_value], levels)
        return scores

    def _normal_scores(self, values: np.ndarray) -> np.ndarray:
        """Turn each row's ranks into normal quantiles. Ties share a rank, and a row with one value only has none."""
        from scipy.stats import rankdata  # slow to import

        scores = np.full(values.shape, np.nan)
        for line, sample in zip(scores, values, strict=True):
            has_value = np.isfinite(sample) & ((sample != 0) | (self.scale != "intensity"))
            if has_value.any() and np.ptp(sample[has_value]):
                line[has_value] = ndtri((rankdata(sample[has_value]) - 0.5) / has_value.sum())
        return scores


def _standardised_residuals(scores: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Regress a sample's scores on the training means. For log ratios or centred values, the slope is near 0."""
    scores, levels = scores - scores.mean(), levels - levels.mean(dtype=float)
    residuals = scores - levels * (levels @ scores) / (levels @ levels or 1)
    return residuals / (residuals.std() or 1)
