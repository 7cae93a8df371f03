"""Each reference's own score on an experiment's test rows, and how each model compares with it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from priortab.config.variants import Variant
from priortab.data.cohort import COVARIATE, Cohort
from priortab.data.profiles import Profiles, blocks, moments
from priortab.data.splits import Split
from priortab.evaluation.comparison import Evidence, compare
from priortab.evaluation.fits import Fit
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.intervals import Jackknife, batch_summariser
from priortab.evaluation.scoring import Scorer
from priortab.evaluation.verdicts import ComparisonSettings
from priortab.priors.references import Reference

OWN_COLUMNS = ["scored_by", "reference_score", "reference_low", "reference_high"]
PAIRED_COLUMNS = ["difference", "low", "high", "verdict", "gain_at_most", "negligible", "samples_needed"]
COLUMNS = ["reference", "model", "metric", *OWN_COLUMNS, "score", *PAIRED_COLUMNS]
# How a reference's own score is made.
WEIGHTS, RIDGE_ON_SCORE, RIDGE_ON_GENES = "its weights", "a ridge on its score", "a ridge on its genes"


def compare_with_references(
    cohort: Cohort,
    splits: list[Split],
    fits: list[Fit],
    references: Sequence[Reference],
    metric: str,
    settings: ComparisonSettings,
) -> pd.DataFrame:
    """Compare the models behind `fits` with each reference, on the same test rows. A difference is the model's lead."""
    reference_fits = [fit for reference in references for fit in own_fits(reference, cohort, splits)]
    evidence = Evidence.of(cohort, splits, settings.unit)
    metrics = Scorer(cohort, [*fits, *reference_fits]).metrics()
    jackknife = Jackknife.of(
        cohort, [*fits, *reference_fits], metric, evidence, settings.unit, settings.by_batch, settings.best
    )
    comparison = compare(metrics, [metric], evidence, batch_summariser([jackknife]))
    paired, lines = comparison.set_index(["model", "against"])[PAIRED_COLUMNS], []
    for reference in references:
        alone = [scored_by(reference, cohort), *jackknife.interval(reference.key)]
        for model in dict.fromkeys(fit.model for fit in fits):
            score = jackknife.interval(model)[0]
            lines.append([reference.name, model, metric, *alone, score, *paired.loc[model, reference.key]])
    return pd.DataFrame(lines, columns=COLUMNS)


def scored_by(reference: Reference, cohort: Cohort) -> str:
    """Say how a reference is scored. One sum of genes cannot tell many classes apart, or use the models' covariates."""
    if not reference.directed:
        return RIDGE_ON_GENES
    has_covariates = any(name.startswith(COVARIATE) for name in cohort.table)
    return RIDGE_ON_SCORE if has_covariates or len(cohort.classes) > 2 else WEIGHTS


def own_fits(reference: Reference, cohort: Cohort, splits: list[Split]) -> list[Fit]:
    """Score each split's test rows by a reference alone, as fits of a model that is named by its key."""
    assert cohort.matrix is not None
    columns, way = np.flatnonzero(reference.own_weights.any(axis=1)), scored_by(reference, cohort)
    if way == RIDGE_ON_GENES:
        narrowed = replace(cohort, matrix=cohort.matrix[:, columns], features=cohort.features.iloc[columns])
        return _ridge_fits(reference.key, narrowed, splits)
    scores = _weighted_sums(cohort, columns, reference.own_weights[columns])
    if way == RIDGE_ON_SCORE:
        features = pd.DataFrame(
            {"feature": np.arange(scores.shape[1]).astype(str), "gene": "", "modality": "score"}
        )
        return _ridge_fits(reference.key, replace(cohort, matrix=scores, features=features), splits)
    by_row = scores[cohort.table["position"], cohort.treatment].astype(float)
    return [_scaled_fit(reference.key, cohort, by_row, split) for split in splits]


def _weighted_sums(cohort: Cohort, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return (samples, columns of `weights`) sums of z-scores, each with a standard deviation of 1."""
    assert cohort.matrix is not None
    samples = np.arange(cohort.matrix.shape[0])
    mean, std = moments(cohort.matrix, samples)
    profiles = Profiles(cohort.matrix, columns, mean[columns], std[columns])
    sums = np.vstack([profiles[samples[block]] @ weights for block in blocks(len(samples), len(mean))])
    return sums / sums.std(axis=0).clip(min=1e-12)


def _scaled_fit(name: str, cohort: Cohort, score: np.ndarray, split: Split) -> Fit:
    """Add the score to the naive model's. The training rows set its scale, and never turn it round."""
    task, train, treatment = cohort.task, np.union1d(split.train, split.validation), cohort.treatment
    naive = task.naive_scores(cohort.target[train], treatment[train], max(len(cohort.treatments), 1))[
        treatment
    ]
    residuals, score = task.residuals(naive[train], cohort.target[train]), score - score[train].mean()
    slope = (
        np.mean(residuals[:, 0] * score[train])
        / task.mean_curvature(residuals)
        / max(score[train].var(), 1e-12)
    )
    test_scores = naive[split.test].astype(float)
    test_scores[:, -1] += max(slope, 1e-3 * residuals.std()) * score[split.test]
    return Fit(name, "none", split.number, 0, {"test_rows": split.test, "test_scores": test_scores})


def _ridge_fits(name: str, cohort: Cohort, splits: list[Split]) -> list[Fit]:
    fitter = Fitter(cohort, name, Variant(model="ridge"), progress=lambda text: None)
    return [fit for split in splits for fit in fitter.fit_split(split)]
