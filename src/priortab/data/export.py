"""Result tables, which people open in spreadsheets."""

from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

# A spreadsheet runs a cell that starts with one of these; a leading apostrophe keeps it text.
FORMULA = r"^(?='*[=+\-@\t\r])"
ESCAPED = r"^'(?='*[=+\-@\t\r])"
# Columns that hold names, such as `007` or `NA`, in whichever result table they appear.
TEXT_COLUMNS = (
    *("model", "against", "feature", "other_feature", "gene", "modality", "gene_set", "genes", "library"),
    *("sample", "group", "batch", "treatment", "reason", "names", "settings", "relation"),
    *("neighbour", "neighbour_modality", "drug", "listed_by"),
    *("source", "version", "licence", "citation", "without_prior", "reference"),
    *("contrast", "human_gene", "outcome", "term", "level", "leading_genes", "folded_into", "column"),
    *("cohort", "trained_on", "tested_on"),
)
CELLS_AT_ONCE = 2**21


def write_tsv(table: pd.DataFrame, path: str | Path | TextIO, digits: int = 6) -> None:
    """Write a table whose text cells cannot run as formulas."""
    table, form = _replace(table, FORMULA, "'"), f"%.{digits}g"
    step = max(CELLS_AT_ONCE // max(table.shape[1], 1), 1)
    for start in range(0, max(len(table), 1), step):
        _formatted(table.iloc[start : start + step], form).to_csv(
            path,
            sep="\t",
            index=False,
            float_format=form,
            na_rep="NA",
            header=not start,
            mode="a" if start else "w",
        )


def _formatted(table: pd.DataFrame, form: str) -> pd.DataFrame:
    """Turn floats to text in one call, as pandas makes several Python calls for each."""
    is_float = np.array([kind in (np.float32, np.float64) for kind in table.dtypes], bool)
    values = table.loc[:, is_float].to_numpy(float)
    texts = (f"{form} " * values.size % tuple(values.ravel().tolist())).replace("nan", "NA").split()
    cells = pd.DataFrame(np.array(texts, object).reshape(values.shape), table.index, table.columns[is_float])
    order = np.argsort(np.argsort(is_float, kind="stable"))
    return pd.concat([table.loc[:, ~is_float], cells], axis=1).iloc[:, order]


def read_tsv(path: str | Path, text: tuple[str, ...] = ()) -> pd.DataFrame:
    """Read back what `write_tsv` wrote. The `text` columns hold names, such as `007` or `NA`."""
    return _replace(pd.read_csv(path, sep="\t", converters=dict.fromkeys(text, str)), ESCAPED, "")


def _replace(table: pd.DataFrame, pattern: str, text: str) -> pd.DataFrame:
    table = table.set_axis(table.columns.astype(str).str.replace(pattern, text, regex=True), axis=1)
    for name in table.select_dtypes(["object", "string", "category"]):
        cells = table[name].astype("string")
        suspect = cells.astype("string[pyarrow]").str.contains(r"^['=+\-@\t\r]", na=False).to_numpy(bool)
        if suspect.any():
            cells[suspect] = cells[suspect].str.replace(pattern, text, regex=True)
        table[name] = cells
    return table
