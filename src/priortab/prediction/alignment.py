"""Putting one new matrix on the model's features, scale and normalisation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.data.features import name_across, name_features
from priortab.data.normalisation import Normalisation
from priortab.data.profiles import blocks, dense, moments
from priortab.data.scales import UNLOGGED
from priortab.errors import InputError
from priortab.io.matching import matched, no_samples_in_common
from priortab.io.matrix import Matrix
from priortab.prediction.cohort import NewCohort
from priortab.prediction.scales import MIN_COHORT, RANKS, settle_scale
from priortab.prediction.training import Platform, TrainingMetadata


@dataclass(frozen=True, eq=False)
class Aligned:
    """A matrix as the model takes it. Values are made dense a block of samples at a time, to spare memory."""

    platform: Platform
    matrix: Matrix
    scale: str  # that the matrix was read on
    rows: np.ndarray  # for each sample of the cohort, its row in `matrix`, or -1
    columns: np.ndarray  # for each of the platform's features, its column in `matrix`, or -1
    zero_if_absent: (
        np.ndarray
    )  # for each of the platform's features, whether it is 0 where the matrix lacks it
    cohort_moments: tuple[np.ndarray, np.ndarray] | None = None  # if standardised: each column's mean and std

    def __getitem__(self, samples: slice | np.ndarray) -> np.ndarray:
        """Return normalised (samples, the platform's used features), NaN where missing."""
        values, platform, used = self.raw(samples), self.platform, self.platform.used
        if self.cohort_moments is None:
            return platform.normalisation.apply(values, copy=False)[:, used]
        mean, std = (moment[self.columns[used]] for moment in self.cohort_moments)
        return (values[:, used] - mean) / np.where(std, std, np.nan) * platform.std + platform.mean

    def raw(self, samples: slice | np.ndarray) -> np.ndarray:
        """Return (samples, all the platform's features), before the training normalisation."""
        rows, absent = self.rows[samples], self.columns < 0
        values = dense(self.matrix.values[rows][:, self.columns])
        values[:, absent] = np.where(self.zero_if_absent[absent], 0, np.nan)
        values[rows < 0] = np.nan
        return values

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield blocks of normalised samples. Callers must not change them, as a single block is cached."""
        return iter([self._whole]) if len(self.slices) == 1 else (self[block] for block in self.slices)

    def raw_blocks(self) -> Iterator[np.ndarray]:
        return (self.raw(block)[:, self.platform.used] for block in self.slices)

    def unstandardised(self) -> "Aligned":
        """Undo the standardisation, and keep the normalisation that the cohort was given for it."""
        if not self.is_standardised:
            return self
        return replace(
            self, platform=replace(self.platform, normalisation=Normalisation("as_is")), cohort_moments=None
        )

    @property
    def is_standardised(self) -> bool:
        return self.cohort_moments is not None

    @property
    def slices(self) -> list[slice]:
        return list(blocks(len(self.rows), len(self.columns)))

    @cached_property
    def is_empty(self) -> np.ndarray:
        """(samples,) whether the matrix lacks the sample, or has no value at all for it."""
        if not isinstance(self.matrix.values, np.ndarray):
            return self.rows < 0
        return (self.rows < 0) | np.isnan(np.fmax.reduce(self.matrix.values, axis=1))[self.rows]

    @cached_property
    def _whole(self) -> np.ndarray:
        return self[:]


def align(cohort: NewCohort, modality: str, training: TrainingMetadata, options: PredictOptions) -> Aligned:
    """Put one matrix on the model's scale and features, and standardise it if that is asked for."""
    matrix, platform = cohort.matrices[modality], training.platforms[modality]
    scale = settle_scale(matrix, cohort.scales.get(modality), platform, options)
    aligned = match(cohort, modality, scale, training, options)
    return _standardised(aligned) if options.standardise and scale != "mutations" else aligned


def match(
    cohort: NewCohort, modality: str, scale: str, training: TrainingMetadata, options: PredictOptions
) -> Aligned:
    """Match one matrix's features to the model's, and its samples to the cohort's."""
    matrix, platform = cohort.matrices[modality], training.platforms[modality]
    samples = list(cohort.sheet.index)
    _name_features(matrix, modality, scale, training, options.across_species)
    if scale in UNLOGGED:  # a library with no reads is a failed one, not a sample that expresses nothing
        has_reads = np.asarray((matrix.values > 0).sum(axis=1)).ravel() > 0
        if not has_reads.any():
            raise InputError(f"{matrix.origin}: all values are 0 or missing; check the file")
        matrix.keep_samples(has_reads)
    ids = matched(pd.Series(matrix.samples), samples, matrix.origin, matrix.account).dropna()
    if ids.empty:
        raise no_samples_in_common("the first matrix", samples, matrix.origin, matrix.samples)
    rows = pd.Series(ids.index, index=ids).reindex(samples, fill_value=-1).to_numpy()
    columns = pd.Index(matrix.labels["name"]).get_indexer(platform.names)
    zero_if_absent = np.full(len(columns), options.absent_features == "zero")
    return Aligned(platform, matrix, scale, rows, columns, zero_if_absent)


def _name_features(
    matrix: Matrix, modality: str, scale: str, training: TrainingMetadata, across_species: bool
) -> None:
    identifiers = training.config.identifiers_of(modality)
    if across_species and training.genes is None:
        raise InputError(
            "--across-species (`across_species`) needs a model of human or mouse genes; leave it out"
        )
    try:
        if across_species and identifiers in ("hgnc", "mouse"):
            name_across(matrix, scale, identifiers, training.genes)
        else:
            name_features(matrix, scale, identifiers, training.genes, training.config.assume_human)
    except InputError as error:
        species, other = ("mouse", "human") if identifiers == "mouse" else ("human", "mouse")
        raise InputError(
            f"{str(error).rsplit('; ', 1)[0]}; the model takes {species} genes, by symbol or by ID, so check the "
            "identifiers and which way the table lies. Give the genes of probes or transcripts as --gene-map "
            f"(`gene_map`), and add --across-species (`across_species`) for {other} genes"
        ) from None


def _standardised(aligned: Aligned) -> Aligned:
    """Normalise the cohort by itself, and give each feature the training mean and standard deviation."""
    matrix, rows = aligned.matrix, aligned.rows[~aligned.is_empty]
    if len(rows) < MIN_COHORT:
        user = "a model of several cohorts" if aligned.platform.is_pooled else "--standardise (`standardise`)"
        raise InputError(
            f"{matrix.origin} has {len(rows)} samples, and {user} needs at least {MIN_COHORT} to estimate each "
            f"feature's mean and spread; add samples from the same platform, or use {RANKS}"
        )
    matrix.values = Normalisation.fit(matrix.values, aligned.scale).apply(matrix.values, copy=False)
    # A feature that is 0 throughout has no spread to standardise by, so it counts as missing.
    never = np.zeros_like(aligned.zero_if_absent)
    return replace(aligned, zero_if_absent=never, cohort_moments=moments(matrix.values, rows))
