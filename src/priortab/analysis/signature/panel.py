"""A cohort as a targeted assay would see it: few features, and counts normalised by reference genes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from priortab.data.cohort import Cohort
from priortab.data.normalisation import Normalisation
from priortab.data.profiles import dense
from priortab.data.reference_genes import ReferenceGenes


@dataclass(frozen=True, eq=False)
class Panels:
    """`normalisation` says how each modality of the cohort was normalised."""

    cohort: Cohort
    normalisation: Mapping[str, Normalisation]

    @cached_property
    def reference_genes(self) -> dict[str, ReferenceGenes]:
        """For each modality that is normalised by depth, with a level for each of its features in the cohort.

        Intensities get none: their gaps are filled in after normalising, so the raw values cannot be had back.
        """
        return {
            name: ReferenceGenes.choose(self.cohort.matrix, self.columns_of(name), how)
            for name, how in self.normalisation.items()
            if how.scale in ("counts", "cell_counts")
            or (how.scale == "linear" and how.looks_like != "intensity")
            if len(self.columns_of(name)) > 1
        }

    @cached_property
    def levels(self) -> np.ndarray:
        """(features,) NaN but for the reference genes."""
        levels = np.full(len(self.cohort.features), np.nan)
        for name, how in self.reference_genes.items():
            levels[self.columns_of(name)] = how.reference
        return levels

    def columns_of(self, modality: str) -> np.ndarray:
        return np.flatnonzero(self.cohort.features["modality"] == modality)

    def of(self, columns: np.ndarray) -> Cohort:
        """Return the cohort with only these features, which must ascend."""
        assert self.cohort.matrix is not None
        both = np.r_[columns, np.flatnonzero(np.isfinite(self.levels))]
        values, modality = (
            dense(self.cohort.matrix[:, both]),
            self.cohort.features["modality"].to_numpy()[both],
        )
        for name, how in self.reference_genes.items():
            in_modality = modality == name
            values[:, in_modality] = replace(how, reference=self.levels[both][in_modality]).renormalise(
                values[:, in_modality]
            )
        features = self.cohort.features.iloc[columns].reset_index(drop=True)
        return replace(self.cohort, features=features, matrix=values[:, : len(columns)].copy())
