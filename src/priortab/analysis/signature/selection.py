"""Nested cross-validation of a signature: its genes, their number and their weights all come from training rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from priortab.analysis.genes.comparisons import Units
from priortab.analysis.genes.ranking import rankings
from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.ridges import Fitted, fit_sizes
from priortab.config.experiments import SIGNATURE
from priortab.data.splits import Split
from priortab.evaluation.fits import Fit
from priortab.evaluation.metrics import Outcomes, score
from priortab.models.joint.responses import inner_folds
from priortab.models.predictor import Predictor

SIZES = (5, 10, 20, 50, 100)
MAX_LOSS = 1.0  # in log likelihood: a smaller panel that is this near the best one is as good


@dataclass(frozen=True, eq=False)
class Signature:
    """
    predictor: fitted on all rows, for a matrix of the cohort's `columns` alone.
    fits: each split's held-out scores, at the size that was chosen on its training rows.
    scores: `size`, `split`, `metric`, `value`, and whether the size was the split's `chosen` one.
    """

    predictor: Predictor
    columns: np.ndarray
    fits: list[Fit]
    scores: pd.DataFrame


def select_signature(panels: Panels, splits: list[Split], size: int | None = None) -> Signature:
    """With `size`, that many genes are used whatever the other sizes score."""
    units, candidates = Units(panels.cohort), np.flatnonzero(np.isnan(panels.levels))
    sizes = sorted({min(each, len(candidates)) for each in (*SIZES, size or SIZES[0])})
    task, fits, lines = units.task, [], []

    def chosen(fitted: dict[int, Fitted]) -> int:
        best = max(each.log_likelihood for each in fitted.values())
        near = (each for each in sizes if fitted[each].log_likelihood >= best - MAX_LOSS)
        return min(size, sizes[-1]) if size else next(near)

    trainings = [*(np.union1d(split.train, split.validation) for split in splits), np.arange(len(units.rows))]
    folds = [_inner_folds(units, rows) for rows in trainings]
    subsets = [
        rows[own != fold] for rows, own in zip(trainings, folds, strict=True) for fold in range(own.max() + 2)
    ]
    orders = (
        _filled(each.top_in_turns(sizes[-1] + len(panels.levels) - len(candidates)), candidates, sizes[-1])
        for each in rankings(units, subsets)
    )
    for split, rows, own in zip([*splits, None], trainings, folds, strict=True):
        columns, places = np.unique([next(orders) for _ in range(own.max() + 2)], return_inverse=True)
        panel = panels.of(columns).rows()
        fitted = fit_sizes(task, panel.take(rows), own, list(places.reshape(-1, sizes[-1])), sizes)
        if split is None:
            break
        test = panel.take(split.test)
        for each, fit in fitted.items():
            scores, is_chosen = fit.predictor.scores(test), each == chosen(fitted)
            found = score(task, Outcomes(test.target, task.predictions(scores), test.treatment), False)
            lines += [(each, split.number, name, value, is_chosen) for name, value in found.items()]
            if is_chosen:
                fits.append(
                    Fit(SIGNATURE, "none", split.number, 0, {"test_rows": split.test, "test_scores": scores})
                )
    final, table = (
        fitted[chosen(fitted)],
        pd.DataFrame(lines, columns=["size", "split", "metric", "value", "chosen"]),
    )
    return Signature(final.narrowed(), columns[final.columns], fits, table)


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
