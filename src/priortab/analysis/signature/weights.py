"""A signature as one table, from which a spreadsheet repeats its predictions."""

import numpy as np
import pandas as pd

from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.selection import Signature
from priortab.data.features import shown_names
from priortab.models.penalised import LinearModel


def weights_table(signature: Signature, panels: Panels) -> pd.DataFrame:
    """Tabulate the signature. A score is the intercept plus the sum of weight x clip((value - mean) / std, ±5).

    `term` is gene, reference, covariate or intercept. A covariate's `level` has the value 1 or 0. A reference gene's
    `mean` is its level. More than two classes have a score each, and so columns `weight_CLASS`.
    """
    fitted, model = signature.predictor.preprocessor, signature.predictor.model
    features = panels.cohort.features
    assert isinstance(model, LinearModel)
    classes, (centre, scale) = model.context.task.classes, fitted.target_scale
    names = [f"weight_{name}" for name in classes] if len(classes) > 2 else ["weight"]

    def lines(term: str, weights: np.ndarray, **columns: object) -> pd.DataFrame:
        weights = np.diff(weights) if len(classes) == 2 else weights
        return pd.DataFrame(scale * weights.astype(float), columns=names).assign(term=term, **columns)

    def named(columns: np.ndarray) -> dict[str, np.ndarray]:
        chosen = features.iloc[columns]
        return {"gene": shown_names(chosen).to_numpy(), "modality": chosen["modality"].to_numpy()}

    std = np.where(fitted.std > 0, fitted.std, 1.0)  # a constant weighs 0
    genes = lines("gene", model.weights["feature"], mean=fitted.mean, std=std, **named(signature.columns))
    parts = [genes.iloc[np.argsort(-np.linalg.norm(genes[names], axis=1), kind="stable")]]
    references = np.flatnonzero(np.isfinite(panels.levels) & features["modality"].isin(genes["modality"]))
    none = np.zeros((len(references), model.context.task.outputs))
    parts.append(lines("reference", none, mean=panels.levels[references], **named(references)))
    covariates = [
        (name, level, mean, how.get("spread") or 1.0)
        for name, how in fitted.covariates.items()
        for level, mean in how.get("levels", {"": how.get("mean")}).items()
    ]
    about = pd.DataFrame(covariates, columns=["gene", "level", "mean", "std"])
    parts.append(lines("covariate", model.weights["covariate"], **about))
    constant = fitted.offsets + model.context.treatment_features @ model.weights["treatment"]
    parts.append(
        lines("intercept", constant + model.weights["intercept"] + centre / scale, gene="(intercept)")
    )
    table = pd.concat([part for part in parts if len(part)], ignore_index=True)
    table = table.reindex(columns=["gene", *names, "mean", "std", "term", "level", "modality"])
    return table.assign(
        **{name: table[name].astype("string").fillna("").astype(object) for name in ("level", "modality")}
    )
