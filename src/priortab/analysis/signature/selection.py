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
        """Score each `fixed` size, and last the `saved` one: `size`, `panel`, `metric`, `score`, `low` and `high`."""
        metric = primary_metric(Scorer(cohort, self.fits).metrics(), cohort)
        evidence = Evidence.of(cohort, splits, "samples")
        table = Jackknife.of(cohort, self.fixed + self.fits, metric, evidence, "samples", by_batch).table()
        sizes = [*map(int, table.pop("model")[:-1]), len(self.columns)]
        return pd.DataFrame({"size": sizes, "panel": ["fixed"] * (len(sizes) - 1) + ["saved"]}).join(table)


def select_signature(panels: Panels, splits: list[Split], size: int | None = None) -> Signature:
    """Choose a signature in each split and on all rows. With `size`, it has that many genes whatever others score."""
    units, candidates = Units(panels.cohort), np.flatnonzero(np.isnan(panels.levels))
    sizes = sorted({min(count, len(candidates)) for count in (*SIZES, size or SIZES[0])})
    trainings = [np.union1d(split.train, split.validation) for split in splits] + [np.arange(len(units.rows))]
    folds = [_inner_folds(units, rows) for rows in trainings]
    # Each training set without each of its inner folds, and last without one that no row is in.
    subsets = [
        rows[row_folds != fold]
        for rows, row_folds in zip(trainings, folds, strict=True)
        for fold in range(row_folds.max() + 2)
    ]
    wanted = sizes[-1] + len(panels.levels) - len(candidates)
    orders = (
        _filled(ranking.top_in_turns(wanted), candidates, sizes[-1]) for ranking in rankings(units, subsets)
    )
    fits, fixed = [], []
    for split, rows, row_folds in zip([*splits, None], trainings, folds, strict=True):
        columns, places = np.unique([next(orders) for _ in range(row_folds.max() + 2)], return_inverse=True)
        panel = panels.of(columns).rows()
        fitted = fit_sizes(
            units.task, panel.take(rows), row_folds, list(places.reshape(-1, sizes[-1])), sizes
        )
        chosen = min(size, sizes[-1]) if size else _smallest_as_good(fitted)
        if split:
            for genes, fit in fitted.items():
                arrays = {
                    "test_rows": split.test,
                    "test_scores": fit.predictor.scores(panel.take(split.test)),
                }
                fixed.append(Fit(str(genes), "none", split.number, 0, arrays))
                if genes == chosen:
                    fits.append(replace(fixed[-1], model=SIGNATURE))
    return Signature(fitted[chosen].narrowed(), columns[fitted[chosen].columns], fits, fixed)


def _smallest_as_good(fitted: dict[int, Fitted]) -> int:
    best = max(fit.log_likelihood for fit in fitted.values())
    return min(size for size, fit in fitted.items() if fit.log_likelihood >= best - MAX_LOSS)


def _inner_folds(units: Units, rows: np.ndarray) -> np.ndarray:
    """Assign the rows to folds, with groups whole and outcomes spread evenly. One group alone is in no fold."""
    train = units.inputs.take(rows)
    outcome = np.zeros((len(train.samples), units.task.outputs))
    outcome[train.position] = -units.task.loss(train.offset, train.target)[1]
    if units.task.outputs == 2:
        outcome = outcome[:, 1:]
    folds = inner_folds(train, outcome, 0)[train.position]
    return folds if folds.any() else folds - 1


def _filled(order: np.ndarray, candidates: np.ndarray, count: int) -> np.ndarray:
    """Drop the reference genes from `order`. Where too few features vary, add others, which will weigh nothing."""
    order = order[np.isin(order, candidates)][:count]
    return order if len(order) == count else np.r_[order, np.setdiff1d(candidates, order)][:count]
