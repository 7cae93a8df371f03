"""Which modality matters: how well each predicts alone, and what it adds to the others."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.data.profiles import blocks, dense
from priortab.data.splits import Split
from priortab.evaluation.comparison import Evidence, compare
from priortab.evaluation.fits import Fit
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.intervals import Jackknife
from priortab.evaluation.scoring import Scorer

MODEL = "joint"  # with no priors, which some modalities lack, so that each is judged by its values
FROM_COMPARISON = ["difference", "low", "high", "verdict", "negligible"]


def compare_modalities(
    cohort: Cohort, splits: list[Split], featureless: list[Fit], metric: str, unit: str, by_batch: bool
) -> pd.DataFrame:
    """Refit on subsets of the modalities, and give each modality two paired comparisons.

    `alone` sets it against the `featureless` fits, naive or of the covariates. `added` sets all modalities
    against all but this one. Any covariates are on both sides of both.
    """
    everything, nothing = frozenset(cohort.features["modality"]), frozenset[str]()
    pairs = {}
    for modality in cohort.modalities:
        pairs[modality, "alone"] = frozenset([modality]), nothing
        pairs[modality, "added"] = everything, everything - {modality}
    subsets = dict.fromkeys(subset for pair in pairs.values() for subset in pair if subset)
    names = {subset: f"subset_{number}" for number, subset in enumerate(subsets)}
    fits = [fit for subset, name in names.items() for fit in _refit(cohort, subset, name, splits, unit)]
    names[nothing] = (
        "covariates_only" if any(fit.model == "covariates_only" for fit in featureless) else "naive"
    )
    fits += featureless

    evidence = Evidence.of(cohort, splits, unit)
    jackknife = Jackknife.of(cohort, fits, metric, evidence, unit, by_batch, names[everything])
    # As among the models, batches or cohorts that were held out are summarised with random effects.
    summarise = (lambda _, model, against: jackknife.difference(model, against)) if by_batch else None
    comparison = compare(Scorer(cohort, fits).metrics(), [metric], evidence, summarise)
    comparison, means = (
        comparison.set_index(["model", "against"]),
        jackknife.table().set_index("model")["score"],
    )
    lines = [
        {"modality": modality, **_size(cohort, modality), "comparison": kind, "metric": metric}
        | {"score": means[names[with_it]], "without": means[names[without]]}
        | dict(comparison.loc[(names[with_it], names[without]), FROM_COMPARISON])
        for (modality, kind), (with_it, without) in pairs.items()
    ]
    return pd.DataFrame(lines)


def _refit(
    cohort: Cohort, modalities: frozenset[str], name: str, splits: list[Split], unit: str
) -> list[Fit]:
    """Fit each split on these modalities alone, and score its test rows."""
    assert cohort.matrix is not None
    columns = np.flatnonzero(cohort.features["modality"].isin(modalities))
    if len(columns) < len(cohort.features):
        cohort = replace(cohort, matrix=cohort.matrix[:, columns], features=cohort.features.iloc[columns])
    fitter = Fitter(cohort, name, Variant(model=MODEL), new_treatments=unit == "treatments", memory_gb=np.inf)
    fits = []
    for split in splits:
        scores = fitter.train(fitter.recipe(split, 0), split).predictor.scores(fitter.rows.take(split.test))
        fits.append(Fit(name, "none", split.number, 0, {"test_rows": split.test, "test_scores": scores}))
    return fits


def _size(cohort: Cohort, modality: str) -> dict[str, int]:
    """Count a modality's features, and the samples that have any value in it."""
    assert cohort.matrix is not None
    columns = cohort.modalities[modality]
    parts = (dense(cohort.matrix[block][:, columns]) for block in blocks(*cohort.matrix.shape))
    samples = sum(int(np.isfinite(part).any(axis=1).sum()) for part in parts)
    return {"features": columns.stop - columns.start, "samples": samples}
