"""What every model is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

import numpy as np

from priortab.config.section import Section
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.inputs import Inputs
from priortab.models.spaces import Space
from priortab.priors.prior import Prior
from priortab.tasks import Task

if TYPE_CHECKING:
    from optuna import Trial

    from priortab.models.predictor import Predictor

S = TypeVar("S", bound=Section)
# Some of a model's Settings, as a search or a fit chooses them.
Hyperparameters = dict[str, float | str | None]


class Diverged(InputError):
    """Training gave numbers that are not finite. A search records the trial and moves on."""


class TooLarge(InputError):
    """These settings need more memory than a job may use. A search records the trial and moves on."""


@dataclass(frozen=True)
class Pretrained:
    """A network that was fitted on another cohort, to start from."""

    predictor: "Predictor"
    columns: np.ndarray  # for each of its features, the position among this cohort's, or -1


@dataclass(frozen=True)
class Size:
    """What a fit's memory depends on, besides its settings."""

    rows: int
    samples: int
    treatments: int
    side: int  # columns for treatments and covariates
    outputs: int
    density: float | None  # the share of a sparse matrix that is stored
    prior: Prior

    @property
    def features(self) -> int:
        return len(self.prior.gene)

    @cached_property
    def edges(self) -> int:
        return 0 if self.prior.neighbours is None else self.prior.feature_neighbours().nnz


@dataclass(frozen=True)
class Context:
    """All that a model knows besides its settings and rows."""

    task: Task
    prior: Prior
    treatment_drugs: np.ndarray  # (treatments, drugs)
    covariates: int  # encoded columns
    seed: int = 0
    device: str = "cpu"
    source: Pretrained | None = None
    top_features: int | None = None  # for a model that selects its own
    # Called with (epoch, validation loss). It shows progress, and raises to prune a trial.
    watch: Callable[[int, float], None] = lambda epoch, loss: None

    @property
    def features(self) -> int:
        return len(self.prior.gene)

    @cached_property
    def treatment_features(self) -> np.ndarray:
        return self.prior.treatment_features(self.treatment_drugs)


class Model(ABC, Generic[S]):
    Settings: ClassVar[type[Section]] = Section
    space: ClassVar[Space] = {}  # the settings that a search varies
    holds_out_cohorts: ClassVar[bool] = (
        False  # whether its `held_out_scores` leave out whole cohorts, if several
    )

    def __init__(self, settings: S, context: Context) -> None:
        self.settings = settings
        self.context = context

    @classmethod
    def space_for(cls, fixed: Hyperparameters) -> Space:
        """Return the ranges to search, which may depend on the settings that are `fixed`."""
        return cls.space

    @classmethod
    def draw(cls, trial: "Trial", fixed: Hyperparameters) -> Hyperparameters:
        """Draw settings as `space` does, for a model whose ranges depend on the settings that are `fixed`."""
        return {name: values.draw(trial, name) for name, values in cls.space_for(fixed).items()}

    @classmethod
    def is_searchable(cls) -> bool:
        return bool(cls.space)

    @classmethod
    def needs_validation(cls, settings: S, train: Rows) -> bool:
        """Test whether these settings and rows leave something, such as epochs, to choose on validation rows.

        If so, the model is fitted twice: with validation rows, and then on all rows with its `best_params`.
        """
        return True

    @classmethod
    def memory(cls, settings: S, size: Size) -> float:
        """Estimate the bytes that a fit takes, beyond the cohort's matrix and the libraries."""
        return 0.0

    @abstractmethod
    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        """Fit to `train`. Any model may get validation rows to choose on, and one that `needs_validation` does."""

    @abstractmethod
    def predict(self, inputs: Inputs) -> np.ndarray:
        """Return scores, (rows, outputs), with the offset included."""

    def best_params(self) -> Hyperparameters:
        """Return what `fit` chose on the validation rows, as settings that repeat the fit without them."""
        return {}

    def learned(self) -> dict[str, float]:
        """Return numbers that the fit found and a reader may want, which are not settings."""
        return {}

    def held_out_scores(self) -> np.ndarray | None:
        """Return each training row's scores, offset included, from an inner fit without its group.

        The ensemble weighs its members by these. None if the model made no such fits.
        """
        return None

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        """Return non-negative weights under "feature" and, with a mask, "unit"."""
        raise NotImplementedError

    def represent(self, inputs: Inputs) -> np.ndarray:
        """Return the last hidden layer, (rows, width)."""
        raise NotImplementedError

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def load(self, folder: Path) -> None: ...
