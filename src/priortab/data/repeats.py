"""Samples that may come from one person, and so must not fall on both sides of a split."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from priortab.data.profiles import Profiles, moments
from priortab.io.columns import as_classes

PERSON_HEADING = re.compile(
    r"(bcr[ _.-]?)?(patient|pat|pt|subject|donor|case|individual|participant|person|animal|mouse)s?"
    r"[ _.-]*(id|identifier|name|no\.?|nr\.?|number|#|code|barcode)?",
    re.IGNORECASE,
)
MOST_SAMPLES = 10_000
COMPARED_FEATURES = 2000
NEIGHBOURS = 10
# Among many features, unrelated samples are all about equally far apart. Among few, some are close by chance.
MANY_FEATURES, RATIO_AMONG_MANY, RATIO_AMONG_FEW = 100, 0.5, 0.01


def repeated_patients(samples: pd.DataFrame, targets: Collection[str] = ()) -> str | None:
    """The column that names patients, if some patient has several samples."""
    for name in samples:
        if PERSON_HEADING.fullmatch(name) and name not in targets:
            patients = as_classes(samples[name]).dropna()
            # Two values, as under "case", are the arms of a study.
            if 2 < patients.nunique() < len(patients):
                return name
    return None


def near_duplicates(matrix: Any) -> list[tuple[int, int]]:
    """Pairs of rows that are much nearer to each other than either is to its tenth neighbour, nearest first.

    Distances are Euclidean, over the z-scores of the most variable features.
    """
    from sklearn.neighbors import NearestNeighbors

    rows = np.arange(matrix.shape[0])
    if len(rows) < 4:
        return []
    mean, spread = moments(matrix, rows)
    columns = np.sort(np.argsort(-spread)[:COMPARED_FEATURES])
    profiles = Profiles(matrix, columns, mean[columns], spread[columns])[rows]
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(rows) // 2), algorithm="brute")
    distance, other = search.fit(profiles).kneighbors()
    usual = distance[:, -1]
    ratio = RATIO_AMONG_MANY if len(columns) >= MANY_FEATURES else RATIO_AMONG_FEW
    near = distance < ratio * np.minimum(usual[:, None], usual[other])
    found = sorted(zip(distance[near], np.nonzero(near)[0].tolist(), other[near].tolist(), strict=True))
    return list(dict.fromkeys((min(one, two), max(one, two)) for _, one, two in found))
