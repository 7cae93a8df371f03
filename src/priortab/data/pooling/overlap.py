"""Patients who are in two cohorts, and would be trained on when one of those is held out."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from priortab.data.profiles import CLIP
from priortab.errors import listing
from priortab.findings import Finding
from priortab.io.matching import BARCODE, loose_id

MAX_SERIAL_DIGITS = 4  # accessions have more
MIN_SERIAL_SHARE = 0.1  # of a cohort's IDs, that differ only in their numbers
MIN_FEATURES, MAX_FEATURES = 100, 3000
MAX_COMPONENTS, SAMPLES_PER_COMPONENT = 10, 10
MAX_PAIR_VARIANCE = 3.0  # times one sample's
MIN_CORRELATION, MIN_LEAD = 0.4, 2.0  # a match leads the next best by this factor
# Two strangers with the same oddity, such as a biopsy of the liver, can match weakly. So one or two must be clear.
MIN_WEAK_MATCHES, CLEAR_CORRELATION = 3, 0.7
COPY_CORRELATION, MIN_FEATURES_OF_A_COPY = 0.98, 20
REMEDY = (
    "leave them out of one cohort, with its `keep` or its matrix's `exclude`, as a model must not be tested on "
    "patients that it has learned from"
)


def telling_ids(ids: pd.Series) -> pd.Series:
    """Return each ID as it compares across cohorts, or NA for a serial number, such as S1, that any might use.

    >>> telling_ids(pd.Series(["S1", "S2", "GSM81234", "TCGA-A1-A0SB-01"])).tolist()
    [nan, nan, 'gsm81234', 'tcgaa1a0sb']
    """
    barcodes = ids.str.extract(BARCODE, expand=False)
    stems = ids.str.replace(r"\d+", "#", regex=True).str.casefold()
    distinct_stems = stems[~ids.duplicated()]
    is_common = stems.map(distinct_stems.value_counts()) >= max(MIN_SERIAL_SHARE * len(distinct_stems), 2)
    is_serial = is_common & ~ids.str.contains(rf"[1-9]\d{{{MAX_SERIAL_DIGITS}}}") & barcodes.isna()
    loose = barcodes.fillna(ids).map(lambda name: re.sub(r"[\W_]", "", loose_id(name)))
    return loose.mask(is_serial)


def shared_ids(ids: Mapping[str, list[pd.Series]]) -> Iterator[Finding]:
    """Report IDs that two cohorts share. Each has a Series of sample IDs, and perhaps one of patients'."""
    telling = {
        name: pd.concat([column.set_axis(telling_ids(column)) for column in columns]).loc[
            lambda listed: listed.index.notna()
        ]
        for name, columns in ids.items()
    }
    for first, second in combinations(ids, 2):
        shared = telling[first][telling[first].index.isin(telling[second].index)]
        if len(names := shared[~shared.index.duplicated()].unique()):
            measured = f'the cohorts "{first}" and "{second}" share {len(names):,} IDs ({listing(names, 3)})'
            yield Finding("shared_patients", measured, REMEDY, names)


def shared_profiles(
    matrix: np.ndarray, cohort: np.ndarray, samples: np.ndarray
) -> Iterator[tuple[Finding, np.ndarray]]:
    """Report samples of two cohorts whose profiles match, with their (pairs, 2) rows in the pooled `matrix`.

    Each cohort's rows are adjacent.
    """
    rows = {name: np.flatnonzero(cohort == name) for name in pd.unique(cohort)}
    is_measured = {name: ~np.isnan(matrix[part]).all(axis=0) for name, part in rows.items()}
    for first, second in combinations(rows, 2):
        columns = np.flatnonzero(is_measured[first] & is_measured[second])
        columns = columns[:: len(columns) // MAX_FEATURES + 1]
        pairs = matching_profiles(
            *(matrix[own[0] : own[-1] + 1].take(columns, axis=1) for own in (rows[first], rows[second]))
        )
        if len(pairs):
            pairs = np.column_stack([rows[first][pairs[:, 0]], rows[second][pairs[:, 1]]])
            examples = listing((f"{one} and {other}" for one, other in samples[pairs]), 3)
            measured = (
                f'{len(pairs):,} samples of the cohort "{first}" have the profile of one in "{second}" ({examples}), '
                "so they seem to be the same patients"
            )
            yield Finding("shared_patients", measured, REMEDY, samples[pairs[:, 1]]), pairs


def matching_profiles(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the (pairs, 2) rows of two cohorts' z-scores that are far more alike than either is to any other.

    Strangers of one subtype are alike too, so the cohorts' leading components are taken out first.
    """
    values = np.vstack([first, second]).clip(-CLIP, CLIP)
    values[np.isnan(values)] = 0
    is_continuous = (values != values.round()).any()  # strangers share mutations by chance
    if not is_continuous or values.shape[1] < MIN_FEATURES_OF_A_COPY or min(len(first), len(second)) < 3:
        return np.empty((0, 2), int)
    gram = (values @ values.T).astype(np.float64)
    is_match = _correlations(gram, len(first)) > COPY_CORRELATION
    is_match &= (is_match.sum(axis=0) == 1) & (is_match.sum(axis=1, keepdims=True) == 1)
    for residual in _without_leading_components(gram) if values.shape[1] >= MIN_FEATURES else ():
        correlations = _correlations(residual, len(first))
        next_best = np.maximum(
            np.partition(correlations, -2, axis=0)[-2], np.partition(correlations, -2, axis=1)[:, -2:-1]
        )
        stands_out = (correlations > MIN_CORRELATION) & (correlations > MIN_LEAD * next_best)
        is_match |= stands_out & ((correlations > CLEAR_CORRELATION) | (stands_out.sum() >= MIN_WEAK_MATCHES))
    return np.argwhere(is_match)


def _without_leading_components(gram: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the Gram matrix without them, and then without only those that are too large to be one matching pair."""
    from scipy.sparse.linalg import eigsh

    count = max(min(MAX_COMPONENTS, len(gram) // SAMPLES_PER_COMPONENT), 1)
    variances, axes = eigsh(gram, count, v0=np.sin(np.arange(len(gram))), tol=1e-3)
    yield gram - (axes * variances) @ axes.T
    if not (is_large := variances > MAX_PAIR_VARIANCE * np.diag(gram).mean()).all():
        yield gram - (axes * variances * is_large) @ axes.T


def _correlations(gram: np.ndarray, size: int) -> np.ndarray:
    """Return the cosines between the first `size` samples and the rest."""
    lengths = np.sqrt(np.diag(gram).clip(1e-9))
    return gram[:size, size:] / np.outer(lengths[:size], lengths[size:])
