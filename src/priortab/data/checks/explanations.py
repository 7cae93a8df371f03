"""Columns of the sample sheet that go with the outcome, so that a model could learn them in its place."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from priortab.data.arrays import indicator
from priortab.data.checks.linear import basis_of, explained_share, kernel_p_value
from priortab.data.checks.outcome import Outcome
from priortab.errors import listing
from priortab.findings import Finding
from priortab.io.columns import as_classes
from priortab.io.roles import has_role

MAX_CODED_LEVELS = 10  # more distinct numbers are measurements, unless the column is technical
MAX_LEVELS = 200
DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[ T].*)?|\d\d?[-/.]\d\d?[-/.]\d{4}|[A-Za-z]{3} \d\d?,? \d{4}"
MAX_UNITS = 600  # enough to show an effect that matters
MAX_TESTED_COLUMNS = 20
# The share of the outcome's variance that a column explains if it goes with it, closely or not, or settles it.
GOES_WITH, GOES_CLOSELY_WITH, NEARLY_SETTLES, SETTLES = 0.04, 0.15, 0.8, 0.99
LIKELY, CLEAR, CERTAIN = 0.05, 0.01, 0.001  # p-values
WEAKENING = 5  # how many times larger a signal's p-value must get within a column's levels


@dataclass(frozen=True)
class Association:
    """A column that goes with the outcome.

    known: (units,) whether the column has a value.
    design: (known units, columns) its levels, or a curve in its values.
    share: of the outcome's variance that it explains.
    """

    name: str
    is_technical: bool
    known: np.ndarray
    design: np.ndarray
    share: float
    p_value: float

    @property
    def measured(self) -> str:
        return f'The column "{self.name}" explains {self.share:.0%} of the outcome\'s variance'


class Units:
    """Independent observations: the mean of each patient's samples, or of those of each class."""

    def __init__(self, groups: np.ndarray, outcome: Outcome) -> None:
        number = np.unique(np.column_stack([groups, outcome.classes]), axis=0, return_inverse=True)[1].ravel()
        chosen = np.sort(np.random.default_rng(0).permutation(number.max() + 1)[:MAX_UNITS])
        self._members = indicator(number, number.max() + 1).T.tocsr()[chosen]
        self.outcome = self.means(outcome.values)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Average (samples, columns) over each unit's samples that have values; NaN if none has."""
        counts = self._members @ (~np.isnan(values[:, :1])).astype(float)
        return self._members @ np.nan_to_num(values).astype(float) / np.where(counts, counts, np.nan)


def find_explanations(
    samples: pd.DataFrame,
    profiles: np.ndarray,
    groups: np.ndarray,
    outcome: Outcome,
    batch: str | None,
    covariates: Collection[str],
) -> list[Finding]:
    """Ask of each column whether it goes with the outcome, and whether the signal survives within its levels.

    samples: the sheet, without the target. Like `profiles` and `groups`, it has a line for each sample.
    batch, covariates: the columns that the config names. The report has its own answer for covariates.
    """
    units = Units(groups, outcome)
    associations = []
    for name, column in samples.items():
        is_batch = name == batch
        # Another endpoint is a consequence of the outcome, and cannot have shaped the profiles.
        if not is_batch and has_role(name, "event", "time", "last_seen"):
            continue
        found = _association(str(name), column, is_batch, units)
        if found and (found.is_technical or name not in covariates):
            associations.append(found)
    if not associations:
        return []

    associations.sort(key=lambda linked: (not linked.is_technical, -linked.share))
    means = units.means(profiles)
    kernel = means @ means.T
    findings, related = [], []
    for association in associations[:MAX_TESTED_COLUMNS]:
        known = association.known
        if finding := _judge(association, kernel[np.ix_(known, known)], units.outcome[known], batch):
            findings.append(finding)
        elif association.share >= NEARLY_SETTLES and not association.is_technical:
            related.append(association.name)
    return [*findings, _related_columns(related)] if related else findings


def _association(name: str, column: pd.Series, is_batch: bool, units: Units) -> Association | None:
    """Measure how well a column predicts the outcome. Return None if it does so poorly."""
    if column.nunique() < 2:
        return None
    labels = as_classes(column)
    distinct = labels.dropna().unique()
    is_technical = (
        is_batch or has_role(name, "technical") or all(has_role(level, "technical") for level in distinct)
    )
    found = []
    for design in map(units.means, column_designs(labels, is_technical)):
        known = ~np.isnan(design[:, 0])
        if 2 * known.sum() < len(known):
            continue
        share, p_value = explained_share(units.outcome[known], basis_of(design[known]))
        if share >= GOES_WITH and p_value < LIKELY:
            found.append(Association(name, is_technical, known, design[known], share, p_value))
    return max(found, key=lambda association: association.share, default=None)


def column_designs(labels: pd.Series, is_technical: bool) -> list[np.ndarray]:
    """Code a column as levels, as a quantity, or both ways. A missing value gives a line of NaN."""
    count, numbers = labels.nunique(), pd.to_numeric(labels, errors="coerce")
    numbers = numbers.where(np.isfinite(numbers))
    is_quantity = numbers.nunique() > MAX_CODED_LEVELS and numbers.count() >= 0.8 * labels.count()
    designs = []
    if 1 < count <= min(labels.count() / 2, MAX_LEVELS) and (is_technical or not is_quantity):
        designs.append(pd.get_dummies(labels, dtype=float).where(labels.notna(), axis=0).to_numpy())
    if count > MAX_CODED_LEVELS and labels.dropna().str.fullmatch(DATE).all():
        dates = pd.to_datetime(labels, errors="coerce", format="mixed", utc=True)
        numbers = (dates - dates.min()).dt.total_seconds()
        is_quantity = numbers.nunique() > MAX_CODED_LEVELS
    # A serial number follows the outcome whenever a sheet is sorted by it.
    is_serial = count == len(labels) and is_quantity and numbers.sort_values().diff().median() == 1
    if is_quantity and not is_serial:
        ranks = numbers.rank(pct=True).to_numpy(float) - 0.5
        z_scores = ((numbers - numbers.mean()) / numbers.std()).to_numpy(float)
        designs.append(np.column_stack([ranks, ranks**2, z_scores]))
    return designs


def _judge(
    association: Association, kernel: np.ndarray, outcome: np.ndarray, batch: str | None
) -> Finding | None:
    """Return the finding that a column calls for, given what the features say of it and of the outcome."""
    name, design = association.name, association.design
    within_p_value = kernel_p_value(kernel, outcome, beyond=basis_of(design))
    keys = "" if name == batch else f"`batch: {name}` with "
    on_unseen_batches = keys + "`splits: {method: by_batch}` tests on unseen batches"
    if association.is_technical and association.share >= GOES_CLOSELY_WITH and association.p_value < CERTAIN:
        if within_p_value > CLEAR:
            measured = "and no signal was shown within its levels, so the two cannot be told apart"
            return Finding("batch", f"{association.measured}, {measured}", on_unseen_batches, [name])
        if name == batch:  # the report scores the declared batch alone, beside the models
            return None
        measured = "The signal holds within its levels, but it may flatter the score"
        return Finding("related_column", f"{association.measured}. {measured}", on_unseen_batches, [name])

    # The outcome may well have been defined from a grade, or from a column that settles it. The report has its own
    # test within the declared batch.
    if name == batch or has_role(name, "clinical_grade") or association.share >= SETTLES:
        return None
    overall_p_value = kernel_p_value(kernel, outcome)
    if overall_p_value > LIKELY or within_p_value <= max(CLEAR, WEAKENING * overall_p_value):
        return None
    # Little is left to test within the levels of any close correlate. It is only a rival if the features follow it
    # even among samples with the same outcome.
    if kernel_p_value(kernel, design, beyond=basis_of(outcome)) > CLEAR:
        return None
    return Finding(
        "other_explanation",
        f"{association.measured}. The features follow that column, and among samples that are alike in it they "
        "were not shown to follow the outcome",
        "if it records how samples were collected or processed, name it as `batch`, and otherwise under `covariates`",
        [name],
    )


def _related_columns(names: list[str]) -> Finding:
    quoted = listing((f'"{name}"' for name in names), 3)
    return Finding(
        "related_column",
        f"The outcome nearly follows from {quoted} in the sample sheet",
        "if that records how samples were collected or processed, the two cannot be told apart",
        names,
    )
