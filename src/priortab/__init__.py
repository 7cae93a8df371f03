"""Prediction from wide omics tables with prior knowledge."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from priortab.api.estimators.joint import JointClassifier, JointRegressor, JointSurvival
    from priortab.api.estimators.networks import (
        PlatoClassifier,
        PlatoRegressor,
        PlatoSurvival,
        StabnetClassifier,
        StabnetRegressor,
        StabnetSurvival,
    )
    from priortab.api.neighbours import plot_neighbours
    from priortab.api.result import Result
    from priortab.api.studies import study
    from priortab.errors import InputError
    from priortab.prediction.saved import load_model

__all__ = [
    "InputError",
    "JointClassifier",
    "JointRegressor",
    "JointSurvival",
    "PlatoClassifier",
    "PlatoRegressor",
    "PlatoSurvival",
    "Result",
    "StabnetClassifier",
    "StabnetRegressor",
    "StabnetSurvival",
    "load_model",
    "plot_neighbours",
    "study",
]
__version__ = "0.3.0"
_HOMES = {
    "InputError": "errors",
    **dict.fromkeys(("JointClassifier", "JointRegressor", "JointSurvival"), "api.estimators.joint"),
    "Result": "api.result",
    "load_model": "prediction.saved",
    "plot_neighbours": "api.neighbours",
    "study": "api.studies",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, as every job and command imports this package."""
    if name not in __all__:
        raise AttributeError(f"module 'priortab' has no attribute {name!r}")
    return getattr(import_module(f"priortab.{_HOMES.get(name, 'api.estimators.networks')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
