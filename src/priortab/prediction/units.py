"""Whether a numeric covariate, or a follow-up time, is in the units that the model was trained on."""

import numpy as np
import pandas as pd

from priortab.errors import InputError, listing
from priortab.evaluation.decisions.baseline import MIN_AT_RISK
from priortab.prediction.cohort import Notes

MIN_SAMPLES = 5  # fewer say little about a cohort
MAX_RATIO = (
    3  # times the tolerance. Units differ by more: 7 days to a week, 12 months to a year, 100 to a percentage
)
MIN_TIGHTNESS = 2.5  # a mean of so many standard deviations, as of age, keeps all values near it
MAX_Z = 10
MIN_TIMES, MAX_TIME_RATIO = 20, 6  # of two cohorts' longest times, in one unit


def check_units(
    values: pd.Series, mean: float, std: float, place: str, tolerance: float, notes: Notes
) -> None:
    """Refuse `values`, one a sample, that are far from training's `mean` and `std`."""
    values = values.dropna()
    if values.empty or std == 0:
        return
    for low in (0, 1):
        # Only two codes, such as 0 and 1, give exactly this variance.
        if np.isclose(std**2, (mean - low) * (low + 1 - mean), rtol=1e-5, atol=0):
            if len(others := values[~values.between(low, low + 1)]):
                raise InputError(
                    f"{place}: training had only {low} and {low + 1}, and {others.index[0]} has "
                    f"{others.iloc[0]:g}; code it as in training"
                )
            return
    typical, z = values.median(), (values - mean).abs() / std
    ratio, is_tight = MAX_RATIO * tolerance, mean > MIN_TIGHTNESS * std
    # The median of a few samples can lie further out by chance.
    is_far = abs(typical - mean) / std > tolerance * (1.5 + 4 / len(values))
    is_smaller = (is_tight and typical < mean / ratio) or (
        values.nunique() >= MIN_SAMPLES
        and values.abs().max() < mean / ratio
        and values.std() < std / (2 * ratio)
    )
    larger = values[values > ratio * mean] if is_tight else values.iloc[:0]
    if is_far or is_smaller or len(larger):
        found = (
            f"typically {typical:g}"
            if is_far or is_smaller
            else f"up to {larger.max():g} ({listing(larger.index)})"
        )
        raise InputError(
            f"{place} seems to be in other units than in training: it is {found}, where training had a mean of "
            f"{mean:.3g} and a standard deviation of {std:.3g}. Convert it or, if the samples truly differ so, "
            "raise --tolerance (`tolerance`)"
        )
    if (z > MAX_Z).any():
        notes.warn(f"{place}: {listing(z.index[z > MAX_Z])} lie far outside training's range; check them")


def has_same_time_unit(times: pd.Series, longest: float, notes: Notes) -> bool:
    """Whether these follow-up times are on the scale of training's, which reached `longest`. Warns if not."""
    late = times.nlargest(MIN_AT_RISK).min()  # as training's curve ends
    if times.count() < MIN_TIMES or 1 / MAX_TIME_RATIO < late / longest < MAX_TIME_RATIO:
        return True
    notes.warn(
        f"the times run to about {late:g}, and training's to {longest:g}, as if in another unit, so survival to "
        "the horizon is not checked; give them in training's unit. The other scores do not depend on the unit"
    )
    return False
