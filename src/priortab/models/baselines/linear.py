"""The task's linear model (least squares, logistic or Cox): `ridge`, `lasso` and `pca`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from priortab.config.section import Section
from priortab.models.penalised import LinearModel, Problem
from priortab.models.solver import principal_axes

if TYPE_CHECKING:
    from optuna import Trial


class PenaltySettings(Section):
    penalty: PositiveFloat | None = None  # on the mean loss; None chooses it on the validation rows


class Ridge(LinearModel[PenaltySettings]):
    Settings = PenaltySettings

    @staticmethod
    def space(trial: "Trial") -> dict[str, Any]:
        return {"penalty": trial.suggest_float("penalty", 1e-4, 1e6, log=True)}

    def path(self, problem: Problem) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        axes = principal_axes(problem.profiles)
        components = problem.by_sample(problem.profiles @ axes)
        weights = np.zeros((axes.shape[1], problem.task.outputs))
        # The penalty that suits a problem grows with its number of features.
        grid = max(len(axes), 1) * np.logspace(1, -6, 15)
        for penalty in [self.settings.penalty] if self.settings.penalty else grid:
            weights = problem.solve(components, weights, l2=penalty)
            yield {"penalty": float(penalty)}, axes @ weights.astype(axes.dtype)


class Lasso(LinearModel[PenaltySettings]):
    Settings = PenaltySettings

    @staticmethod
    def space(trial: "Trial") -> dict[str, Any]:
        return {"penalty": trial.suggest_float("penalty", 1e-4, 10, log=True)}

    def path(self, problem: Problem) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        weights = np.zeros((problem.profiles.shape[1], problem.task.outputs))
        grid = np.abs(problem.gradient(weights)).max(initial=1e-9) * np.logspace(-0.1, -3, 18)
        for penalty in [self.settings.penalty] if self.settings.penalty else grid:
            active = np.count_nonzero(weights, axis=1) > 0
            # Solve on a working set, and add the features that then break the optimality conditions.
            for attempt in range(20):
                pull = np.where(active, 0, np.abs(problem.gradient(weights)).max(axis=1))
                strongest = np.argsort(-pull)[: max(50, active.sum())]
                entering = strongest[pull[strongest] > penalty * 1.001]
                if attempt and not len(entering):
                    break
                active[entering] = True
                columns = problem.by_sample(problem.profiles[:, active])
                weights[active] = problem.solve(columns, weights[active], l1=penalty)
            yield {"penalty": float(penalty)}, weights


class PcaSettings(Section):
    components: PositiveInt | None = None  # None chooses it on the validation rows


class Pca(LinearModel[PcaSettings]):
    Settings = PcaSettings

    @staticmethod
    def space(trial: "Trial") -> dict[str, Any]:
        return {"components": trial.suggest_int("components", 1, 1000, log=True)}

    def path(self, problem: Problem) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        axes = principal_axes(problem.profiles)
        grid = [self.settings.components] if self.settings.components else 2 ** np.arange(11)
        for count in np.unique(np.minimum(grid, axes.shape[1])):
            # A slight penalty keeps logistic and Cox fits finite where the components separate the rows.
            start, slight = np.zeros((count, problem.task.outputs)), 1 / len(problem.profiles)
            weights = problem.solve(problem.by_sample(problem.profiles @ axes[:, :count]), start, l2=slight)
            yield {"components": max(int(count), 1)}, axes[:, :count] @ weights
