"""The `experiments` section."""

from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from priortab.config.outcomes import CohortConfig
from priortab.config.section import Name, Section
from priortab.config.splits import SplitsConfig
from priortab.config.studies import StudiesConfig

ENSEMBLE = "ensemble"
DEFAULT_MODELS = ["plato", "stabnet", "joint", "ridge", "xgboost", ENSEMBLE]


class SearchConfig(Section):
    trials: PositiveInt = 1  # the first trial is always the model's defaults
    pruning: bool = False
    seed: NonNegativeInt = 0


class TransferConfig(Section):
    source: Name  # the experiment whose saved models are the starting point
    models: list[Name] = Field(default=["stabnet"], min_length=1)
    shares: list[Annotated[float, Field(ge=0.01, le=0.99)]] = Field(default=[])  # the learning curve's points


class ExperimentConfig(CohortConfig):
    dataset: Name
    description: str = ""
    development: bool = False  # defaults were chosen on its scores, and the report says so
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
        if self.splits.method == "by_batch" and not self.batch:
            raise ValueError("splits.method: by_batch needs to know the batches; add batch: COLUMN")
        if self.splits.method == "by_batch" and self.job_per_split:
            raise ValueError("the number of batches is not known before the run; remove job_per_split")
        return self
