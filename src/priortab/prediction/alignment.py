"""One new matrix, on the model's features and normalised as in training."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.data.features import name_across, name_features
from priortab.data.normalisation import TMM_SCALES, Normalisation
from priortab.data.profiles import blocks, dense, moments
from priortab.data.reference_genes import ReferenceGenes
from priortab.data.scales import UNLOGGED
from priortab.errors import InputError, listing
from priortab.io.matching import matched, no_samples_in_common
from priortab.io.matrix import Matrix
from priortab.prediction.cohort import Given, Notes
from priortab.prediction.guards import MIN_COHORT, scale_of
from priortab.prediction.training import Platform, TrainingMetadata

MIN_FEATURES_FOR_TMM = 2000  # or half of the training features, if that is fewer
MIN_FEATURES_FOR_MEDIAN = 100


@dataclass(frozen=True, eq=False)
class Aligned:
    """Values are made dense a block of samples at a time, so that a large sparse matrix fits in memory."""

    platform: Platform
    matrix: Matrix
    scale: str  # that the matrix was read on
    rows: np.ndarray  # for each sample of the cohort, its row in `matrix`, or -1
    columns: np.ndarray  # for each of the platform's features, its column in `matrix`, or -1
    own: tuple[np.ndarray, np.ndarray] | None = None  # if standardised: each column's mean and std
    unmutated: np.ndarray | None = None  # for a MAF: the platform's features that are 0 unless it names them
    is_panel_known: bool = False

    def __getitem__(self, samples: slice | np.ndarray) -> np.ndarray:
        """(samples, the platform's used features), NaN where missing."""
        values, platform, used = self.raw(samples), self.platform, self.platform.used
        if self.own is None:
            return platform.normalisation.apply(values, copy=False)[:, used]
        mean, std = (each[self.columns[used]] for each in self.own)
        return (values[:, used] - mean) / np.where(std, std, np.nan) * platform.std + platform.mean

    def raw(self, samples: slice | np.ndarray) -> np.ndarray:
        """(samples, all the platform's features), before the training normalisation."""
        rows, absent = self.rows[samples], self.columns < 0
        values = dense(self.matrix.values[rows][:, self.columns])
        values[:, absent] = np.nan if self.unmutated is None else np.where(self.unmutated[absent], 0, np.nan)
        values[rows < 0] = np.nan
        return values

    def blocks(self) -> Iterator[np.ndarray]:
        """Callers must not change them: a cohort that fits in one block is normalised only once."""
        return iter([self._whole]) if len(self.slices) == 1 else (self[block] for block in self.slices)

    def raw_blocks(self) -> Iterator[np.ndarray]:
        return (self.raw(block)[:, self.platform.used] for block in self.slices)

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


def align(
    given: Given,
    samples: list[str],
    training: TrainingMetadata,
    modality: str,
    options: PredictOptions,
    notes: Notes,
) -> Aligned:
    matrix, platform, standardise = given.matrix, training.platforms[modality], options.standardise
    notes.entries += matrix.account.entries
    matrix.account = notes
    scale = scale_of(given, platform, standardise)
    _name_features(matrix, scale, training, options.across_species)
    columns = pd.Index(matrix.labels["name"]).get_indexer(platform.names)
    if scale in UNLOGGED:
        _drop_empty(matrix)
    ids = matched(pd.Series(matrix.samples), samples, matrix.origin, notes)
    if ids.isna().all():
        raise no_samples_in_common("the first matrix", samples, matrix.origin, matrix.samples)
    rows = pd.Series(ids.dropna().index, index=ids.dropna()).reindex(samples, fill_value=-1).to_numpy()
    aligned = Aligned(platform, matrix, scale, rows, columns)
    if isinstance(how := platform.normalisation, ReferenceGenes) and not standardise:
        for block in aligned.slices:
            present = ~aligned.is_empty[block]
            how.check(
                aligned.raw(block)[present], pd.Index(samples)[block][present], platform.names, matrix.origin
            )
    return _standardised(aligned, notes) if standardise and scale != "mutations" else aligned


def check_normalisable(aligned: Aligned, samples: pd.Index, least: float) -> None:
    """A sample's depth is estimated from all its features, also those that the model ignores."""
    platform, origin = aligned.platform, aligned.matrix.origin
    needed = min(MIN_FEATURES_FOR_TMM, (platform.present.mean() * len(platform.names) + 1) // 2)
    if aligned.scale == "intensity":
        needed = min(needed, MIN_FEATURES_FOR_MEDIAN)
    if aligned.scale not in UNLOGGED or (
        isinstance(platform.normalisation, ReferenceGenes) and aligned.own is None
    ):
        return
    if aligned.own is not None:
        is_short = np.full(len(samples), aligned.matrix.values.shape[1] < needed)
        lack = f"it has under {needed:,.0f} features"
    elif aligned.scale in (*TMM_SCALES, "intensity"):
        counts = np.concatenate([np.isfinite(aligned.raw(block)).sum(axis=1) for block in aligned.slices])
        is_short, lack = counts < needed, f"under {needed:,.0f} of the training features have a value"
    else:
        reads = np.expm1(platform.mean, dtype=float)
        held = np.concatenate([np.isfinite(block) @ reads for block in aligned.raw_blocks()])
        is_short, lack = held < least * reads.sum(), f"its genes held under {least:.0%} of the training reads"
    if len(short := samples[is_short & ~aligned.is_empty]):
        raise InputError(
            f"{origin}: `scale: {aligned.scale}` is normalised by each sample's whole library, which cannot be "
            f"estimated for {listing(short, 3)}, as {lack}; give the unfiltered matrix, with the genes that the "
            "model does not use too"
        )


def _name_features(matrix: Matrix, scale: str, training: TrainingMetadata, across_species: bool) -> None:
    identifiers = training.config.identifiers
    if across_species and training.genes is None:
        raise InputError(
            "--across-species (`across_species`) needs a model of human or mouse genes; leave it out"
        )
    try:
        if across_species:
            name_across(matrix, scale, identifiers, training.genes)
        else:
            name_features(matrix, scale, identifiers, training.genes, training.config.assume_human)
    except InputError as error:
        own, other = ("mouse", "human") if identifiers == "mouse" else ("human", "mouse")
        raise InputError(
            f"{str(error).rsplit('; ', 1)[0]}; the model takes {own} genes, by symbol or by ID, so check the "
            "identifiers and which way the table lies. Give the genes of probes or transcripts as --gene-map "
            f"(`gene_map`), and add --across-species (`across_species`) for {other} genes"
        ) from None


def _drop_empty(matrix: Matrix) -> None:
    """A library with no reads is a failed one, not a sample that expresses nothing."""
    has_reads = np.asarray((matrix.values > 0).sum(axis=1)).ravel() > 0
    if not has_reads.any():
        raise InputError(f"{matrix.origin}: all values are 0 or missing; check the file")
    matrix.keep_samples(has_reads)


def _standardised(aligned: Aligned, notes: Notes) -> Aligned:
    matrix, rows = aligned.matrix, aligned.rows[~aligned.is_empty]
    if len(rows) < MIN_COHORT:
        raise InputError(
            f"{matrix.origin} has {len(rows)} samples, and --standardise (`standardise`) needs at least "
            f"{MIN_COHORT} to estimate each feature's mean and spread; add samples from the same platform"
        )
    matrix.values = Normalisation.fit(matrix.values, aligned.scale).apply(matrix.values, copy=False)
    notes.warn(
        f"{matrix.origin} was read as `scale: {aligned.scale}` and standardised by itself, so each score depends "
        "on the other samples. This assumes a case mix similar to the training cohort's"
    )
    return replace(aligned, own=moments(matrix.values, rows))
