"""The samples' principal components, and the columns of the sheet that go with each."""

import numpy as np
import pandas as pd

from priortab.data.checks.batches import column_bases, some_rows
from priortab.data.checks.likeness import variable_profiles
from priortab.data.checks.linear import explained_share
from priortab.data.cohort import Cohort
from priortab.io.columns import as_classes, is_numeric
from priortab.io.roles import has_role
from priortab.models.solver import principal_axes

COMPONENTS = 5
# Among the columns of the sheet, the name of the outcome, and what starts that of a measure of quality.
OUTCOME, MEASURED = "(outcome)", "(measured) "
MAX_DISTINCT = 0.9  # text with more distinct values than this share of the samples names them


def samples_of(cohort: Cohort) -> pd.Index:
    """Return the samples' names, in the order of the matrix."""
    return pd.Index(cohort.table.groupby("position")["sample"].first())


def outcome_counts(cohort: Cohort) -> pd.DataFrame:
    """Count the rows of each class, or those with and without an event. A value has no such counts."""
    labels = _labels(cohort)
    counts = pd.Series([], dtype=int) if labels is None else labels.value_counts(sort=False)
    return counts.rename_axis("outcome").rename("rows").reset_index().astype({"outcome": object})


def annotate(cohort: Cohort, sheet: pd.DataFrame) -> pd.DataFrame:
    """Return the outcome and the sheet's columns that samples can be compared by, as `sample column level`."""
    useful = {
        name: as_classes(column)
        for name, column in sheet.items()
        if column.nunique() > 1 and (column.nunique() <= MAX_DISTINCT * len(column) or is_numeric(column))
    }
    table = pd.DataFrame({OUTCOME: _sample_outcomes(cohort), **useful}, samples_of(cohort))
    levels = table.rename_axis(index="sample", columns="column").T.stack(future_stack=True).dropna()
    return levels.rename("level").reset_index()[["sample", "column", "level"]]


def wide(annotations: pd.DataFrame) -> pd.DataFrame:
    """Lay out what `annotate` returns as samples by columns."""
    table = annotations.pivot(index="sample", columns="column", values="level")
    return table[annotations["column"].unique()].astype(object)


def principal_components(cohort: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each sample's place on each modality's first components, and the components' shares of variance.

    They are those of the z-scores of the most variable features. A modality needs two components to be listed.
    """
    assert cohort.matrix is not None
    names, places, shares = [f"PC{number + 1}" for number in range(COMPONENTS)], [], []
    for modality, columns in cohort.features.groupby("modality", sort=False).indices.items():
        profiles = variable_profiles(cohort.matrix[:, columns[0] : columns[-1] + 1])
        if (count := min(COMPONENTS, len(profiles) - 1, profiles.shape[1])) < 2:
            continue
        scores, variances = _leading_components(profiles, count)
        frame = pd.DataFrame(scores.round(3), columns=names[:count])
        places.append(frame.assign(sample=samples_of(cohort), modality=modality))
        shares += [(modality, *pair) for pair in zip(names, variances.tolist(), strict=False)]
    table = pd.concat(places, ignore_index=True) if places else pd.DataFrame()
    explained = pd.DataFrame(shares, columns=["modality", "component", "variance"])
    return table.reindex(columns=["sample", "modality", *names]), explained


def _leading_components(profiles: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (samples, count) scores and their shares of the variance. Each axis's largest loading is positive."""
    profiles = profiles - profiles.mean(axis=0)
    axes = principal_axes(profiles)[:, :count]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    scores = np.pad((profiles @ axes).astype(float), ((0, 0), (0, count - axes.shape[1])))
    return scores, np.square(scores).sum(axis=0) / (np.square(profiles).sum(dtype=float) or 1)


def component_associations(sample_map: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    """Measure how much of each component each column explains, as an adjusted R² with its F-test's p-value.

    Both tables list the samples in the same order.
    """
    lines, chosen = [], some_rows(len(columns))
    maps = {
        name: rows.iloc[chosen].filter(regex=r"^PC").dropna(axis=1)
        for name, rows in sample_map.groupby("modality", sort=False)
    }
    for name, column in columns.iloc[chosen].items():
        if not (bases := list(column_bases(column, has_role(name, "technical")))):
            continue
        for modality, components in maps.items():
            for component, scores in components.items():
                share, p_value = max(
                    explained_share(scores.to_numpy()[known, None], basis) for known, basis in bases
                )
                lines.append((modality, component, name, max(share, 0), p_value))
    return pd.DataFrame(lines, columns=["modality", "component", "column", "r_squared", "p_value"])


def _labels(cohort: Cohort) -> pd.Series | None:
    """Name each row's class, or say whether it had the event."""
    if cohort.task.is_continuous:
        return None
    column, names = (
        ("event", ("censored", "event")) if cohort.task.is_censored else ("target", cohort.classes)
    )
    return pd.Series(pd.Categorical.from_codes(cohort.table[column].astype(int), names), cohort.table.index)


def _sample_outcomes(cohort: Cohort) -> pd.Series:
    """Give each sample one outcome. In a screen, that is its mean response relative to each treatment's mean."""
    table = cohort.table
    if cohort.treatments and len(cohort.classes) <= 2:
        values = table["event" if cohort.task.is_censored else "target"].astype(float)
        values -= values.groupby(table["treatment"]).transform("mean")
    elif (labels := _labels(cohort)) is not None:
        counts = table.assign(label=labels.astype(object)).groupby(["sample", "label"]).size()
        return counts.sort_values(kind="stable").reset_index("label")["label"].groupby("sample").last()
    else:
        values = table["target"]
    return values.groupby(table["sample"]).mean().map(lambda value: f"{np.round(value, 12):.6g}")
