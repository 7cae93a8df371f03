"""Which new samples the model has already learned from."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from priortab.config.published import find_published
from priortab.data.profiles import blocks
from priortab.prediction.fingerprints import Fingerprints, Sketcher, id_digests
from priortab.prediction.training import Platform
from priortab.sources.published.overlap import sign_of_overlap

# The z-scores of different GEUVADIS donors correlate at up to 0.79.
MIN_CORRELATION = 0.87
# In a tight cluster, such as one tissue among many, strangers are that near too. So a match must also be
# much nearer than the training sample's own neighbours are.
NEIGHBOUR, NEARER = 5, 0.6


def find_overlap(
    platform: Platform,
    values: Callable[[], Iterable[np.ndarray]],
    groups: pd.Series,
    cohorts: list[Fingerprints],
) -> pd.Series:
    """Return for each sample "no", or what it shares with a training sample, as in "ID, profile".

    `values` gives blocks of normalised samples in the platform's used features. `groups` holds each one's patient.
    """
    samples = groups.index
    shared = pd.DataFrame(False, index=samples, columns=["ID", "group", "profile"])
    for fingerprints in cohorts:
        shared["ID"] |= np.isin(id_digests(samples), fingerprints.ids)
        shared["group"] |= (
            np.isin(id_digests(groups.astype(str)), fingerprints.groups) & groups.notna().to_numpy()
        )
        sketch = Sketcher(platform.used_names, fingerprints.bits)
        parts = [(sketch(platform.z_scores(block)), np.isfinite(block).mean(axis=1)) for block in values()]
        sketches, coverage = map(np.concatenate, zip(*parts, strict=True))
        shared["profile"] |= (
            _is_near(sketches, coverage, fingerprints)
            if fingerprints.bits
            else _is_copy(sketches, fingerprints)
        )
    return pd.Series([", ".join(shared.columns[row]) or "no" for row in shared.to_numpy()], index=samples)


def with_published(shared: pd.Series, groups: pd.Series, names: Iterable[str]) -> pd.Series:
    """Also mark the samples whose ID or patient is of a cohort that one of these published results came from."""
    for entry in filter(None, map(find_published, names)):
        is_own = np.array([bool(sign_of_overlap(entry, map(str, pair))) for pair in groups.items()], bool)
        shared = shared.mask((shared == "no") & is_own, f"cohort of {entry.name}")
    return shared


def _is_copy(digests: np.ndarray, fingerprints: Fingerprints) -> np.ndarray:
    return np.isin(digests.view("<i8"), fingerprints.profiles.view("<i8")).ravel()


def _is_near(sketches: np.ndarray, coverage: np.ndarray, fingerprints: Fingerprints) -> np.ndarray:
    # The share of differing bits is the angle over pi. Missing features lower even a copy's correlation.
    most = np.arccos(MIN_CORRELATION * np.sqrt(coverage)) / np.pi
    seen, near = _signs(fingerprints.profiles), np.zeros(len(sketches), bool)
    neighbour = min(NEIGHBOUR, len(seen) - 1)
    for block in blocks(len(sketches), len(seen)):
        differing = _differing(_signs(sketches[block]), seen)
        least, nearest = differing.min(axis=1), differing.argmin(axis=1)
        close = np.flatnonzero(least <= most[block])
        usual = np.partition(_differing(seen[nearest[close]], seen), neighbour, axis=1)[:, neighbour]
        near[block][close] = least[close] <= NEARER * usual
    return near


def _signs(sketches: np.ndarray) -> np.ndarray:
    return np.unpackbits(sketches, axis=1).astype(np.float32) * 2 - 1


def _differing(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Return the (these, those) shares of bits that differ."""
    return (1 - these @ those.T / these.shape[1]) / 2
