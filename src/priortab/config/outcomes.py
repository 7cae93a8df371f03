"""The keys of an experiment that decide its labelled rows."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from priortab.config.section import AcceptedKinds, Section
from priortab.tasks import TASKS, Task

# YAML reads yes, no, true and false as booleans, but here they are labels.
Label = Annotated[
    str, BeforeValidator(lambda label: str(label).lower() if isinstance(label, bool) else label)
]


class SurvivalTarget(Section):
    time: str
    """The column of times to the event, or to the end of follow-up."""
    event: str
    """The column that says whether the event happened."""


class CohortConfig(Section):
    task: Literal["regression", "classification", "survival"]
    """The kind of outcome."""
    target: str | SurvivalTarget
    """The column to predict; for survival, `{time: COLUMN, event: COLUMN}`."""
    keep: dict[str, Label | list[Label]] = Field(default={})
    """Use only the rows with these values, as in `{sample_type: Primary Tumor, arm: [A, B]}`."""
    positive: Label | list[Label] | None = None
    """The class, or classes, to tell from all the others."""
    classes: list[Label] | None = None
    """The labels that are classes. Samples with any other are left out. By default, all that do not mean "missing"."""
    min_class_size: PositiveInt = 1
    """Classes with fewer samples are left out."""
    transform: Literal["log10", "log1p", "none"] | None = None
    """Predict log10(target), ln(1 + target), or the target as it is. Needed where it spans many orders of magnitude."""
    event_value: Label | list[Label] | None = None
    """The value, or values, that mean that the event happened. Needed unless the words or the heading tell."""
    follow_up: str | None = None
    """The column of times for censored samples that have none in the target, such as `days_to_last_follow_up`."""
    uncensored: bool = False
    """Accept a cohort in which every sample had the event."""
    group: str | None = None
    """The column that names the patient. Samples that share its value never straddle a split."""
    batch: str | None = None
    """The column of batches, for a baseline that knows nothing else."""
    covariates: list[str] = Field(default=[])
    """Further columns to predict from."""
    ordered: dict[str, list[Label]] = Field(default={})
    """Covariates with their levels from lowest to highest, as in `{stage: [I, II, III]}`. They become 0, 1, 2."""
    accept: AcceptedKinds = Field(default=[])
    """Kinds of finding that do not stop the run, as the message names them. They are still reported."""

    @model_validator(mode="after")
    def _fits_its_task(self) -> Self:
        if self.task_type.is_censored and isinstance(self.target, str):
            raise ValueError("survival needs two columns; write target: {time: COLUMN, event: COLUMN}")
        if not self.task_type.is_censored and not isinstance(self.target, str):
            raise ValueError(f"{self.task} needs one column; write target: COLUMN, or task: survival")
        fields = type(self).model_fields
        for task in TASKS.values():
            for key in task.config_keys:
                is_set = key in fields and getattr(self, key) not in ([], fields[key].default)
                if is_set and task is not self.task_type:
                    raise ValueError(f"{key} is for {task.name}; remove it")
        return self

    @model_validator(mode="after")
    def _add_ordered_covariates(self) -> Self:
        for name, levels in self.ordered.items():
            if len(levels) < 2 or len({level.casefold() for level in levels}) < len(levels):
                raise ValueError(f"ordered.{name}: list two or more levels, each once")
            if name.casefold() in (listed := [covariate.casefold() for covariate in self.covariates]):
                self.covariates[listed.index(name.casefold())] = name
            else:
                self.covariates.append(name)
        return self

    @property
    def task_type(self) -> type[Task]:
        return TASKS[self.task]

    @property
    def target_columns(self) -> list[str]:
        return [self.target] if isinstance(self.target, str) else [self.target.time, self.target.event]

    @property
    def is_logged(self) -> bool:
        return self.transform in ("log10", "log1p")

    @property
    def target_name(self) -> str:
        """What is predicted, in its units: "ic50", "log10(ic50)" or "ln(1 + ic50)"."""
        form = {"log10": "log10({})", "log1p": "ln(1 + {})"}.get(self.transform or "none", "{}")
        return form.format(self.target_columns[0])


def as_list(labels: str | list[str] | None) -> list[str]:
    return [labels] if isinstance(labels, str) else labels or []
