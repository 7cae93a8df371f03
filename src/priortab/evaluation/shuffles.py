"""A prior against many shuffled copies, by how well a ridge that is given each explains the outcome."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from priortab.data.cohort import Cohort
from priortab.evaluation.samples import Samples
from priortab.models.joint.kernel import NOISE_RATIOS
from priortab.models.joint.views import WITHOUT_PRIOR, Views
from priortab.priors.prior import Prior, PriorArrays

SHUFFLES = 79
MAX_SAMPLES = 400


def shuffles_as_good(cohort: Cohort, prior_arrays: PriorArrays) -> int | None:
    """Count the shuffled copies of any embedding and gene sets that do as well as the real ones."""
    modality = pd.factorize(cohort.features["modality"])[0]
    embedding, neighbours, membership = map(prior_arrays.get, ("embedding", "neighbours", "membership"))
    prior = Prior(cohort.genes[0], modality, embedding, neighbours, membership)
    if prior.embedding is None and prior.membership is None:
        return None
    samples, rng = Samples.of(cohort, MAX_SAMPLES), np.random.default_rng(0)
    residuals = samples.residuals(samples.fitted(samples.inputs.covariates))
    residuals, plain = residuals - residuals.mean(axis=0), _kernel(samples.profiles)

    def evidence(candidate: Prior) -> float:
        views = Views(
            samples.profiles, samples.preprocessor.std, candidate, 0, 0, skipped=frozenset(WITHOUT_PRIOR)
        )
        kernels = [_kernel(view.kernel.values) for view in views.fixed(True, True).values()]
        return float(logsumexp([_log_likelihoods((plain + kernel) / 2, residuals) for kernel in kernels]))

    real = evidence(prior)
    return sum(evidence(prior.shuffled(rng)) >= real - 1e-3 for _ in range(SHUFFLES))


def _kernel(values: np.ndarray) -> np.ndarray:
    gram = (values @ values.T).astype(np.float64)
    return gram / (gram.diagonal().mean() or 1)


def _log_likelihoods(kernel: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return a Gaussian process's log likelihood at each of NOISE_RATIOS, with the overall variance integrated out."""
    spectrum, axes = np.linalg.eigh(kernel)
    variances = spectrum.clip(0)[:, None] + NOISE_RATIOS
    misfit = np.square(axes.T @ residuals).sum(axis=1) @ (1 / variances)
    return -(len(kernel) * np.log(misfit + 1e-300) + np.log(variances).sum(axis=0)) / 2
