"""Bioconductor's containers: SummarizedExperiment and its kin, such as DESeqDataSet, and ExpressionSet."""

from typing import Any

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError, listing, suggestion
from priortab.io.formats.h5ad import annotated_matrix
from priortab.io.formats.parquet import is_positional
from priortab.io.formats.rds import SAVE_PARTS, rds_frame
from priortab.io.matrix import Matrix

# Of several assays, the first of these is read. "unstranded" is TCGAbiolinks' name for the counts.
USUAL_ASSAYS = ("counts", "raw_counts", "unstranded", "exprs")


def experiment_matrix(stored: Any, file: MatrixFile, origin: str) -> Matrix:
    """Read one assay, with the table of samples as its annotations and the table of features as its labels."""
    assays = _assays(stored)
    name = file.layer or next((key for key in (*USUAL_ASSAYS, *assays) if key in assays), None)
    if name is not None and name not in assays:
        raise InputError(f'{origin} has no assay "{name}" (`layer`); {suggestion(name, assays)}')
    if name is None or getattr(assays[name], "ndim", 0) != 2:
        raise InputError(
            f"{origin} holds no assay as a plain matrix; save its parts by themselves, {SAVE_PARTS}"
        )
    assay, samples, features = assays[name], rds_frame(stored, None, origin), _features(stored)
    if hasattr(assay, "coords"):  # it has names of its own, which the container may lack
        assay = assay.to_pandas()
        features = features.set_axis(assay.index) if is_positional(features.index) else features
    values = np.ma.filled(np.ma.asarray(assay, np.float32), np.nan)
    samples_in_rows = file.model_copy(update={"samples_in": "rows"})
    matrix = annotated_matrix(values.T, samples, features, samples_in_rows, origin)
    matrix.layout, matrix.samples_in = f'{getattr(stored, "class")[0]} (assay "{name}")', "columns"
    if others := [key for key in assays if key != name]:
        matrix.account.note("assays", "kept", [name], f"in {origin}; `layer` can name {listing(others)}")
    return matrix


def _assays(stored: Any) -> dict[str, Any]:
    if hasattr(stored, "assayData"):
        return {str(name): assay for name, assay in stored.assayData.items()}
    listed = getattr(getattr(stored.assays, "data", None), "listData", {})
    named = listed.items() if isinstance(listed, dict) else enumerate(listed, 1)
    return {str(name): assay for name, assay in named}


def _features(stored: Any) -> pd.DataFrame:
    """Return the table of features, indexed by their names. With ranges, both are stored in those."""
    if hasattr(stored, "featureData"):
        return stored.featureData.data
    ranges = getattr(stored, "rowRanges", None)
    if ranges is None:
        table, names = stored.elementMetadata, stored.NAMES
    else:
        table = ranges.elementMetadata
        names = (ranges.partitioning if hasattr(ranges, "partitioning") else ranges.ranges).NAMES
    return table.set_axis(names) if isinstance(names, np.ndarray) else table
