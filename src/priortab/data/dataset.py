"""The dataset that passes between stages, and its AnnData file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.data.normalisation import TMM_SCALES, Normalisation
from priortab.data.profiles import dense
from priortab.io.account import ProcessingLog

BLOCK_VALUES = 250_000


@dataclass(eq=False)
class Dataset:
    """Samples by features, with what is known about each.

    matrix: float32, an array or CSR; NaN is missing.
    samples: indexed by sample ID; annotations as text, NA where missing.
    features: indexed by a unique name; `gene` ("" if none) and `modality`. Each modality is one block.
    responses: `sample`, `treatment`, then numeric outcomes; replicates are rows of their own.
    treatments: each treatment's drugs, as written.
    normalisation: for each modality.
    totals: for each unlogged modality of a dense matrix, each sample's sum as it was read.
    """

    matrix: Any
    samples: pd.DataFrame
    features: pd.DataFrame
    responses: pd.DataFrame | None = None
    treatments: dict[str, list[str]] = field(default_factory=dict)
    normalisation: dict[str, Normalisation] = field(default_factory=dict)
    account: ProcessingLog = field(default_factory=ProcessingLog)
    totals: dict[str, list[float]] | None = None

    def __post_init__(self) -> None:
        if self.totals is None and isinstance(self.matrix, np.ndarray):
            self.totals = {
                name: np.nansum(self.matrix[:, self._block(name)], axis=1, dtype=float).tolist()
                for name, how in self.normalisation.items()
                if how.scale in TMM_SCALES
            }

    def blocks_as_read(self, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield some rows of the normalised matrix, a few columns at a time, with TMM and the logarithm undone."""
        matrix, positions = self.matrix, rows
        if sparse.issparse(matrix):
            matrix, positions = matrix[rows].tocsc(), np.arange(len(rows))

        def read(columns: slice) -> np.ndarray:
            return dense(matrix[:, columns][positions]).astype(float)

        step = BLOCK_VALUES // len(rows) + 1
        for name in self.features["modality"].unique():
            start, stop, _ = self._block(name).indices(len(self.features))
            blocks = [slice(first, min(first + step, stop)) for first in range(start, stop, step)]
            if name not in (self.totals or {}):
                yield from ((columns, read(columns)) for columns in blocks)
                continue
            shares = sum(np.nansum(np.expm1(read(columns) * np.log(2)), axis=1) for columns in blocks)
            sizes = np.array((self.totals or {})[name])[rows] / np.maximum(shares, 1e-30)
            for columns in blocks:
                yield columns, np.expm1(read(columns) * np.log(2)) * sizes[:, None]

    def _block(self, modality: str) -> slice:
        columns = np.flatnonzero(self.features["modality"] == modality)
        return slice(columns[0], columns[-1] + 1)

    def save(self, path: str | Path) -> None:
        import anndata

        notes = {
            "agents": self.treatments,
            "normalisation": {modality: how.to_plain() for modality, how in self.normalisation.items()},
            "account": self.account.entries,
            "totals": self.totals or {},
        }
        extras: dict[str, Any] = {"priortab": json.dumps(notes)}
        if self.responses is not None:
            extras["responses"] = _stored(self.responses.reset_index(drop=True))
        data = anndata.AnnData(self.matrix, _stored(self.samples), _stored(self.features), extras)
        data.write_h5ad(Path(path))

    @classmethod
    def load(cls, path: str | Path) -> "Dataset":
        import anndata

        data = anndata.read_h5ad(path)
        notes = json.loads(data.uns["priortab"])
        return cls(
            matrix=data.X,
            samples=_restored(data.obs).rename_axis("sample"),
            features=_restored(data.var).rename_axis("feature"),
            responses=_restored(data.uns["responses"]) if "responses" in data.uns else None,
            treatments=notes["agents"],
            normalisation={
                name: Normalisation.from_plain(how) for name, how in notes["normalisation"].items()
            },
            account=ProcessingLog([tuple(entry) for entry in notes["account"]]),
            totals=notes.get("totals", {}),
        )


def _stored(table: pd.DataFrame) -> pd.DataFrame:
    """Convert text to categories, which can hold NA, under column names that HDF5 and AnnData accept."""
    table = table.astype({name: "category" for name in table if table[name].dtype == np.dtype(object)})
    names = [name.replace("%", "%25").replace("/", "%2F") for name in table]
    reserved = {"_index": "%5Findex", ".": "%2E"}
    return table.set_axis([reserved.get(name, name) for name in names], axis=1).rename_axis(None)


def _restored(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("category"), object)).rename(columns=unquote)
