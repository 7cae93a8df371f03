"""The joint model's settings."""

from typing import Annotated, Literal

from pydantic import Field

from priortab.models.treatment_kernel import KernelSettings

Share = Annotated[float, Field(ge=0, le=0.5)]


class JointSettings(KernelSettings):
    attention: Annotated[float, Field(ge=0, le=4)] = 1.0
    """The power of a feature's evidence in its weight. 0 leaves out the views that use evidence."""
    variance: Annotated[float, Field(ge=0, le=2)] = 1.0
    """The power of a feature's variance in its weight. 0 uses z-scores alone."""
    graph_share: Share | None = None
    """The graph's share of the blend. By default, the training samples decide."""
    set_share: Share | None = None
    """The gene sets' share of the blend. By default, the training samples decide."""
    learn_from: Literal["both", "cohort", "references"] = "both"
    """`cohort` ignores the references. With `references`, the cohort only sets the scale of their scores."""
    calibrate: bool = True
    """Whether inner folds set the shares and the scale of the scores. Otherwise both stay at their priors."""
