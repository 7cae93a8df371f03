"""The kinds of outcome, one module each. Other code asks a `Task` what it needs to know, never its name."""

from priortab.tasks.base import Task, Wording
from priortab.tasks.classification import CLASSIFICATION_WORDING, Classification
from priortab.tasks.regression import REGRESSION_WORDING, Regression
from priortab.tasks.survival import SURVIVAL_WORDING, Survival

__all__ = ["TASKS", "WORDING", "Classification", "Regression", "Survival", "Task", "Wording"]

TASKS: dict[str, type[Task]] = {task.name: task for task in (Regression, Classification, Survival)}
WORDING = {
    Regression.name: REGRESSION_WORDING,
    Classification.name: CLASSIFICATION_WORDING,
    Survival.name: SURVIVAL_WORDING,
}
