"""A new matrix's values, repaired as the training matrix's were."""

from dataclasses import replace

import numpy as np

from priortab.config.predictions import PredictOptions
from priortab.data.checks.mixed_scales import find_mixed_scales
from priortab.data.gaps import MIN_DISTANCE, blank_filler, blanks_mean_zero, fill_blanks, find_filler
from priortab.data.logged_counts import find_logarithm, logarithm_with_depth, undo_logarithm
from priortab.findings import enforce
from priortab.io.matrix import Matrix
from priortab.prediction.cohort import Given
from priortab.prediction.training import Platform

MIN_PRESENT = 0.95  # of training's values, for a model that never took a blank as missing


def settle_new_values(given: Given, platform: Platform, options: PredictOptions) -> Given:
    """Undo a logarithm of counts, and read blanks and fillers, wherever that gives what the model learned from.

    A model that learned from such values unrepaired gets them unrepaired.
    """
    matrix, trained = given.matrix, platform.normalisation.scale
    if (given.scale or trained) in ("as_is", "mutations") or trained == "as_is":
        return given
    is_dense = isinstance(matrix.values, np.ndarray)
    if is_dense and trained == "log" and (filler := _filler(matrix, platform)) is not None:
        blank_filler(matrix, filler)

    if mixed := find_mixed_scales(matrix):
        enforce([mixed], options.accept)  # now, as no one scale would fit
        matrix.account.report(mixed)
    elif trained in ("counts", "cell_counts") and given.scale in (None, "log", trained):
        # Only a cohort that is standardised by itself may be an array, whose intensities can be whole too.
        find = logarithm_with_depth if options.standardise else find_logarithm
        if logarithm := find(matrix.values):
            undo_logarithm(matrix, logarithm)
            given = replace(given, scale=given.scale and trained)

    if is_dense and platform.present.mean() >= MIN_PRESENT and blanks_mean_zero(matrix.values, trained):
        fill_blanks(matrix)
    return given


def _filler(matrix: Matrix, platform: Platform) -> float | None:
    """Return training's filler, or else this cohort's, if the training samples never came near it."""
    if platform.normalisation.filler is not None:
        filler = platform.normalisation.filler
        return filler if not (matrix.values < filler).any() else None
    found = find_filler(matrix.values)
    if found is None:
        return None
    is_high = platform.mean >= np.quantile(platform.mean, 0.75)
    is_far = platform.mean - found > 2 * MIN_DISTANCE * platform.std
    return found if is_far[is_high].mean() > 0.5 else None
