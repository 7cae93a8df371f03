"""The settings of an experiment that a saved model keeps."""

from pydantic import Field

from priortab.config.datasets import Identifiers
from priortab.config.outcomes import CohortConfig


class TrainingConfig(CohortConfig):
    """All that reading a new cohort as the training cohort was read takes."""

    experiment: str
    description: str = ""
    identifiers: Identifiers
    matrix_identifiers: dict[str, Identifiers] = Field(default={})  # `identifiers` holds for the rest
    assume_human: bool
    lower_is_better: bool | None

    def identifiers_of(self, modality: str) -> Identifiers:
        return self.matrix_identifiers.get(modality, self.identifiers)
