"""The ways in which a fitted model ranks features, and how far they agree."""

from itertools import combinations

import numpy as np
import pandas as pd

from priortab.data.rows import Rows
from priortab.models.predictor import Predictor

TOP = 10
AGREEMENT = ["model", "ranking", "other_model", "other_ranking", "spearman", "top_overlap"]


def rankings(predictor: Predictor, train: Rows) -> dict[str, np.ndarray]:
    """Return each ranking's importances, (features,), from training rows alone, as shares of their sum."""
    model, importance = predictor.model, predictor.importance(train)["feature"]
    if hasattr(model, "shap"):
        shap = np.zeros_like(importance)
        shap[predictor.preprocessor.columns] = model.shap(predictor.preprocessor.transform(train))
        found = {"gain": importance, "shap": shap}
    elif predictor.recipe.model == "stabnet" and model.settings.attention != "none":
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
