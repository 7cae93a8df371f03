"""The task's linear model (least squares, logistic or Cox): `ridge`, `lasso` and `pca`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import softmax

from priortab.config.section import Section
from priortab.models.inputs import Inputs
from priortab.models.penalised import PathModel, Problem

if TYPE_CHECKING:
    from optuna import Trial


HOPELESS = 6.0  # log likelihood below the best, beyond which weaker penalties are not tried


class PenaltySettings(Section):
    penalty: PositiveFloat | None = None
    """On the mean loss. By default it is chosen by leave-one-out."""


class Ridge(PathModel[PenaltySettings]):
    Settings = PenaltySettings

    @staticmethod
    def space(trial: "Trial") -> dict[str, Any]:
        return {"penalty": trial.suggest_float("penalty", 1e-4, 1e6, log=True)}

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        """Leave-one-out is flat near its least loss, so the penalties there are averaged by their likelihood."""
        if validation or self.settings.penalty:
            return super().fit(train, validation)
        problem, logs, losses = Problem(self, train), [], []
        for choice, _ in self.path(problem):
            loss = problem.task.loss(problem.left_out_scores(), train.target)[0]
            losses.append(
                len(train) * (np.log(loss + 1e-12) / 2 if problem.task.name == "regression" else loss)
            )
            logs.append(np.log(choice["penalty"]))
            if losses[-1] > min(losses) + HOPELESS:
                break
        self.choice, weights = next(self._along(problem, [np.exp(softmax(-np.array(losses)) @ logs)]))
        self.weights, self.held_out = problem.coefficients(weights), problem.left_out_scores()
        return None

    def path(self, problem: Problem) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        # The penalty that suits a problem grows with its number of features.
        grid = max(problem.profiles.shape[1], 1) * np.logspace(1, -6, 15)
        return self._along(problem, [self.settings.penalty] if self.settings.penalty else list(grid))

    def _along(self, problem: Problem, penalties: list[float]) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        axes, components = problem.principal
        weights = np.zeros((axes.shape[1], problem.task.outputs))
        for penalty in penalties:
            weights = problem.solve(components, weights, l2=penalty)
            yield {"penalty": float(penalty)}, axes @ weights.astype(axes.dtype)


class LassoSettings(PenaltySettings):
    l1_ratio: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the penalty that is L1. Below 1, this is the elastic net."""


class Lasso(PathModel[LassoSettings]):
    Settings = LassoSettings

    @staticmethod
    def space(trial: "Trial") -> dict[str, Any]:
        return {"penalty": trial.suggest_float("penalty", 1e-4, 10, log=True)}

    def path(self, problem: Problem) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        weights = np.zeros((problem.profiles.shape[1], problem.task.outputs))
        ratio = self.settings.l1_ratio
        grid = np.abs(problem.gradient(weights)).max(initial=1e-9) / ratio * np.logspace(-0.1, -3, 18)
        for penalty in [self.settings.penalty] if self.settings.penalty else grid:
            active = np.count_nonzero(weights, axis=1) > 0
            # Solve on a working set, and add the features that then break the optimality conditions.
            for attempt in range(20):
                pull = np.where(active, 0, np.abs(problem.gradient(weights)).max(axis=1))
                strongest = np.argsort(-pull)[: max(50, active.sum())]
                entering = strongest[pull[strongest] > penalty * ratio * 1.001]
                if attempt and not len(entering):
                    break
                active[entering] = True
                columns = problem.profiles[:, active]
                weights[active] = problem.solve(
                    columns, weights[active], penalty * ratio, penalty * (1 - ratio)
                )
            yield {"penalty": float(penalty)}, weights


class PcaSettings(Section):
    components: PositiveInt | None = None
    """By default it is chosen by leave-one-out."""


class Pca(PathModel[PcaSettings]):
    Settings = PcaSettings

    @staticmethod
    def space(trial: "Trial") -> dict[str, Any]:
        return {"components": trial.suggest_int("components", 1, 1000, log=True)}

    def path(self, problem: Problem) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        axes, components = problem.principal
        grid = [self.settings.components] if self.settings.components else 2 ** np.arange(11)
        for count in np.unique(np.minimum(grid, axes.shape[1])):
            # A slight penalty keeps logistic and Cox fits finite where the components separate the rows.
            start, slight = np.zeros((count, problem.task.outputs)), 1 / len(problem.profiles)
            weights = problem.solve(components[:, :count], start, l2=slight)
            yield {"components": max(int(count), 1)}, axes[:, :count] @ weights
