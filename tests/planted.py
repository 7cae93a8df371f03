"""Synthetic cohorts with a known signal, and a prior that knows where it lies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.data.rows import Rows
from priortab.models.predictor import Recipe
from priortab.priors.prior import Prior
from priortab.tasks import TASKS, Task

MODULE = 6  # genes that vary together, are neighbours in the graph and form a gene set


@dataclass(frozen=True)
class Planted:
    """The outcome follows the first module, which is features 0 to MODULE - 1."""

    task: Task
    prior: Prior
    train: Rows
    validation: Rows
    test: Rows

    def recipe(self, model: str, **settings) -> Recipe:
        return Recipe(model, self.task, self.prior, settings)


def planted(
    task: str,
    *,
    samples: int = 200,
    features: int = 24,
    classes: int = 2,
    treatments: int = 0,
    covariates: bool = False,
    is_sparse: bool = False,
    missing: bool = False,
    seed: int = 0,
) -> Planted:
    """Samples are split 50/20/30. With treatments, each sample has a row for each, and rows are shuffled."""
    rng = np.random.default_rng(seed)
    module = np.arange(features) // MODULE
    activity = rng.normal(size=(samples, module[-1] + 1))
    matrix = (activity[:, module] + 0.5 * rng.normal(size=(samples, features)) + 1).astype(np.float32)
    if missing:
        matrix[rng.random(matrix.shape) < 0.05] = np.nan
    if is_sparse:
        matrix = sparse.csr_array(np.nan_to_num(matrix).clip(min=0))
    sample, treatment = np.divmod(rng.permutation(samples * max(treatments, 1)), max(treatments, 1))
    effect = 2 * activity[sample, 0] + rng.normal(scale=0.5, size=max(treatments, 1))[treatment]
    table = pd.DataFrame(index=range(len(sample)))
    if covariates:
        age, site = rng.normal(60, 10, samples), rng.choice(["breast", "lung", "skin"], samples)
        effect += (age[sample] - 60) / 20 + 0.5 * (site[sample] == "lung")
        age[rng.random(samples) < 0.05 * missing] = np.nan
        table = pd.DataFrame({"age": age[sample], "site": site[sample]})
    treatment_drugs = np.eye(treatments, dtype=np.float32) if treatments else np.zeros((1, 0))
    if treatments > 2:
        treatment_drugs[-1, 0] = 1  # a combination
    rows = Rows(matrix, sample, treatment, treatment_drugs, table, outcome(task, effect, classes, rng))
    part = np.digitize(sample, [0.5 * samples, 0.7 * samples])
    names = tuple("abcdefgh"[:classes]) if task == "classification" else ()
    parts = (rows.take(np.flatnonzero(part == each)) for each in range(3))
    return Planted(TASKS[task](names), module_prior(module, treatments, rng), *parts)


def outcome(task: str, effect: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    """A target for each row. Survival times are whole numbers from 0, so they have ties."""
    if task == "survival":
        death, censoring = rng.exponential(np.exp(-effect)), rng.exponential(5, len(effect))
        return np.column_stack([np.floor(100 * np.minimum(death, censoring)), death <= censoring])
    noisy = effect + rng.normal(scale=0.5, size=len(effect))
    if task == "regression":
        return 10 + 3 * noisy
    return np.digitize(noisy, np.quantile(noisy, np.arange(1, classes) / classes))


def module_prior(module: np.ndarray, drugs: int, rng: np.random.Generator) -> Prior:
    """Genes of a module share a set, edges and most of an embedding. The last drug has no node."""
    count = len(module)
    membership = sparse.csr_array((np.ones(count, np.float32), (np.arange(count), module)))
    neighbours = sparse.csr_array(membership @ membership.T - sparse.eye_array(count, dtype=np.float32))
    embedding = rng.normal(size=(module[-1] + 1, 8))[module] + 0.2 * rng.normal(size=(count, 8))
    drug_embedding = rng.normal(size=(drugs, 8)).astype(np.float32)
    drug_embedding[-1:] = 0
    return Prior(
        np.arange(count),
        np.zeros(count, int),
        embedding.astype(np.float32),
        neighbours,
        membership,
        drug_embedding if drugs else None,
    )
