"""One new matrix, on the model's features and normalised as in training."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.data.features import name_features
from priortab.data.normalisation import Normalisation
from priortab.data.profiles import blocks, dense, moments
from priortab.data.scales import UNLOGGED
from priortab.errors import InputError, listing
from priortab.io.matching import matched, no_samples_in_common
from priortab.io.matrix import Matrix
from priortab.prediction.cohort import Given, Notes
from priortab.prediction.guards import MIN_COHORT, scale_of
from priortab.prediction.training import Platform, Training


@dataclass(frozen=True, eq=False)
class Aligned:
    """Values are made dense a block of samples at a time, so that a large sparse matrix fits in memory."""

    platform: Platform
    matrix: Matrix
    rows: np.ndarray  # for each sample of the cohort, its row in `matrix`, or -1
    columns: np.ndarray  # for each of the platform's features, its column in `matrix`, or -1
    own: tuple[np.ndarray, np.ndarray] | None = None  # if standardised: each column's mean and std

    def __getitem__(self, samples: slice | np.ndarray) -> np.ndarray:
        """(samples, the platform's used features), NaN where missing."""
        rows, platform, used = self.rows[samples], self.platform, self.platform.used
        values = dense(self.matrix.values[rows][:, self.columns])
        # A MAF names only the genes that are mutated.
        values[:, self.columns < 0] = 0 if self.matrix.layout == "MAF" else np.nan
        values[rows < 0] = np.nan
        if self.own is None:
            return platform.normalisation.apply(values, copy=False)[:, used]
        mean, std = (each[self.columns[used]] for each in self.own)
        return (values[:, used] - mean) / np.where(std, std, np.nan) * platform.std + platform.mean

    def blocks(self) -> Iterator[np.ndarray]:
        return (self[block] for block in blocks(len(self.rows), len(self.columns)))


def align(
    given: Given,
    samples: list[str],
    training: Training,
    modality: str,
    needed: np.ndarray,
    options: PredictOptions,
    notes: Notes,
) -> Aligned:
    """`needed` says which of the platform's used features count towards coverage."""
    matrix, platform = given.matrix, training.platforms[modality]
    notes.entries += matrix.account.entries
    matrix.account = notes
    scale = scale_of(given, platform, options.standardise)
    _name_features(matrix, scale, training)
    columns = pd.Index(matrix.labels["name"]).get_indexer(platform.names)
    if matrix.layout != "MAF":
        _check_coverage(matrix, platform, needed, columns[platform.used] >= 0, options.min_coverage, notes)
    if scale in UNLOGGED:
        _drop_empty(matrix)
    ids = matched(pd.Series(matrix.samples), samples, matrix.origin, notes)
    if ids.isna().all():
        raise no_samples_in_common("the first matrix", samples, matrix.origin, matrix.samples)
    rows = pd.Series(ids.dropna().index, index=ids.dropna()).reindex(samples, fill_value=-1).to_numpy()
    aligned = Aligned(platform, matrix, rows, columns)
    return _standardised(aligned, scale, notes) if options.standardise and scale != "mutations" else aligned


def _name_features(matrix: Matrix, scale: str, training: Training) -> None:
    try:
        name_features(
            matrix, scale, training.about["identifiers"], training.genes, training.about["assume_human"]
        )
    except InputError as error:
        raise InputError(
            f"{str(error).rsplit('; ', 1)[0]}; the model takes human genes, by symbol or by Ensembl, Entrez or "
            "UniProt ID, so check the identifiers and which way the table lies"
        ) from None


def _check_coverage(
    matrix: Matrix, platform: Platform, needed: np.ndarray, found: np.ndarray, least: float, notes: Notes
) -> None:
    absent = np.array(platform.used_names, dtype=object)[needed & ~found]
    if not len(absent):
        return
    share = found[needed].mean()
    has = (
        f"{matrix.origin} has {found[needed].sum():,} of the model's {needed.sum():,} features ({share:.1%})"
    )
    if share < least:
        raise InputError(
            f"{has}, and at least {least:.0%} are needed; it lacks {listing(absent, 3)}. Give the unfiltered "
            "matrix, train on the features that both cohorts have, or lower --min-coverage (`min_coverage`)"
        )
    notes.note("features", "dropped", absent, f"the model's, but not in {matrix.origin}")
    notes.warn(f"{has}; the others are taken as missing")


def _drop_empty(matrix: Matrix) -> None:
    """A library with no reads is a failed one, not a sample that expresses nothing."""
    has_reads = np.asarray((matrix.values > 0).sum(axis=1)).ravel() > 0
    if not has_reads.any():
        raise InputError(f"{matrix.origin}: all values are 0 or missing; check the file")
    matrix.keep_samples(has_reads)


def _standardised(aligned: Aligned, scale: str, notes: Notes) -> Aligned:
    matrix, rows = aligned.matrix, aligned.rows[aligned.rows >= 0]
    if len(rows) < MIN_COHORT:
        raise InputError(
            f"{matrix.origin} has {len(rows)} samples, and --standardise (`standardise`) needs at least "
            f"{MIN_COHORT} to estimate each feature's mean and spread; add samples from the same platform"
        )
    matrix.values = Normalisation.fit(matrix.values, scale).apply(matrix.values, copy=False)
    notes.warn(
        f"{matrix.origin} was read as `scale: {scale}` and standardised by itself, so each score depends on the "
        "other samples. This assumes a case mix similar to the training cohort's"
    )
    return replace(aligned, own=moments(matrix.values, rows))
