"""The gene sets that can be scored in a matrix, and the columns that hold their genes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.data.features import shown_names
from priortab.priors.gene_sets import Library
from priortab.priors.masks import measured_sets, membership_of

MIN_SIZE, MAX_SIZE = 5, 500  # measured genes in a set
KEYS = ["library", "gene_set"]

Libraries = Mapping[str, Mapping[str, Sequence[str]]]


@dataclass(frozen=True, eq=False)
class MeasuredSets:
    """The sets of several libraries, among the genes of one modality."""

    table: pd.DataFrame  # each set's `library`, `gene_set` and `size`
    membership: sparse.csr_array  # (sets, genes)
    columns: np.ndarray  # (genes,) positions among the cohort's features
    names: np.ndarray  # (genes,) as the user knows them, which for mice is not as the sets do

    @classmethod
    def of(cls, features: pd.DataFrame, libraries: Libraries) -> "MeasuredSets":
        """Find the sets in the first modality that has any. A mean over different modalities would have no sign."""
        libraries = {name: Library.of(sets) for name, sets in libraries.items()}
        features = features.reset_index(drop=True)
        genes = features[features["gene"] != ""].drop_duplicates(["modality", "gene"])
        for _, modality in genes.groupby("modality", sort=False):
            if len(sets := cls._among(modality, libraries)):
                return sets
        return cls._among(genes[:0], {})

    @classmethod
    def _among(cls, genes: pd.DataFrame, libraries: Libraries) -> "MeasuredSets":
        max_size = min(MAX_SIZE, len(genes) - 1)  # a set is compared with the genes outside it
        members = {
            (library, name): positions
            for library, sets in libraries.items()
            for name, positions in measured_sets(sets, genes["gene"].tolist(), MIN_SIZE, max_size).items()
        }
        table = pd.DataFrame([(*key, len(held)) for key, held in members.items()], columns=[*KEYS, "size"])
        membership = sparse.csr_array(membership_of(list(members.values()), len(genes)).T, dtype=np.float32)
        return cls(table, membership, genes.index.to_numpy(), shown_names(genes).to_numpy())

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: np.ndarray) -> "MeasuredSets":
        table = self.table.iloc[rows].reset_index(drop=True)
        return replace(self, table=table, membership=self.membership[rows])

    def named_in(self, table: pd.DataFrame) -> "MeasuredSets":
        """Select the sets that a table names by `library` and `gene_set`, in its order."""
        keys = pd.MultiIndex.from_frame(self.table[KEYS])
        return self.take(keys.get_indexer(pd.MultiIndex.from_frame(table[KEYS])))

    def members(self, row: int) -> np.ndarray:
        """Return the positions of one set's genes."""
        return self.membership.indices[self.membership.indptr[row] : self.membership.indptr[row + 1]]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Sum (samples, genes) values over each set, into (samples, sets)."""
        return (self.membership @ np.ascontiguousarray(values.T)).T


def gseapy_ids(positions: Sequence[int] | np.ndarray) -> list[str]:
    """Name genes by their positions, as gseapy changes the case of real names and takes numbers for Entrez IDs."""
    return [f"G{position}" for position in np.asarray(positions).tolist()]
