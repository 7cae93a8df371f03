"""Whether a DataFrame's index holds its sample IDs, or only numbers its rows."""

from typing import TypeVar

import numpy as np
import pandas as pd

from priortab.config.datasets import TableConfig
from priortab.errors import InputError
from priortab.io.frames import INDEX
from priortab.io.matching import match_ids
from priortab.io.matrix import Matrix
from priortab.io.roles import has_role

File = TypeVar("File", bound=TableConfig)


def ids_in_index(table: pd.DataFrame, file: File, samples: list[str]) -> tuple[pd.DataFrame, File]:
    """Make a DataFrame's unnamed index its `id_column` if it holds the IDs, or drop it if it only numbers rows."""
    if INDEX not in table or file.id_column == INDEX:
        return table, file
    ids, others = table[INDEX].dropna(), table.drop(columns=INDEX)
    found = len(match_ids(ids, samples))
    rivals = [
        (str(name), column, len(match_ids(column.dropna(), samples))) for name, column in others.items()
    ]
    if numbered := bool(ids.str.isdigit().all()):
        # Row numbers match numeric IDs by chance, so they must fit wholly, and no column may fit instead.
        holds_ids = found == min(ids.nunique(), len(samples)) and not any(
            count and (has_role(name, "sample") or (2 * count > found and column.is_unique))
            for name, column, count in rivals
        )
    else:
        holds_ids = found >= max([1, *(count for _, _, count in rivals)])
    if holds_ids and not file.id_column:
        return table, file.model_copy(update={"id_column": INDEX})
    return (others if numbered and not others.empty else table), file


def check_same_order(sheet: pd.DataFrame, matrix: Matrix, origin: str) -> None:
    """Refuse to join by row numbers where a column that both tables have, such as numeric IDs, contradicts them."""
    rows, features = pd.Index(matrix.samples).get_indexer(sheet[INDEX]), matrix.labels.iloc[:, 0]
    if not isinstance(matrix.values, np.ndarray) or not sheet[INDEX].str.isdigit().all():
        return
    for column, name in features[features.isin(sheet.columns)].items():
        listed = pd.to_numeric(sheet[name], errors="coerce")[rows >= 0]
        if listed.is_unique and not np.allclose(
            listed, matrix.values[rows[rows >= 0], column], equal_nan=True
        ):
            raise InputError(
                f'{matrix.origin} and {origin} differ in "{name}" on rows of the same number; put the sample '
                "IDs in the index of both, or set `id_column` for both"
            )
