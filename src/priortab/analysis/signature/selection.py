"""Nested cross-validation of a signature: its genes, their number and their weights all come from training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priortab.analysis.genes.comparisons import Units
from priortab.analysis.genes.ranking import rankings
from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.ridges import Fitted, fit_sizes
from priortab.config.experiments import SIGNATURE
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.comparison import Evidence, primary_metric
from priortab.evaluation.fits import Fit
from priortab.evaluation.intervals import Jackknife
from priortab.evaluation.scoring import Scorer
from priortab.models.joint.responses import inner_folds
from priortab.models.predictor import Predictor

SIZES = (5, 10, 20, 50, 100)
MAX_LOSS = 1.0  # in log likelihood: a smaller panel that is this near the best one is as good


@dataclass(frozen=True, eq=False)
class Signature:
    """
    predictor: fitted on all rows, for a matrix of the cohort's `columns` alone.
    fits: each split's held-out scores, at the size that was chosen on its training rows.
    fixed: the same at each size, with the size as the `model`.
    """

    predictor: Predictor
    columns: np.ndarray
    fits: list[Fit]
    fixed: list[Fit]

    def scores(self, cohort: Cohort, splits: list[Split], by_batch: bool = False) -> pd.DataFrame:
        """`size`, `panel`, `metric`, `score`, `low` and `high`, for each `fixed` size and last for the `saved` one."""
        metric = primary_metric(Scorer(cohort, self.fits).metrics(), cohort)
        evidence = Evidence.of(cohort, splits, "samples")
        table = Jackknife.of(cohort, self.fixed + self.fits, metric, evidence, "samples", by_batch).table()
        sizes = [*map(int, table.pop("model")[:-1]), len(self.columns)]
        return pd.DataFrame({"size": sizes, "panel": ["fixed"] * (len(sizes) - 1) + ["saved"]}).join(table)


def select_signature(panels: Panels, splits: list[Split], size: int | None = None) -> Signature:
    """With `size`, that many genes are used whatever the other sizes score."""
    units, candidates = Units(panels.cohort), np.flatnonzero(np.isnan(panels.levels))
    sizes = sorted({min(each, len(candidates)) for each in (*SIZES, size or SIZES[0])})
    trainings = [np.union1d(split.train, split.validation) for split in splits] + [np.arange(len(units.rows))]
    folds = [_inner_folds(units, rows) for rows in trainings]
    # Each training set without each of its inner folds, and last without one that no row is in.
    subsets = [
        rows[own != fold] for rows, own in zip(trainings, folds, strict=True) for fold in range(own.max() + 2)
    ]
    wanted = sizes[-1] + len(panels.levels) - len(candidates)
    orders = (_filled(each.top_in_turns(wanted), candidates, sizes[-1]) for each in rankings(units, subsets))
    fits, fixed = [], []
    for split, rows, own in zip([*splits, None], trainings, folds, strict=True):
        columns, places = np.unique([next(orders) for _ in range(own.max() + 2)], return_inverse=True)
        panel = panels.of(columns).rows()
        fitted = fit_sizes(units.task, panel.take(rows), own, list(places.reshape(-1, sizes[-1])), sizes)
        chosen = min(size, sizes[-1]) if size else _smallest_as_good(fitted)
        if split:
            for each, fit in fitted.items():
                arrays = {
                    "test_rows": split.test,
                    "test_scores": fit.predictor.scores(panel.take(split.test)),
                }
                fixed.append(Fit(str(each), "none", split.number, 0, arrays))
                if each == chosen:
                    fits.append(replace(fixed[-1], model=SIGNATURE))
    return Signature(fitted[chosen].narrowed(), columns[fitted[chosen].columns], fits, fixed)


def _smallest_as_good(fitted: dict[int, Fitted]) -> int:
    best = max(each.log_likelihood for each in fitted.values())
    return min(size for size, each in fitted.items() if each.log_likelihood >= best - MAX_LOSS)


def _inner_folds(units: Units, rows: np.ndarray) -> np.ndarray:
    """(rows,) numbers from 0. Groups stay whole, and outcomes are spread evenly. One group alone is in no fold."""
    train = units.inputs.take(rows)
    outcome = np.zeros((len(train.samples), units.task.outputs))
    outcome[train.position] = -units.task.loss(train.offset, train.target)[1]
    folds = inner_folds(train, outcome[:, units.task.outputs == 2 :], 0)[train.position]
    return folds if folds.any() else folds - 1


def _filled(order: np.ndarray, candidates: np.ndarray, count: int) -> np.ndarray:
    """Without the reference genes. Where too few features vary, others follow, which will weigh nothing."""
    order = order[np.isin(order, candidates)][:count]
    return order if len(order) == count else np.r_[order, np.setdiff1d(candidates, order)][:count]
