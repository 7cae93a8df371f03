"""From a matrix's scale to model inputs, in a way that later samples can repeat one at a time."""

from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import numpy as np
from scipy import sparse

from priortab.data.intensities import fit_intensities, normalise_intensities
from priortab.data.scales import likely_scale
from priortab.data.single_cells import normalise_cells

TMM_SCALES = ("counts", "linear")
# edgeR's defaults: the share trimmed from each end of the log ratios, and of the abundances.
RATIO_TRIM, ABUNDANCE_TRIM = 0.3, 0.05


class StoredNormalisation(TypedDict):
    """A `Normalisation` in JSON. Older files lack the last keys."""

    scale: str
    reference: list[Any] | None
    centre: float
    looks_like: NotRequired[str | None]
    filler: NotRequired[float | None]


@dataclass(frozen=True, eq=False)
class Normalisation:
    """How one modality is normalised.

    `reference` is the TMM reference, a value for each of the modality's features in the dataset's order. It
    is pooled, so that it is no patient's profile. `centre` is the geometric mean of the training samples'
    factors. `looks_like` is the scale that the training values appeared to have, whatever was declared.
    For intensities, `reference` is what `fit_intensities` gives, which is pooled too. `filler` is the number that stood
    for a missing value in the training matrix, if one did.
    """

    scale: str
    reference: np.ndarray | None = None
    centre: float = 1.0
    looks_like: str | None = None
    filler: float | None = None

    @classmethod
    def fit(cls, matrix: Any, scale: str, reference: np.ndarray | None = None) -> "Normalisation":
        """Learn from the training samples. `reference` replaces the pooled one, as edgeR's `refColumn` does."""
        if scale == "intensity":
            return cls(scale, fit_intensities(matrix), looks_like=scale)
        if scale not in TMM_SCALES:
            return cls(scale)
        # A sample can lack a whole modality.
        measured = [i for i in range(matrix.shape[0]) if np.nansum(_row(matrix, i)) > 0]
        matrix = matrix if len(measured) == matrix.shape[0] else matrix[measured]
        looks_like = likely_scale(matrix)
        matrix = cls(scale, looks_like=looks_like)._without_gaps(matrix)
        reference = _pooled(matrix) if reference is None else reference.astype(np.float64)
        factors = cls(scale, reference).factors(matrix)
        return cls(scale, reference, float(np.exp(np.log(factors).mean())), looks_like)

    def factors(self, matrix: Any) -> np.ndarray:
        """Return each sample's TMM factor, as edgeR's calcNormFactors gives it."""
        return np.array([self._library(_row(matrix, i))[1] for i in range(matrix.shape[0])])

    def apply(self, matrix: Any, copy: bool = True) -> Any:
        """Normalise float32 samples x features, in the training order, with NaN for absent features.

        A sample's result does not depend on the others. A sparse matrix stays sparse.
        """
        if self.scale == "intensity":
            assert self.reference is not None, "intensities need Normalisation.fit"
            return normalise_intensities(matrix, self.reference)
        if self.scale not in (*TMM_SCALES, "cell_counts"):
            return matrix
        matrix = self._without_gaps(matrix.astype(np.float32, copy=copy))
        if self.scale == "cell_counts":
            normalise_cells(matrix)
            return matrix
        for i in range(matrix.shape[0]):
            is_sparse = sparse.issparse(matrix)
            values = matrix.data[matrix.indptr[i] : matrix.indptr[i + 1]] if is_sparse else matrix[i]
            size = np.prod(self._library(_row(matrix, i))) / 1e6
            values[:] = np.log1p(values / (size or 1.0)) / np.log(2)
        return matrix

    def to_plain(self) -> StoredNormalisation:
        """Return values that JSON can hold."""
        values = None if self.reference is None else _with_none(self.reference)
        return {
            "scale": self.scale,
            "reference": values,
            "centre": self.centre,
            "looks_like": self.looks_like,
            "filler": self.filler,
        }

    @classmethod
    def from_plain(cls, plain: StoredNormalisation) -> "Normalisation":
        reference = None if plain["reference"] is None else np.array(plain["reference"], dtype=np.float64)
        return cls(plain["scale"], reference, plain["centre"], plain.get("looks_like"), plain.get("filler"))

    def _without_gaps(self, matrix: Any) -> Any:
        """Make the zeros missing among intensities that are declared `linear`, and so go through TMM."""
        if (self.scale, self.looks_like) != ("linear", "intensity") or sparse.issparse(matrix):
            return matrix
        return np.where(matrix == 0, np.float32("nan"), matrix)

    def _library(self, sample: np.ndarray) -> tuple[float, float]:
        """Return a sample's library size and factor. Features that it lacks count for their share of the reference."""
        assert self.reference is not None, "TMM needs Normalisation.fit"
        shared = ~np.isnan(sample) & ~np.isnan(self.reference)
        sample, reference = sample[shared], self.reference[shared]
        share = reference.sum() / np.nansum(self.reference)
        return sample.sum() / (share or 1.0), _tmm_factor(sample, reference) / self.centre


def _with_none(values: np.ndarray) -> list[Any]:
    plain = values.astype(object)
    plain[np.isnan(values)] = None
    return plain.tolist()


def _row(matrix: Any, i: int) -> np.ndarray:
    return (matrix[[i]].toarray()[0] if sparse.issparse(matrix) else matrix[i]).astype(np.float64)


def _pooled(matrix: Any) -> np.ndarray:
    """Return each feature's mean share of a library, at the median depth. No deep sample outweighs the others."""
    shares, seen = np.zeros((2, matrix.shape[1]))
    depths = np.empty(matrix.shape[0])
    for i in range(matrix.shape[0]):
        values = _row(matrix, i)
        depths[i] = np.nansum(values)
        shares += np.nan_to_num(values) / depths[i]
        seen += ~np.isnan(values)
    return shares / np.where(seen, seen, np.nan) * np.median(depths)


def _tmm_factor(sample: np.ndarray, reference: np.ndarray) -> float:
    """Return the trimmed mean of M-values (Robinson and Oshlack 2010), weighted by their inverse variances."""
    both = (sample > 0) & (reference > 0)
    if not both.any():
        return 1.0
    share, reference_share = sample[both] / sample.sum(), reference[both] / reference.sum()
    ratio = np.log2(share / reference_share)
    abundance = (np.log2(share) + np.log2(reference_share)) / 2
    variance = (1 - share) / sample[both] + (1 - reference_share) / reference[both]
    kept = variance > 0
    kept &= _is_inside(ratio, RATIO_TRIM) & _is_inside(abundance, ABUNDANCE_TRIM)
    return float(2 ** np.average(ratio[kept], weights=1 / variance[kept])) if kept.any() else 1.0


def _is_inside(values: np.ndarray, trim: float) -> np.ndarray:
    """Mark the values that outlast trimming that share from each end. Ties go together, by their mean rank."""
    cut = int(len(values) * trim)
    low, high = np.sort(values)[[cut, -1 - cut]]
    inside = (values > low) & (values < high)
    for edge in (low, high):
        tied = values == edge
        if cut + 1 <= np.count_nonzero(values < edge) + (np.count_nonzero(tied) + 1) / 2 <= len(values) - cut:
            inside |= tied
    return inside
