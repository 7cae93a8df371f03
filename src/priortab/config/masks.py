"""The `masks` section: how sTabNet's sparse layer is wired."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from priortab.config.section import Name, Section

Bias = Annotated[float, Field(ge=0.01, le=100)]


class GeneSetMask(Section):
    kind: Literal["gene_sets"] = "gene_sets"
    """A unit for each gene set."""
    gene_sets: Name
    """A collection: one of the top-level `gene_sets`, or a built-in one."""
    min_size: PositiveInt = 5
    """The fewest measured genes that a set may have."""
    max_size: PositiveInt = 200
    """The most measured genes that a set may have."""


class WalksMask(Section):
    kind: Literal["walks"] = "walks"
    """A unit for each random walk among features that correlate in the training rows."""
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """The absolute correlation above which two features are joined."""
    walks: PositiveInt = 3
    """Walks from each feature."""
    steps: PositiveInt = 5
    """Steps in each walk."""
    p: Bias = 1.0
    """node2vec's return parameter: the higher, the less a walk steps back."""
    q: Bias = 1.0
    """node2vec's in-out parameter: the higher, the nearer a walk stays."""
    seed: NonNegativeInt = 0
    """Decides the walks."""


class RandomMask(Section):
    kind: Literal["random"] = "random"
    """Units of features drawn at random."""
    units: PositiveInt = 100
    """The number of units."""
    units_per_gene: PositiveInt = 50
    """How many units each gene joins."""
    seed: NonNegativeInt = 0
    """Decides the draw."""


MaskConfig = Annotated[GeneSetMask | WalksMask | RandomMask, Field(discriminator="kind")]
