"""Split a sparse network's score among its units, by integrated gradients."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from priortab.models.inputs import Inputs
from priortab.models.networks.layers import Batch, Skeleton
from priortab.models.networks.training import batches

if TYPE_CHECKING:
    from priortab.models.stabnet import MaskedEncoder

STEPS = 32  # along the path from the average profile's units to the sample's
BATCH_VALUES = 2**22


@torch.no_grad()
def trace_units(
    net: Skeleton, encoder: "MaskedEncoder", sets: int, inputs: Inputs, direction: np.ndarray
) -> tuple[np.ndarray, sparse.csr_array]:
    """Trace each row's scores times its `direction`, which is (rows, outputs), back to the first `sets` units.

    Returns
    -------
    contributions : (rows, sets + 1)
        The last column sums the other units. A row adds up to its score less that of the average profile.
    weights : (sets, features)
        The change in score for one standard deviation of a feature through one unit, fitted over these rows.
    """
    layer, dense = encoder.sparse_layer, encoder.dense_layer.weight
    units, features = layer.pattern.shape
    resting = encoder.unit_values(dense.new_zeros(1, features))
    contributions = np.zeros((len(inputs), sets + 1), np.float32)
    # Sums of x * y and x * x, for the slopes of a feature's way into the units and of a unit's way out.
    into_units, out_of_units = dense.new_zeros(2, features), dense.new_zeros(2, units)
    size = max(BATCH_VALUES // max(units * len(inputs) // len(inputs.samples), features), 1)
    for batch in batches(inputs, size, str(dense.device)):
        x = net.input_scale(batch.profiles)
        change = (encoder.unit_values(x) - resting)[batch.position]
        slopes = _mean_slopes(
            net, batch, encoder.dense(resting), change @ dense.T, dense.new_tensor(direction[batch.rows])
        )
        moved = change * (slopes @ dense)
        others = moved[:, sets:].sum(dim=1, keepdim=True)
        contributions[batch.rows] = torch.cat([moved[:, :sets], others], dim=1).cpu().numpy()
        attended = encoder.attention(x)
        into_units += _products(batch.profiles, attended)
        out_of_units += _products((layer(attended) - layer.bias)[batch.position], moved)
    row, column = layer.pattern.row, layer.pattern.column
    weights = _slope(out_of_units)[row] * layer.weight * _slope(into_units)[column]
    values, *places = (tensor.cpu().numpy() for tensor in (weights, row, column))
    return contributions, sparse.csr_array((values, tuple(places)), (units, features))[:sets]


def _mean_slopes(net: Skeleton, batch: Batch, resting: Tensor, change: Tensor, direction: Tensor) -> Tensor:
    """Average the score's gradient, (rows, width), along the straight path of the first dense layer's inputs."""
    start = resting + net.treatments()[batch.treatment] + batch.covariates @ net.covariate_weight

    def score(points: Tensor) -> Tensor:
        covariates = batch.covariates.expand(len(points), -1, -1)
        return (net.head(torch.cat([net.body(points), covariates], dim=2)) * direction).sum(dim=2)

    shares = (torch.arange(STEPS, device=start.device)[:, None, None] + 0.5) / STEPS
    with torch.enable_grad():
        points = (start + shares * change).requires_grad_()
        slopes = torch.autograd.grad(score(points).sum(), points)[0].mean(dim=0)
    # What the steps miss at a sharp bend is shared by the sizes of the parts, so that they add up exactly.
    parts = slopes * change
    missed = score(torch.stack([start, start + change])).diff(dim=0)[0] - parts.sum(dim=1)
    return slopes * (1 + parts.sign() * (missed / parts.abs().sum(dim=1).clamp(min=1e-20))[:, None])


def _products(x: Tensor, y: Tensor) -> Tensor:
    return torch.stack([(x * y).sum(dim=0), (x * x).sum(dim=0)])


def _slope(products: Tensor) -> Tensor:
    return products[0] / products[1].clamp(min=1e-20)
