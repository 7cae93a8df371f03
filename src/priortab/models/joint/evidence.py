"""How much of the signal each view is expected to hold, by the marginal likelihood of the training samples."""

import numpy as np
from scipy.special import softmax

NOISE_RATIOS = np.logspace(-1.5, 2, 15)


def likely_shares(kernels: np.ndarray, residuals: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """The posterior mean of `candidates`, (candidates, views), for mixing `kernels`, (views, samples, samples).

    `residuals`, (samples, outputs), are taken as one draw from a Gaussian process with that mixed kernel.
    """
    evidence = [_log_evidence(np.tensordot(shares, kernels, axes=1), residuals) for shares in candidates]
    return softmax(evidence).sum(axis=1) @ candidates


def _log_evidence(kernel: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """For each ratio of noise to signal, at the likeliest overall variance. Adding 1 allows for an intercept."""
    spectrum, axes = np.linalg.eigh(kernel + 1)
    variances = np.maximum(spectrum, 0)[:, None] + NOISE_RATIOS
    misfit = np.square(axes.T @ residuals).T @ (1 / variances)
    return -(len(kernel) * np.log(misfit.sum(axis=0) + 1e-300) + np.log(variances).sum(axis=0)) / 2
