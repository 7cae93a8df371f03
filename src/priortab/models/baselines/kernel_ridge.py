"""Each treatment's mean plus a ridge on the residuals, with a sample kernel times a treatment kernel."""

from pathlib import Path

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from priortab.data.arrays import load_arrays, save_arrays
from priortab.models.base import Hyperparameters, Model, Size
from priortab.models.inputs import Inputs
from priortab.models.treatment_kernel import KERNEL_SPACE, KernelSettings, kernel_factor


class KernelRidge(Model[KernelSettings]):
    """The kernel over rows is never formed: conjugate gradients multiply a samples x treatments table."""

    Settings = KernelSettings
    space = KERNEL_SPACE
    weights: dict[str, np.ndarray]
    penalty: float

    @classmethod
    def memory(cls, settings: KernelSettings, size: Size) -> float:
        return 8.0 * size.samples * (size.samples + size.features)

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        count = len(train.samples)
        factor = kernel_factor(self.context.treatment_features, self.settings)
        features, by_treatment = self._sample_features(train), factor @ factor.T
        by_sample, covariates = (features @ features.T).astype(np.float64), train.covariates
        cell = train.position * len(by_treatment) + train.treatment

        def table(dual: np.ndarray) -> np.ndarray:
            return np.bincount(cell, dual, count * len(by_treatment)).reshape(count, -1) @ by_treatment

        def kernel_times(dual: np.ndarray) -> np.ndarray:
            return (by_sample @ table(dual)).ravel()[cell] + covariates @ (covariates.T @ dual)

        dual, best, worse = np.zeros(len(train)), np.inf, 0
        for penalty in [self.settings.penalty] if self.settings.penalty else np.logspace(3, -2, 11):
            system = LinearOperator(
                (len(train),) * 2, lambda v, p=penalty: kernel_times(v) + p * v, dtype=float
            )
            dual = cg(system, train.target - train.offset[:, 0], dual, rtol=1e-4, maxiter=1000)[0]
            weights = {
                "feature": features.T @ table(dual).astype(np.float32),
                "covariate": covariates.T @ dual,
            }
            loss = (
                self.context.task.loss(self._scores(validation, weights), validation.target)[0]
                if validation
                else 0
            )
            if loss < best:
                best, worse, self.weights, self.penalty = loss, 0, weights, float(penalty)
            elif (worse := worse + 1) == 2:
                break

    def predict(self, inputs: Inputs) -> np.ndarray:
        return self._scores(inputs, self.weights)

    def _scores(self, inputs: Inputs, weights: dict[str, np.ndarray]) -> np.ndarray:
        residuals = (self._sample_features(inputs) @ weights["feature"])[inputs.position, inputs.treatment]
        return inputs.offset + (residuals + inputs.covariates @ weights["covariate"])[:, None]

    def _sample_features(self, inputs: Inputs) -> np.ndarray:
        """Return features whose products are the linear kernel. A constant lets similar drugs share their potency."""
        profiles = inputs.profiles[inputs.samples] / max(inputs.profiles.width, 1) ** 0.5
        return np.hstack([profiles, np.ones((len(profiles), 1), np.float32)])

    def best_params(self) -> Hyperparameters:
        return {"penalty": self.penalty}

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        return {"feature": np.linalg.norm(self.weights["feature"][:-1], axis=1)}

    def save(self, folder: Path) -> None:
        save_arrays(folder / "weights.safetensors", self.weights)

    def load(self, folder: Path) -> None:
        self.weights = load_arrays(folder / "weights.safetensors")
