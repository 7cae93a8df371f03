"""Several responses of one sample to one treatment. How they combine depends on the task."""

import numpy as np
import pandas as pd

from priortab.config.outcomes import CohortConfig
from priortab.data.regression import TRANSFORMS, transformed
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import optional_column
from priortab.io.responses import KEYS

MAX_CONDITIONS = 20
MIN_EXPLAINED = 0.3  # of the differences between a sample's responses to one treatment
MIN_PAIRS = 20


def merge_replicates(
    responses: pd.DataFrame, config: CohortConfig, origin: str, account: ProcessingLog
) -> pd.DataFrame:
    """Average replicate values, on the scale that is predicted, and take classes' majority. Survival times stay."""
    target = optional_column(responses, config.target_columns[0])
    if target is not None and config.task_type.is_censored:
        return responses
    if target is not None:
        _refuse_conditions(responses, target, origin)
    merged, rule = responses.groupby(KEYS).mean(), "took the mean"
    if target is not None and config.task_type.has_classes:
        merged[target.name] = _majority(responses, str(target.name))
        rule = "took the majority, and a tie has no class"
    elif target is not None and config.transform in TRANSFORMS:
        logs = transformed(responses.set_index(KEYS)[target.name], config.transform, origin)
        merged[target.name] = TRANSFORMS[config.transform][1](logs.groupby(KEYS).mean())
        rule = "took the mean of their logarithms"
    account.note("responses", "merged", len(responses) - len(merged), f"replicates; {rule}")
    return merged.reset_index()


def _refuse_conditions(responses: pd.DataFrame, target: pd.Series, origin: str) -> None:
    """Refuse rows that are no replicates, as they go through a few doses or times that move the response."""
    pairs = responses.groupby(KEYS).ngroup()
    if not MIN_PAIRS <= pairs.nunique() <= len(pairs) / 1.5:
        return
    ranks = target.rank()
    residuals = ranks - ranks.groupby(pairs).transform("mean")
    for name, column in responses.drop(columns=[*KEYS, target.name]).items():
        levels = np.sort(column.dropna().unique())
        # Replicates are numbered 1, 2, 3, and a second outcome may be 0 or 1.
        if not 1 < len(levels) <= MAX_CONDITIONS or (levels[0] in (0, 1) and (np.diff(levels) == 1).all()):
            continue
        is_design = (column.groupby(pairs).nunique() > 1).mean() > 0.8
        explained = np.square(residuals.groupby(column).transform("mean")).sum()
        if is_design and explained > MIN_EXPLAINED * np.square(residuals).sum():
            values = listing(f"{level:g}" for level in levels)
            raise InputError(
                f'{origin}: "{target.name}" depends on "{name}" ({values}), so '
                "the rows of one sample and treatment are not replicates; give one summary of each, such as its "
                f'AUC, or put "{name}" in the treatment\'s name. If they are replicates, remove that column'
            )


def _majority(responses: pd.DataFrame, column: str) -> pd.Series:
    votes = responses.groupby([*KEYS, column]).size()
    leading = votes.index[votes == votes.groupby(KEYS).transform("max")].to_frame(index=False)
    return leading.drop_duplicates(KEYS, keep=False).set_index(KEYS)[column]
