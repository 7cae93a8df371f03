"""Fingerprints of training samples: enough to know one again, too little to rebuild its profile."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.io.columns import as_classes, optional_column
from priortab.io.matching import BARCODE, loose_id

# A sketch has a bit for every two features at most. Too few bits would match by chance.
MIN_BITS, MAX_BITS = 128, 512
BITS_A_FEATURE = 4


@dataclass(frozen=True)
class Fingerprints:
    """One cohort's fingerprints. Each array is sorted by itself, so that no ID is tied to a profile."""

    ids: np.ndarray  # (samples,) digests
    groups: np.ndarray  # (groups,) digests of the patients, where they are known
    profiles: np.ndarray  # (distinct profiles, bytes) sketches, or digests for a narrow table

    @classmethod
    def of(cls, ids: Iterable[str], groups: Iterable[str], profiles: np.ndarray) -> "Fingerprints":
        return cls(np.unique(id_digests(ids)), np.unique(id_digests(groups)), np.unique(profiles, axis=0))

    @property
    def bits(self) -> int:
        """The length of a sketch, or 0 where `profiles` holds digests."""
        bits = 8 * self.profiles.shape[1]
        return bits if bits >= MIN_BITS else 0


class Sketcher:
    """Signs of sparse random projections of z-scores, so similar profiles share most bits (Charikar 2002).

    The projection follows from the features' names alone. With 0 bits, a profile gets a digest of its values,
    which only a copy shares.
    """

    def __init__(self, names: Sequence[str], bits: int) -> None:
        self.projection = _projection(names, bits) if bits else None

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """Sketch (samples, features) z-scores as (samples, bytes)."""
        if self.projection is not None:
            return np.packbits(scores @ self.projection > 0, axis=1)
        rounded = np.round(scores * 100).astype("<i2")
        return _digests((row.tobytes() for row in rounded), 8)


def patients_of(sheet: pd.DataFrame, column: str | None) -> pd.Series:
    """Return each sample's patient, from that column or else from a barcode in its ID; NA where neither says."""
    barcodes = sheet.index.to_series().str.extract(BARCODE, expand=False).astype(object)
    named = optional_column(sheet, column)
    return barcodes if named is None else as_classes(named).astype(object).where(named.notna(), barcodes)


def bits_for(features: int) -> int:
    """Return the length of a sketch of so many features, or 0 if they are too few for one."""
    bits = min(features // 16 * 8, MAX_BITS)
    return bits if bits >= MIN_BITS else 0


def id_digests(ids: Iterable[str]) -> np.ndarray:
    """Return a digest of each ID that ignores letter case and punctuation."""
    return _digests((loose_id(name).encode() for name in ids), 8).view("<i8").ravel()


def _projection(names: Sequence[str], bits: int) -> sparse.csr_array:
    draws = _digests((name.encode() for name in names), 4 * BITS_A_FEATURE).view("<u4").ravel()
    signs = np.where(draws % 2, 1, -1).astype(np.float32)
    features = np.arange(len(names)).repeat(BITS_A_FEATURE)
    return sparse.csr_array((signs, (features, draws // 2 % bits)), shape=(len(names), bits))


def _digests(texts: Iterable[bytes], size: int) -> np.ndarray:
    joined = b"".join(hashlib.blake2b(text, digest_size=size).digest() for text in texts)
    return np.frombuffer(joined, np.uint8).reshape(-1, size)
