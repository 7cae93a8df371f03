"""The keys of an experiment that turn its scores into decisions."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from priortab.config.section import Section

Share = Annotated[float, Field(gt=0, lt=1)]
Time = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class CutoffConfig(Section):
    sensitivity: Share | None = None
    """The share of a class's samples that should be found, such as 0.9."""
    specificity: Share | None = None
    """The share of the other samples that should be cleared."""
    probability: Share | None = None
    """A fixed cut-off, also written as `cutoff: 0.3`. By default, the class's share of the training rows."""

    @model_validator(mode="before")
    @classmethod
    def _a_number_is_a_probability(cls, written: Any) -> Any:
        return {"probability": written} if isinstance(written, int | float | str) else written

    @model_validator(mode="after")
    def _asks_for_one(self) -> Self:
        if len(stated := [name for name, value in self if value]) > 1:
            raise ValueError(f"{' and '.join(stated)} each decide the cut-off; keep one")
        return self

    @property
    def is_learned(self) -> bool:
        return bool(self.sensitivity or self.specificity)


class DecisionsConfig(Section):
    """What a rule is made from, besides scores."""

    cutoff: CutoffConfig = CutoffConfig()
    horizon: Time | None = None
    lower_is_better: bool = True
