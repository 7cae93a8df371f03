"""A model must not be tested on samples that it knows from an earlier study."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.pooling.overlap import telling_ids
from priortab.data.profiles import blocks, dense, moments
from priortab.prediction.fingerprints import patients_of
from priortab.prediction.overlap import find_overlap, with_published
from priortab.prediction.training import TrainingMetadata


def shared_samples(cohort: Cohort, training: TrainingMetadata) -> pd.Series:
    """Say what each shared sample has in common with one of `training`, after standardising the cohort."""
    matrix = cohort.matrix
    assert matrix is not None
    platform = next(iter(training.platforms.values()))
    columns = pd.Index(cohort.features["feature"]).get_indexer(platform.used_names)
    mean, std = (moment[columns] for moment in moments(matrix, np.arange(matrix.shape[0])))
    std = np.where((columns >= 0) & (std > 0), std, np.nan)

    def values() -> Iterator[np.ndarray]:
        for block in blocks(matrix.shape[0], len(columns)):
            yield (dense(matrix[block][:, columns]) - mean) / std * platform.std + platform.mean

    table = cohort.table.assign(id=_comparable(cohort, "sample"), group=_comparable(cohort, "group"))
    table = table.drop_duplicates("position").sort_values("position").set_index("id")
    barcodes = patients_of(table[[]], None)
    groups = barcodes.where(barcodes.notna(), table["group"].to_numpy())
    shared = find_overlap(platform, values, groups, training.fingerprints)
    shared = with_published(shared, groups, training.published).set_axis(pd.Index(table["sample"]))
    return shared[shared != "no"]


def _comparable(cohort: Cohort, column: str) -> pd.Series:
    """Return the samples or groups as another study would name them. Serial numbers keep their cohort's prefix."""
    names = cohort.table[column].astype(str)
    if not cohort.cohorts:
        return names
    written = cohort.as_written(column)
    is_telling = written.groupby(cohort.table["cohort"]).transform(lambda ids: telling_ids(ids).notna())
    return names.mask(is_telling.astype(bool), written)
