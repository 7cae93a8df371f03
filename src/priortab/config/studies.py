"""An experiment's `studies` section: analyses that refit its models on its splits."""

from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from priortab.config.section import Name, Section

TABLES = {
    "sweep": ["sweep", "sweep_importance", "sweep_agreement"],
    "removal": ["removal", "removal_importance", "removal_agreement"],
    "umap": ["umap"],
    "top_walk": ["top_walk", "top_walk_removal", "top_walk_graph"],
}


class AblationConfig(Section):
    models: list[Name] | None = Field(None, min_length=1)
    """Those to refit. By default `stabnet`, with `xgboost` in a sweep or removal, or else the first that suits."""


class RepeatedAblationConfig(AblationConfig):
    splits: PositiveInt | None = None
    """How many of the experiment's splits to use, from the first; by default all."""


class SweepConfig(RepeatedAblationConfig):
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


class RemovalConfig(RepeatedAblationConfig):
    remove: list[PositiveFloat] = Field(default=[0.05, 0.1, 0.25, 0.5, 0.75, 0.9], min_length=1)
    """The steps. A whole number counts features; a number below 1 is a share of them."""

    @field_validator("remove")
    @classmethod
    def _are_counts_or_shares(cls, amounts: list[float]) -> list[float]:
        for amount in amounts:
            if amount > 1 and not amount.is_integer():
                raise ValueError(f"{amount:g} is neither a number of features nor a share below 1; round it")
        return amounts


class UmapConfig(AblationConfig):
    max_samples: Annotated[int, Field(ge=10)] = 5000
    """More test rows than this are subsampled at random."""
    neighbours: Annotated[int, Field(ge=2)] = 15
    """UMAP's `n_neighbors`."""
    min_distance: Annotated[float, Field(ge=0, le=1)] = 0.1
    """UMAP's `min_dist`."""


class TopWalkConfig(RepeatedAblationConfig):
    random_features: PositiveInt | Literal["matched"] = 5
    """The size of a random draw. `matched` takes as many as the top walk has."""
    draws: NonNegativeInt = 1
    """Random draws for each split and seed."""


# `true` switches a study on with its defaults; `false` or null lets an overlay switch it off.
Switch = BeforeValidator(lambda switch: ({} if switch else None) if isinstance(switch, bool) else switch)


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
    def chosen(self) -> dict[str, AblationConfig]:
        """The studies that are switched on."""
        return {name: study for name, study in self if study is not None}

    @property
    def tables(self) -> list[str]:
        """The names of their tables."""
        return [f"studies/{table}" for study in self.chosen for table in TABLES[study]]
