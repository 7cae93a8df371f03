"""Samples whose assay may have failed, judged against the other samples and without the outcome."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtri

from priortab.data.arrays import FloatMatrix
from priortab.data.dataset import Dataset
from priortab.data.profiles import blocks, dense
from priortab.errors import listing
from priortab.findings import Finding

MIN_SAMPLES, MIN_FEATURES = 6, 50
COMPARED_FEATURES, COMPARED_SAMPLES = 2000, 1000
NEIGHBOUR = (
    3  # a sample is compared with its third nearest, so that a few failures cannot vouch for each other
)
UNJUDGED_SCALES = ("mutations", "cell_counts")  # sound samples of these differ too much
MAX_CODES = 8  # and so do those with so few distinct values, such as calls of copy number
MIN_AT_FLOOR = 0.001  # the share of values at the minimum, from which that means "not detected"
# An outlier passes one of these multiples of the median sample's measure, and lies MIN_Z deviations from it.
LOW_DEPTH, LOW_DETECTED, LOW_CORRELATION, HIGH_DISTANCE, MIN_Z = 0.05, 0.5, 0.35, 5.0, 3.0
MIN_CORRELATION_LOST = 0.15
LOW_DEPTH_IF_NOISY, NOISY = 0.15, 2.5  # noise is one minus the correlation
MAX_UNLIKE_SHARE, MAX_DISTANT_SHARE = 0.15, 0.05  # more samples than these are a batch or a kind of tissue


def sample_quality(dataset: Dataset, samples: pd.Index) -> pd.DataFrame:
    """Measure these samples of a dataset, and mark the outliers.

    The columns are `sample`, `outlier`, `reason`, and the measures `depth`, `detected` and `correlation` where they
    apply. With several modalities, each measure is followed by the modality, as in `depth:rna`.
    """
    rows, modalities = (
        dataset.samples.index.get_indexer(samples),
        dataset.features.groupby("modality", sort=False),
    )
    measures: dict[str, pd.Series] = {}
    reasons = pd.Series("", samples)
    for modality, columns in modalities.indices.items():
        scale = dataset.normalisation[modality].scale
        measured = _measure(dataset.matrix[:, columns[0] : columns[-1] + 1], rows, scale).set_axis(samples)
        if scale == "counts" and modality in (dataset.totals or {}):
            measured.insert(0, "depth", np.rint((dataset.totals or {})[modality])[rows].astype(int))
        suffix, place = (f":{modality}", f" in {modality}") if modalities.ngroups > 1 else ("", "")
        for found in _reasons(measured, len(columns)) if "correlation" in measured else ():
            reasons[found.index] += "; " + found + place
        measures |= dict(measured.drop(columns="distance", errors="ignore").add_suffix(suffix).items())
    reasons = reasons.str.removeprefix("; ")
    for finding in dataset.account.findings:  # made while the files were read
        if finding.kind == "unusual_samples":
            reasons[samples.isin(finding.names) & (reasons == "")] = "almost nothing was measured"
    table = pd.DataFrame({"outlier": reasons != "", "reason": reasons, **measures})
    return table.rename_axis("sample").reset_index()


def failed_assays(dataset: Dataset, samples: pd.Index) -> Finding | None:
    """Report the outliers that no earlier finding has named."""
    named = [
        name for found in dataset.account.findings if found.kind == "unusual_samples" for name in found.names
    ]
    quality = sample_quality(dataset, samples)
    if (outliers := quality[quality["outlier"] & ~quality["sample"].isin(named)]).empty:
        return None
    return Finding(
        "unusual_samples",
        f"the assay may have failed for {listing(outliers['sample'] + ' (' + outliers['reason'] + ')', 10)}",
        "no sample is dropped unless you list it under `exclude`",
        outliers["sample"].tolist(),
    )


def _measure(matrix: FloatMatrix, rows: np.ndarray, scale: str) -> pd.DataFrame:
    """Count each row's detected features and, where that makes sense, compare it with the other rows."""
    if sparse.issparse(matrix):
        detected = np.asarray((matrix[rows] != 0).sum(axis=1)).ravel()
        if scale in UNJUDGED_SCALES:
            return pd.DataFrame({"detected": detected})
    values = dense(matrix[:, :: matrix.shape[1] // COMPARED_FEATURES + 1][rows])
    if not sparse.issparse(matrix):
        least = np.nanmin(values, initial=np.inf)
        has_floor = np.count_nonzero(values == least) > max(MIN_AT_FLOOR * values.size, len(rows))
        floor = 0 if scale == "mutations" else least if has_floor else -np.inf
        parts = blocks(len(rows), matrix.shape[1])
        detected = np.concatenate([(matrix[rows[part]] > floor).sum(axis=1) for part in parts])
    measured = pd.DataFrame({"detected": detected})
    is_coded = len(np.unique(values[:COMPARED_SAMPLES])) <= MAX_CODES
    if is_coded or scale in UNJUDGED_SCALES or len(rows) < MIN_SAMPLES or matrix.shape[1] < MIN_FEATURES:
        return measured
    return measured.assign(**_likeness(values))


def _likeness(values: np.ndarray) -> dict[str, np.ndarray]:
    """Return each row's correlation with its third nearest row, and its mean distance from the usual profile."""
    compared = np.linspace(0, len(values) - 1, min(len(values), COMPARED_SAMPLES)).round().astype(int)
    is_missing = np.isnan(values)
    usual = np.nan_to_num(pd.DataFrame(values[compared]).median().to_numpy(np.float32))
    distance = pd.DataFrame(np.abs(values - usual)).mean(axis=1).to_numpy()
    values = np.where(is_missing, usual, values)
    values -= values.mean(axis=1, keepdims=True)
    values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-3)
    correlations = values @ values[compared].T
    correlations[compared, np.arange(len(compared))] = -1
    nearest = np.partition(correlations, -NEIGHBOUR, axis=1)[:, -NEIGHBOUR]
    return {"correlation": nearest.astype(float).round(3), "distance": distance}


def _reasons(measured: pd.DataFrame, features: int) -> Iterator[pd.Series]:
    """Yield, for each kind of failure, a reason for each sample that shows it."""

    def described(name: str, is_found: pd.Series, text: str) -> pd.Series:
        usual = measured[name].median()
        return measured[name][is_found].map(lambda value: text.format(value, usual)).astype(object)

    correlation, usual = measured["correlation"], measured["correlation"].median()
    if (depth := measured.get("depth")) is not None:
        is_noisy = 1 - correlation > NOISY * (1 - usual)
        least = np.where(is_noisy, LOW_DEPTH_IF_NOISY, LOW_DEPTH) * depth.median()
        is_shallow = depth <= depth[depth < least].max()  # with any that is shallower still
        text = "{:,.0f} reads, against a median of {:,.0f}"
        yield described("depth", is_shallow & _is_far(np.log1p(depth)), text)

    is_sparse = measured["detected"] < LOW_DETECTED * measured["detected"].median()
    text = "{:,.0f} features detected, against a median of {:,.0f}"
    yield described("detected", is_sparse & _is_far(np.log1p(measured["detected"])), text)

    by_chance = 5 / np.sqrt(min(features, COMPARED_FEATURES / 2))
    is_lost = (1 - correlation > HIGH_DISTANCE * (1 - usual)) & (correlation < usual - MIN_CORRELATION_LOST)
    is_unlike = is_lost | (correlation < LOW_CORRELATION * usual)
    is_unlike &= _is_far(correlation) & (usual > by_chance)
    if is_unlike.sum() <= max(NEIGHBOUR, MAX_UNLIKE_SHARE * len(measured)):
        text = "correlation {:.2f} with its nearest samples, against a median of {:.2f}"
        yield described("correlation", is_unlike, text)

    is_distant = (measured["distance"] > HIGH_DISTANCE * measured["distance"].median()) & ~is_unlike
    if is_distant.sum() <= max(NEIGHBOUR, MAX_DISTANT_SHARE * len(measured)):
        text = "values {:.3g} from the usual ones on average, against a median of {:.3g}"
        yield described("distance", is_distant & _is_far(measured["distance"]), text)


def _is_far(values: pd.Series) -> pd.Series:
    """Test which values lie far from the median, in standard deviations that outliers cannot inflate."""
    gaps = (values - values.median()).abs()
    return gaps > MIN_Z * gaps.median() / ndtri(0.75)
