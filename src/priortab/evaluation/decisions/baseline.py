"""The baseline hazard, which turns a risk into a probability of surviving to a given time."""

from dataclasses import dataclass

import numpy as np

from priortab.errors import InputError
from priortab.evaluation.decisions.intervals import kaplan_meier

KNOTS = 20
MIN_AT_RISK = 5  # the curve ends while at least this many are still followed
ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)
MAX_RISKS = 500  # quantiles stand for more than this


@dataclass(frozen=True)
class Baseline:
    """The cumulative `hazard` at `times` of a sample whose risk is `centre`. No time is a patient's."""

    horizon: float
    times: list[float]
    hazard: list[float]
    centre: float

    @classmethod
    def fit(
        cls, target: np.ndarray, risks: np.ndarray, centre: float, horizon: float, end: float
    ) -> "Baseline":
        """Find, at each time, the hazard at which samples with these `risks` survive as the rows of `target` did.

        `risks` are of samples that their model did not learn from, less their mean. Breslow's estimate would
        need such a risk for every row, where a validation part gives only a fifth of them.
        """
        from scipy.optimize import newton  # slow to import

        times = np.union1d(end * np.linspace(0, 1, KNOTS + 1) ** 1.5, [horizon])
        shares = np.maximum(kaplan_meier(target, times), 0.5 / len(target))
        if len(risks) > MAX_RISKS:
            risks = np.quantile(risks, (np.arange(MAX_RISKS) + 0.5) / MAX_RISKS)
        relative = np.exp(risks.clip(-30, 30))

        def surplus(hazard: np.ndarray) -> np.ndarray:
            return np.log(np.exp(-np.outer(hazard, relative)).mean(axis=1) / shares)

        # Log survival is convex in the hazard, so the secant method rises to the root.
        hazard = newton(surplus, np.zeros(len(times)), tol=1e-9, maxiter=200).clip(0)
        return cls(horizon, times.tolist(), [float(f"{value:.4g}") for value in hazard], centre)

    def survival(self, risks: np.ndarray) -> np.ndarray:
        hazard = np.interp(self.horizon, self.times, self.hazard)
        return np.exp(-hazard * np.exp((risks - self.centre).clip(-30, 30)))


def follow_up(target: np.ndarray, horizon: float | None) -> tuple[float, float]:
    """Return the horizon and the end of the curve. The default horizon is a round time near the median."""
    times = np.sort(target[target[:, 0] > 0, 0])
    if not len(times):
        raise InputError("every survival time is 0; check the column that `target` names")
    last = times[-min(MIN_AT_RISK, len(times))]
    unit = 10.0 ** np.floor(np.log10(last) - 1)
    end = float(f"{np.floor(last / unit + 1e-9) * unit:.2g}")
    if horizon is None:
        middle = min(max(np.median(times), np.median(target[target[:, 1] > 0, 0])), end)
        numbers = np.outer(10.0 ** (np.floor(np.log10(middle)) + np.array([-1, 0])), ROUND_NUMBERS)
        return float(f"{numbers[numbers <= middle * (1 + 1e-9)].max():.2g}"), end
    check_horizon(horizon, max(last, end))
    return horizon, max(end, horizon)


def check_horizon(horizon: float, end: float) -> None:
    if horizon > end:
        raise InputError(
            f"horizon: too few training samples were followed to {horizon:g} to say who survives so long; give a "
            f"time of at most {end:g}, in the unit of the training times"
        )
