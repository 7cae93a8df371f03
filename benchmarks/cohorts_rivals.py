"""What our models are held against. Neither rival uses priortab's models."""

import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.fits import Fit


def plain_ridge(cohort: Cohort, splits: list[Split]) -> list[Fit]:
    """Z-scored genes, all training rows, the penalty by leave-one-out. Its scores are not probabilities.

    Classes are fitted as numbers, and survival as martingale residuals. Each treatment is fitted alone.
    """
    from sklearn.linear_model import RidgeCV

    fits, sample, treatment = [], cohort.table["position"].to_numpy(), cohort.treatment
    for split in splits:
        start, train = time.process_time(), np.union1d(split.train, split.validation)
        seen = np.ma.masked_invalid(cohort.matrix[np.unique(sample[train])])
        mean, std = seen.mean(axis=0).filled(0), seen.std(axis=0).filled(0)
        genes = np.nan_to_num((cohort.matrix - mean) / np.where(std > 0, std, np.inf)).astype(float)
        if genes.shape[1] > len(genes):  # a rotation, which ridge does not notice
            variances, axes = np.linalg.eigh(genes @ genes.T)
            genes = axes * np.sqrt(variances.clip(0))
        target, penalties = _as_numbers(cohort, train), len(mean) * np.logspace(-3, 3, 25)
        scores = np.tile(target.mean(axis=0), (len(split.test), 1))
        for each in np.unique(treatment[split.test]):
            own, tested = treatment[train] == each, treatment[split.test] == each
            if own.sum() > 2:
                ridge = RidgeCV(penalties).fit(genes[sample[train[own]]], target[own])
                scores[tested] = ridge.predict(genes[sample[split.test[tested]]]).reshape(tested.sum(), -1)
        fits.append(_fit("plain_ridge", split, scores, time.process_time() - start))
    return fits


def glmnet(cohort: Cohort, splits: list[Split]) -> list[Fit]:
    """R's cv.glmnet at alpha 0.5, with five stratified inner folds and the penalty of least deviance."""
    families = {"regression": "gaussian", "survival": "cox", "classification": "binomial"}
    family = "multinomial" if len(cohort.classes) > 2 else families[cohort.task.name]
    target = cohort.target.reshape(len(cohort.table), -1)
    roles, rng = np.zeros((len(target), len(splits)), int), np.random.default_rng(0)
    for role, split in zip(roles.T, splits, strict=True):
        train = rng.permutation(np.union1d(split.train, split.validation))
        role[train[np.argsort(target[train, -1], kind="stable")]] = np.arange(len(train)) % 5 + 1
        role[split.test] = -1
    with TemporaryDirectory() as name:
        folder = Path(name)
        cohort.matrix[cohort.table["position"]].astype(np.float32).tofile(folder / "matrix.f32")
        np.savetxt(folder / "target.tsv", target)
        np.savetxt(folder / "roles.tsv", roles, fmt="%d")
        command = ["Rscript", str(Path(__file__).with_name("cohorts_glmnet.R")), name, family]
        seconds = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()
        scores = [np.loadtxt(folder / f"scores_{index + 1}.tsv", ndmin=2) for index in range(len(splits))]
    if family == "binomial":
        scores = [np.hstack([-each, each]) / 2 for each in scores]
    return [_fit("glmnet", *each) for each in zip(splits, scores, map(float, seconds), strict=True)]


RIVALS = {"plain_ridge": plain_ridge, "glmnet": glmnet}


def _as_numbers(cohort: Cohort, rows: np.ndarray) -> np.ndarray:
    target = cohort.target[rows]
    if cohort.task.is_censored:
        earlier = target[:, 0] <= target[:, :1]  # [i, j]: j's time is not after i's
        return (target[:, 1] - earlier @ (target[:, 1] / earlier.sum(axis=0)))[:, None]
    return np.eye(len(cohort.classes))[target] if cohort.classes else target[:, None]


def _fit(name: str, split: Split, scores: np.ndarray, seconds: float) -> Fit:
    return Fit(
        name, "none", split.number, 0, {"test_rows": split.test, "test_scores": scores}, {"cpu": seconds}
    )
