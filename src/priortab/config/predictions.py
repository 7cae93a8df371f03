"""The `predictions` section: new cohorts, and the saved models that score them."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from priortab.config.datasets import MatrixFile, ResponsesConfig, Scale, TableConfig, paths_by_key
from priortab.config.outcomes import SurvivalTarget
from priortab.config.section import Name, Section


class NewMatrix(MatrixFile):
    scale: Scale | None = None  # None: as in training
    absent_samples: Literal["unknown", "wild_type"] = "unknown"


class PredictOptions(Section):
    standardise: bool = False
    min_coverage: Annotated[float, Field(gt=0, le=1)] = 0.8
    tolerance: Annotated[float, Field(gt=1)] = 1.75
    target: str | SurvivalTarget | None = None  # None: the columns named in training, if they are there
    resamples: PositiveInt = 500


class NewFiles(PredictOptions):
    matrices: dict[Name, NewMatrix] = Field(min_length=1)
    samples: TableConfig | None = None
    responses: ResponsesConfig | None = None

    @property
    def paths(self) -> dict[str, str]:
        return paths_by_key(self.matrices, self.samples, self.responses)


class PredictionConfig(NewFiles):
    experiment: Name | None = None
    model: Name | None = None
    bundle: str | None = None  # a saved model's folder, in place of the two above

    @model_validator(mode="after")
    def _names_one_model(self) -> Self:
        if not bool(self.experiment) == bool(self.model) != bool(self.bundle):
            raise ValueError("give either `experiment` and `model`, or `bundle`, the folder of a saved model")
        return self
