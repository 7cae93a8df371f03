"""An experiment's `studies` section: analyses that refit its models on its splits."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from priortab.config.datasets import SimulationDataset
from priortab.config.masks import GeneSetMask, WalksMask
from priortab.config.section import Name, Section, require
from priortab.config.variants import Variant
from priortab.errors import InputError
from priortab.models.registry import MODELS

if TYPE_CHECKING:
    from priortab.config.settings import Settings

NETWORKS = tuple(name for name, entry in MODELS.items() if entry.network)
COMPARED = ("stabnet", "xgboost")
TABLES = {
    "sweep": ["sweep", "sweep_importance", "sweep_agreement"],
    "removal": ["removal", "removal_importance", "removal_agreement"],
    "umap": ["umap"],
    "top_walk": ["top_walk", "top_walk_removal", "top_walk_graph"],
}


class Study(Section):
    models: list[Name] | None = Field(None, min_length=1)
    """Those to refit. By default `stabnet`, with `xgboost` in a sweep or removal, or else the first that suits."""


class RepeatedStudy(Study):
    splits: PositiveInt | None = None
    """How many of the experiment's splits to use, from the first; by default all."""


class SweepConfig(RepeatedStudy):
    separation: list[PositiveFloat] = Field(default=[])
    """How far apart the simulated classes are."""
    noise: list[PositiveInt] = Field(default=[])
    """Numbers of noise features, each at the dataset's own separation."""
    epochs: list[PositiveInt] = Field(default=[])
    """Lengths of a network's training, without early stopping, each at every separation."""

    @model_validator(mode="after")
    def _varies_something(self) -> Self:
        if not (self.separation or self.noise or self.epochs):
            raise ValueError("nothing is varied; list values under separation, noise or epochs")
        return self


class RemovalConfig(RepeatedStudy):
    remove: list[PositiveFloat] = Field(default=[0.05, 0.1, 0.25, 0.5, 0.75, 0.9], min_length=1)
    """The steps. A whole number counts features; a number below 1 is a share of them."""

    @field_validator("remove")
    @classmethod
    def _are_counts_or_shares(cls, amounts: list[float]) -> list[float]:
        for amount in amounts:
            if amount > 1 and not amount.is_integer():
                raise ValueError(f"{amount:g} is neither a number of features nor a share below 1; round it")
        return amounts


class UmapConfig(Study):
    max_samples: Annotated[int, Field(ge=10)] = 5000
    """More test rows than this are subsampled at random."""
    neighbours: Annotated[int, Field(ge=2)] = 15
    """UMAP's `n_neighbors`."""
    min_distance: Annotated[float, Field(ge=0, le=1)] = 0.1
    """UMAP's `min_dist`."""


class TopWalkConfig(RepeatedStudy):
    random_features: PositiveInt | Literal["matched"] = 5
    """The size of a random draw. `matched` takes as many as the top walk has."""
    draws: NonNegativeInt = 1
    """Random draws for each split and seed."""


# `true` switches a study on with its defaults; `false` or null lets an overlay switch it off.
Switch = BeforeValidator(lambda given: ({} if given else None) if isinstance(given, bool) else given)


class StudiesConfig(Section):
    sweep: Annotated[SweepConfig | None, Switch] = None
    """Whether importances find a simulation's informative features as the task gets harder."""
    removal: Annotated[RemovalConfig | None, Switch] = None
    """Whether a model depends on the features that it ranks first. `true` takes the defaults."""
    umap: Annotated[UmapConfig | None, Switch] = None
    """How a network arranges samples that it never saw. `true` takes the defaults."""
    top_walk: Annotated[TopWalkConfig | None, Switch] = None
    """Which neighbourhood of the feature graph sTabNet relies on. `true` takes the defaults."""

    @property
    def chosen(self) -> dict[str, Any]:
        """The studies that are switched on."""
        return {name: study for name, study in self if study is not None}

    @property
    def files(self) -> list[str]:
        """What they write, from the experiment's folder."""
        return [f"studies/{table}.tsv" for study in self.chosen for table in TABLES[study]]


def studied(settings: "Settings", name: str, study: str, variants: dict[str, Variant]) -> list[str]:
    """The variants that a study refits. By default: sTabNet and XGBoost, or the first that suits."""
    experiment, key = settings.experiments[name], f"experiments.{name}.studies.{study}"
    config = experiment.studies.chosen[study]
    faults = {each: _unsuitable(settings, config, variant) for each, variant in variants.items()}
    if (named := config.models) is not None:
        for each in named:
            require(f"{key}.models", each, variants)
            if faults[each]:
                raise InputError(f'{key}.models: "{each}" {faults[each]}; name another model')
        return list(dict.fromkeys(named))
    suitable = [each for each in variants if not faults[each]]
    if not suitable:
        reasons = "".join(f', "{each}" {fault}' for each, fault in faults.items() if each != "naive")
        raise InputError(f"{key}: no model suits this study{reasons}; add one that does, or remove the study")
    usual = [each for each in COMPARED if each in suitable] or suitable[:1]
    return (
        usual if study in ("sweep", "removal") else sorted(suitable, key=lambda each: each != "stabnet")[:1]
    )


def check_studies(settings: "Settings", name: str, variants: dict[str, Variant]) -> None:
    """Refuse a study that does not suit the experiment's dataset, task or models."""
    experiment, key = settings.experiments[name], f"experiments.{name}.studies"
    dataset, sweep = settings.datasets[experiment.dataset], experiment.studies.sweep
    if sweep:
        if not isinstance(dataset, SimulationDataset):
            raise InputError(
                f'{key}.sweep: the informative features of "{experiment.dataset}" are not known; '
                "use a dataset with reader: simulation, or remove the sweep"
            )
        if experiment.task != "classification" or experiment.min_class_size > 1 or experiment.graph:
            raise InputError(
                f"{key}.sweep: it classifies every simulated sample by every feature; "
                "set task: classification, and remove min_class_size and graph"
            )
        if not dataset.noise and (sweep.separation or sweep.epochs):
            raise InputError(
                f"{key}.sweep: there is no noise to tell from the informative features; "
                f"raise datasets.{experiment.dataset}.noise"
            )
    chosen = {study: studied(settings, name, study, variants) for study in experiment.studies.chosen}
    if sweep and sweep.epochs and not any(variants[each].model in NETWORKS for each in chosen["sweep"]):
        raise InputError(
            f"{key}.sweep.epochs: none of its models trains by epochs; add stabnet, or remove epochs"
        )


def _unsuitable(settings: "Settings", study: Study, variant: Variant) -> str:
    """Why a study cannot use a variant, or nothing."""
    mask = settings.masks[variant.mask] if variant.mask else None
    if not variant.sees_features or variant.train_share < 1:
        return "does not see all features and training rows"
    if isinstance(study, UmapConfig):
        return "" if variant.model in NETWORKS else "has no hidden layer to show"
    if isinstance(study, TopWalkConfig):
        has_walks = variant.model == "stabnet" and isinstance(mask, WalksMask)
        return "" if has_walks else "is not stabnet with mask: walks"
    if not MODELS[variant.model].importance:
        return "gives no importances"
    if isinstance(study, SweepConfig):
        if variant.graph or isinstance(mask, GeneSetMask):
            return "has a prior of genes, where simulated features need mask: random or mask: walks"
        if not (study.separation or study.noise or variant.model in NETWORKS):
            return "does not train by epochs"
    return ""
