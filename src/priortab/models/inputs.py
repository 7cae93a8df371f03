"""Rows after preprocessing, as models receive them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from priortab.data.profiles import Profiles


@dataclass(frozen=True)
class Inputs:
    profiles: Profiles
    sample: np.ndarray  # (rows,) positions in `profiles`
    treatment: np.ndarray  # (rows,) positions in the context's `treatment_drugs`
    covariates: np.ndarray  # (rows, encoded covariates)
    offset: np.ndarray  # (rows, outputs): the naive model's scores, which every model starts from
    target: np.ndarray  # as in Rows; standardised in regression
    group: np.ndarray  # (rows,) rows of one group are held out together
    cohort: np.ndarray | None = None  # (rows,) numbers, in a fit on several cohorts
    fixed: np.ndarray | None = (
        None  # (all samples of `profiles`, columns): a network's `fixed_part` of these rows
    )

    def __len__(self) -> int:
        return len(self.sample)

    @cached_property
    def samples(self) -> np.ndarray:
        """The distinct samples, ascending."""
        return np.unique(self.sample)

    @cached_property
    def position(self) -> np.ndarray:
        """(rows,) each row's place in `samples`."""
        return np.searchsorted(self.samples, self.sample)

    @property
    def has_several_cohorts(self) -> bool:
        return self.cohort is not None and bool(np.ptp(self.cohort))

    @property
    def inner_group(self) -> np.ndarray:
        """(rows,) what an inner fit leaves out whole: a cohort if there are several, as the test does, or a group."""
        return self.cohort if self.cohort is not None and self.has_several_cohorts else self.group

    def take(self, rows: np.ndarray) -> "Inputs":
        names = "sample", "treatment", "covariates", "offset", "target", "group"
        cohort = None if self.cohort is None else self.cohort[rows]
        return replace(self, **{name: getattr(self, name)[rows] for name in names}, cohort=cohort)

    def side(self, treatment_features: np.ndarray) -> np.ndarray:
        """Return all that a row holds besides its profile, (rows, columns)."""
        return np.hstack([treatment_features[self.treatment], self.covariates])
