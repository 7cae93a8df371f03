"""The table of hazard ratios, as R's `coxph(ties = "breslow")` gives it, with `strata` and `cluster`."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from priortab.evaluation.decisions.intervals import Z
from priortab.evaluation.samples import centre_within, group_means

COLUMNS = ["term", "comparison", "adjusted", "rows", "events", "hazard_ratio", "low", "high", "p_value"]
SCORE = "risk score"
MAX_ERROR = 30.0  # of a log ratio per standard deviation; beyond it, the data put no bound on the ratio
# In cross-validation each of two patients trains the model that scores the other. Their chance agreement counts
# twice, so without a signal the score's log ratio varies twice as much as independent rows would make it.
CROSS_VALIDATION_VARIANCE = 2.0

Term = dict[tuple[str, str], np.ndarray]  # columns of a design, by `term` and `comparison`


class CoxTable:
    """Cox regressions on one set of rows, each fitted on those that have all its values.

    `rows` holds `observed`, `event` and `group`. Each `treatment` and `batch`, if it has those, gets a baseline
    hazard of its own.
    """

    def __init__(self, rows: pd.DataFrame, covariates: pd.DataFrame) -> None:
        self.target, self.group = rows[["observed", "event"]].to_numpy(float), pd.factorize(rows["group"])[0]
        self.treatment = pd.factorize(rows.get("treatment", np.zeros(len(rows))))[0]
        strata = rows.filter(["treatment", "batch"]).assign(everyone=0)
        self.stratum = strata.groupby(list(strata), dropna=False).ngroup().to_numpy()
        self.covariates = [
            _term(str(name), cells) for name, cells in covariates.items() if cells.nunique() > 1
        ]
        self.covariates_alone = [self._fit(term, adjusted=False) for term in self.covariates]

    def with_score(self, risk: np.ndarray, split: np.ndarray | None = None) -> pd.DataFrame:
        """Return the ratios of the risk and of each covariate, alone and then all together.

        `risk` must be the features' part of a model's score. One that holds the covariates is collinear with them,
        and both get ratios that mean nothing. `split` names each row's fit, if the risks are cross-validated.
        """
        if split is not None:
            # A fit's mean and spread of risks are highest where its test rows disagree with the others. Pooled
            # as they are, the risks of noise would seem to protect.
            risk = centre_within(risk, split * (self.treatment.max() + 1) + self.treatment)
            spread = np.sqrt(group_means(risk**2, split))[split]
            risk = risk / np.where(spread > 1e-6, spread, np.inf)
        within_strata = centre_within(risk, self.stratum)
        terms, parts = self.covariates, self.covariates_alone
        score_variance = 1.0 if split is None else CROSS_VALIDATION_VARIANCE
        if within_strata.std() > 1e-6:
            std = np.sqrt(within_strata @ within_strata / (len(risk) - self.stratum.max() - 1))
            terms = [{(SCORE, "per standard deviation"): within_strata / std}, *terms]
            parts = [self._fit(terms[0], False, score_variance), *parts]
        if len(terms) > 1:
            together = {key: values for term in terms for key, values in term.items()}
            parts = [*parts, self._fit(together, True, score_variance)]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=COLUMNS)

    def _fit(self, term: Term, adjusted: bool, score_variance: float = 1.0) -> pd.DataFrame:
        design, table = np.column_stack(list(term.values())), pd.DataFrame(list(term), columns=COLUMNS[:2])
        rows = np.isfinite(design).all(axis=1)
        log_ratio, error = cox(design[rows], self.target[rows], self.stratum[rows], self.group[rows])
        error[table["term"] == SCORE] *= np.sqrt(score_variance)
        table = table.assign(adjusted=adjusted, rows=rows.sum(), events=int(self.target[rows, 1].sum()))
        with np.errstate(over="ignore"):
            table[["hazard_ratio", "low", "high"]] = np.exp(log_ratio + np.outer([0, -Z, Z], error)).T
        return table.assign(p_value=2 * ndtr(-abs(log_ratio / error)))


def _term(name: str, column: pd.Series) -> Term:
    """Encode a number as it is, or each level against the commonest."""
    if pd.api.types.is_numeric_dtype(column):
        return {(name, "per unit"): column.to_numpy(float, na_value=np.nan)}
    labels = column.astype(str).where(column.notna())
    counts = labels.value_counts().sort_index()
    return {
        (name, f"{level} against {counts.idxmax()}"): np.where(labels.isna(), np.nan, labels == level)
        for level in counts.index.drop(counts.idxmax())
    }


def cox(
    design: np.ndarray, target: np.ndarray, stratum: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return log hazard ratios and their standard errors, the sandwich ones if groups repeat. NaN where unbounded."""
    from scipy.optimize import minimize
    from statsmodels.duration.hazard_regression import PHReg  # slow to import

    width = design.shape[1]
    if not target[:, 1].any():
        return np.full(width, np.nan), np.full(width, np.nan)
    std = np.where(np.ptp(design, axis=0) > 0, design.std(axis=0), 1)
    model = PHReg(target[:, 0], (design - design.mean(axis=0)) / std, target[:, 1], strata=stratum)
    # PHReg.fit fails as a whole where one level has no event, or two columns are collinear.
    optimum = minimize(
        lambda weights: -model.loglike(weights),
        np.zeros(width),
        jac=lambda weights: -model.score(weights),
        hess=lambda weights: -model.hessian(weights),
        method="trust-exact",
        tol=1e-5,
    )
    variance = np.linalg.inv(optimum.hess + 1e-9 * np.eye(width))
    errors = np.sqrt(np.abs(variance.diagonal()))
    is_bounded, groups = errors < MAX_ERROR, len(np.unique(group))
    if groups < len(group):
        totals = pd.DataFrame(model.score_residuals(optimum.x)).groupby(group).sum().to_numpy()
        errors = np.linalg.norm(totals @ variance, axis=0)
        is_bounded &= groups > width
    return np.where(is_bounded, optimum.x / std, np.nan), np.where(is_bounded, errors / std, np.nan)
