"""Mass spectrometry's intensities: logged, centred by their median, and filled in where too low to detect."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

MIN_QUANTIFIED = 3  # samples. A protein's pooled level must be no one patient's value.
USUALLY = 0.5  # the share of samples that a protein is quantified in


def fit_intensities(values: np.ndarray) -> np.ndarray:
    """Return (3, features): each feature's level, the value that fills its gaps, and how often it was quantified."""
    logs = pd.DataFrame(_logged(values)).dropna(how="all")
    logs = logs.sub((logs - logs.median()).median(axis=1), axis=0)
    level, count = logs.mean(), logs.count()
    missing = (1 - count / len(logs)).clip(1 / (len(logs) + 1), 1 - 1 / (len(logs) + 1))
    # A few values tell little of a spread, so each feature's borrows from the typical one.
    variance = logs.var().fillna(0)
    variance = (count * variance + MIN_QUANTIFIED * variance.median()) / (count + MIN_QUANTIFIED)

    # Under a detection limit that hides this share of a normal distribution: how far the hidden part's mean
    # lies below that of the rest, in standard deviations of the rest.
    limit = ndtri(missing)
    hazard = np.exp(-(limit**2) / 2) / np.sqrt(2 * np.pi) / (1 - missing)
    distance = hazard / missing / np.sqrt(1 + limit * hazard - hazard**2)
    # Even abundant proteins go missing at some rate. So many of each feature's gaps are chance, not the limit.
    chance = 1 - count[level >= level.quantile(0.75)].median() / len(logs)
    censored = (1 - chance / missing).clip(0)
    return np.array([level, level - censored * distance * np.sqrt(variance), count / len(logs)], np.float64)


def normalise_intensities(values: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """Normalise each sample by itself. 0 is a gap; NaN, a feature that the table lacks, is one only if it is rare."""
    (level, fill, quantified), logs = fitted, _logged(values)
    shift = pd.DataFrame(logs - level).median(axis=1).to_numpy()[:, None]
    is_gap = ((values == 0) | (np.isnan(values) & (quantified <= USUALLY))) & ~np.isnan(shift)
    return np.where(is_gap, fill, logs - shift).astype(np.float32)


def _logged(values: np.ndarray) -> np.ndarray:
    return np.log2(np.where(values > 0, values, np.nan))
