"""The `masks` section: how sTabNet's sparse layer is wired."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from priortab.config.section import Name, Section

Bias = Annotated[float, Field(ge=0.01, le=100)]


class GeneSetMask(Section):
    kind: Literal["gene_sets"] = "gene_sets"
    gene_sets: Name
    min_size: PositiveInt = 5
    max_size: PositiveInt = 200


class WalksMask(Section):
    kind: Literal["walks"] = "walks"
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    walks: PositiveInt = 3
    steps: PositiveInt = 5
    p: Bias = 1.0
    q: Bias = 1.0
    seed: NonNegativeInt = 0


class RandomMask(Section):
    kind: Literal["random"] = "random"
    units: PositiveInt = 100
    units_per_gene: PositiveInt = 50
    seed: NonNegativeInt = 0


MaskConfig = Annotated[GeneSetMask | WalksMask | RandomMask, Field(discriminator="kind")]
