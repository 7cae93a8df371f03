"""What each of several matrices contributes."""

import pandas as pd

from priortab.analysis.modalities import MODEL, compare_modalities
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.comparison import primary_metric
from priortab.evaluation.fits import Fit
from priortab.stages.stage import Tables, stage


@stage(
    tables=["modalities"],
    inputs={
        "featureless": lambda job: job.fits(
            [name for name in ("naive", "covariates_only") if name in job.variants]
        ),
        "unit": lambda job: job.config.splits.unit,
        "by_batch": lambda job: job.config.splits.method == "by_batch",
    },
    when=lambda job: len(job.dataset_config.matrix_identifiers) > 1,
    progress=lambda job: "comparing the modalities",
    models=[MODEL],
    memory_mb=(2000, 12),
    minutes=(20, 0.5),
)
def weigh_modalities(
    cohort: Cohort,
    splits: list[Split],
    featureless: list[Fit],
    metrics: pd.DataFrame,
    unit: str,
    by_batch: bool,
) -> Tables:
    """Score each modality alone, and the others without it."""
    metric = primary_metric(metrics, cohort)
    return {"modalities": compare_modalities(cohort, splits, featureless, metric, unit, by_batch)}
