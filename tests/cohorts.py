"""Cohorts and fits made from arrays, without files."""

import numpy as np
import pandas as pd

from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fitting import Fitter


def cohort_of(matrix, target, task="regression", **columns) -> Cohort:
    """One row a sample. Features are the genes G0, G1 and so on."""
    names, genes = [f"S{i}" for i in range(len(matrix))], [f"G{j}" for j in range(matrix.shape[1])]
    outcome = {"target": target[:, 0], "event": target[:, 1]} if task == "survival" else {"target": target}
    table = pd.DataFrame({"sample": names, "position": range(len(names)), "group": names} | outcome | columns)
    features = pd.DataFrame({"feature": genes, "gene": genes, "modality": "expression"})
    classes = tuple("abcdefgh"[: target.max() + 1]) if task == "classification" else ()
    return Cohort(task, classes, {}, table, features, matrix.astype(np.float32))


def fitter_of(cohort, model, prior_arrays=None, prior="real", **variant) -> Fitter:
    return Fitter(cohort, model, Variant(model=model, **variant), prior, prior_arrays or {})


def cross_validate(fitter, folds=3, ranked=False):
    splits = split_cohort(fitter.cohort, SplitsConfig(folds=folds), "0")
    return [fit for split in splits for fit in fitter.fit_split(split, ranked=ranked)]
