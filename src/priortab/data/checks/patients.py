"""The columns of a sample sheet, and the parts of IDs, that name patients."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from priortab.io.columns import as_classes
from priortab.io.matching import BARCODE, barcode_patients
from priortab.io.roles import has_role, heading_words

CODE = r"(?=.*\d)(?=.*[^\W\d_])\S+"  # letters and digits, unlike a date or a word
# All but the a of P-7a, or else all but the _2 of P7_tumour_2.
STEM = r"^(?:(.*\d)[^\W\d_]+\d?|(.*[^\W_])[\W_]+[^\W_]+)$"
MAX_PARTS = 4
MIN_PATIENTS = 8  # fewer values, under an unknown heading, are classes or batches
FEW_SAMPLES = 5  # of one patient
MOSTLY = 0.8
MIN_ALIKE_SHARE, MAX_ALIKE_P_VALUE = 0.2, 1e-4


@dataclass(frozen=True)
class Candidate:
    """Labels that may name patients.

    source: where they come from, in words for the user.
    is_identifier: whether they are made as IDs are, unlike ages or dates.
    """

    source: str
    labels: pd.Series
    is_identifier: bool


def repeated_patients(samples: pd.DataFrame, targets: Collection[str] = ()) -> str | None:
    """Return the fullest column that is headed as patients are and repeats some, if it covers most samples."""
    columns = patient_columns(samples.drop(columns=list(targets), errors="ignore"))
    fullest = max(columns, key=lambda name: columns[name].count(), default=None)
    return fullest if fullest and 2 * columns[fullest].count() > len(samples) else None


def patient_columns(samples: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the labels of each column whose heading says that it names patients, and that repeats some."""
    columns = {}
    for name in samples:
        if not has_role(name, "patient"):
            continue
        labels = as_classes(samples[name])
        known = labels.dropna()
        # "case" also heads the arms of a study.
        is_arms = heading_words(name) in (["case"], ["cases"]) and not known.str.contains(r"\d").all()
        if not is_arms and 2 < known.nunique() < len(known):
            columns[name] = labels
    return columns


def barcode_labels(samples: pd.DataFrame) -> pd.Series:
    """Return the patient in each sample's barcode, whether that is its ID or stands in a column."""
    patients = pd.Series(np.nan, samples.index, dtype=object)
    for column in (samples.index.to_series(), *(samples[name].dropna() for name in samples)):
        if column.head(20).astype(str).str.match(BARCODE).any():
            patients = patients.combine_first(barcode_patients(column).dropna())
    return patients.reindex(samples.index)


def likely_patients(
    samples: pd.DataFrame, nearest: np.ndarray | None, unnamed: np.ndarray
) -> list[Candidate]:
    """Rank the labels that behave as patients do: there are many, each on a few samples.

    Ages are like that too. So the labels must also be identifiers, or all occur equally often, or join like
    profiles. They are judged on the `unnamed` samples alone, whose patient is not yet known.
    """
    ranked = []
    for candidate in _candidates(samples):
        labels = candidate.labels.where(unnamed)
        sizes = labels.value_counts()
        if len(sizes) < MIN_PATIENTS or not 1 < sizes.max() <= max(4, len(labels) / MIN_PATIENTS):
            continue
        # Cancer types also join like profiles. Only an identifier may stand for more than a few samples.
        if np.average(sizes, weights=sizes) > FEW_SAMPLES and not candidate.is_identifier:
            continue
        usual_size = sizes.mode()[0]
        is_balanced = usual_size > 1 and (sizes == usual_size).mean() >= MOSTLY
        is_plain = candidate.is_identifier and sizes.max() <= FEW_SAMPLES
        alike = _alike_share(labels, nearest)
        if alike or is_balanced or is_plain:
            # A patient's ID is coarser than a biopsy's, but finer than an age.
            count = -len(sizes) if candidate.is_identifier else len(sizes)
            ranked.append(((alike > 0, candidate.is_identifier, round(alike, 1), count), candidate))
    return [candidate for _, candidate in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _candidates(samples: pd.DataFrame) -> Iterator[Candidate]:
    yield from _stems(samples.index.to_series().astype(str), "the sample IDs")
    for name in samples:
        if has_role(name, "technical", "position", "replicate") or samples[name].nunique() < MIN_PATIENTS:
            continue
        labels = as_classes(samples[name])
        distinct = pd.Series(labels.dropna().unique(), dtype=object)
        numbers = pd.to_numeric(distinct, errors="coerce")
        is_headed = has_role(name, "identifier", "sample", "patient")
        if numbers.notna().all():
            if (numbers % 1 == 0).all():  # others are measurements
                yield Candidate(f'"{name}"', labels, is_headed)
            continue
        yield Candidate(f'"{name}"', labels, is_headed or bool(distinct.str.fullmatch(CODE).all()))
        if len(distinct) > MOSTLY * len(samples) and (labels != samples.index).any():
            yield from _stems(labels, f'"{name}"')


def _stems(ids: pd.Series, source: str) -> Iterator[Candidate]:
    """Shorten the IDs part by part.

    A patient's samples have endings that other patients' have too, as in P7_T and P8_T. The members of a series,
    such as HCC-38 and HCC-1954, do not, and their stem holds no number.
    """
    stems = ids
    for _ in range(MAX_PARTS):
        stems = stems.str.replace(STEM, r"\1\2", regex=True)
        is_repeated = stems.notna() & stems.duplicated(keep=False)
        if not is_repeated.any():
            continue
        repeated = stems[is_repeated]
        endings = {whole[len(stem) :] for whole, stem in zip(ids[is_repeated], repeated, strict=True)}
        endings_recur = 3 * len(endings) <= len(repeated)
        is_numbered = repeated.str.contains(r"\d").mean() >= MOSTLY
        if is_numbered or (endings_recur and is_repeated.mean() >= MOSTLY):
            yield Candidate(f"the start of {source}", stems, bool(is_numbered and endings_recur))


def _alike_share(labels: pd.Series, nearest: np.ndarray | None) -> float:
    """Return the share of repeated samples whose nearest profile has their label, or 0 unless far above chance."""
    if nearest is None:
        return 0.0
    codes = pd.factorize(labels)[0]
    mates = np.where(codes < 0, 0, np.bincount(codes + 1)[codes + 1] - 1)
    hits = np.count_nonzero((codes == codes[nearest]) & (mates > 0))
    share = hits / np.count_nonzero(mates)
    p_value = pdtrc(hits - 1, mates.sum() / (len(codes) - 1))
    return share if share >= MIN_ALIKE_SHARE and p_value < MAX_ALIKE_P_VALUE else 0.0
