"""How much of the variance between samples goes with a column of the sheet, such as a batch."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from priortab.data.checks.explanations import column_designs
from priortab.data.checks.linear import basis_of, explained_share
from priortab.data.checks.outcome import Outcome
from priortab.findings import Finding
from priortab.io.columns import as_classes
from priortab.io.roles import has_role

LARGE_SHIFT, MAX_P_VALUE = 0.1, 0.05
MAX_SAMPLES = 1000  # enough to show a large shift


def some_rows(count: int) -> np.ndarray:
    """Choose at most MAX_SAMPLES rows, always the same ones."""
    return np.sort(np.random.default_rng(0).permutation(count)[:MAX_SAMPLES])


def column_bases(column: pd.Series, is_technical: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, for each way to read a column, which rows have a value and an orthonormal basis for those rows."""
    for design in column_designs(as_classes(column), is_technical):
        known = ~np.isnan(design[:, 0])
        if 2 * known.sum() >= len(known):
            yield known, basis_of(design[known])


def batch_shift(
    sheet: pd.DataFrame, profiles: np.ndarray, outcome: Outcome, batch: str | None
) -> Finding | None:
    """Report the technical columns that explain much of the features' variance, beyond what the outcome does."""
    names = [name for name in sheet if name == batch or has_role(name, "technical")]
    if not names:
        return None
    rows = some_rows(len(sheet))
    shares: dict[str, float] = {}
    for name in names:
        for known, basis in column_bases(sheet[name].iloc[rows], is_technical=True):
            beyond_outcome = basis_of(basis, beyond=basis_of(outcome.values[rows][known]))
            share, p_value = explained_share(profiles[rows][known], beyond_outcome)
            if share >= max(LARGE_SHIFT, shares.get(name, 0)) and p_value < MAX_P_VALUE:
                shares[name] = share
    if not shares:
        return None
    name = max(shares, key=shares.__getitem__)
    keys = "" if name == batch else f"`batch: {name}` with "
    return Finding(
        "batch_shift",
        f'there is a large batch effect: "{name}" explains {shares[name]:.0%} of the variance between samples',
        keys + "`splits: {method: by_batch}` tests on unseen batches",
        [name],
    )
