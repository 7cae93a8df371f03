"""A linear model as one table, which holds every number that a prediction takes."""

import numpy as np
import pandas as pd

from priortab.prediction.export.terms import MatrixTerms, Terms

LEADING, TRAILING = (
    ["term", "name", "level", "modality"],
    ["mean", "std", "reference", "fill", "quantified", "value"],
)


def coefficient_table(terms: Terms) -> pd.DataFrame:
    """Tabulate the intercept, covariates and features, and then the constants. Empty columns are left out."""
    parts = [
        side_table(terms),
        *(feature_table(terms, matrix) for matrix in terms.matrices),
        _constants(terms),
    ]
    table = pd.concat([part.dropna(axis=1, how="all") for part in parts if len(part)], ignore_index=True)
    table = table[[name for name in (*LEADING, *weight_headings(terms), *TRAILING) if name in table]]
    return table.fillna(dict.fromkeys(LEADING, ""))


def weight_headings(terms: Terms) -> list[str]:
    """Return a distinct heading for each score's weights. Names that hold "_" could make two alike."""
    headings = terms.weight_columns
    if len(set(headings)) == len(headings):
        return headings
    return [f"{heading}_{number}" for number, heading in enumerate(headings, 1)]


def side_table(terms: Terms) -> pd.DataFrame:
    """Tabulate the intercept, and then each term of each covariate."""
    rows = [("intercept", "(intercept)", None, np.nan, np.nan)]
    rows += [
        ("covariate", covariate.name, level or None, mean, covariate.std)  # type: ignore[misc]
        for covariate in terms.covariates
        for level, mean in zip(covariate.term_levels, covariate.mean, strict=True)
    ]
    weights = np.vstack([terms.intercept, terms.covariate_weights])
    table = pd.DataFrame(rows, columns=["term", "name", "level", "mean", "std"])
    return table.join(pd.DataFrame(weights, columns=weight_headings(terms)))


def feature_table(terms: Terms, matrix: MatrixTerms) -> pd.DataFrame:
    """Tabulate one matrix's features, with their weights."""
    table = matrix.features.join(pd.DataFrame(matrix.weights, columns=weight_headings(terms)))
    return table.assign(
        term=np.where(table.index < len(matrix.weights), "feature", "reference"), modality=matrix.name
    )


def _constants(terms: Terms) -> pd.DataFrame:
    """Tabulate the numbers that are no weights: those of the normalisation, and of the decisions."""
    rows: list[dict[str, object]] = []
    for matrix in terms.matrices:
        if matrix.method == "tmm":
            rows.append({"term": "tmm_centre", "modality": matrix.name, "value": matrix.centre})
        if matrix.filler is not None:
            rows.append({"term": "missing_code", "modality": matrix.name, "value": matrix.filler})
    for covariate in terms.covariates:
        for position, level in enumerate(covariate.levels if covariate.is_ordered else []):
            rows.append({"term": "ordered_level", "name": covariate.name, "level": level, "value": position})
    for name, cutoff in zip(terms.task.classes, terms.cutoffs, strict=True):
        rows.append({"term": "cutoff", "name": name, "value": cutoff})
    if baseline := terms.rule.baseline:
        rows += [
            {"term": "horizon", "value": baseline.horizon},
            {"term": "mean_risk", "value": baseline.centre},
        ]
        for time, hazard in zip(baseline.times, baseline.hazard, strict=True):
            rows.append({"term": "baseline_hazard", "level": f"{time:.9g}", "value": hazard})
    if potency := terms.rule.potency:
        for name, typical, std in zip(terms.treatments, potency.typical, potency.std, strict=True):
            rows.append({"term": "treatment", "name": name, "mean": typical, "std": std})
    return pd.DataFrame(rows)
