"""The prediction that ignores the features."""

from pathlib import Path

import numpy as np

from priortab.config.section import Section
from priortab.data.rows import Rows
from priortab.models.base import Model
from priortab.models.inputs import Inputs


class Naive(Model[Section]):
    """The training mean, class frequencies or risk, of each treatment. Preprocessing holds them."""

    @classmethod
    def needs_validation(cls, settings: Section, train: Rows) -> bool:
        return False

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        pass

    def predict(self, inputs: Inputs) -> np.ndarray:
        return inputs.offset

    def save(self, folder: Path) -> None:
        pass

    def load(self, folder: Path) -> None:
        pass
