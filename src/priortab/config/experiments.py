"""The `experiments` section."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from priortab.config.decisions import CutoffConfig, Time
from priortab.config.outcomes import CohortConfig
from priortab.config.references import ReferenceConfig
from priortab.config.section import Name, Section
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
    dataset: Name
    """One of `datasets`."""
    description: str = ""
    """Shown in the report."""
    development: bool = False
    """Marks scores that defaults or settings were chosen on, so that the report says so."""
    graph: Name | None = None
    """One of `graphs`, or `none`. With human genes the default is `core`. Features with no node are kept."""
    mask: Name = "walks"
    """One of `gene_sets` or `masks`, `walks`, `random`, or for `joint` `none`. With human genes the default is `go`."""
    enrichment: list[Name] = Field(default=[])
    """Gene sets to test the top genes against. With human genes the default is `[go, reactome]`."""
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
    """Earlier studies of this outcome, for `joint` to learn from."""
    transfer: TransferConfig | None = None
    """Start from the networks of another experiment."""
    studies: StudiesConfig = StudiesConfig()
    """Sweeps, feature removal, UMAP and the top walk."""
    job_per_split: bool = False
    """One job for each split, to spread over a cluster. The results are the same."""
    threads: PositiveInt = 1
    """Threads for each fit job."""

    @field_validator("signature", mode="before")
    @classmethod
    def _yes_or_no(cls, given: Any) -> Any:
        return "auto" if given is True else "none" if given is False or given is None else given

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.splits.method == "by_batch" and not self.batch:
            raise ValueError("splits.method: by_batch needs to know the batches; add batch: COLUMN")
        if self.splits.method == "by_batch" and self.job_per_split:
            raise ValueError("the number of batches is not known before the run; remove job_per_split")
        if self.cutoff != CutoffConfig() and self.task != "classification":
            raise ValueError("cutoff is for classification; remove it")
        if self.horizon and self.task != "survival":
            raise ValueError("horizon is for survival; remove it")
        if len({each.name for each in self.references}) < len(self.references):
            raise ValueError("two references have the same name; write one as {path: FILE, name: NAME}")
        return self
