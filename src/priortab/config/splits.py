"""An experiment's `splits` section."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from priortab.config.section import Section

Share = Annotated[float, Field(gt=0, lt=1)]


class SplitsConfig(Section):
    method: Literal["cross_validation", "hold_out", "by_batch"] = "cross_validation"
    """`hold_out` draws independent splits. `by_batch` holds out each batch or, by default with several, each cohort."""
    unit: Literal["samples", "treatments", "pairs"] = "samples"
    """What is new in the test rows: whole samples (or groups), whole drugs, or pairs of a sample and a treatment."""
    folds: PositiveInt = 5
    """The number of folds, or of hold-outs."""
    repeats: PositiveInt = 1
    """How often the folds are drawn anew."""
    test: Share = 0.2
    """In `hold_out`, the share of all rows that is tested."""
    validation: Share = 0.2
    """The share of the training fold (in `hold_out`, of all rows) on which epochs and searches are chosen."""
    refit: bool = True
    """Whether scored models learn from the validation rows too. In the papers, they only choose on them."""
    seed: NonNegativeInt = 0
    """Decides which rows fall in which split."""

    @model_validator(mode="after")
    def _leave_rows_to_train_on(self) -> "SplitsConfig":
        if self.method == "cross_validation" and self.folds < 2:
            raise ValueError("cross-validation needs at least 2 folds; for one split, set method: hold_out")
        if self.method == "hold_out" and self.test + self.validation >= 1:
            raise ValueError("test and validation leave no rows to train on; lower one of them")
        if self.method == "by_batch" and (self.unit != "samples" or self.repeats > 1):
            raise ValueError("method: by_batch holds out each batch once; remove unit and repeats")
        return self
