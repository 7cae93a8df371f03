"""What moved each prediction: its top features, all the others, each covariate, and the baseline."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priortab.data.features import shown_names
from priortab.data.profiles import dense
from priortab.data.rows import Rows
from priortab.models.attribution import contributions
from priortab.models.bundle import Bundle
from priortab.models.insides import class_direction
from priortab.prediction.training import TrainingMetadata

COLUMNS = ["kind", "feature", "gene", "modality", "z_score", "contribution"]
MAX_TREATMENTS = 5  # of a sample's best, and as many of its most selective
MAX_SUMMARISED = 3


def explained_rows(table: pd.DataFrame) -> np.ndarray:
    """Choose positions in a table of predictions: all, or in a screen each sample's leading treatments."""
    if "rank" not in table:
        return np.arange(len(table))
    once = table.drop_duplicates(["sample", "treatment"])  # survival keeps replicates as rows
    by_sample = once.groupby("sample")
    is_chosen = by_sample["rank"].rank(method="first") <= MAX_TREATMENTS
    if "selectivity" in table:
        is_chosen |= by_sample["selectivity"].rank(method="first", ascending=False) <= MAX_TREATMENTS
    return table.index.get_indexer(once.index[is_chosen])


def explain(
    bundle: Bundle,
    training: TrainingMetadata,
    rows: Rows,
    table: pd.DataFrame,
    offset: np.ndarray,
    count: int,
) -> pd.DataFrame:
    """Return lines that add up to each row's score plus `offset`, indexed as its prediction is in `table`."""
    task, features = bundle.task, bundle.features
    keys = table.filter(["sample", "treatment"])
    if task.classes:
        keys = keys.assign(**{"class": task.classes[1] if task.outputs == 2 else table["predicted"]})
    direction = class_direction(task, keys.get("class", keys["sample"]).to_numpy())

    def score(covariates: pd.DataFrame) -> np.ndarray:
        return (bundle.scores(replace(rows, covariates=covariates)) * direction).sum(axis=1)

    moved = np.zeros((len(rows), len(features)))
    for member in bundle.members.values():
        if len(member.predictor.preprocessor.mean):
            moved += member.weight * contributions(member.predictor, rows, direction)
    top = np.argsort(-np.abs(moved), axis=1, kind="stable")[:, :count]
    row, column = np.repeat(np.arange(len(rows)), top.shape[1]), top.ravel()
    named = features.iloc[column].set_axis(row).assign(kind="feature", contribution=moved[row, column])
    named["gene"] = shown_names(named).to_numpy()
    named["z_score"] = _z_scores(training, rows)[rows.sample[row], column]
    total, parts = score(rows.covariates), [named[named["contribution"] != 0]]
    others = moved.sum(axis=1) - np.take_along_axis(moved, top, axis=1).sum(axis=1)
    parts.append(pd.DataFrame({"kind": "other features", "contribution": others}))
    rest = total + direction @ offset - moved.sum(axis=1)
    for name in rows.covariates:  # a missing value stands for the training average
        change = total - score(rows.covariates.assign(**{str(name): np.nan}))
        parts.append(pd.DataFrame({"kind": "covariate", "feature": name, "contribution": change}))
        rest = rest - change
    parts.append(pd.DataFrame({"kind": "baseline", "contribution": rest}))
    lines = pd.concat(parts).sort_index(kind="stable")[COLUMNS]
    lines = lines.fillna(dict.fromkeys(["feature", "gene", "modality"], ""))
    return keys.iloc[lines.index].assign(**{name: lines[name].to_numpy() for name in COLUMNS})


def summary(explanations: pd.DataFrame) -> pd.Series:
    """Write each prediction's leading features as text, such as "ESR1 +0.41, GATA3 +0.32"."""
    top = explanations[explanations["kind"] == "feature"].groupby(level=0).head(MAX_SUMMARISED)
    words = [f"{name} {value:+.2g}" for name, value in zip(top["gene"], top["contribution"], strict=True)]
    return pd.Series(words, top.index, object).groupby(level=0).agg(", ".join)


def _z_scores(training: TrainingMetadata, rows: Rows) -> np.ndarray:
    """Return (samples, features) standard deviations from the training mean, NaN where a value is missing."""
    mean, std = (
        np.concatenate([getattr(platform, name) for platform in training.platforms.values()])
        for name in ("mean", "std")
    )
    return (dense(rows.matrix) - mean) / np.where(std, std, np.nan)
