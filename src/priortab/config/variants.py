"""The `models` section. A variant is a named model with settings."""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, model_validator

from priortab.config.section import Name, Section


class Variant(Section):
    model: str
    """The registered model that this variant sets up."""
    settings: dict[str, Any] = Field(default={})
    """The model's own settings. In a config they are written beside the other keys."""
    graph: Name | None = None
    """A graph in place of the experiment's."""
    mask: Name | None = None
    """A mask in place of the experiment's."""
    control: bool = True
    """Whether a model with a prior is also fitted with a shuffled one."""
    top_features: PositiveInt | None = None
    """Keep only this many features: those most associated with the outcome in the training rows."""
    train_share: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Learn from this share of the training rows, as for a learning curve."""
    inputs: Literal["all", "omics", "covariates", "batch"] = "all"
    """What the model sees: features and covariates, one of them alone, or the batch."""
    start_from: str | None = None
    """For `frozen` and `fine_tuned`, the folder of the saved network to start from."""
    shuffled_references: list[Name] = Field(default=[])
    """References whose genes are shuffled, as a control."""
    without_prior: bool = False
    """Whether this is the control with no graph and no mask, which a model that can do without them is given."""
    treatment_means: bool = True
    """Whether a screen's model starts from each treatment's mean. The PLATO paper's models do not."""
    refit: bool = True
    """In place of the experiment's `splits.refit`."""

    @property
    def sees_features(self) -> bool:
        return self.inputs in ("all", "omics")

    @property
    def is_contrast(self) -> bool:
        """Whether it is there to show what the prior or the references add, and not to lead the report."""
        return (
            self.without_prior
            or bool(self.shuffled_references)
            or self.settings.get("learn_from", "both") != "both"
        )

    @model_validator(mode="wrap")
    @classmethod
    def _gather_settings(cls, keys: Any, build: Any) -> "Variant":
        if isinstance(keys, dict):
            settings = {key: value for key, value in keys.items() if key not in cls.model_fields}
            keys = {key: value for key, value in keys.items() if key not in settings}
            keys["settings"] = keys.get("settings", {}) | settings
        return build(keys)


# These are added to an experiment by what it has, and can be adjusted under `models` like any other.
BUILT_IN_VARIANTS: dict[str, dict[str, str | float | bool]] = {
    "covariates_only": {"model": "ridge", "inputs": "covariates"},
    "batch_only": {"model": "ridge", "inputs": "batch"},
    "elastic_net": {"model": "lasso", "l1_ratio": 0.5},
    "plato_no_messages": {"model": "plato", "rounds": 0, "control": False},
    "plato_features_only": {"model": "plato", "graph": "features_only", "control": False},
}
