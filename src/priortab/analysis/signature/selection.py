"""Nested cross-validation of a signature: its genes, their number and their weights all come from training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priortab.analysis.genes.comparisons import Units
from priortab.analysis.genes.replication import replicated_rankings
from priortab.analysis.signature.panel import Panels
from priortab.config.experiments import SIGNATURE
from priortab.data.cohort import Cohort
from priortab.data.rows import Rows
from priortab.data.splits import Split
from priortab.evaluation.comparison import Evidence, primary_metric
from priortab.evaluation.fits import Fit
from priortab.evaluation.intervals import Jackknife
from priortab.evaluation.scoring import Scorer
from priortab.models.blending import rescale, without_covariates
from priortab.models.joint.responses import adjust_for_covariates, inner_folds, newton_step
from priortab.models.penalised import LinearModel, Problem
from priortab.models.predictor import Predictor, Recipe
from priortab.models.preprocessing import Preprocessor
from priortab.models.strata import within_cohorts
from priortab.priors.prior import Prior
from priortab.tasks import Task

SIZES = (5, 10, 20, 50, 100)
MAX_LOSS = 1.0  # in log likelihood: a smaller panel that is this near the best one is as good
# On the summed loss, for each gene. Genes that were chosen by the outcome cannot judge their own penalty.
PENALTY = 5.0


@dataclass(frozen=True)
class PanelFit:
    predictor: Predictor  # for all the features of its rows; most weigh 0
    columns: np.ndarray  # its genes, ascending
    log_likelihood: float  # of the inner folds' held-out rows

    def narrowed(self) -> Predictor:
        """Return the same model for a matrix of its genes alone."""
        whole, model, genes = self.predictor.preprocessor, self.predictor.model, self.columns
        assert isinstance(model, LinearModel)
        preprocessor = replace(
            whole, columns=np.arange(len(genes)), mean=whole.mean[genes], std=whole.std[genes]
        )
        weights = model.weights | {"feature": model.weights["feature"][genes]}
        return _predictor(model.context.task, preprocessor, model.context.treatment_drugs, weights)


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
        _filled(ranking.top_in_turns(wanted), candidates, sizes[-1])
        for ranking in replicated_rankings(units, subsets)
    )
    fits, fixed = [], []
    for split, rows, row_folds in zip([*splits, None], trainings, folds, strict=True):
        columns, places = np.unique([next(orders) for _ in range(row_folds.max() + 2)], return_inverse=True)
        panel = panels.of(columns).rows()
        fitted = _fit_sizes(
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


def _smallest_as_good(fitted: dict[int, PanelFit]) -> int:
    best = max(fit.log_likelihood for fit in fitted.values())
    return min(size for size, fit in fitted.items() if fit.log_likelihood >= best - MAX_LOSS)


def _inner_folds(units: Units, rows: np.ndarray) -> np.ndarray:
    """Assign the rows to folds, with groups whole and outcomes spread evenly. One group alone is in no fold.

    Several cohorts stay whole instead, so that the size and the calibration are those that suit a new cohort.
    """
    train = within_cohorts(units.task, units.inputs, units.rows.cohort).take(rows)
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


def _fit_sizes(
    task: Task, rows: Rows, folds: np.ndarray, orders: list[np.ndarray], sizes: list[int]
) -> dict[int, PanelFit]:
    """Fit a ridge of each size. `orders` ranks the features without each of the `folds`, and last on all rows."""
    preprocessor = Preprocessor.fit(rows, task, None, True)
    train = within_cohorts(task, preprocessor.transform(rows), rows.cohort)
    problem = Problem(_predictor(task, preprocessor, rows.treatment_drugs, {}).model, train)
    plain, base = problem.without_features()
    residuals = task.residuals(base, train.target)
    profiles = problem.profiles[train.position]
    slopes = adjust_for_covariates(train.covariates, profiles)
    held_out, weights = _ridges(profiles, residuals @ newton_step(task, residuals), folds, orders, sizes)

    bare, fitted = without_covariates(train, base, plain), {}
    count = np.sqrt(len(train) * len(np.unique(train.group)))  # rows of a group are partly alike
    for size in sizes:
        found, scores = rescale(task, bare, held_out[size])
        feature = (weights[size] @ found.mixing).astype(np.float32)
        coefficients = {
            "feature": feature,
            "covariate": found.covariate - slopes @ feature,
            "intercept": found.intercept,
        }
        fitted[size] = PanelFit(
            _predictor(task, preprocessor, rows.treatment_drugs, plain | coefficients),
            np.sort(orders[-1][:size]),
            count * task.log_likelihood(scores, train.target),
        )
    return fitted


def _ridges(
    profiles: np.ndarray, response: np.ndarray, folds: np.ndarray, orders: list[np.ndarray], sizes: list[int]
) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    """Return, by size, the held-out scores, (rows, outputs), and the weights from all rows, (features, outputs)."""
    held_out = {size: np.zeros_like(response) for size in sizes}
    weights = {size: np.zeros((profiles.shape[1], response.shape[1])) for size in sizes}
    for fold, order in enumerate(orders):
        values, left = profiles[:, order].astype(float), folds == fold
        values -= values[~left].mean(axis=0)
        seen = values[~left]
        gram, right = seen.T @ seen, seen.T @ response[~left]
        for size in sizes:
            solution = np.linalg.solve(gram[:size, :size] + PENALTY * size * np.eye(size), right[:size])
            held_out[size][left] = values[left, :size] @ solution
            if fold == len(orders) - 1:
                weights[size][order[:size]] = solution
    return held_out, weights


def _predictor(
    task: Task, preprocessor: Preprocessor, treatment_drugs: np.ndarray, weights: dict[str, np.ndarray]
) -> Predictor:
    recipe = Recipe("ridge", task, Prior.empty(len(preprocessor.mean)))
    model = recipe.build(preprocessor, treatment_drugs)
    assert isinstance(model, LinearModel)
    model.weights, model.choice = weights, {}
    return Predictor(recipe, preprocessor, model)
