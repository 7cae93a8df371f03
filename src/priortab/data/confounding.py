"""Columns of the sample sheet that go with the outcome so closely that a model could learn them in its place."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from priortab.io.columns import as_classes

TECHNICAL = re.compile(
    r"batch|plate|lane|flow.?cell|chip|slide|array|sentrix|platform|instrument|machine|scanner|sequencer|protocol|"
    r"librar|operator|technician|hospital|institut|cent(er|re)|cohort|dataset|series|"
    r"(^|[\W_])(run|site|lab|kit|lot|study|source|date|tss|pool|plex)s?(\d|[\W_]|$)",
    re.IGNORECASE,
)
DATE = r"\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
# Serial values that grade a disease, unlike B1 and B2.
CLINICAL = re.compile(r"stage|grade|^[cpy]?[tnmg]$|ecog|score|class|type|group|risk", re.IGNORECASE)
MAX_P_VALUE = 1e-3
# The share of the outcome's variance that a batch, or any other column, must explain.
MIN_FOR_BATCH, MIN_FOR_OTHER = 0.15, 0.8


def find_confounders(
    samples: pd.DataFrame, table: pd.DataFrame, task: str, batch: str | None, used: Collection[str]
) -> dict[str, bool]:
    """For each column that predicts the outcome, strongest first: whether it looks like a batch.

    `table` is a Cohort's. The `used` columns, such as the target, are passed over.
    """
    residuals = _residuals(table, task).groupby(table["sample"]).mean()
    group = table.groupby("sample")["group"].first()
    found = {}
    for name in samples.columns.difference(list(used), sort=False):
        if not 1 < samples[name].nunique() <= len(samples) / 2:
            continue
        levels = as_classes(samples[name]).reindex(residuals.index)
        # A patient's samples are one piece of evidence for each level that they have.
        means = residuals.groupby([levels, group]).mean()
        is_batch = name == batch or _looks_technical(name, levels.dropna().drop_duplicates())
        share, p_value = _explained(means, means.index.get_level_values(0))
        if p_value < MAX_P_VALUE and share >= (MIN_FOR_BATCH if is_batch else MIN_FOR_OTHER):
            found[name] = share, is_batch
    return {name: found[name][1] for name in sorted(found, key=lambda name: -found[name][0])}


def _looks_technical(name: str, levels: pd.Series) -> bool:
    """By its heading, or by values that are dates, name a batch, or count up after one prefix."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    if TECHNICAL.search(spaced) or levels.str.fullmatch(DATE).all() or all(map(TECHNICAL.search, levels)):
        return True
    prefixes = levels.str.extract(r"^(\D+)\d+$", expand=False)
    is_serial = bool(prefixes.notna().all()) and prefixes.nunique() == 1
    return is_serial and not CLINICAL.search(name) and not CLINICAL.search(prefixes.iloc[0])


def _residuals(table: pd.DataFrame, task: str) -> pd.DataFrame:
    """(rows, outputs): class indicators, ranks or martingale residuals, less their treatment's mean."""
    target = table["target"]
    if task == "classification":
        values = pd.get_dummies(target, dtype=float)
    elif task == "regression":
        values = target.rank().to_frame()
    else:
        at_time = table.groupby("target")["event"].agg(["sum", "size"])
        hazard = (at_time["sum"] / at_time["size"][::-1].cumsum()).sort_index().cumsum()
        values = (table["event"] - target.map(hazard)).to_frame()
    return values - values.groupby(table.get("treatment", np.zeros(len(table)))).transform("mean")


def _explained(values: pd.DataFrame, levels: pd.Index) -> tuple[float, float]:
    """The adjusted R² of a one-way analysis of variance, and its p-value."""
    between, within = levels.nunique() - 1, len(levels) - levels.nunique()
    total = np.square(values - values.mean()).to_numpy().sum()
    if between < 1 or within < 1 or total == 0:
        return 0.0, 1.0
    left = np.square(values - values.groupby(levels).transform("mean")).to_numpy().sum() + 1e-12 * total
    ratio = (total - left) / between / (left / within)
    return 1 - left / within / (total / (len(levels) - 1)), float(fdtrc(between, within, max(ratio, 0)))
