"""Ridges on several views of the profile, and the references' own scores, blended into one linear model."""

from pathlib import Path
from typing import ClassVar

import numpy as np

from priortab.data.arrays import load_arrays
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.base import Hyperparameters, Size
from priortab.models.blending import Blend, blend, with_fixed, without_covariates
from priortab.models.inputs import Inputs
from priortab.models.joint.format_1 import SetUnits, unfold
from priortab.models.joint.parts import fit_parts
from priortab.models.joint.responses import (
    adjust_for_covariates,
    inner_folds,
    newton_step,
    response_table,
    sample_covariates,
)
from priortab.models.joint.settings import JointSettings
from priortab.models.joint.views import Views
from priortab.models.penalised import LinearModel, Problem
from priortab.models.spaces import Real
from priortab.models.treatment_kernel import KERNEL_SPACE, kernel_factor

MAX_RESIDUAL = 3.0  # standard deviations, so that a few wild values cannot choose the genes


class Joint(LinearModel[JointSettings]):
    """Its feature weights are (features, treatments x outputs)."""

    Settings = JointSettings
    holds_out_cohorts = True
    units: SetUnits | None = None
    shares: dict[str, float]
    space: ClassVar = {"attention": Real(0, 2), **KERNEL_SPACE}

    @classmethod
    def needs_validation(cls, settings: JointSettings, train: Rows) -> bool:
        return False

    @classmethod
    def memory(cls, settings: JointSettings, size: Size) -> float:
        return size.features * (20.0 * size.samples + 64.0 * size.treatments * size.outputs)

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        choices: list[Hyperparameters] = [{}]
        if validation and not self.settings.penalty and np.isin(validation.samples, train.samples).any():
            # Inner folds ask about new samples. For new treatments of known ones, a closer fit may be better.
            choices += [{"penalty": ratio / len(train.samples), "calibrate": False} for ratio in (1, 0.03)]
        fits = [(choice, self._fitted(train, self.settings.model_copy(update=choice))) for choice in choices]
        best = int(np.argmin([self._loss(validation, fit[0]) for _, fit in fits])) if validation else 0
        self.choice, (self.weights, self.held_out, self.shares) = fits[best]

    def _fitted(
        self, train: Inputs, settings: JointSettings
    ) -> tuple[dict[str, np.ndarray], np.ndarray | None, dict[str, float]]:
        context, task, treatments = self.context, self.context.task, len(self.context.treatment_drugs)
        problem = Problem(self, train)
        weights, base = problem.without_features()
        residuals = task.residuals(base, train.target)
        to_scores = newton_step(task, residuals)
        if task.is_continuous:
            residuals = residuals.clip(-MAX_RESIDUAL * residuals.std(), MAX_RESIDUAL * residuals.std())
        factor = kernel_factor(context.treatment_features, settings)
        table = response_table(train, residuals, factor @ factor.T)
        covariates = sample_covariates(train)
        slopes = adjust_for_covariates(covariates, problem.profiles)
        folds = inner_folds(train, table, context.seed) if settings.calibrate else np.zeros(len(table), int)
        views = Views(
            problem.profiles,
            train.profiles.std,
            context.prior,
            settings.variance,
            settings.attention,
            train.cohort is not None,
        )
        # The references alone owe nothing to the cohort's outcome, which would choose the top features.
        top_features = None if settings.learn_from == "references" else context.top_features
        parts = fit_parts(views, table, covariates, folds, settings, top_features)
        if not parts:
            raise InputError("learn_from: references needs a reference; add one under `references`")

        stated = {"graph": settings.graph_share, "sets": settings.set_share}
        fixed = np.array([stated.get(name) for name in parts], float)
        expected, firmness = np.array([(part.expected, part.firmness) for part in parts.values()]).T
        cells = (len(table), treatments, -1)
        by_row = [part.held_out.reshape(cells)[train.position, train.treatment] for part in parts.values()]
        scores, held_out = np.stack([part_scores @ to_scores for part_scores in by_row], axis=2), None
        mixing = expected.sum() * np.eye(task.outputs)
        found = Blend(with_fixed(expected, fixed), mixing, weights["covariate"], weights["intercept"])
        if folds.any():
            bare = without_covariates(train, base, weights)
            found = blend(task, bare, scores, expected, firmness, fixed)
            held_out = found.scores(bare, scores)
        mixed = sum(
            np.float32(share) * part.weights for share, part in zip(found.shares, parts.values(), strict=True)
        )
        feature = np.reshape(mixed, (-1, len(to_scores))) @ (to_scores @ found.mixing).astype(np.float32)
        feature = feature.reshape(context.features, treatments * task.outputs)
        covariate = np.tile(found.covariate, treatments) - slopes @ feature
        weights |= {"feature": feature, "covariate": covariate, "intercept": found.intercept}
        return weights, held_out, dict(zip(parts, map(float, found.shares), strict=True))

    def learned(self) -> dict[str, float]:
        return self.shares

    def profile_scores(self, profiles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return profiles @ weights + (self.units(profiles) if self.units else 0)

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        """Return sqrt(weight x covariance with the outcome) for each feature, and the root mean square for each set.

        A weight alone would rank a gene highly for the genes that it is grouped with.
        """
        table = np.zeros(
            (len(train.samples), len(self.context.treatment_drugs), train.offset.shape[1]), np.float32
        )
        np.add.at(
            table, (train.position, train.treatment), -self.context.task.loss(train.offset, train.target)[1]
        )
        covariance = train.profiles[train.samples].T @ table.reshape(len(table), -1)
        explained = np.maximum((self.weights["feature"] * covariance).sum(axis=1), 0)
        if self.context.prior.membership is None:
            return {"feature": np.sqrt(explained)}
        mask = self.context.prior.mask()
        return {
            "feature": np.sqrt(explained),
            "unit": np.sqrt(mask @ explained / np.maximum(mask.sum(axis=1), 1)),
        }

    def load(self, folder: Path) -> None:
        super().load(folder)
        if (path := folder / "views.safetensors").exists():
            self.weights["feature"], self.units = unfold(
                self.context.prior, self.weights["feature"], **load_arrays(path)
            )
