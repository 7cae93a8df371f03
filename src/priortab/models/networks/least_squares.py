"""Solve for a few first-layer units by least squares, after gradient descent has trained the rest.

With far more features than samples, gradient descent fits the training rows along their leading principal
components, and then has no error left to learn from. The network ends near a nearest-centroid rule, and misses
classes that differ in directions of little variance. A ridge regression reaches those directions in one step.
"""

from typing import Protocol, cast

import numpy as np
import torch
from torch import Tensor

from priortab.models.inputs import Inputs
from priortab.models.networks.layers import Skeleton
from priortab.models.networks.training import batches
from priortab.tasks import Task

PENALTIES = np.logspace(-3, 2, 16)  # relative to the inputs' total variance
UNIT_SCALE = 0.5  # small enough that tanh and sigmoid are nearly linear
BATCH_SAMPLES = 32


class LinearlyEnding(Protocol):
    def linear_terms(self, x: Tensor, *fixed: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Return inputs, (samples, k), and views of weights, (k, width), whose products sum to the encoding."""


def can_solve(net: Skeleton, train: Inputs, task: Task) -> bool:
    """Test whether the first layer feeds the head directly, has units to spare, and sees no treatment."""
    has_one_layer = not any(isinstance(layer, torch.nn.Linear) for layer in net.body.modules())
    return has_one_layer and net.covariate_weight.shape[1] >= 2 * task.outputs and not train.treatment.any()


@torch.no_grad()
def solve_units(net: Skeleton, train: Inputs, task: Task, share: float) -> np.ndarray:
    """Shrink the trained scores by `share`, and fit what they leave by a ridge on the first layer's inputs.

    Two hidden units for each output hold the ridge's score s and -s. As relu(s) - relu(-s) = s, the architecture
    stays as it is. Returns the training rows' scores, which are in arbitrary units and must be calibrated.
    """
    from sklearn.linear_model import Ridge, RidgeCV  # slow to import, and a saved network does without

    head, width = net.head.weight, net.covariate_weight.shape[1]
    plus, minus = np.arange(width - 2 * task.outputs, width).reshape(2, -1)
    for units in plus, minus:
        net.covariate_weight[:, units] = head[:, units] = 0
    inputs, weights = _linear_terms(net, train)
    covariates, treatment = head.new_tensor(train.covariates), net.treatments()[0]

    def scores() -> np.ndarray:
        hidden = net.body(inputs @ torch.cat(weights) + covariates @ net.covariate_weight + treatment)
        return net.head(torch.cat([hidden, covariates], dim=1)).cpu().numpy()

    trained = scores()
    if task.classes:  # a shift that all classes share changes nothing
        trained -= trained.mean(axis=1, keepdims=True)
    residuals = -task.loss(train.offset, train.target)[1]
    residuals /= score_std(residuals)
    shrinkage = (1 - share) / score_std(trained)
    head *= shrinkage

    # By leave-one-out: the marginal likelihood takes an outcome that avoids the leading components for noise.
    design = inputs.cpu().double().numpy()
    penalty = RidgeCV(PENALTIES * (design.var(axis=0).sum() + 1e-12)).fit(design, residuals).alpha_
    ridge = Ridge(penalty).fit(design, residuals - shrinkage * trained)
    solved = head.new_tensor(UNIT_SCALE * ridge.coef_.reshape(task.outputs, -1).T)
    for weight, part in zip(weights, solved.split([len(weight) for weight in weights]), strict=True):
        weight[:, plus], weight[:, minus] = part, -part
    unit = head.new_tensor([UNIT_SCALE])
    head[:, plus] = torch.eye(task.outputs, device=head.device) / (net.body(unit) - net.body(-unit))
    head[:, minus] = -head[:, plus]
    return scores()


def score_std(scores: np.ndarray) -> float:
    """Return the root of the outputs' mean variance, kept off 0."""
    return float(np.sqrt(scores.var(axis=0).mean())) + 1e-12


def _linear_terms(net: Skeleton, train: Inputs) -> tuple[Tensor, list[Tensor]]:
    """Return all inputs of the first layer side by side, (rows, inputs), and the weights that they meet."""
    encoder, parts = cast(LinearlyEnding, net.encoder), []
    for batch in batches(train, BATCH_SAMPLES, str(net.head.weight.device)):
        fixed = [] if batch.fixed is None else [batch.fixed]
        inputs, weights = zip(*encoder.linear_terms(net.input_scale(batch.profiles), *fixed), strict=True)
        parts.append(torch.cat(inputs, dim=1))
    return torch.cat(parts)[train.position], list(weights)
