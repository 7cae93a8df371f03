"""A UMAP of what a network has learned about samples that it never saw."""

import numpy as np
import pandas as pd

from priortab.analysis.ablations.refitting import SUBSAMPLE, refit
from priortab.config.studies import UmapConfig
from priortab.data.splits import Split
from priortab.errors import InputError
from priortab.evaluation.decisions.rule import Rule
from priortab.evaluation.fitting import Fitter

MIN_ROWS = 5


def project(fitter: Fitter, split: Split, config: UmapConfig) -> pd.DataFrame:
    """Map one split's held-out rows. One split only, as two networks share no coordinates."""
    table, hidden = representation(fitter, split, config.max_samples)
    table[["umap_1", "umap_2"]] = umap_of(hidden, config)
    return table


def representation(fitter: Fitter, split: Split, max_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw at most `max_rows` test rows, and return them with their last hidden layer, (rows, width)."""
    if len(split.test) < MIN_ROWS:
        raise InputError(
            f"studies.umap: {len(split.test)} held-out samples are too few for a map, which needs {MIN_ROWS}; "
            "lower splits.folds, or remove the study"
        )
    shown = np.sort(np.random.default_rng([SUBSAMPLE, split.number]).permutation(split.test)[:max_rows])
    predictor, rows = refit(fitter, split, 0), fitter.rows.take(shown)
    task, known = predictor.recipe.task, fitter.cohort.table.iloc[shown].reset_index(drop=True)
    table = pd.DataFrame({"model": fitter.name, "split": split.number}, index=known.index)
    table = table.join(known.filter(["sample", "group", "batch", "treatment", "event"]))
    table["observed"] = np.array(task.classes)[known["target"]] if task.classes else known["target"]
    table["predicted"] = Rule().columns(task, predictor.scores(rows), rows.treatment, True)["predicted"]
    return table, predictor.represent(rows)


def umap_of(hidden: np.ndarray, config: UmapConfig) -> np.ndarray:
    """Embed the rows in two dimensions. At these sizes, exact neighbours cost less than compiling UMAP's search."""
    import scanpy  # slow to import

    points, count = scanpy.AnnData(hidden), min(config.neighbours, len(hidden) - 1)
    scanpy.pp.neighbors(points, n_neighbors=count, use_rep="X", transformer="sklearn")
    scanpy.tl.umap(points, min_dist=config.min_distance, random_state=0)
    return points.obsm["X_umap"]
