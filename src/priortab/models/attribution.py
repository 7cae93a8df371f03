"""How much each feature moved one row's score, from where the average training sample's would be."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from priortab.data.profiles import CLIP
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.models.inputs import Inputs
from priortab.models.penalised import LinearModel
from priortab.models.predictor import Predictor
from priortab.models.registry import MODELS

if TYPE_CHECKING:
    from torch import Tensor

    from priortab.models.networks.layers import Batch

STEPS = 16  # along the path from the average profile to the sample's
BATCH_ROWS = 64


def contributions(predictor: Predictor, rows: Rows, direction: np.ndarray) -> np.ndarray:
    """Attribute each row's score along its `direction`, (rows, outputs), to the features: (rows, all features)."""
    preprocessor = predictor.preprocessor
    moved = np.zeros((len(rows), len(preprocessor.mean)))
    if len(preprocessor.columns) and MODELS[predictor.recipe.model].uses_features:
        by_column = _method(predictor)(predictor.model, preprocessor.transform(rows), direction)
        moved[:, preprocessor.columns] = by_column * preprocessor.target_scale[1]
    return moved


def _method(predictor: Predictor) -> Callable[[Any, Inputs, np.ndarray], np.ndarray]:
    model, estimator = predictor.model, getattr(predictor.model, "estimator", None)
    if hasattr(model, "net"):
        return _network
    if isinstance(model, LinearModel):
        return _frozen if predictor.recipe.source else _linear
    if method := MODELS[predictor.recipe.model].attribution:
        return {"kernel_slopes": _kernel_ridge, "tree_shap": _tree_shap, "tree_paths": _tree_paths}[method]
    if hasattr(estimator, "coef_") and not predictor.recipe.task.classes:
        return _linear_estimator
    raise InputError(
        f"{predictor.recipe.model} cannot explain its predictions; leave out --explain (`explain`)"
    )


def _slopes(coefficients: np.ndarray, inputs: Inputs, direction: np.ndarray) -> np.ndarray:
    """Project (columns, treatments, outputs) coefficients on each row's direction, giving (rows, columns)."""
    slopes = np.zeros((len(inputs), len(coefficients)))
    for treatment in np.unique(inputs.treatment):
        rows = inputs.treatment == treatment
        slopes[rows] = direction[rows] @ coefficients[:, treatment].T
    return slopes


def _linear(model: Any, inputs: Inputs, direction: np.ndarray) -> np.ndarray:
    profiles, coefficients = inputs.profiles[inputs.sample], model.coefficients()
    slopes = _slopes(coefficients, inputs, direction)
    if units := getattr(model, "units", None):  # format 1: a gene set's bend is shared as its sum is
        sums = (units.sums @ profiles.T).T
        bend = np.divide(np.tanh(sums), sums, out=np.ones_like(sums), where=sums != 0) - 1
        weights = units.weights.reshape(len(units.weights), -1, coefficients.shape[2])
        slopes += (bend * _slopes(weights, inputs, direction)) @ units.sums
    return slopes * profiles


def _kernel_ridge(model: Any, inputs: Inputs, direction: np.ndarray) -> np.ndarray:
    coefficients = model.weights["feature"][:-1, :, None] / inputs.profiles.width**0.5
    return _slopes(coefficients, inputs, direction) * inputs.profiles[inputs.sample]


def _linear_estimator(model: Any, inputs: Inputs, direction: np.ndarray) -> np.ndarray:
    width = model.estimator.n_features_in_
    # Libraries lay out and sign `coef_` as they like, so the weights are read from predictions.
    scores = model.estimator.predict(np.eye(width + 1, width))
    weights = scores[:-1] - scores[-1]
    return direction * (model.basis @ weights[: model.basis.shape[1]]) * inputs.profiles[inputs.sample]


def _tree_shap(model: Any, inputs: Inputs, direction: np.ndarray) -> np.ndarray:
    data = model._data(inputs, model.booster.attr("sparse") == "1")
    values = model.booster.predict(data, pred_contribs=True)
    values = values.reshape(len(inputs), -1, values.shape[-1])[:, :, : inputs.profiles.width]
    if direction.shape[1] == 2:  # one margin, which is the log odds
        direction = np.diff(direction, axis=1) / 2
    return np.einsum("ro,rof->rf", direction, values)


def _tree_paths(model: Any, inputs: Inputs, direction: np.ndarray) -> np.ndarray:
    """Credit each step down a tree, and its change in the score, to the feature that decided the step."""
    table = model._table(inputs).astype(np.float32)
    moved = np.zeros(table.shape)
    for tree in (stage.tree_ for stage in model.estimator.estimators_.ravel()):
        parents = np.tile(np.flatnonzero(tree.children_left >= 0), 2)
        children = np.r_[
            tree.children_left[tree.children_left >= 0], tree.children_right[tree.children_left >= 0]
        ]
        changes = tree.value.ravel()[children] - tree.value.ravel()[parents]
        steps = sparse.csr_array(
            (changes, (children, tree.feature[parents])), (tree.node_count, table.shape[1])
        )
        moved += (tree.decision_path(table) @ steps).toarray()
    return direction * model.estimator.learning_rate * (moved[:, : model.basis.shape[1]] @ model.basis.T)


def _network(model: Any, inputs: Inputs, direction: np.ndarray) -> np.ndarray:
    return _integrated_gradients(model.net, inputs, direction, model.context.device)


def _frozen(model: Any, inputs: Inputs, direction: np.ndarray) -> np.ndarray:
    mean, std = model.scale["mean"], model.scale["spread"]

    def standardised(batch: "Batch") -> "Tensor":
        hidden = model.trunk.body(model.trunk.encoder(batch.profiles))
        z_scores = (hidden - hidden.new_tensor(mean)) / hidden.new_tensor(np.where(std, std, np.inf))
        return z_scores.clip(-CLIP, CLIP)

    slopes = _slopes(model.coefficients(), inputs, direction)
    return _integrated_gradients(standardised, inputs, slopes, model.context.device)


def _integrated_gradients(
    function: Callable[["Batch"], "Tensor"], inputs: Inputs, direction: np.ndarray, device: str
) -> np.ndarray:
    """Multiply each z-score by the mean slope on the straight path to it from the average profile, 0."""
    import torch

    from priortab.models.networks.layers import Batch

    def along_path(rows: np.ndarray) -> np.ndarray:
        arrays = np.arange(len(rows)), inputs.treatment[rows], inputs.covariates[rows]
        others = [torch.as_tensor(array, device=device) for array in arrays]
        profiles = torch.as_tensor(inputs.profiles[inputs.sample[rows]], device=device)

        def score(point: "Tensor") -> "Tensor":
            return (function(Batch(rows, point, *others)) * point.new_tensor(direction[rows])).sum(
                1, keepdim=True
            )

        with torch.no_grad():
            changes = torch.stack([score(profiles * step / STEPS) for step in range(STEPS + 1)]).diff(dim=0)
        total = torch.zeros_like(profiles)
        for step, change in enumerate(changes):
            point = (profiles * (step + 0.5) / STEPS).requires_grad_()
            moved = torch.autograd.grad(score(point).sum(), point)[0] * profiles / STEPS
            # What the slopes miss at a sharp bend is shared by their sizes, so that the parts add up.
            total += moved + (change - moved.sum(1, keepdim=True)) * torch.nn.functional.normalize(
                moved.abs(), p=1
            )
        return total.cpu().numpy()

    return np.vstack(
        [along_path(rows) for rows in np.array_split(np.arange(len(inputs)), -(-len(inputs) // BATCH_ROWS))]
    )
