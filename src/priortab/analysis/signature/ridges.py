"""Ridges on the first so many genes of a ranking, scaled to the task by inner folds that chose their own genes."""

from dataclasses import dataclass, replace

import numpy as np

from priortab.data.rows import Rows
from priortab.models.blending import rescale, without_covariates
from priortab.models.joint.responses import adjust_for_covariates, newton_step
from priortab.models.penalised import LinearModel, Problem
from priortab.models.predictor import Predictor, Recipe
from priortab.models.preprocessing import Preprocessor
from priortab.models.tasks import Task
from priortab.priors.prior import Prior

# On the summed loss, for each gene. Genes that were chosen by the outcome cannot judge their own penalty.
PENALTY = 5.0


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor  # for all the features of its rows; most weigh 0
    columns: np.ndarray  # its genes, ascending
    log_likelihood: float  # of the inner folds' held-out rows

    def narrowed(self) -> Predictor:
        """Return the same model for a matrix of its genes alone."""
        whole, model, genes = self.predictor.preprocessor, self.predictor.model, self.columns
        assert isinstance(model, LinearModel)
        preprocessor = replace(
            whole, columns=np.arange(len(genes)), mean=whole.mean[genes], spread=whole.spread[genes]
        )
        weights = model.weights | {"feature": model.weights["feature"][genes]}
        return _predictor(model.context.task, preprocessor, model.context.agents, weights)


def fit_sizes(
    task: Task, rows: Rows, folds: np.ndarray, orders: list[np.ndarray], sizes: list[int]
) -> dict[int, Fitted]:
    """Fit a ridge of each size. `orders` ranks the features without each of the `folds`, and last on all rows."""
    preprocessor = Preprocessor.fit(rows, task, None, True)
    train = preprocessor.transform(rows)
    problem = Problem(_predictor(task, preprocessor, rows.agents, {}).model, train)
    plain, base = problem.without_features()
    residuals = task.residuals(base, train.target)
    profiles = problem.profiles[train.position]
    slopes = adjust_for_covariates(train.covariates, profiles)
    held_out, weights = _ridges(profiles, residuals @ newton_step(task, residuals), folds, orders, sizes)

    bare, fitted = without_covariates(train, base, plain), {}
    count = np.sqrt(len(train) * len(np.unique(train.group)))  # rows of a group are partly alike
    for size in sizes:
        found, scores = rescale(task, bare, held_out[size])
        loss = task.loss(scores, train.target)[0]
        feature = (weights[size] @ found.mixing).astype(np.float32)
        coefficients = {
            "feature": feature,
            "covariate": found.covariate - slopes @ feature,
            "intercept": found.intercept,
        }
        fitted[size] = Fitted(
            _predictor(task, preprocessor, rows.agents, plain | coefficients),
            np.sort(orders[-1][:size]),
            -count * (np.log(loss + 1e-12) / 2 if task.name == "regression" else loss),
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
    task: Task, preprocessor: Preprocessor, agents: np.ndarray, weights: dict[str, np.ndarray]
) -> Predictor:
    recipe = Recipe("ridge", task, Prior.empty(len(preprocessor.mean)))
    model = recipe.build(preprocessor, agents)
    assert isinstance(model, LinearModel)
    model.weights, model.choice = weights, {}
    return Predictor(recipe, preprocessor, model)
