"""Weights for the modalities, so that a large and weak one cannot drown a small and strong one.

A ridge expects as much of every feature, and so nearly everything of the largest modality. Here each modality has
its own variance in a Gaussian process, which is fitted by marginal likelihood, as in a multi-penalty ridge.
"""

import numpy as np

from priortab.data.arrays import indicator
from priortab.models.inputs import Inputs
from priortab.tasks import Task

MAX_SAMPLES = 400  # the cost grows with their cube, and these are plenty for a few variances
# The scales of the Cauchy priors on the log of each modality's variance, and of the noise's.
MODALITY_PRIOR_SCALE, NOISE_PRIOR_SCALE = 2.0, 1.0


def modality_weights(profiles: np.ndarray, response: np.ndarray, modality: np.ndarray) -> np.ndarray:
    """Return each feature's prior variance, with a mean of 1 and one value for each modality.

    `profiles` are (samples, features) z-scores, `response` is (samples, columns), and `modality` is (features,).
    """
    _, modality, sizes = np.unique(modality, return_inverse=True, return_counts=True)
    step = -(-len(profiles) // MAX_SAMPLES)
    profiles, response = profiles[::step], response[::step] - response[::step].mean(axis=0)
    if len(sizes) < 2 or not response.any():
        return np.ones(len(modality), np.float32)
    kernels = [_kernel(profiles[:, modality == number]) for number in range(len(sizes))]
    # Before any data all features are alike. A prior that favoured a small modality would also favour its noise.
    expected = sizes / sizes.sum()
    variances = _fit_variances(np.stack(kernels), response / response.std(), expected)
    return (variances / variances.sum() * sizes.sum() / sizes)[modality].astype(np.float32)


def feature_scales(train: Inputs, task: Task, modality: np.ndarray) -> np.ndarray:
    """Return the roots of `modality_weights`, by which to multiply the z-scores of a model that fits these rows."""
    if len(np.unique(modality)) < 2:
        return np.ones(len(modality), np.float32)
    sums = indicator(train.position, len(train.samples)).T @ task.residuals(train.offset, train.target)
    means = sums / np.bincount(train.position)[:, None]
    return np.sqrt(modality_weights(train.profiles[train.samples], means, modality))


def _kernel(values: np.ndarray) -> np.ndarray:
    """Return the centred linear kernel, with a mean diagonal of 1."""
    values = values - values.mean(axis=0)
    gram = (values @ values.T).astype(np.float64)
    return gram / (gram.diagonal().mean() or 1)


def _fit_variances(kernels: np.ndarray, response: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Find the posterior mode of each kernel's variance, beside noise. The columns of `response` count as one."""
    from scipy.optimize import minimize  # slow to import

    samples, columns = response.shape
    # Without the mean's direction, in which centring has left nothing, the likelihood is the restricted one.
    contrasts = np.linalg.qr(np.ones((samples, 1)), mode="complete")[0][:, 1:]
    kernels = np.concatenate([contrasts.T @ kernels @ contrasts, np.eye(samples - 1)[None]])
    response = contrasts.T @ response / np.sqrt(columns)
    prior_centre = np.log(np.r_[expected, 1] / 2)
    prior_scale = np.r_[np.full(len(expected), MODALITY_PRIOR_SCALE), NOISE_PRIOR_SCALE]

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        covariance = np.tensordot(np.exp(logs), kernels, axes=1)
        precision, distance = np.linalg.inv(covariance), (logs - prior_centre) / prior_scale
        solved = precision @ response
        value = np.linalg.slogdet(covariance)[1] + np.sum(solved * response)
        value += 2 * np.log1p(distance**2).sum()
        slopes = np.tensordot(kernels, precision - solved @ solved.T, axes=2)
        return value, np.exp(logs) * slopes + 4 * distance / (1 + distance**2) / prior_scale

    bounds = [(-20, 4)] * len(kernels)
    # The likelihood is flat where a variance is tiny, so a search from the prior alone could miss a small modality.
    starts = prior_centre, np.full(len(kernels), -np.log(len(kernels)))
    fits = [minimize(objective, start, jac=True, bounds=bounds, tol=1e-4) for start in starts]
    return np.exp(min(fits, key=lambda fit: fit.fun).x[:-1])
