"""A table of numeric features and a label, one row a sample, as in the benchmark of Grinsztajn et al. 2022."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from priortab.config.datasets import TabularDataset
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_numbers, find_column
from priortab.io.matrix import Matrix
from priortab.io.tables import read_table
from priortab.paths import locate


def read(config: TabularDataset, sources: Mapping[str, str], genes: GeneTable | None) -> Dataset:
    """Read a table whose label is its last column, unless named. Samples are named after their row."""
    table = read_table(sources[config.source] if config.source else locate(config.path or ""))
    label = find_column(table, config.label or table.columns[-1], config.origin)
    features = table.drop(columns=label.name)
    if features.empty:
        raise InputError(f"{config.origin} has only one column; it needs features beside the label")
    values = np.column_stack([as_numbers(column, config.origin) for _, column in features.items()])
    ids = [f"row{number}" for number in range(1, len(table) + 1)]
    matrix = Matrix(
        values.astype(np.float32), ids, pd.DataFrame({"feature": features.columns}), config.origin
    )
    samples = pd.DataFrame({"label": label.to_numpy()}, index=ids)
    return assemble({"features": Modality(matrix, "as_is")}, samples, None, config, genes, ProcessingLog())
