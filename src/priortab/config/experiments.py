"""The `experiments` section."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError, field_validator, model_validator

from priortab.config.cohorts import CohortOverrides, TimeUnit
from priortab.config.decisions import CutoffConfig, Time
from priortab.config.outcomes import CohortConfig
from priortab.config.references import ReferenceConfig
from priortab.config.section import Name, Section, explain, require
from priortab.config.splits import SplitsConfig
from priortab.config.studies import StudiesConfig

ENSEMBLE = "ensemble"
SIGNATURE = "signature"
DEFAULT_MODELS = ["plato", "stabnet", "joint", "ridge", "xgboost", ENSEMBLE]


class SearchConfig(Section):
    trials: PositiveInt = 1
    """Random trials for each model, prior and split. The first is the model's defaults."""
    pruning: bool = False
    """Whether to stop a trial whose validation loss is above the median."""
    seed: NonNegativeInt = 0
    """Decides the settings that the trials draw."""


class TransferConfig(Section):
    source: Name
    """An experiment on another dataset, whose saved networks are the starting point."""
    models: list[Name] = Field(default=["stabnet"], min_length=1)
    """Which of its networks: `stabnet`, `plato`, `mlp`, or a variant of one."""
    shares: list[Annotated[float, Field(ge=0.01, le=0.99)]] = Field(default=[])
    """Each model is also fitted on these shares of the training rows, for a learning curve."""

    @property
    def experiment(self) -> str | None:
        """The experiment that must run first."""
        return self.source


class TransferFromStudy(TransferConfig):
    """A transfer from the Result of an earlier `study`, which is no experiment of this config."""

    @property
    def experiment(self) -> None:
        return None


class ExperimentConfig(CohortConfig):
    dataset: Name | Annotated[list[Name], Field(min_length=2)]
    """One of `datasets`, or a list of them: cohorts that are learned from together, and left out in turn."""
    cohorts: dict[Name, CohortOverrides] = Field(default={})
    """For a name in that list, its own columns, labels and units."""
    time_unit: TimeUnit | None = None
    """For several cohorts' survival: the unit of `horizon` and the results. By default, the first that is known."""
    description: str = ""
    """Shown in the report."""
    development: bool = False
    """Marks scores that defaults or settings were chosen on, so that the report says so."""
    graph: Name | None = None
    """One of `graphs`, or `none`. With human genes the default is `core`. Features with no node are kept."""
    mask: Name = "walks"
    """One of `gene_sets` or `masks`, `walks`, `random`, or for `joint` `none`. With human genes the default is `go`."""
    enrichment: list[Name] = Field(default=[])
    """Gene sets to test and score, such as `hallmark`. With human genes the default is `[go, reactome]`."""
    models: list[Name] = Field(default=DEFAULT_MODELS)
    """Models or variants. The default drops what needs a missing graph. `naive` and controls are always added."""
    settings: dict[Name, dict[str, Any]] = Field(default={})
    """For a name in `models`, keys as under the top-level `models` that hold in this experiment only."""
    splits: SplitsConfig = SplitsConfig()
    """How rows are held out."""
    seeds: PositiveInt = 1
    """Fits in each split. The search runs with the first."""
    search: SearchConfig = SearchConfig()
    """The search for each model's settings."""
    cutoff: CutoffConfig = CutoffConfig()
    """For classes: where to call, such as `{sensitivity: 0.9}`. It is chosen on training rows, and saved."""
    horizon: Time | None = None
    """For survival: give the probability of surviving to this time. By default, about the median follow-up."""
    importance: list[Name] | None = None
    """The models whose own rankings are kept beside `genes.tsv`; by default all. sTabNet's doubles its fits."""
    signature: Literal["auto", "none"] | Annotated[int, Field(ge=1, le=500)] = "auto"
    """The number of genes in the signature. `auto` lets the training rows choose from 5 to 100. Screens have none."""
    bundles: list[Name] | None = None
    """The models to save; by default all."""
    references: list[ReferenceConfig] = Field(default=[])
    """Published signatures and earlier studies of this outcome, to compare with and for `joint` to learn from."""
    transfer: TransferConfig | None = None
    """Start from the networks of another experiment."""
    studies: StudiesConfig = StudiesConfig()
    """Sweeps, feature removal, UMAP and the top walk."""
    job_per_split: bool = False
    """One job for each split, to spread over a cluster. The results are the same."""
    threads: PositiveInt = 1
    """Threads for each fit job."""

    @property
    def datasets(self) -> list[str]:
        return [self.dataset] if isinstance(self.dataset, str) else self.dataset

    @property
    def has_cohorts(self) -> bool:
        """Whether it joins several datasets."""
        return len(self.datasets) > 1

    @model_validator(mode="before")
    @classmethod
    def _leave_cohorts_out(cls, written: Any) -> Any:
        """Take a list of one dataset as that dataset, and make `by_batch` the default for a longer one."""
        if not (isinstance(written, dict) and isinstance(names := written.get("dataset"), list | tuple)):
            return written
        if len(names) == 1:
            return written | {"dataset": names[0]}
        if isinstance(splits := written.get("splits", {}), dict) and "method" not in splits:
            if unused := sorted(splits.keys() & {"folds", "repeats", "test"}):
                raise ValueError(
                    f"splits.{unused[0]}: each cohort is left out once; remove this key, or set "
                    "splits.method: cross_validation to test on samples of known cohorts"
                )
            return written | {"splits": {"method": "by_batch", **splits}}
        return written

    @field_validator("signature", mode="before")
    @classmethod
    def _yes_or_no(cls, written: Any) -> Any:
        return "auto" if written is True else "none" if written is False or written is None else written

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.splits.method == "by_batch" and not (self.batch or self.has_cohorts):
            raise ValueError("splits.method: by_batch needs to know the batches; add batch: COLUMN")
        if self.splits.method == "by_batch" and self.job_per_split:
            raise ValueError("the number of batches is not known before the run; remove job_per_split")
        if len({reference.name for reference in self.references}) < len(self.references):
            raise ValueError("two references have the same name; write one as {path: FILE, name: NAME}")
        return self

    @model_validator(mode="after")
    def _cohorts_fit(self) -> Self:
        if len(set(self.datasets)) < len(self.datasets):
            raise ValueError("dataset: a name is listed twice; list each cohort once")
        if (self.cohorts or self.time_unit) and not self.has_cohorts:
            raise ValueError("cohorts and time_unit are for a list of datasets; remove them")
        for name, cohort in self.cohorts.items():
            require("cohorts", name, self.datasets)
            try:
                CohortConfig.model_validate(self.plain(*CohortConfig.model_fields) | cohort.given)
            except ValidationError as error:
                raise ValueError(explain(error, "cohorts", name)) from None
            if cohort.labels and not self.task_type.has_classes:
                raise ValueError(f"cohorts.{name}.labels is for classification; remove it")
        if not self.task_type.is_censored and (
            self.time_unit or any(cohort.time_unit for cohort in self.cohorts.values())
        ):
            raise ValueError("time_unit is for survival; remove it")
        return self
