"""What a model is fitted on: rows that point into one shared matrix."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priortab.data.arrays import FloatMatrix


@dataclass(frozen=True)
class Rows:
    """A row is a sample, or a sample under one treatment. Samples that repeat are stored once."""

    matrix: FloatMatrix  # (samples, features)
    sample: np.ndarray  # (rows,) positions in the matrix
    treatment: np.ndarray  # (rows,) positions in `treatment_drugs`; all 0 without treatments
    treatment_drugs: np.ndarray  # (treatments, drugs) indicators; (1, 0) without treatments
    covariates: pd.DataFrame  # (rows, covariates), numbers or text
    target: np.ndarray  # (rows,) values or class numbers, or (rows, 2) time and event
    group: np.ndarray | None = (
        None  # (rows,) numbers of the patients or the like; None: each sample is its own
    )
    cohort: np.ndarray | None = None  # (rows,) numbers, where an experiment joins several cohorts

    @classmethod
    def of_samples(cls, matrix: FloatMatrix, target: np.ndarray) -> "Rows":
        """Make one row a sample, with no treatments or covariates."""
        count = matrix.shape[0]
        no_covariates = pd.DataFrame(index=range(count))
        return cls(matrix, np.arange(count), np.zeros(count, int), np.zeros((1, 0)), no_covariates, target)

    def __len__(self) -> int:
        return len(self.sample)

    def take(self, rows: np.ndarray) -> "Rows":
        return replace(
            self,
            sample=self.sample[rows],
            treatment=self.treatment[rows],
            covariates=self.covariates.iloc[rows],
            target=self.target[rows],
            group=None if self.group is None else self.group[rows],
            cohort=None if self.cohort is None else self.cohort[rows],
        )

    def with_average_covariates(self) -> "Rows":
        """Blank the covariates. Models then take the training average, so scores differ by the features alone."""
        return replace(self, covariates=pd.DataFrame(np.nan, self.covariates.index, self.covariates.columns))

    def with_shuffled_profiles(self, rng: np.random.Generator) -> "Rows":
        """Pair each sample's labels with another profile of its cohort: the shuffled-label null."""
        if self.cohort is not None:
            sample = self.sample.copy()
            for number in np.unique(self.cohort):
                sample[self.cohort == number] = rng.permutation(sample[self.cohort == number])
            return replace(self, sample=sample)
        samples, position = np.unique(self.sample, return_inverse=True)
        return replace(self, sample=rng.permutation(samples)[position])
