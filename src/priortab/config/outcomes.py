"""The keys of an experiment that decide its labelled rows."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from priortab.config.section import Section

# YAML reads yes, no, true and false as booleans, but here they are labels.
Label = Annotated[
    str, BeforeValidator(lambda given: str(given).lower() if isinstance(given, bool) else given)
]


class SurvivalTarget(Section):
    time: str
    event: str


class CohortConfig(Section):
    task: Literal["regression", "classification", "survival"]
    target: str | SurvivalTarget
    positive: Label | list[Label] | None = None
    min_class_size: PositiveInt = 1
    group: str | None = None
    batch: str | None = None
    covariates: list[str] = Field(default=[])

    @model_validator(mode="after")
    def _fits_its_task(self) -> Self:
        if self.task == "survival" and isinstance(self.target, str):
            raise ValueError("survival needs two columns; write target: {time: COLUMN, event: COLUMN}")
        if self.task != "survival" and not isinstance(self.target, str):
            raise ValueError(f"{self.task} needs one column; write target: COLUMN, or task: survival")
        if self.task != "classification" and (self.positive or self.min_class_size > 1):
            raise ValueError("positive and min_class_size are for classification; remove them")
        return self

    @property
    def target_columns(self) -> list[str]:
        return [self.target] if isinstance(self.target, str) else [self.target.time, self.target.event]
