"""Hazard ratios by Cox regression, as R's `coxph(ties = "breslow")` gives them, with `strata` and `cluster`.

scikit-survival gives no standard errors, and importing statsmodels would double the time of a prediction.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from priortab.evaluation.decisions.intervals import Z

COLUMNS = ["term", "comparison", "adjusted", "rows", "events", "hazard_ratio", "low", "high", "p_value"]
SCORE = "risk score"
MAX_STEPS = 40
MAX_ERROR = 30.0  # of a log ratio per standard deviation; beyond it, the data put no bound on the ratio


def hazard_ratios(table: pd.DataFrame, covariates: pd.DataFrame, centred_by: list[str]) -> pd.DataFrame:
    """Of the risk and each covariate alone, then all together, each on the rows that have its values.

    `table` holds `predicted`, `observed`, `event`, `group` and, in a screen, `treatment`, which gets a baseline of
    its own. Risks are centred within those of the columns `centred_by` that it has.
    """
    risk = table["predicted"].to_numpy(float)
    if keys := [name for name in centred_by if name in table]:
        risk = risk - table.groupby(keys)["predicted"].transform("mean").to_numpy()
    terms = [_columns(str(name), column) for name, column in covariates.items()]
    if risk.std() > 1e-6:
        terms.insert(0, {(SCORE, "per standard deviation"): risk / risk.std(ddof=1)})
    models = [(False, term) for term in terms if term]
    if len(models) > 1:
        models.append((True, {key: values for term in terms for key, values in term.items()}))
    target, group = table[["observed", "event"]].to_numpy(float), pd.factorize(table["group"])[0]
    stratum = pd.factorize(table["treatment"])[0] if "treatment" in table else np.zeros(len(table), int)
    lines = []
    for adjusted, columns in models:
        design = np.column_stack(list(columns.values()))
        rows = np.isfinite(design).all(axis=1)
        logs, errors = cox(design[rows], target[rows], stratum[rows], group[rows])
        with np.errstate(over="ignore"):
            ratios = np.exp(logs[:, None] + Z * np.outer(errors, [0, -1, 1]))
        lines += [
            (*key, adjusted, rows.sum(), int(target[rows, 1].sum()), *ratio, p_value)
            for key, ratio, p_value in zip(columns, ratios, 2 * ndtr(-abs(logs / errors)), strict=True)
        ]
    return pd.DataFrame(lines, columns=COLUMNS)


def _columns(name: str, column: pd.Series) -> dict[tuple[str, str], np.ndarray]:
    """A number as it is, or each level against the commonest. None for a covariate with one value."""
    if column.nunique() < 2:
        return {}
    if pd.api.types.is_numeric_dtype(column):
        return {(name, "per unit"): column.to_numpy(float, na_value=np.nan)}
    counts = column.dropna().astype(str).value_counts().sort_index()
    return {
        (name, f"{level} against {counts.idxmax()}"): np.where(
            column.isna(), np.nan, column.astype(str) == level
        )
        for level in counts.index.drop(counts.idxmax())
    }


def cox(
    design: np.ndarray, target: np.ndarray, stratum: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Log hazard ratios and their standard errors: the sandwich ones if groups repeat. NaN where unbounded."""
    width = design.shape[1]
    if not target[:, 1].any():
        return np.full(width, np.nan), np.full(width, np.nan)
    std = np.where(np.ptp(design, axis=0) > 0, design.std(axis=0), 1)
    design, weights = (design - design.mean(axis=0)) / std, np.zeros(width)
    strata = [np.flatnonzero(stratum == each) for each in np.unique(stratum)]

    def terms(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        logs, residuals, information = zip(
            *(_terms(design[rows], target[rows], weights) for rows in strata), strict=True
        )
        return sum(logs), np.vstack(residuals), np.linalg.inv(sum(information) + 1e-9 * np.eye(width))

    (likelihood, residuals, variance), length = terms(weights), 1.0
    for _ in range(MAX_STEPS):
        gradient = residuals.sum(axis=0)
        if gradient @ variance @ gradient < 1e-12:
            break
        moved = weights + length * variance @ gradient
        if (tried := terms(moved))[0] >= likelihood - 1e-10:
            weights, (likelihood, residuals, variance), length = moved, tried, 1.0
        else:
            length /= 2
    errors = np.sqrt(np.abs(variance.diagonal()))
    is_bounded, groups = errors < MAX_ERROR, len(np.unique(group))
    if groups < len(group):
        totals = pd.DataFrame(residuals).groupby(group[np.concatenate(strata)]).sum().to_numpy()
        errors = np.linalg.norm(totals @ variance, axis=0)
        is_bounded &= groups > width
    return np.where(is_bounded, weights / std, np.nan), np.where(is_bounded, errors / std, np.nan)


def _terms(
    design: np.ndarray, target: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """One stratum's log partial likelihood, each row's share of its gradient, and its information."""
    time, event = np.unique(target[:, 0], return_inverse=True)[1], target[:, 1]
    risk = design @ weights
    risk = np.maximum(risk - risk.max(), -300)
    hazard = np.exp(risk)[:, None]
    sums = np.zeros((time.max() + 1, 1 + design.shape[1]))
    np.add.at(sums, time, hazard * np.column_stack([np.ones(len(time)), design]))
    sums = np.cumsum(sums[::-1], axis=0)[::-1]
    at_risk, means, events = sums[:, :1], sums[:, 1:] / sums[:, :1], np.bincount(time, event)[:, None]
    expected = hazard * np.cumsum(events / at_risk, axis=0)[time]
    compared = hazard * np.cumsum(events / at_risk * means, axis=0)[time]
    residuals = event[:, None] * (design - means[time]) - (expected * design - compared)
    information = design.T @ (expected * design) - means.T @ (events * means)
    return float(event @ (risk - np.log(at_risk[time, 0]))), residuals, information
