"""The estimators' normalisation of raw counts, whose depth a model would otherwise learn from."""

from dataclasses import dataclass

import numpy as np

from priortab.data.arrays import FloatMatrix
from priortab.data.logged_counts import Logarithm, counts_of, logarithm_with_depth, shows_depth
from priortab.data.normalisation import Normalisation
from priortab.data.scales import counts_scale, likely_scale
from priortab.errors import InputError, suggestion

SCALES = ("auto", "counts", "as_is")


@dataclass(frozen=True, eq=False)
class Normaliser:
    """How the training values were normalised, and the logarithm that was undone first, if any."""

    normalisation: Normalisation
    logarithm: Logarithm | None = None

    @classmethod
    def fit(cls, matrix: FloatMatrix, scale: str) -> "Normaliser":
        """Decide from the training rows alone whether they are counts, and learn their reference if so."""
        if scale not in SCALES:
            raise InputError(f'scale: "{scale}" is unknown; {suggestion(str(scale), SCALES)}')
        if scale == "as_is":
            return cls(Normalisation("as_is"))
        logarithm = logarithm_with_depth(matrix)
        if logarithm:
            matrix = counts_of(matrix, logarithm)
        elif scale == "auto" and not (
            likely_scale(matrix) in ("counts", "cell_counts") and shows_depth(matrix)
        ):
            return cls(Normalisation("as_is"))
        _refuse_negative(matrix)
        return cls(Normalisation.fit(matrix, counts_scale(matrix)), logarithm)

    def apply(self, matrix: FloatMatrix) -> FloatMatrix:
        """Return the values as the model takes them. The caller's matrix is left unchanged."""
        if self.normalisation.scale == "as_is":
            return matrix
        counts = counts_of(matrix, self.logarithm) if self.logarithm else matrix
        _refuse_negative(counts)
        return self.normalisation.apply(counts)


def _refuse_negative(counts: FloatMatrix) -> None:
    stored = counts if isinstance(counts, np.ndarray) else counts.data
    if (stored < 0).any():
        raise InputError(
            'X has negative values, and the model takes counts; give counts, or set scale="as_is"'
        )
