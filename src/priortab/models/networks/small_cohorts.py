"""How our own networks train on a small cohort of many features, where validation rows are too few to trust.

Ranking keeps improving until the training rows are fitted closely, and stopping early only tempers the scores.
So the network trains on all rows until it fits them, and its scores are tempered afterwards.
"""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
import torch
from pydantic import Field

from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.base import Hyperparameters
from priortab.models.inputs import Inputs
from priortab.models.networks.calibration import covariate_effects, fit_calibration, halves
from priortab.models.networks.layers import Skeleton
from priortab.models.networks.least_squares import can_solve, score_std, solve_units
from priortab.models.networks.network import Network
from priortab.models.networks.training import TrainingSettings, apply, batch_size, train_net, with_fixed_parts

MAX_SAMPLES = 400
MIN_FEATURES = 1000
MIN_STEPS = 28
MIN_EPOCHS = 4
MAX_STRETCH = 4  # times as long, for a network that is slow to fit its rows, as one with few gene sets is


class SmallCohortSettings(TrainingSettings):
    calibration: bool | list[float] = False
    """Whether to fit the scores' scale and shift by training on each half of the rows and scoring the other.
    A list gives the scale and then each output's shift."""


class SolvedSettings(SmallCohortSettings):
    least_squares: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The share by which the trained scores are shrunk, before a few first-layer units are solved for what is left.
    0 solves none. It needs `calibration`, one dense layer and no treatments."""


C = TypeVar("C", bound=SmallCohortSettings)


class SmallCohortNetwork(Network[C]):
    """On such a cohort, `small_cohort` replaces the defaults, unless the settings name a `patience`."""

    small_cohort: ClassVar[dict[str, Any]]
    net: Skeleton
    min_epochs: int | None = None
    held_out: np.ndarray | None = None
    holds_out_cohorts = True

    @classmethod
    def needs_validation(cls, settings: C, train: Rows) -> bool:
        is_small = _is_small(settings, train.sample, train.matrix.shape[1])
        return not is_small and super().needs_validation(settings, train)

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        # Features that were selected by the labels would flatter the halves' scores.
        is_whole = train.profiles.width == train.profiles.matrix.shape[1]
        if is_whole and _is_small(self.settings, train.sample, train.profiles.width):
            steps = -(-len(train) // batch_size(self.settings, train))
            epochs = max(MIN_EPOCHS, round(MIN_STEPS / steps))
            self.min_epochs = None if "epochs" in self.settings.model_fields_set else epochs
            preset = self.small_cohort | {
                "epochs": MAX_STRETCH * epochs,
                "patience": None,
                "calibration": True,
            }
            self.settings = self.Settings(**preset | self.settings.model_dump(exclude_unset=True))  # type: ignore[assignment]
        self.prepare(train)
        if self.settings.calibration:
            self._fit_calibrated(train, validation)
        else:
            self.epochs = train_net(self.net, train, validation, self.settings, self.context, self.min_epochs)
        if self.min_epochs:
            self.settings = self.settings.model_copy(update={"epochs": self.epochs})

    def best_params(self) -> Hyperparameters:
        names = self.settings.model_fields_set & {*self.small_cohort, "calibration"}
        return {name: getattr(self.settings, name) for name in sorted(names)} | super().best_params()

    def held_out_scores(self) -> np.ndarray | None:
        return self.held_out

    def _fit_calibrated(self, train: Inputs, validation: Inputs | None) -> None:
        stated, train = self.settings.calibration, with_fixed_parts(self.net, train, self.context.device)
        if isinstance(stated, list) and len(stated) != (count := 1 + self.context.task.outputs):
            raise InputError(
                f"calibration: a list needs {count} numbers, the scale and the shifts; or write true"
            )
        scale, *shift = calibration = stated if isinstance(stated, list) else self._cross_fit(train)
        self.settings = self.settings.model_copy(update={"calibration": calibration})
        self._rescale(scale, np.array(shift), self._train_standardised(train, validation, self.settings))

    def _cross_fit(self, train: Inputs) -> list[float]:
        """Fit the calibration by training on each half and scoring the other, from the whole fit's starting state."""
        task, start = self.context.task, [weight.detach().clone() for weight in self.net.parameters()]
        half = halves(train, np.random.default_rng(self.context.seed))
        if not half.any():
            return [1.0] + [0.0] * task.outputs
        scores, offset = np.zeros(train.offset.shape), train.offset.copy()
        # Half as many steps, each twice as long, go as far.
        settings = self.settings.model_copy(update={"learning_rate": 2 * self.settings.learning_rate})
        for is_held_out in half == 0, half == 1:
            seen, unseen = train.take(np.flatnonzero(~is_held_out)), train.take(np.flatnonzero(is_held_out))
            with torch.random.fork_rng([] if self.context.device == "cpu" else [self.context.device]):
                offset[is_held_out] += unseen.covariates @ self._train_standardised(seen, None, settings)
            scores[is_held_out] = self._scores(unseen)
            for weight, value in zip(self.net.parameters(), start, strict=True):
                weight.data.copy_(value)
        scale, *shift = calibration = fit_calibration(scores, offset, train.target, task)
        self.held_out = offset + scale * scores + shift
        return calibration

    def _train_standardised(self, train: Inputs, validation: Inputs | None, settings: C) -> np.ndarray:
        """Train on what the covariates leave, and give the training scores mean 0 and variance 1.

        Scores then mean the same however far training went. Returns the covariates' effects.
        """
        effects = covariate_effects(train, self.context.task)
        train, validation = _adjusted(train, effects), validation and _adjusted(validation, effects)
        self.epochs = train_net(self.net, train, validation, settings, self.context, self.min_epochs)
        share = settings.least_squares if isinstance(settings, SolvedSettings) else 0
        if share and can_solve(self.net, train, self.context.task):
            scores = solve_units(self.net, train, self.context.task, share)
        else:
            scores = self._scores(train)
        scale = 1 / (score_std(scores) + 1e-6)
        self._rescale(scale, -scale * scores.mean(axis=0), np.zeros_like(effects))
        return effects

    def _scores(self, inputs: Inputs) -> np.ndarray:
        return apply(self.net, inputs, batch_size(self.settings, inputs), self.context.device)

    @torch.no_grad()
    def _rescale(self, scale: float, shift: np.ndarray, effects: np.ndarray) -> None:
        """Fold a scale, shifts and covariate effects into the head, so that a saved network needs nothing more."""
        head = self.net.head
        head.bias.mul_(scale).add_(head.bias.new_tensor(shift))
        head.weight.mul_(scale)[:, head.in_features - len(effects) :] += head.weight.new_tensor(effects.T)


def _adjusted(inputs: Inputs, effects: np.ndarray) -> Inputs:
    return replace(inputs, offset=inputs.offset + inputs.covariates @ effects)


def _is_small(settings: TrainingSettings, sample: np.ndarray, features: int) -> bool:
    """Test for a small, wide cohort. A screen is none, as it learns its treatments' interactions slowly."""
    is_wide = len(np.unique(sample)) == len(sample) <= MAX_SAMPLES and features >= MIN_FEATURES
    return is_wide and "patience" not in settings.model_fields_set
