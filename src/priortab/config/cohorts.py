"""The keys with which one of an experiment's several cohorts says how it differs from the others."""

from typing import Literal

from pydantic import Field

from priortab.config.outcomes import Label, SurvivalTarget
from priortab.config.section import Section

TimeUnit = Literal["days", "weeks", "months", "years"]


class Translation(Section):
    """How a cohort's sample sheet is put in the experiment's terms."""

    labels: dict[Label, Label] = Field(default={})
    """Its class labels, each with the experiment's, as in `{R: responder, NR: non-responder}`."""
    covariates: dict[str, str | None] = Field(default={})
    """Its column for a covariate, as in `{age: Age at diagnosis}`, or `null` if it has none."""
    levels: dict[str, dict[Label, Label]] = Field(default={})
    """A covariate's levels, each with the experiment's, as in `{sex: {M: male, F: female}}`."""
    time_unit: TimeUnit | None = None
    """The unit of its survival times. Needed where units differ, unless the headings tell."""


class CohortOverrides(Translation):
    """A key that is left out is as in the experiment."""

    target: str | SurvivalTarget | None = None
    """Its column of the outcome; for survival, `{time: COLUMN, event: COLUMN}`."""
    keep: dict[str, Label | list[Label]] = Field(default={})
    """Use only its rows with these values."""
    positive: Label | list[Label] | None = None
    """Its labels for the positive class. All its others are then the negative class."""
    classes: list[Label] | None = None
    """Its labels that are classes, after `labels`."""
    transform: Literal["log10", "log1p", "none"] | None = None
    """`none` for a cohort whose outcome is logged already."""
    event_value: Label | list[Label] | None = None
    """Its values that mean that the event happened."""
    follow_up: str | None = None
    """Its column of times for censored samples."""
    uncensored: bool = False
    """Accept that all its samples had the event."""
    group: str | None = None
    """Its column of patients, or `null`."""
    batch: str | None = None
    """Its column of batches, or `null`."""

    @property
    def given(self) -> dict[str, object]:
        """The experiment's keys that it replaces."""
        names = self.model_fields_set - Translation.model_fields.keys()
        return self.plain(*names) if names else {}

    @property
    def translation(self) -> Translation:
        return Translation(**self.plain(*Translation.model_fields))


class CohortSettings(Section):
    """What selects one cohort's rows, besides the experiment's keys."""

    origin: str
    identifiers: str
    overrides: dict[str, object]
    translation: Translation
