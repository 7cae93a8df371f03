"""The scale of a new matrix, and its values repaired as the training matrix's were."""

import numpy as np

from priortab.config.predictions import PredictOptions
from priortab.data.checks.mixed_scales import find_mixed_scales
from priortab.data.gaps import (
    COUNTED,
    MANY_BLANKS,
    MIN_CELLS,
    MIN_DISTANCE,
    blank_filler,
    blanks_mean_zero,
    fill_blanks,
    find_filler,
    has_blanks_and_no_zero,
)
from priortab.data.logged_counts import find_logarithm, logarithm_with_depth, undo_logarithm
from priortab.data.normalisation import TMM_SCALES, Normalisation
from priortab.data.scales import check_scale, likely_scale
from priortab.data.settling import settle_values
from priortab.errors import InputError
from priortab.findings import Finding, enforce
from priortab.io.matrix import Matrix
from priortab.prediction.training import Platform

MIN_PRESENT = 0.95  # of training's values, for a model that never took a blank as missing
MAX_STRAYS = 0.1  # the share of a cohort that is marked as unusual; more stop the scoring
MIN_COHORT = 20
UNCHANGED = {"log", "as_is"}  # the scales that are not normalised
RANKS = "--ranks (`ranks: true`), which scores each sample alone by the ranks of its own values"
OTHER_PLATFORM = (
    "add --standardise (`standardise: true`), which standardises each feature within this cohort; that needs at "
    f"least {MIN_COHORT} samples, and gives only their order unless the case mix is known. For one sample or a few, "
    f"add {RANKS}"
)


def settle_scale(matrix: Matrix, declared: str | None, platform: Platform, options: PredictOptions) -> str:
    """Repair the values, and return the scale to read them on.

    A logarithm of counts is undone, and blanks and fillers are read, wherever that gives what the model learned
    from. A model that learned from such values unrepaired gets them unrepaired.
    """
    trained, is_dense = platform.normalisation.scale, isinstance(matrix.values, np.ndarray)
    if platform.is_pooled and declared and (declared == "mutations") == (trained == "mutations"):
        return settle_values(matrix, declared).scale  # as for each of the training cohorts
    if not {declared, trained} & {"as_is", "mutations"}:
        if is_dense and trained == "log" and (filler := _filler(matrix, platform, options)) is not None:
            if platform.is_repaired:
                blank_filler(matrix, filler)
            else:
                _report_unrepaired(matrix, f"{filler:g} seems to stand for a missing value")
        is_one_scale = _keep_one_scale(matrix, options)
        if is_one_scale and trained in ("counts", "cell_counts") and declared in (None, "log", trained):
            # Only a cohort that is standardised by itself may be an array, whose intensities can be whole too.
            find = logarithm_with_depth if options.standardise else find_logarithm
            if logarithm := find(matrix.values):
                undo_logarithm(matrix, logarithm)
                declared = declared and trained
    if is_dense and declared != "as_is" and _blanks_mean_zero(matrix, platform):
        if platform.is_repaired:
            fill_blanks(matrix)
        else:
            _report_unrepaired(matrix, "empty cells seem to mean 0")
    return _scale_of(matrix, declared, platform.normalisation, options.standardise)


def scale_for_ranks(matrix: Matrix, declared: str | None, platform: Platform) -> str:
    """Return the scale to read ranked values on. It only says how repeated features merge, and whether 0 is missing.

    No value is looked at, as one sample must read the same whatever else the file holds.
    """
    has_protein_groups = platform.normalisation.scale == "intensity"
    return declared or matrix.scale or ("intensity" if has_protein_groups else "as_is")


def _report_unrepaired(matrix: Matrix, found: str) -> None:
    """Report what is left as it stands, as an older model may have learned from such values."""
    measured = f"{matrix.origin}: {found}, but a model of an older priortab takes the values as they stand"
    matrix.account.report(Finding("older_model", measured, "train it again"))


def _keep_one_scale(matrix: Matrix, options: PredictOptions) -> bool:
    """Leave out a few samples on another scale than the rest, and stop for many. Return whether one scale is left."""
    mixed = find_mixed_scales(matrix)
    if not mixed:
        return True
    if len(mixed.names) <= MAX_STRAYS * len(matrix.samples) and mixed.kind not in options.accept:
        matrix.account.report(
            Finding("unusual_samples", f"{mixed.measured}; the few are not read", names=mixed.names)
        )
        matrix.keep_samples(~np.isin(matrix.samples, list(mixed.names)))
        return True
    enforce([mixed], options.accept)  # now, as no one scale would fit
    matrix.account.report(mixed)
    return False


def _blanks_mean_zero(matrix: Matrix, platform: Platform) -> bool:
    """Judge as in training. Where the training counts were largely 0, even one sample with no 0 has left them out."""
    scale = platform.normalisation.scale
    if platform.present.mean() < MIN_PRESENT:
        return False
    if scale in COUNTED and platform.zero_share > MANY_BLANKS:
        return has_blanks_and_no_zero(matrix.values)
    # In a small panel, a lost cell or two can fall on the scarcest gene by chance.
    is_few = scale in COUNTED and np.isnan(matrix.values).sum() < MIN_CELLS
    return not is_few and blanks_mean_zero(matrix.values, scale)


def _filler(matrix: Matrix, platform: Platform, options: PredictOptions) -> float | None:
    """Return training's filler, or else this cohort's, if the training samples never came near it."""
    if (
        platform.normalisation.filler is not None and not options.standardise
    ):  # another platform's 0 may be real
        return platform.normalisation.filler
    found = find_filler(matrix.values)
    if found is None:
        return None
    is_high = platform.mean >= np.quantile(platform.mean, 0.75)
    is_far = platform.mean - found > 2 * MIN_DISTANCE * platform.std
    return found if is_far[is_high].mean() > 0.5 else None


def _scale_of(matrix: Matrix, declared: str | None, trained: Normalisation, standardise: bool) -> str:
    """Return the scale to read the matrix on. Only a standardised cohort may have another than the model's."""
    if declared:
        check_scale(matrix, declared)
    scale = declared or _apparent_scale(matrix, trained.scale)
    if scale == trained.scale and scale in TMM_SCALES and not declared and not standardise:
        _check_counts_or_linear(matrix, trained)
    if scale == trained.scale or {scale, trained.scale} == UNCHANGED:
        return scale
    differs = (
        f"{matrix.origin} {'is declared as' if declared else 'looks like'} `scale: {scale}`, "
        f"and the model was trained on `scale: {trained.scale}`"
    )
    if "mutations" in (scale, trained.scale):
        raise InputError(f"{differs}; check that each matrix is given under the right name")
    if standardise:
        return scale
    raise InputError(f"{differs}; give values on that scale, or {OTHER_PLATFORM}")


def _apparent_scale(matrix: Matrix, trained: str) -> str:
    """Return the model's scale if the values can be on it, and otherwise the one that they look like."""
    try:
        check_scale(matrix, trained)
    except InputError:
        scale = "mutations" if matrix.layout == "MAF" else matrix.scale or likely_scale(matrix.values)
        if scale == trained:
            raise
        # `as_is` would pass for `log`, which these values have just failed to be.
        if {scale, trained} == UNCHANGED:
            scale = "linear"
        check_scale(matrix, scale)
        return scale
    return trained


def _check_counts_or_linear(matrix: Matrix, trained: Normalisation) -> None:
    """Report counts for TPM, or the reverse. TMM takes both, but TPM divides each gene by its length."""
    assert trained.reference is not None
    # Where the look of the training values is not recorded, the reference is one of the training samples.
    looks = trained.looks_like or likely_scale(trained.reference[None]), likely_scale(matrix.values)
    was, now = ("linear" if look in ("linear", "intensity", "log") else "counts" for look in looks)
    if was != now:
        found = (
            f"{matrix.origin} looks like `scale: {now}`, and the model was trained on values that look like "
            f"`scale: {was}`"
        )
        remedy = (
            f"give values on that scale, or {OTHER_PLATFORM}. If they were measured and processed as in training "
            f"after all, add --scale {trained.scale} (`scale`)"
        )
        matrix.account.report(Finding("other_platform", found, remedy))
