"""The one training loop."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from priortab.config.section import Section
from priortab.data.arrays import indicator
from priortab.models.base import Context, Diverged
from priortab.models.inputs import Inputs
from priortab.models.networks.layers import Batch, Net
from priortab.models.networks.optimiser import Adam, Average

Fraction = Annotated[float, Field(ge=0, lt=1)]
MAX_KEPT_SAMPLES, FIXED_BATCH = 2**14, 128
CLOSE_FIT = 0.6  # of the naive model's loss


class TrainingSettings(Section):
    learning_rate: PositiveFloat = 1e-3
    """Adam's step size."""
    weight_decay: NonNegativeFloat = 0.0
    """The L2 penalty on all weights."""
    batch_size: PositiveInt | None = None
    """Samples in a step, each with all its rows. By default it grows with the cohort, from 8 to 256."""
    epochs: PositiveInt = 200
    """The most passes over the training rows."""
    patience: PositiveInt | None = 20
    """Training stops this many epochs after the best validation loss; null trains for all `epochs`."""
    warm_up: NonNegativeInt = 0
    """Steps before an epoch can count as the best."""
    noise: NonNegativeFloat = 0.0
    """Standard deviations of noise added to training profiles. It fades where samples outnumber features."""
    averaging: bool = False
    """Whether a running mean of the weights is validated and kept."""


def batch_size(settings: TrainingSettings, train: Inputs) -> int:
    return settings.batch_size or default_batch_size(len(train.samples), len(train))


def default_batch_size(samples: int, rows: int) -> int:
    """Choose a size that gives small cohorts several steps an epoch, and large ones efficient steps."""
    return int(np.clip(samples // 16, 16 if rows == samples else 8, 256))


def noise_level(settings: TrainingSettings, train: Inputs) -> float:
    """Return the input noise, which acts as a ridge penalty. It fades where samples are over twice the features."""
    return settings.noise * min(1.0, 2 * train.profiles.width / len(train.samples))


def batches(
    inputs: Inputs, size: int, device: str, rng: np.random.Generator | None = None
) -> Iterator[Batch]:
    """Yield batches of nearly equal size, at most `size` samples each; shuffled if `rng` is given."""
    count = len(inputs.samples)
    rows_of = indicator(inputs.position, count).T.tocsr()
    for chosen in np.array_split(rng.permutation(count) if rng else np.arange(count), -(-count // size)):
        members = rows_of[chosen]
        rows, position = members.indices, np.repeat(np.arange(len(chosen)), np.diff(members.indptr))
        samples = inputs.samples[chosen]
        arrays = [inputs.profiles[samples], position, inputs.treatment[rows], inputs.covariates[rows]]
        if inputs.fixed is not None:
            arrays.append(inputs.fixed[samples])
        yield Batch(rows, *(torch.as_tensor(array, device=device) for array in arrays))


def with_fixed_parts(net: Net, inputs: Inputs, device: str) -> Inputs:
    """Add the net's `fixed_part` of every sample, if it has one and they are few enough to keep."""
    count, fixed = inputs.profiles.matrix.shape[0], inputs.fixed
    if fixed is not None or count > MAX_KEPT_SAMPLES:
        return inputs
    for samples in np.array_split(inputs.samples, -(-len(inputs.samples) // FIXED_BATCH)):
        if (part := net.fixed_part(torch.as_tensor(inputs.profiles[samples], device=device))) is None:
            return inputs
        if fixed is None:
            fixed = np.zeros((count, part.shape[1]), np.float32)
        fixed[samples] = part.cpu().numpy()
    return replace(inputs, fixed=fixed)


@torch.no_grad()
def apply(function: Callable[[Batch], torch.Tensor], inputs: Inputs, size: int, device: str) -> np.ndarray:
    """Apply `function` in batches, and return its values in the order of the rows."""
    values = np.empty(0)
    for batch in batches(inputs, size, device):
        part = function(batch).cpu().numpy()
        if not len(values):  # one array, as small ones kept between the batches would fragment the heap
            values = np.empty((len(inputs), *part.shape[1:]), part.dtype)
        values[batch.rows] = part
    return values


def step(net: Net, optimiser: Adam, batch: Batch, train: Inputs, context: Context) -> float:
    """Take one step of gradient descent, and return the batch's loss before it."""
    scores = net(batch)
    loss, gradient = context.task.loss(
        scores.detach().cpu().numpy() + train.offset[batch.rows], train.target[batch.rows]
    )
    if not np.isfinite(loss):
        raise Diverged("training diverged; lower learning_rate")
    # Tasks give the loss's gradient in NumPy, so that linear models share it without torch.
    objective = (scores * torch.as_tensor(gradient).to(scores)).sum()
    penalty = net.penalty()
    (objective if penalty is None else objective + penalty).backward()
    optimiser.step()
    return loss


def train_net(
    net: Net,
    train: Inputs,
    validation: Inputs | None,
    settings: TrainingSettings,
    context: Context,
    min_epochs: int | None = None,
) -> int:
    """Train, and keep the weights of the epoch with the least validation loss. Returns that epoch.

    After `min_epochs`, if given, training ends as soon as an epoch has fitted the training rows closely.
    """
    rng, size = np.random.default_rng(context.seed), batch_size(settings, train)
    optimiser = Adam(net, settings.learning_rate, settings.weight_decay)
    average = Average(list(net.parameters()) if settings.averaging else [])
    noise, steps = noise_level(settings, train), 0
    train = replace(train, fixed=None) if noise else with_fixed_parts(net, train, context.device)
    validation = validation and with_fixed_parts(net, validation, context.device)
    best_loss, best_epoch, best_weights = np.inf, settings.epochs, None
    for epoch in range(1, settings.epochs + 1):
        average.swap()  # between epochs, the network holds the means
        net.train()
        excess = 0.0  # of the training loss, over what counts as a close fit
        for batch in batches(train, size, context.device, rng):
            if noise:
                batch.profiles.add_(torch.randn_like(batch.profiles), alpha=noise)
            excess += step(net, optimiser, batch, train, context)
            if min_epochs:
                excess -= CLOSE_FIT * context.task.loss(train.offset[batch.rows], train.target[batch.rows])[0]
            steps += 1
            average.update(steps)
        average.swap()
        net.eval()
        if min_epochs and epoch >= min_epochs and excess <= 0:
            return epoch
        if validation is None or settings.patience is None or steps < settings.warm_up:
            context.watch(epoch, np.nan)
            continue
        loss = context.task.loss(
            apply(net, validation, size, context.device) + validation.offset, validation.target
        )[0]
        context.watch(epoch, loss)
        if loss < best_loss:
            best_loss, best_epoch = loss, epoch
            best_weights = {name: value.clone() for name, value in net.state_dict().items()}
        elif epoch - best_epoch >= settings.patience:
            break
    if best_weights is not None:
        net.load_state_dict(best_weights)
    return best_epoch
