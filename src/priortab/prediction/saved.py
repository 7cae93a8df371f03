"""A bundle, opened for prediction."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError

from priortab.config.datasets import Scale
from priortab.config.predictions import NewFiles, PredictOptions
from priortab.config.section import explain
from priortab.errors import InputError
from priortab.models.bundle import Bundle
from priortab.prediction.cohort import read_files, read_frames
from priortab.prediction.scoring import Prediction, score_cohort
from priortab.prediction.training import Training


@dataclass(frozen=True, repr=False)
class SavedModel:
    bundle: Bundle
    training: Training

    def __repr__(self) -> str:
        about, target = self.training.about, self.training.about["target"]
        return (
            f"{' + '.join(self.bundle.members)} of experiment {about['experiment']}: {self.bundle.task.name} of "
            f"{target if isinstance(target, str) else target['time']}, trained on {about['samples']:,} samples"
        )

    def predict(
        self,
        matrix: pd.DataFrame | Mapping[str, pd.DataFrame],
        samples: pd.DataFrame | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The table that `priortab predict` writes. The arguments are those of `evaluate`."""
        options.setdefault("resamples", 1)  # the intervals are not returned
        return self._score_frames(matrix, samples, **options).predictions

    def evaluate(
        self,
        matrix: pd.DataFrame | Mapping[str, pd.DataFrame],
        samples: pd.DataFrame | None = None,
        *,
        responses: pd.DataFrame | None = None,
        scale: str | Mapping[str, str] | None = None,
        **options: Any,
    ) -> Prediction:
        """Predictions and, where there are labels, external scores and calibration.

        matrix: samples x features, not normalised, indexed by sample ID; or one such table for each modality.
        samples: covariates and labels, indexed by sample ID.
        responses: a screen's observed outcomes, long or wide, with the sample IDs in a column.
        options: `standardise`, `min_coverage`, `tolerance`, `target` and `resamples`.
        """
        return self._score_frames(matrix, samples, responses, scale, **options)

    def _score_frames(
        self,
        matrix: pd.DataFrame | Mapping[str, pd.DataFrame],
        samples: pd.DataFrame | None,
        responses: pd.DataFrame | None = None,
        scale: str | Mapping[str, str] | None = None,
        **options: Any,
    ) -> Prediction:
        try:
            settings = PredictOptions(**options)
            for each in scale.values() if isinstance(scale, Mapping) else [scale]:
                TypeAdapter(Scale | None).validate_python(each)
        except ValidationError as error:
            raise InputError(explain(error)) from None
        cohort = read_frames(matrix, samples, responses, scale, self.training.platforms)
        prediction = score_cohort(self.bundle, self.training, cohort, settings)
        for text in prediction.warnings:
            warnings.warn(text, stacklevel=3)
        return prediction

    def score_files(self, files: NewFiles) -> Prediction:
        cohort = read_files(files, self.training.platforms, self.training.genes)
        return score_cohort(self.bundle, self.training, cohort, files)


def load_model(folder: str | Path) -> SavedModel:
    """Open a bundle, such as results/experiments/NAME/models/ridge."""
    try:
        return SavedModel(Bundle.load(folder), Training.load(folder))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(
            f"{folder} is incomplete or damaged ({error}); copy the whole folder again, or run its experiment again"
        ) from error
