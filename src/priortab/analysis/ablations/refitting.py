"""What every study does: refit a variant on a split, perhaps without some features, then score it or rank them."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from priortab.data.rows import Rows
from priortab.data.splits import Split
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.metrics import Outcomes
from priortab.models.predictor import Predictor
from priortab.models.registry import MODELS

# Streams of chance, numbered apart from those of the fits.
TIES, SUBSAMPLE, DRAWS = range(100, 103)
TOP = 10
AGREEMENT = ["model", "ranking", "other_model", "other_ranking", "spearman", "top_overlap"]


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


def rankings(predictor: Predictor, train: Rows) -> dict[str, np.ndarray]:
    """Return each ranking's importances, (features,), from training rows alone, as shares of their sum."""
    model, importance = predictor.model, predictor.importance(train)["feature"]
    if hasattr(model, "shap"):
        shap = np.zeros_like(importance)
        shap[predictor.preprocessor.columns] = model.shap(predictor.preprocessor.transform(train))
        found = {"gain": importance, "shap": shap}
    elif MODELS[predictor.recipe.model].wired_by_mask and model.settings.attention != "none":
        found = {"attention": importance}
    else:
        found = {"importance": importance}
    return {name: values.astype(float) / (float(values.sum()) or 1.0) for name, values in found.items()}


def agreement(importance: pd.DataFrame) -> pd.DataFrame:
    """Compare each pair of rankings, within each split and setting, by Spearman's correlation and the share of their
    top ten features that both hold. A feature of no importance is in no top ten.
    """
    keys = [key for key in ("setting", "separation", "noise", "split", "seed") if key in importance]
    lines = []
    for key, part in importance.groupby(keys, sort=False):
        wide = part.pivot(index="feature", columns=["model", "ranking"], values="importance")
        spearman, count = wide.corr(method="spearman"), min(TOP, len(wide))
        top = {name: set(values[values > 0].nlargest(count).index) for name, values in wide.items()}
        lines += [
            (*key, *one, *other, spearman.loc[one, other], len(top[one] & top[other]) / count)
            for one, other in combinations(wide.columns, 2)
        ]
    return pd.DataFrame(lines, columns=keys + AGREEMENT)
