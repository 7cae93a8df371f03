"""What a matrix's values turn out to be, whatever its scale was declared as, in training and in prediction."""

import numpy as np

from priortab.data.checks.mixed_scales import find_mixed_scales
from priortab.data.gaps import (
    blank_filler,
    blanks_mean_zero,
    fill_blanks,
    find_filler,
    unexplained_blanks,
    unexplained_zeros,
)
from priortab.data.logged_counts import logarithm_with_depth, undo_logarithm
from priortab.data.normalisation import Normalisation
from priortab.data.scales import check_scale, counts_scale
from priortab.errors import InputError
from priortab.io.matrix import Matrix


def settle_values(matrix: Matrix, scale: str) -> Normalisation:
    """Repair what the values show beyond doubt, report what they leave open, and return how to normalise them.

    The result's scale is `scale`, unless the values are logged counts. `as_is` values are never changed.
    """
    if scale == "as_is":
        check_scale(matrix, scale)
        return Normalisation(scale)
    is_dense = isinstance(matrix.values, np.ndarray)
    filler = find_filler(matrix.values) if scale == "log" and is_dense else None
    if filler is not None:
        blank_filler(matrix, filler)

    mixed = None if scale == "mutations" else find_mixed_scales(matrix)
    if mixed:
        matrix.account.report(mixed)
    elif scale in ("log", "counts", "cell_counts") and (logarithm := logarithm_with_depth(matrix.values)):
        undo_logarithm(matrix, logarithm)
        scale = counts_scale(matrix.values) if scale == "log" else scale

    if is_dense and blanks_mean_zero(matrix.values, scale):
        fill_blanks(matrix)
    elif is_dense and (doubt := unexplained_blanks(matrix, scale) or unexplained_zeros(matrix, scale)):
        matrix.account.report(doubt)

    try:
        check_scale(matrix, scale)
    except InputError:
        if mixed:  # which is why the values fit no one scale
            raise InputError(mixed.text) from None
        raise
    return Normalisation(scale, filler=filler)
