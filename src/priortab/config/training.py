"""The settings of an experiment that a saved model keeps."""

from priortab.config.datasets import Identifiers
from priortab.config.outcomes import CohortConfig


class TrainingConfig(CohortConfig):
    """All that reading a new cohort as the training cohort was read takes."""

    experiment: str
    description: str = ""
    identifiers: Identifiers
    assume_human: bool
    lower_is_better: bool | None
