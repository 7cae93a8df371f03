"""What every study does: refit a variant on a split, perhaps without some features, then rank or score."""

from dataclasses import replace
from typing import Any

import numpy as np

from priortab.data.splits import Split
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.metrics import Outcomes
from priortab.models.predictor import Predictor

# Streams of chance, numbered apart from those of the fits.
TIES, SUBSAMPLE, DRAWS = range(100, 103)


def refit(fitter: Fitter, split: Split, seed: int, **settings: Any) -> Predictor:
    """Repeat the experiment's fit, with the same starting weights, and any changed `settings`."""
    return fitter.train(fitter.recipe(split, seed).with_settings(settings), split).predictor


def held_out(fitter: Fitter, split: Split, predictor: Predictor) -> Outcomes:
    test = fitter.rows.take(split.test)
    return Outcomes(test.target, predictor.recipe.task.predictions(predictor.scores(test)), test.treatment)


def held_out_without(
    fitter: Fitter, split: Split, seed: int, removed: np.ndarray, **settings: Any
) -> Outcomes:
    """Predict the test rows after training anew without the `removed` columns. The others keep their wiring."""
    kept = np.setdiff1d(np.arange(fitter.rows.matrix.shape[1]), removed)
    recipe = fitter.recipe(split, seed).with_settings(settings)
    without = replace(fitter, cohort=replace(fitter.cohort, matrix=fitter.rows.matrix[:, kept]))
    predictor = without.train(replace(recipe, prior=recipe.prior.select(kept)), split).predictor
    return held_out(without, split, predictor)
