"""How far treatments share their weights on the features."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from priortab.config.section import Section
from priortab.models.spaces import Real, Space

KERNEL_SPACE: Space = {"shared": Real(0, 1), "similar": Real(0, 1)}


class KernelSettings(Section):
    penalty: PositiveFloat | None = None
    """The L2 penalty. By default the model chooses it."""
    shared: Annotated[float, Field(ge=0, le=1)] = 1 / 3
    """The share of the treatment kernel that is common to all treatments."""
    similar: Annotated[float, Field(ge=0, le=1)] = 1 / 2
    """Of the rest, the share of embedding similarity against identity."""


def kernel_factor(features: np.ndarray, settings: KernelSettings) -> np.ndarray:
    """Return a (treatments, columns) matrix whose product with its transpose is the kernel."""
    count, rest = len(features), 1 - settings.shared
    if count == 1:
        return np.ones((1, 1))
    directions = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)
    parts = np.ones((count, 1)), directions, np.eye(count)
    shares = settings.shared, rest * settings.similar, rest * (1 - settings.similar)
    return np.hstack([part * share**0.5 for part, share in zip(parts, shares, strict=True)])
