"""R's .rds files, as the `rdata` library reads them."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.errors import InputError, suggestion
from priortab.io.limits import DENSE_VALUES, check_count, check_file_size

RDS = ".rds"


def read_rds(path: Path, element: str | None = None) -> pd.DataFrame:
    """A matrix or a data frame, or that `element` of a list. A list such as a DGEList gives its `counts`."""
    stored = _load(path)
    if isinstance(stored, dict):
        element = element or ("counts" if "counts" in stored or len(stored) != 1 else next(iter(stored)))
        if element not in stored:
            raise InputError(
                f'{path.name} is a list without "{element}"; set `layer` (for a sample sheet, `sheet`) to the '
                f"element to read: {suggestion(element, map(str, stored))}"
            )
        stored = stored[element]
    if isinstance(stored, pd.DataFrame):
        return stored.rename(columns=str)
    if len(getattr(stored, "coords", ())) == getattr(stored, "ndim", 0) == 2:
        return stored.to_pandas().rename_axis(index=None, columns=None)
    if getattr(stored, "ndim", 0) == 2:
        raise InputError(
            f"{path.name} is a matrix that lacks row or column names; set both, and save it again"
        )
    kind = getattr(stored, "class", ["another kind of object"])[0]
    raise InputError(
        f"{path.name} holds no matrix or data frame, but {kind}; save its values and its samples by themselves, "
        "as with saveRDS(assay(x), ...) and saveRDS(as.data.frame(colData(x)), ...)"
    )


def _load(path: Path) -> Any:
    import rdata

    check_file_size(path)
    constructors = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _dates, "dgCMatrix": _sparse_frame}
    try:
        with warnings.catch_warnings(action="ignore"):  # of each class that is read as its plain contents
            return rdata.read_rds(path, constructor_dict=constructors)
    except Exception as error:  # the library has no error of its own
        raise InputError(
            f"{path.name} is not a readable .rds file ({error or type(error).__name__}); write it again with "
            "saveRDS(), as a matrix or a data frame"
        ) from error


def _dates(days: Any, attributes: Mapping[str, Any]) -> Any:
    return pd.to_datetime(np.ma.filled(days.astype(float), np.nan), unit="D").to_numpy()


def _sparse_frame(stored: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    values = sparse.csc_matrix((stored.x, stored.i, stored.p), tuple(stored.Dim), np.float32)
    names = stored.Dimnames.values() if isinstance(stored.Dimnames, dict) else stored.Dimnames
    check_count(values.shape[0] * values.shape[1], DENSE_VALUES, "values", "the matrix")
    return pd.DataFrame(values.toarray(), *names)
