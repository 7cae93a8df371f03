"""The `models` section. A variant is a named model with settings."""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, model_validator

from priortab.config.section import Name, Section


class Variant(Section):
    model: str
    settings: dict[str, Any] = Field(default={})  # the model's own, written beside the other keys in a config
    graph: Name | None = None  # in place of the experiment's
    mask: Name | None = None
    control: bool = True  # whether a model with a prior is also fitted with a shuffled one
    top_features: PositiveInt | None = None
    train_share: Annotated[float, Field(gt=0, le=1)] = 1.0
    inputs: Literal["all", "omics", "covariates", "batch"] = "all"
    start_from: str | None = None  # a bundle's folder

    @property
    def sees_features(self) -> bool:
        return self.inputs in ("all", "omics")

    @model_validator(mode="wrap")
    @classmethod
    def _gather_settings(cls, given: Any, build: Any) -> "Variant":
        if isinstance(given, dict):
            own = {key: value for key, value in given.items() if key not in cls.model_fields}
            given = {key: value for key, value in given.items() if key not in own}
            given["settings"] = given.get("settings", {}) | own
        return build(given)


# These are added to an experiment by what it has, and can be adjusted under `models` like any other.
BUILT_IN_VARIANTS: dict[str, dict[str, Any]] = {
    "covariates_only": {"model": "ridge", "inputs": "covariates"},
    "batch_only": {"model": "ridge", "inputs": "batch"},
    "plato_no_messages": {"model": "plato", "rounds": 0, "control": False},
    "plato_features_only": {"model": "plato", "graph": "features_only", "control": False},
}
