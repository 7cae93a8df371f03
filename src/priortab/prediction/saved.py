"""A bundle, opened for prediction."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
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
from priortab.models.storage import OUTDATED, damaged, writing
from priortab.prediction.cohort import NewCohort, read_files, read_frames
from priortab.prediction.scoring import Prediction, score_cohort
from priortab.prediction.training import Training


@dataclass(frozen=True, repr=False)
class SavedModel:
    bundle: Bundle
    training: Training
    outdated: str | None = None

    @classmethod
    def join(cls, models: Iterable["SavedModel"], weights: Mapping[str, float]) -> "SavedModel":
        """An ensemble of models that were fitted on the same cohort. `weights` is by the members' names."""
        first, *others = models = list(models)
        if not all(first.bundle.takes_the_inputs_of(other.bundle) for other in others):
            raise InputError("only models with the same features, treatments and task can be joined")
        given = {name: member for model in models for name, member in model.bundle.members.items()}
        members = {name: replace(given[name], weight=float(weight)) for name, weight in weights.items()}
        training = first.training.remembering(*(other.training for other in others))
        outdated = next((model.outdated for model in models if model.outdated), None)
        return cls(replace(first.bundle, members=members), training, outdated)

    def save(self, folder: str | Path) -> None:
        """Write the model as a bundle, whole or not at all. Only an empty folder or a bundle is replaced."""
        with writing(folder) as new:
            self.bundle.write(new)
            self.training.write(new)
            if self.outdated:
                (new / OUTDATED).write_text(self.outdated, encoding="utf-8")

    def __repr__(self) -> str:
        about, target = self.training.about, self.training.about["target"]
        return (
            f"{'OUTDATED ' if self.outdated else ''}{' + '.join(self.bundle.members)} "
            f"of experiment {about['experiment']}: {self.bundle.task.name} of "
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
        prediction = self._score(cohort, settings)
        for text in prediction.warnings:
            warnings.warn(text, stacklevel=3)
        return prediction

    def score_files(self, files: NewFiles) -> Prediction:
        cohort = read_files(files, self.training.platforms, self.training.genes)
        return self._score(cohort, files)

    def _score(self, cohort: NewCohort, options: PredictOptions) -> Prediction:
        if self.outdated:
            cohort.notes.warn(_outdated_warning(self.outdated))
        return score_cohort(self.bundle, self.training, cohort, options)


def load_model(folder: str | Path) -> SavedModel:
    """Open a bundle, such as results/experiments/NAME/models/ridge."""
    try:
        model = SavedModel(Bundle.load(folder), Training.load(folder), _outdated(Path(folder)))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise damaged(folder, error) from error
    if model.outdated:
        warnings.warn(_outdated_warning(model.outdated), stacklevel=2)
    return model


def _outdated(folder: Path) -> str | None:
    if not (folder / OUTDATED).exists():
        return None
    return " ".join((folder / OUTDATED).read_text(encoding="utf-8").split()) or "no reason is given"


def _outdated_warning(reason: str) -> str:
    return f"THIS MODEL IS OUTDATED: {reason.rstrip('.')}"
