"""Samples that come from one patient, and so must not fall on both sides of a split."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import pdtrc

from priortab.data.profiles import Profiles, blocks, moments
from priortab.io.account import Account
from priortab.io.columns import as_classes
from priortab.io.matching import BARCODE, barcode_patients
from priortab.io.roles import has_role

CODE = r"(?=.*\d)(?=.*[^\W\d_])\S+"  # letters and digits, unlike a date, a measurement or a word
MIN_PATIENTS = 8  # fewer values, under an unknown heading, are classes or batches
FEW_SAMPLES = 5
MAX_SAMPLES = 10_000
COMPARED_FEATURES = 2000
NEIGHBOURS = 10
# Among many features, unrelated samples are all about equally far apart. Among few, some are close by chance.
MANY_FEATURES, RATIO_AMONG_MANY, RATIO_AMONG_FEW = 100, 0.5, 0.01


def find_groups(
    samples: pd.DataFrame, matrix: Any, declared: pd.Series, targets: Collection[str], account: Account
) -> tuple[pd.Series, list[str]]:
    """Each sample's group, and what showed that samples belong together.

    `samples` and `declared`, the config's groups, have a line for each row of `matrix`. Groups that share a patient,
    a barcode or a near-identical profile are joined, under the first one's name.
    """
    nearest, pairs = neighbours(matrix) if len(samples) <= MAX_SAMPLES else (None, [])
    labels = {}
    if column := repeated_patients(samples, targets):
        labels[f'"{column}"'] = as_classes(samples[column])
    labels["the barcodes"] = _barcodes(samples)
    if declared.is_unique and not any(each.dropna().duplicated().any() for each in labels.values()):
        labels |= _likely_patients(samples.drop(columns=list(targets), errors="ignore"), nearest)
    links = {reason: _links(each) for reason, each in labels.items()}
    links["near-identical profiles"] = np.array(pairs, int).reshape(-1, 2)

    joined, reasons = _links(declared), []
    groups = _components(joined, len(samples))
    for reason, more in links.items():
        if len(new := more[groups[more[:, 0]] != groups[more[:, 1]]]):
            joined = np.vstack([joined, new])
            groups = _components(joined, len(samples))
            reasons.append(reason)
            names = samples.index[np.unique(new)]
            account.note("samples", "kept", names, f"repeats by {reason}, so they never straddle a split")
    return declared.groupby(groups).transform("first"), reasons


def repeated_patients(samples: pd.DataFrame, targets: Collection[str] = ()) -> str | None:
    """The column whose heading says that it names patients, if some patient has several samples."""
    for name in samples:
        if has_role(name, "patient") and name not in targets:
            patients = as_classes(samples[name]).dropna()
            # "case" also heads the arms of a study.
            is_arms = name.casefold() in ("case", "cases") and not patients.str.contains(r"\d").all()
            if not is_arms and 2 < patients.nunique() < len(patients):
                return name
    return None


def neighbours(matrix: Any) -> tuple[np.ndarray | None, list[tuple[int, int]]]:
    """Each row's nearest row, and the pairs that are much nearer to each other than to their tenth neighbours.

    Distances are Euclidean, over the z-scores of the most variable features. The nearest pairs come first.
    """
    rows = np.arange(matrix.shape[0])
    if len(rows) < 4:
        return None, []
    mean, std = moments(matrix, rows)
    columns = np.sort(np.argsort(-std)[:COMPARED_FEATURES])
    profiles = Profiles(matrix, columns, mean[columns], std[columns])[rows].astype(np.float64)
    count, lengths = min(NEIGHBOURS, len(rows) // 2), np.square(profiles).sum(axis=1)
    other, distance = np.empty((len(rows), count), int), np.empty((len(rows), count))
    for block in blocks(len(rows), len(rows)):
        squares = lengths[block, None] + lengths - 2 * profiles[block] @ profiles.T
        squares[np.arange(len(squares)), rows[block]] = np.inf
        other[block] = np.argpartition(squares, range(count), axis=1)[:, :count]
        distance[block] = np.sqrt(np.take_along_axis(squares, other[block], axis=1).clip(0).round(6))
    usual = distance[:, -1]
    ratio = RATIO_AMONG_MANY if len(columns) >= MANY_FEATURES else RATIO_AMONG_FEW
    near = distance < ratio * np.minimum(usual[:, None], usual[other])
    found = sorted(zip(distance[near], np.nonzero(near)[0].tolist(), other[near].tolist(), strict=True))
    return other[:, 0], list(dict.fromkeys((min(one, two), max(one, two)) for _, one, two in found))


def _barcodes(samples: pd.DataFrame) -> pd.Series:
    """The patient in each sample's barcode, wherever that stands."""
    patients = pd.Series(np.nan, samples.index, dtype=object)
    for column in (samples.index.to_series(), *(samples[name].dropna() for name in samples)):
        if column.head(20).astype(str).str.match(BARCODE).any():
            patients = patients.combine_first(barcode_patients(column).dropna())
    return patients.reindex(samples.index)


def _likely_patients(samples: pd.DataFrame, nearest: np.ndarray | None) -> dict[str, pd.Series]:
    """The column, or else the start of the IDs, whose values behave as patients do: many, each on a few samples.

    Ages are like that too. So the values must also be codes, or all occur equally often, or join like profiles.
    """
    strongest, best = 0.0, {}
    for name, values in _candidates(samples):
        sizes = values.value_counts()
        if len(sizes) < MIN_PATIENTS or not 1 < sizes.max() <= max(4, len(values) / MIN_PATIENTS):
            continue
        # Cancer types also join like profiles. Only a code may stand for more than a few samples.
        if np.average(sizes, weights=sizes) > FEW_SAMPLES and not sizes.index.str.fullmatch(CODE).all():
            continue
        is_code = name and (re.search(r"(?i)id$", name) or sizes.index.str.fullmatch(CODE).all())
        is_identifier = is_code and 3 * len(sizes) >= sizes.sum() and sizes.max() <= FEW_SAMPLES
        is_balanced = sizes.mode()[0] > 1 and (sizes == sizes.mode()[0]).mean() >= 0.8
        evidence = max(_likeness(values, nearest), 0.01 * bool(is_identifier or is_balanced))
        if evidence > strongest:
            strongest, best = evidence, {f'"{name}"' if name else "the start of the sample IDs": values}
    return best


def _candidates(samples: pd.DataFrame) -> Iterator[tuple[str | None, pd.Series]]:
    for name in samples:
        yield name, as_classes(samples[name])
    stems = samples.index.to_series().astype(str)
    for _ in range(3):  # P7_tumour_2 gives P7_tumour, then P7; P7a gives P7
        yield (
            None,
            (stems := stems.str.replace(r"(?<=.)([\W_]+[^\W_]+|(?<=\d)[^\W\d_]+\d?)$", "", regex=True)),
        )


def _likeness(values: pd.Series, nearest: np.ndarray | None) -> float:
    """The share of repeated samples whose nearest profile has their value; 0 unless far above chance."""
    if nearest is None:
        return 0.0
    codes = pd.factorize(values)[0]
    mates = np.where(codes < 0, 0, np.bincount(codes + 1)[codes + 1] - 1)
    hits = np.count_nonzero((codes == codes[nearest]) & (mates > 0))
    share = hits / np.count_nonzero(mates)
    return share if share >= 0.2 and pdtrc(hits - 1, mates.sum() / (len(codes) - 1)) < 1e-4 else 0.0


def _links(labels: pd.Series) -> np.ndarray:
    """(links, 2): each labelled row, beside the first row with its label."""
    codes = pd.factorize(labels)[0]
    rows = np.flatnonzero(codes >= 0)
    return np.column_stack([rows, rows[np.unique(codes[rows], return_index=True)[1]][codes[rows]]])


def _components(links: np.ndarray, count: int) -> np.ndarray:
    from scipy.sparse.csgraph import connected_components

    graph = sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]
