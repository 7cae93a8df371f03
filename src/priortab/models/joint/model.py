"""One penalised fit on all three views. With no share for the priors and no attention, it is ridge."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.profiles import blocks
from priortab.models.inputs import Inputs
from priortab.models.joint.evidence import likely_shares
from priortab.models.joint.views import Views, attend
from priortab.models.penalised import LinearModel, Problem
from priortab.models.solver import Block, Interactions, principal_axes
from priortab.models.treatment_kernel import KernelSettings, kernel_factor, kernel_space

if TYPE_CHECKING:
    from optuna import Trial

MOST_SHARE = 0.5  # for both priors together; a few dozen samples cannot show that they deserve more
EVIDENCE_SAMPLES = 400
LEARNED = ("attention", "unit_scale", "view_scale")
Share = Annotated[float, Field(ge=0, le=MOST_SHARE)]


class JointSettings(KernelSettings):
    attention: Annotated[float, Field(ge=0, le=4)] = 1.0  # the power of a feature's evidence in its weight
    graph_share: Share | None = None  # None lets the training samples say
    set_share: Share | None = None


class Joint(LinearModel[JointSettings]):
    """Its feature weights are (the views' columns, treatments x outputs)."""

    Settings = JointSettings
    views: Views

    @staticmethod
    def space(trial: "Trial") -> dict[str, Any]:
        return {"attention": trial.suggest_float("attention", 0, 2)} | kernel_space(trial)

    def path(self, problem: Problem) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        context, train, outputs = self.context, problem.train, problem.task.outputs
        width = context.features + context.prior.mask().shape[0]
        context.require_memory(
            width * (20.0 * len(train.samples) + 12.0 * len(context.agents) * outputs), "the joint model"
        )
        treatments = kernel_factor(context.treatment_features, self.settings)
        treatments = treatments @ principal_axes(treatments[np.unique(train.treatment)])
        choice = self._fit_views(problem, treatments)
        joined = np.hstack(self.views(problem.profiles))
        axes = principal_axes(joined)
        design = Interactions(problem.by_sample(joined @ axes), Block(treatments, train.treatment))
        weights = np.zeros((len(design.mean_squares), outputs))
        for penalty in [self.settings.penalty] if self.settings.penalty else np.logspace(0, -7, 15):
            weights = problem.solve(design, weights, l2=penalty)
            by_axis = np.tensordot(weights.reshape(-1, treatments.shape[1], outputs), treatments, (1, 1))
            by_axis = by_axis.transpose(0, 2, 1).reshape(-1, len(treatments) * outputs)
            yield choice | {"penalty": float(penalty)}, axes @ by_axis.astype(axes.dtype)

    def _residuals(self, train: Inputs) -> np.ndarray:
        """(samples, treatments, outputs): what the naive model leaves, summed over replicates."""
        table = np.zeros((len(train.samples), len(self.context.agents), train.offset.shape[1]), np.float32)
        by_row = -len(train) * self.context.task.loss(train.offset, train.target)[1]
        np.add.at(table, (train.position, train.treatment), by_row)
        return table

    def _fit_views(self, problem: Problem, treatments: np.ndarray) -> dict[str, float]:
        profiles, residuals = problem.profiles, self._residuals(problem.train)
        shares = self._shares(profiles, residuals.sum(axis=1), np.bincount(problem.train.position))
        # Along each axis of the treatment kernel, so that opposite effects on two drugs do not cancel.
        by_axis = np.tensordot(residuals, treatments.astype(np.float32), (1, 0)).reshape(len(profiles), -1)
        attention = attend(self.context.prior, profiles.T @ by_axis, self.settings.attention)
        self.views = Views.fit(self.context.prior, profiles, attention, np.r_[1 - shares.sum(), shares])
        return {"graph_share": float(shares[0]), "set_share": float(shares[1])}

    def _shares(self, profiles: np.ndarray, residuals: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Of the graph and the sets. They are judged without attention, which has already seen the outcome."""
        given = self.settings.graph_share, self.settings.set_share
        if None not in given:
            return np.array(given)
        steps = (np.linspace(0, MOST_SHARE, 5) if share is None else [share] for share in given)
        candidates = np.array([(1 - sum(pair), *pair) for pair in product(*steps) if sum(pair) <= MOST_SHARE])
        some = np.random.default_rng(self.context.seed).permutation(len(profiles))[:EVIDENCE_SAMPLES]
        plain = Views.fit(self.context.prior, profiles[some], np.ones_like(profiles[0]), np.ones(3))
        # A sample's mean residual is the more precise the more rows it has.
        precision = np.sqrt(rows / rows.mean())[some, None]
        kernels = np.stack([(view * precision) @ (view * precision).T for view in plain(profiles[some])])
        return likely_shares(kernels, residuals[some] / precision, candidates)[1:].clip(0, MOST_SHARE)

    def profile_scores(self, inputs: Inputs, weights: np.ndarray) -> np.ndarray:
        chunks = (inputs.samples[block] for block in blocks(len(inputs.samples), len(weights)))
        table = np.vstack([np.hstack(self.views(inputs.profiles[chunk])) @ weights for chunk in chunks])
        return table.reshape(len(table), -1, self.context.task.outputs)[inputs.position, inputs.treatment]

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        covariance = train.profiles[train.samples].T @ self._residuals(train).reshape(len(train.samples), -1)
        return self.views.contributions(self.weights["feature"], covariance / len(train))

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_arrays(folder / "views.safetensors", {name: getattr(self.views, name) for name in LEARNED})

    def load(self, folder: Path) -> None:
        super().load(folder)
        prior = self.context.prior
        self.views = Views(
            prior.feature_embedding(), prior.mask(), **load_arrays(folder / "views.safetensors")
        )
