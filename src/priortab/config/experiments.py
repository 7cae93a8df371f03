"""The `experiments` section."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from priortab.config.section import Name, Section
from priortab.config.splits import SplitsConfig
from priortab.config.studies import StudiesConfig

ENSEMBLE = "ensemble"
DEFAULT_MODELS = ["plato", "stabnet", "joint", "ridge", "xgboost", ENSEMBLE]
# YAML reads yes, no, true and false as booleans, but here they are labels.
Label = Annotated[
    str, BeforeValidator(lambda given: str(given).lower() if isinstance(given, bool) else given)
]


class SurvivalTarget(Section):
    time: str
    event: str


class SearchConfig(Section):
    trials: PositiveInt = 1  # the first trial is always the model's defaults
    pruning: bool = False
    seed: NonNegativeInt = 0


class TransferConfig(Section):
    source: Name  # the experiment whose saved models are the starting point
    models: list[Name] = Field(default=["stabnet"], min_length=1)
    shares: list[Annotated[float, Field(ge=0.01, le=0.99)]] = Field(default=[])  # the learning curve's points


class ExperimentConfig(Section):
    dataset: Name
    task: Literal["regression", "classification", "survival"]
    target: str | SurvivalTarget
    description: str = ""
    development: bool = False  # defaults were chosen on its scores, and the report says so
    positive: Label | list[Label] | None = None
    min_class_size: PositiveInt = 1
    group: str | None = None
    batch: str | None = None
    covariates: list[str] = Field(default=[])
    # Settings fills in these four, from the dataset, where the config is silent.
    graph: Name | None = None
    mask: Name = "walks"
    enrichment: list[Name] = Field(default=[])
    models: list[Name] = Field(default=DEFAULT_MODELS)
    settings: dict[Name, dict[str, Any]] = Field(default={})
    splits: SplitsConfig = SplitsConfig()
    seeds: PositiveInt = 1
    search: SearchConfig = SearchConfig()
    importance: list[Name] | None = None  # None: every model that gives importances
    bundles: list[Name] | None = None  # None: every model
    transfer: TransferConfig | None = None
    studies: StudiesConfig = StudiesConfig()
    job_per_split: bool = False
    threads: PositiveInt = 1

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.task == "survival" and isinstance(self.target, str):
            raise ValueError("survival needs two columns; write target: {time: COLUMN, event: COLUMN}")
        if self.task != "survival" and not isinstance(self.target, str):
            raise ValueError(f"{self.task} needs one column; write target: COLUMN, or task: survival")
        if self.task != "classification" and (self.positive or self.min_class_size > 1):
            raise ValueError("positive and min_class_size are for classification; remove them")
        if self.splits.method == "by_batch" and not self.batch:
            raise ValueError("splits.method: by_batch needs to know the batches; add batch: COLUMN")
        if self.splits.method == "by_batch" and self.job_per_split:
            raise ValueError("the number of batches is not known before the run; remove job_per_split")
        return self

    @property
    def target_columns(self) -> list[str]:
        return [self.target] if isinstance(self.target, str) else [self.target.time, self.target.event]
