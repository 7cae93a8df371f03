"""A UMAP of what a network has learned about samples that it never saw."""

import warnings

import numpy as np
import pandas as pd

from priortab.analysis.ablations.refitting import SUBSAMPLE, refit
from priortab.config.studies import UmapConfig
from priortab.data.splits import Split
from priortab.errors import InputError
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.scoring import prediction_columns

LEAST_ROWS = 5


def project(fitter: Fitter, split: Split, config: UmapConfig) -> pd.DataFrame:
    """A line for each held-out row that is shown. One split only: two networks share no coordinates."""
    table, hidden = representation(fitter, split, config.max_samples)
    table[["umap_1", "umap_2"]] = umap_of(hidden, config)
    return table


def representation(fitter: Fitter, split: Split, most: int) -> tuple[pd.DataFrame, np.ndarray]:
    """At most `most` test rows, drawn at random, and their last hidden layer, (rows, width)."""
    if len(split.test) < LEAST_ROWS:
        raise InputError(
            f"studies.umap: {len(split.test)} held-out samples are too few for a map, which needs {LEAST_ROWS}; "
            "lower splits.folds, or remove the study"
        )
    shown = np.sort(np.random.default_rng([SUBSAMPLE, split.number]).permutation(split.test)[:most])
    predictor, rows = refit(fitter, split, 0), fitter.rows.take(shown)
    task, known = predictor.recipe.task, fitter.cohort.table.iloc[shown].reset_index(drop=True)
    table = pd.DataFrame({"model": fitter.name, "split": split.number}, index=known.index)
    table = table.join(known.filter(["sample", "group", "batch", "treatment", "event"]))
    table["observed"] = np.array(task.classes)[known["target"]] if task.classes else known["target"]
    table["predicted"] = prediction_columns(task, task.predictions(predictor.scores(rows)))["predicted"]
    return table, predictor.represent(rows)


def umap_of(hidden: np.ndarray, config: UmapConfig) -> np.ndarray:
    """(rows, 2). Exact neighbours cost less, at these sizes, than compiling UMAP's approximate search."""
    from sklearn.neighbors import NearestNeighbors
    from umap import UMAP  # slow to import

    count = min(config.neighbours, len(hidden) - 1)
    distances, neighbours = NearestNeighbors(n_neighbors=count).fit(hidden).kneighbors(hidden)
    known = neighbours, distances.astype(np.float32)
    mapper = UMAP(count, min_dist=config.min_distance, precomputed_knn=known, random_state=0, n_jobs=1)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "precomputed_knn")  # later samples cannot be added, and none are
        warnings.filterwarnings("ignore", "compatibility_layout")  # any version's layout will do
        return mapper.fit_transform(hidden)
