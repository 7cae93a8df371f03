"""What a matrix's labels and values say it is."""

import numpy as np
import pandas as pd

from priortab.data.features import MIN_RESOLVED, looks_like_another_species, naming_columns
from priortab.data.genes import GeneTable
from priortab.data.scales import check_one_scale, likely_scale
from priortab.io.matrix import Matrix

# So few columns that are not genes are unlike measurements, such as age and weight, with no library size.
FEW_FEATURES = 200


def likely_identifiers(labels: pd.DataFrame, genes: GeneTable | None, assume_human: bool) -> str:
    if genes is None:
        return "none"
    columns = [labels[name] for name in naming_columns(labels)]
    found = [genes.explain(column) for column in columns]
    # Short names such as "f5" or "age" are often some gene's alias or symbol, so half must be genes.
    human = max(each["gene"].where(each["kind"] != "aliases").notna().mean() for each in found)
    if not assume_human and looks_like_another_species(columns[0]):
        return "as_is" if human >= MIN_RESOLVED or columns[0].str.startswith("ENS").any() else "none"
    return "hgnc" if human >= (0.5 if len(labels) < 1000 else MIN_RESOLVED) else "none"


def scale_of_samples(matrix: Matrix, is_sample: np.ndarray, identifiers: str) -> str:
    """The likely scale of the rows that are samples. The others may be anything, such as a fold change."""
    if matrix.layout == "MAF":
        return "mutations"
    if is_sample.any() and not is_sample.all():
        samples = np.array(matrix.samples)[is_sample].tolist()
        matrix = Matrix(matrix.values[is_sample], samples, matrix.labels, matrix.origin)
    scale = likely_scale(matrix.values)
    if identifiers == "none" and len(matrix.labels) < FEW_FEATURES:
        scale = "as_is"
    if scale == "as_is":  # which the dataset will take unchecked
        check_one_scale(matrix)
    return scale


def describe_matrix(matrix: Matrix, samples: int, identifiers: str) -> list[str]:
    """For a matrix whose features have been named, and which had so many `samples` in its file."""
    kinds, resolved = matrix.labels["kind"], np.count_nonzero(matrix.labels["gene"])
    genes = f", of which {resolved:,} are human genes" if identifiers == "hgnc" else ""
    return [
        f"{matrix.layout} with {samples:,} samples in {matrix.samples_in}",
        f"{len(kinds):,} features, as {next(iter(kinds[kinds != ''].mode()), 'plain names')}{genes}",
    ]
