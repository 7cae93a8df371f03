"""Several responses of one sample to one treatment. How they combine depends on the task."""

import pandas as pd

from priortab.config.outcomes import CohortConfig
from priortab.data.regression import TRANSFORMS, transformed
from priortab.io.account import Account
from priortab.io.columns import optional_column
from priortab.io.responses import KEYS


def merge_replicates(
    responses: pd.DataFrame, config: CohortConfig, origin: str, account: Account
) -> pd.DataFrame:
    """Values take their mean, on the scale that is predicted, and classes their majority. Survival times stay."""
    target = optional_column(responses, config.target_columns[0])
    if target is not None and config.task == "survival":
        return responses
    merged, rule = responses.groupby(KEYS).mean(), "took the mean"
    if target is not None and config.task == "classification":
        merged[target.name] = _majority(responses, str(target.name))
        rule = "took the majority, and a tie has no class"
    elif target is not None and config.transform in TRANSFORMS:
        logs = transformed(responses.set_index(KEYS)[target.name], config.transform, origin)
        merged[target.name] = TRANSFORMS[config.transform][1](logs.groupby(KEYS).mean())
        rule = "took the mean of their logarithms"
    account.note("responses", "merged", len(responses) - len(merged), f"replicates; {rule}")
    return merged.reset_index()


def _majority(responses: pd.DataFrame, column: str) -> pd.Series:
    votes = responses.groupby([*KEYS, column]).size()
    leading = votes.index[votes == votes.groupby(KEYS).transform("max")].to_frame(index=False)
    return leading.drop_duplicates(KEYS, keep=False).set_index(KEYS)[column]
