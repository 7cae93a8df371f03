"""Whether the models beat what is already published."""

import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.comparison import primary_metric
from priortab.evaluation.fits import Fit
from priortab.evaluation.published import compare_with_references
from priortab.evaluation.verdicts import ComparisonSettings
from priortab.prediction.references import AlignedReference
from priortab.stages.analyses.scores import comparison_settings
from priortab.stages.plan import Job
from priortab.stages.stage import Tables, stage


def _compared_models(job: Job) -> list[str]:
    """List the candidates, and for each that learns from references, its fit to the cohort alone."""
    alone = [f"{name}_cohort_alone" for name in job.candidates]
    return [*job.candidates, *(name for name in alone if name in job.variants)]


@stage(
    tables=["published"],
    inputs={"models": _compared_models, "settings": comparison_settings},
    when=lambda job: bool(job.config.references and job.candidates),
    models=["ridge"],
    memory_mb=(1500, 20),
    minutes=(10, 0.1),
)
def compare_published(
    cohort: Cohort,
    splits: list[Split],
    fits: list[Fit],
    metrics: pd.DataFrame,
    references: list[AlignedReference],
    models: list[str],
    settings: ComparisonSettings,
) -> Tables:
    """Score each reference alone on the same test rows, and compare every model with it."""
    compared = [fit for fit in fits if fit.model in models and fit.prior != "shuffled"]
    effects = [aligned.reference for aligned in references]
    metric = primary_metric(metrics, cohort)
    return {"published": compare_with_references(cohort, splits, compared, effects, metric, settings)}
