"""A new cohort's covariates, and the check that numbers are in training's units."""

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.config.training import TrainingConfig
from priortab.data.covariates import read_levels, read_ordered, unknown_labels
from priortab.errors import InputError, listing
from priortab.findings import Finding
from priortab.io.columns import as_numbers, find_column, refuse_missing_codes, spelt_as
from priortab.models.bundle import Bundle
from priortab.prediction.cohort import NewCohort
from priortab.prediction.scales import MAX_STRAYS

MIN_SAMPLES = 5  # fewer say little about a cohort
# Times the tolerance. Units differ by more: 7 days to a week, 12 months to a year, 100 to a percentage.
MAX_RATIO = 3
MIN_TIGHTNESS = 2.5  # a mean of so many standard deviations, as of age, keeps all values near it
MAX_Z = 10


def read_covariates(
    table: pd.DataFrame, bundle: Bundle, config: TrainingConfig, cohort: NewCohort, options: PredictOptions
) -> tuple[pd.DataFrame, set[str], set[str]]:
    """Read each covariate by the levels or range that it had in training.

    Also return the samples with a stray number, and those that cannot be scored, as their level is new.
    """
    encodings = bundle.covariates
    if encodings and table.columns.difference(["treatment"]).empty:
        raise InputError(
            f"the model also takes the covariates {listing(encodings, 20)}; give them in a sample sheet, "
            "as `samples` (--samples in a command)"
        )
    covariates, strays, report = pd.DataFrame(index=table.index), set(), cohort.account.report
    unscorable: set[str] = set()
    for name, encoding in encodings.items():
        batch = config.batch if name == "batch" else None
        column = find_column(table, batch or name, cohort.origin)
        place = f'{cohort.origin}, column "{column.name}"'
        levels = list(encoding.get("levels") or config.ordered.get(name) or ())
        if batch:  # a new cohort is often a new batch
            values = spelt_as(column, levels)
        elif levels:
            if finding := _few_new_levels(column, levels, place):
                report(finding)
                unscorable.update(finding.names)
            read = read_levels if "levels" in encoding else read_ordered
            known = column.mask(column.index.isin(unscorable))
            values = read(known, levels, cohort.origin, "spell it as in training")
        else:
            values = as_numbers(column, cohort.origin)
            by_sample, trained = values[~values.index.duplicated()], (encoding["mean"], encoding["spread"])
            refuse_missing_codes(by_sample, cohort.origin)
            if finding := other_units("covariate_units", by_sample, *trained, place, options.tolerance):
                report(finding)
            elif len(far := _strays(by_sample, *trained, options.tolerance)):
                report(
                    Finding(
                        "unusual_samples",
                        f"{place}: {listing(far)} lie far outside training's range",
                        "check them",
                        far,
                    )
                )
                strays.update(far)
        if len(missing := values.index[values.isna() & ~values.index.isin(unscorable)].unique()):
            total = values.index.nunique()
            found = f"{place}: {len(missing):,} of {total:,} samples have no value ({listing(missing, 3)})"
            if (
                total >= MIN_SAMPLES
                and 1 - len(missing) / total < min(0.5, options.min_coverage)
                and not batch
            ):
                remedy = "fill it in, as the model relies on it, or lower --min-coverage (`min_coverage`)"
                report(Finding("low_coverage", found, remedy, missing))
            else:
                report(Finding("missing_values", f"{found}, so the training average is used", names=missing))
        covariates[name] = values.to_numpy()
    return covariates, strays, unscorable


def _few_new_levels(column: pd.Series, levels: list[str], place: str) -> Finding | None:
    """Find the samples whose level training never met, unless they are so many that the column is to blame."""
    unknown, total = unknown_labels(column, levels), column.index.nunique()
    samples = unknown.index.unique()
    if not 0 < len(samples) <= max(1, MAX_STRAYS * total) or len(samples) == total:
        return None
    found = (
        f'{place}: "{unknown.iloc[0]}" is none of the levels {listing(levels, 20)}, so there is no prediction '
        f"for {listing(samples)}"
    )
    return Finding("unusual_samples", found, "spell it as in training, or leave the cell empty", samples)


def other_units(
    kind: str, values: pd.Series, mean: float, std: float, place: str, tolerance: float
) -> Finding | None:
    """Return a finding of this kind if the values are far from training's `mean` and `std`, as in other units."""
    values = values.dropna()
    if values.empty or std == 0:
        return None
    for low in (0, 1):
        # Only two codes, such as 0 and 1, give exactly this variance.
        if np.isclose(std**2, (mean - low) * (low + 1 - mean), rtol=1e-5, atol=0):
            if (others := values[~values.between(low, low + 1)]).empty:
                return None
            found = f"{place}: training had only {low} and {low + 1}, and {others.index[0]} has {others.iloc[0]:g}"
            return Finding(kind, found, "code it as in training")
    median, ratio = values.median(), MAX_RATIO * tolerance
    is_tight, is_varied = mean > MIN_TIGHTNESS * std, values.nunique() >= MIN_SAMPLES
    signs = (
        abs(median - mean) / std
        > tolerance * (1.5 + 4 / len(values)),  # a few samples lie further out by chance
        is_tight and median < mean / ratio,
        is_tight and (values > ratio * mean).mean() > MAX_STRAYS,
        is_varied and values.abs().max() < max(abs(mean), std) / ratio and values.std() < std / (2 * ratio),
        is_varied and (values - median).abs().median() > ratio * std,
    )
    if not any(signs):
        return None
    found = (
        f"{place} seems to be in other units than in training: it is typically {median:g} ({values.min():g} to "
        f"{values.max():g}), where training had a mean of {mean:.3g} and a standard deviation of {std:.3g}"
    )
    return Finding(
        kind, found, "convert it or, if the samples truly differ so, raise --tolerance (`tolerance`)"
    )


def _strays(values: pd.Series, mean: float, std: float, tolerance: float) -> pd.Index:
    """Return the samples whose value is far outside training's range."""
    is_larger = (values > MAX_RATIO * tolerance * mean) & (mean > MIN_TIGHTNESS * std)
    return values.index[(is_larger | ((values - mean).abs() > MAX_Z * std)) & (std > 0)]
