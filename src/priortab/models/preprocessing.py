"""Everything that is learned from the training rows before a model sees them."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd

from priortab.data.arrays import indicator, load_arrays, save_arrays
from priortab.data.profiles import CLIP, Profiles, blocks, moments
from priortab.data.rows import Rows
from priortab.models.inputs import Inputs
from priortab.models.strata import within_cohorts
from priortab.tasks import Task


class CovariateEncoding(TypedDict, total=False):
    """Either each level's share of the training rows, or a number's mean and standard deviation."""

    levels: dict[str, float]
    mean: float
    spread: float


@dataclass(frozen=True)
class Preprocessor:
    columns: np.ndarray  # the features in use
    mean: np.ndarray  # (all features,)
    std: np.ndarray  # (all features,); bundles store it as "spread"
    offsets: np.ndarray  # (treatments, outputs)
    target_scale: np.ndarray  # mean and standard deviation; 0 and 1 outside regression
    covariates: dict[str, CovariateEncoding]

    @classmethod
    def fit(cls, train: Rows, task: Task, top_features: int | None, treatment_means: bool) -> "Preprocessor":
        """Learn scales and offsets. Without `treatment_means`, all treatments start from the overall mean."""
        target, target_scale = train.target, np.array([0.0, 1.0])
        if task.is_continuous:
            target_scale = np.array([target.mean(), target.std() or 1.0])
            target = (target - target_scale[0]) / target_scale[1]
        if treatment_means:
            offsets = task.naive_scores(target, train.treatment, len(train.treatment_drugs))
        else:
            offsets = task.naive_scores(target, np.zeros(len(train), int), 1).repeat(
                len(train.treatment_drugs), axis=0
            )
        mean, std = moments(train.matrix, np.unique(train.sample))
        covariates = {str(name): _encoding(column) for name, column in train.covariates.items()}
        fitted = cls(np.arange(len(mean)), mean, std, offsets, target_scale, covariates)
        if top_features is None or top_features >= len(mean):
            return fitted
        inputs = within_cohorts(task, fitted.transform(train), train.cohort)
        return replace(fitted, columns=most_associated(inputs, task, top_features))

    def transform(self, rows: Rows) -> Inputs:
        encoded = [_encode(rows.covariates[name], **how) for name, how in self.covariates.items()]
        centre, std = self.target_scale
        return Inputs(
            Profiles(rows.matrix, self.columns, self.mean[self.columns], self.std[self.columns]),
            rows.sample,
            rows.treatment,
            np.hstack([np.zeros((len(rows), 0)), *encoded]).astype(np.float32),
            self.offsets[rows.treatment],
            rows.target if (centre, std) == (0, 1) else (rows.target - centre) / std,
            rows.sample if rows.group is None else rows.group,
        )

    def restore(self, scores: np.ndarray) -> np.ndarray:
        """Convert scores back to the target's units."""
        return scores * self.target_scale[1] + self.target_scale[0]

    @property
    def covariate_width(self) -> int:
        return sum(len(how["levels"]) if "levels" in how else 1 for how in self.covariates.values())

    def save(self, folder: Path) -> None:
        arrays = vars(self).copy()
        arrays["spread"] = arrays.pop("std")
        (folder / "covariates.json").write_text(json.dumps(arrays.pop("covariates")), encoding="utf-8")
        save_arrays(folder / "preprocessing.safetensors", arrays)

    @classmethod
    def load(cls, folder: Path) -> "Preprocessor":
        covariates = json.loads((folder / "covariates.json").read_bytes())
        arrays = load_arrays(folder / "preprocessing.safetensors")
        return cls(std=arrays.pop("spread"), covariates=covariates, **arrays)


def _encoding(column: pd.Series) -> CovariateEncoding:
    if pd.api.types.is_numeric_dtype(column):
        mean, std = np.nan_to_num([column.mean(), column.std(ddof=0)])
        return {"mean": float(mean), "spread": float(std)}
    shares = column.value_counts(normalize=True).sort_index()
    return {"levels": {str(level): float(share) for level, share in shares.items()}}


def _encode(
    column: pd.Series, levels: dict[str, float] | None = None, mean: float = 0.0, spread: float = 0.0
) -> np.ndarray:
    """Encode a covariate as centred columns. A missing value or an unseen level becomes the training average."""
    if levels is None:
        scores = (column.to_numpy(float) - mean) / (spread or np.inf)
        return np.nan_to_num(scores).clip(-CLIP, CLIP)[:, None]
    hot = indicator(pd.Index(list(levels)).get_indexer(column), len(levels)).toarray()
    return hot - np.outer(hot.sum(axis=1), list(levels.values()))


def most_associated(train: Inputs, task: Task, count: int) -> np.ndarray:
    """Select the features with the largest score statistic: their covariance with the naive residuals."""
    residuals = indicator(train.position, len(train.samples)).T @ task.loss(train.offset, train.target)[1]
    covariance = np.zeros((train.profiles.width, task.outputs))
    for block in blocks(len(train.samples), train.profiles.width):
        covariance += train.profiles[train.samples[block]].T @ residuals[block].astype(np.float32)
    return np.sort(np.argsort(-np.linalg.norm(covariance, axis=1), kind="stable")[:count])
