"""R's .rds files, as the `rdata` library reads them."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.errors import InputError, suggestion
from priortab.io.limits import DENSE_VALUES, check_count, check_file_size

RDS = ".rds"
SAVE_PARTS = "as with saveRDS(assay(x), ...) and saveRDS(as.data.frame(colData(x)), ...)"
# These hold functions, formulas or anything at all, which `rdata` may be unable to convert.
UNUSED_SLOTS = (b"design", b"dispersionFunction", b"metadata", b"int_metadata", b"int_colData")


def load_rds(path: Path) -> Any:
    """Convert the stored object. An S4 object becomes a namespace of its slots."""
    import rdata

    check_file_size(path)
    constructors = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _dates, "dgCMatrix": _sparse_frame}
    constructors |= {"DFrame": _s4_frame, "DataFrame": _s4_frame, "Rle": _run_lengths}
    try:
        with warnings.catch_warnings(action="ignore"):  # of each class that is read as its plain contents
            parsed = rdata.parser.parse_file(path)
            _blank_unused_slots(parsed.object.attributes)
            return rdata.conversion.convert(parsed, constructor_dict=constructors)
    except Exception as error:  # the library has no error of its own
        raise InputError(
            f"{path.name} is not a readable .rds file ({error or type(error).__name__}); write it again with "
            f"saveRDS(), as a matrix or a data frame, {SAVE_PARTS}"
        ) from error


def is_experiment(stored: Any) -> bool:
    """Test whether an object is a SummarizedExperiment or an ExpressionSet, or of a class derived from one."""
    slots = vars(stored) if isinstance(stored, SimpleNamespace) else {}
    return "colData" in slots or "phenoData" in slots


def rds_frame(stored: Any, element: str | None, origin: str) -> pd.DataFrame:
    """Return a matrix, a data frame, an experiment's samples, or that `element` of a list (else its `counts`)."""
    if isinstance(stored, dict):
        element = element or ("counts" if "counts" in stored or len(stored) != 1 else next(iter(stored)))
        if element not in stored:
            raise InputError(
                f'{origin} is a list without "{element}"; set `layer` (for a sample sheet, `sheet`) to the '
                f"element to read: {suggestion(element, map(str, stored))}"
            )
        stored = stored[element]
    if is_experiment(stored):
        stored = stored.colData if hasattr(stored, "colData") else stored.phenoData.data
    if isinstance(stored, pd.DataFrame):
        return stored.rename(columns=str)
    if len(getattr(stored, "coords", ())) == getattr(stored, "ndim", 0) == 2:
        return stored.to_pandas().rename_axis(index=None, columns=None)
    if getattr(stored, "ndim", 0) == 2:
        raise InputError(f"{origin} is a matrix that lacks row or column names; set both, and save it again")
    kind = getattr(stored, "class", ["another kind of object"])[0]
    raise InputError(
        f"{origin} holds no matrix or data frame, but {kind}; save its values and its samples by themselves, "
        f"{SAVE_PARTS}"
    )


def _blank_unused_slots(attribute: Any) -> None:
    """Go along an object's linked list of attributes, and give the unused ones R's NULL as their value."""
    from rdata.parser import RObjectType

    while attribute is not None and attribute.info.type is RObjectType.LIST:
        value, following = attribute.value
        symbol = attribute.tag.referenced_object or attribute.tag
        if symbol.value.value in UNUSED_SLOTS:
            null = replace(value.info, type=RObjectType.NILVALUE, object=False)
            attribute.value = (replace(value, info=null, attributes=None), following)
        attribute = following


def _s4_frame(stored: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    """Convert Bioconductor's DataFrame, without columns that are lists or tables themselves."""
    columns = stored.listData if isinstance(stored.listData, dict) else {}
    flat = {
        str(name): _with_gaps(column) for name, column in columns.items() if getattr(column, "ndim", 0) == 1
    }
    names = stored.rownames if isinstance(stored.rownames, np.ndarray) else range(int(stored.nrows[0]))
    return pd.DataFrame(flat, index=pd.Index(list(names)))


def _with_gaps(column: Any) -> Any:
    return column.tolist() if isinstance(column, np.ma.MaskedArray) else getattr(column, "values", column)


def _run_lengths(stored: Any, attributes: Mapping[str, Any]) -> Any:
    return stored.values.repeat(stored.lengths)


def _dates(days: Any, attributes: Mapping[str, Any]) -> Any:
    return pd.to_datetime(np.ma.filled(days.astype(float), np.nan), unit="D").to_numpy()


def _sparse_frame(stored: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    values = sparse.csc_matrix((stored.x, stored.i, stored.p), tuple(stored.Dim), np.float32)
    names = stored.Dimnames.values() if isinstance(stored.Dimnames, dict) else stored.Dimnames
    check_count(values.shape[0] * values.shape[1], DENSE_VALUES, "values", "the matrix")
    return pd.DataFrame(values.toarray(), *names)
