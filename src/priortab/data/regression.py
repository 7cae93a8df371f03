"""A numeric target, on the scale on which it is predicted."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from priortab.errors import InputError, listing
from priortab.io.columns import refusal, refuse_missing_codes

TRANSFORMS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "log10": (np.log10, lambda logs: 10**logs),
    "log1p": (np.log1p, np.expm1),
}
MAX_FOLD_RANGE = 300  # of the 95th percentile over the 5th, among positive values
MAX_SKEW = 10  # of the 95th percentile over the median
MAX_DISTANCE = 50  # of a value from the median, in ranges between the 5th and the 95th percentile


def transformed(values: pd.Series, transform: str | None, origin: str) -> pd.Series:
    if transform not in TRANSFORMS:
        return values
    if len(unfit := values[(values <= 0) if transform == "log10" else (values < 0)]):
        remedy = (
            "set `transform: log1p`" if unfit.min() == 0 else "remove `transform` if it is logged already"
        )
        raise refusal(unfit, origin, f"has no logarithm; correct it, or {remedy}")
    return TRANSFORMS[transform][0](values)


def check_range(values: pd.Series, origin: str) -> None:
    """Refuse a target whose few largest values would decide the squared errors."""
    place, keep = f'{origin}, column "{values.name}"', "`transform: none` to use it as it is"
    refuse_missing_codes(values, origin)
    if values.min() >= 0:
        low, middle, high = values[values > 0].quantile([0.05, 0.5, 0.95], interpolation="lower")
        if high > MAX_FOLD_RANGE * low and high > MAX_SKEW * middle:
            log = "log10" if values.min() > 0 else "log1p"
            raise InputError(
                f"{place} spans many orders of magnitude, from {values.min():g} to {values.max():g}; set "
                f"`transform: {log}` to predict its logarithm, or {keep}"
            )
    low, high = values.quantile(0.05, interpolation="higher"), values.quantile(0.95, interpolation="lower")
    far = values[(values - values.median()).abs() > MAX_DISTANCE * (high - low)]
    if high > low and len(far):
        log = "`transform: log10` to predict its logarithm, or " if values.min() > 0 else ""
        raise InputError(
            f"{place}: most values lie between {low:g} and {high:g}, but "
            f"{listing(f'{sample} has {value:g}' for sample, value in far.items())}; leave the cell empty if that "
            f"is a mistake or a code, or set {log}{keep}"
        )
