"""The task's linear model (least squares, logistic or Cox) on few features or components: `lasso` and `pca`."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from priortab.config.section import Section
from priortab.models.base import Hyperparameters
from priortab.models.baselines.linear import PenaltySettings
from priortab.models.penalised import PathModel, Problem
from priortab.models.spaces import Integer, Real


class LassoSettings(PenaltySettings):
    l1_ratio: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the penalty that is L1. Below 1, this is the elastic net."""


class Lasso(PathModel[LassoSettings]):
    Settings = LassoSettings
    space: ClassVar = {"penalty": Real(1e-4, 10, log=True)}

    def path(self, problem: Problem) -> Iterator[tuple[Hyperparameters, np.ndarray]]:
        weights = np.zeros((problem.profiles.shape[1], problem.task.outputs))
        ratio = self.settings.l1_ratio
        grid = np.abs(problem.gradient(weights)).max(initial=1e-9) / ratio * np.logspace(-0.1, -3, 18)
        for penalty in [self.settings.penalty] if self.settings.penalty else grid:
            active = np.count_nonzero(weights, axis=1) > 0
            # Solve on a working set, and add the features that then break the optimality conditions.
            for attempt in range(20):
                gradient = np.where(active, 0, np.abs(problem.gradient(weights)).max(axis=1))
                strongest = np.argsort(-gradient)[: max(50, active.sum())]
                entering = strongest[gradient[strongest] > penalty * ratio * 1.001]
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
    space: ClassVar = {"components": Integer(1, 1000, log=True)}

    def path(self, problem: Problem) -> Iterator[tuple[Hyperparameters, np.ndarray]]:
        axes, components = problem.principal
        grid = [self.settings.components] if self.settings.components else 2 ** np.arange(11)
        for count in np.unique(np.minimum(grid, axes.shape[1])):
            # A slight penalty keeps logistic and Cox fits finite where the components separate the rows.
            start, slight = np.zeros((count, problem.task.outputs)), 1 / len(problem.profiles)
            weights = problem.solve(components[:, :count], start, l2=slight)
            yield {"components": max(int(count), 1)}, axes[:, :count] @ weights
