"""How much a fitted model relies on each feature, from the stored model alone."""

from typing import Any

import numpy as np
import pandas as pd

from priortab.data.rows import Rows
from priortab.models.inputs import Inputs
from priortab.models.predictor import Predictor
from priortab.models.registry import MODELS

PROBES = 32  # simulated samples, at which a network's gradients are taken


def reliance(predictor: Predictor) -> np.ndarray:
    """Return each feature's share of the variance of the scores, if features varied independently.

    All are 0 for a model that ignores the features.
    """
    preprocessor = predictor.preprocessor
    shares = np.zeros(len(preprocessor.mean))
    if len(preprocessor.columns):
        shares[preprocessor.columns] = _variances(predictor)
    shares[preprocessor.std == 0] = 0
    return shares / (shares.sum() or 1.0)


def _variances(predictor: Predictor) -> np.ndarray:
    """Estimate the variance that each feature in use adds to the scores, in any unit."""
    model: Any = predictor.model
    entry, source = MODELS[predictor.recipe.model], predictor.recipe.source
    width = len(predictor.preprocessor.columns)
    if hasattr(model, "attribution"):
        return np.square(model.attribution(_probes(predictor), None), dtype=float)
    if source:  # a frozen trunk reads the features as its source did
        found = source.columns >= 0
        return np.bincount(source.columns[found], _variances(source.predictor)[found], width)
    if entry.slopes_by_treatment:
        return np.square(model.coefficients(), dtype=float).sum(axis=(1, 2))
    if not entry.importance:
        return np.zeros(width)
    importance = model.importance(_probes(predictor))["feature"]
    return importance if entry.importance_is_gain else np.square(importance, dtype=float)


def _probes(predictor: Predictor) -> Inputs:
    """Draw normal profiles with the training means and standard deviations, under random treatments."""
    preprocessor, treatment_drugs = predictor.preprocessor, predictor.model.context.treatment_drugs
    rng = np.random.default_rng(0)
    draws = rng.standard_normal((PROBES, len(preprocessor.mean)), np.float32)
    rows = Rows(
        preprocessor.mean + preprocessor.std * draws,
        np.arange(PROBES),
        rng.integers(len(treatment_drugs), size=PROBES),
        treatment_drugs,
        pd.DataFrame(np.nan, range(PROBES), list(preprocessor.covariates)),
        predictor.recipe.task.empty_target(PROBES),
    )
    return preprocessor.transform(rows)
