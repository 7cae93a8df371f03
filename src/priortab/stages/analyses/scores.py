"""How well each model predicts held-out rows, and the verdicts that follow."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from priortab.config.decisions import DecisionsConfig
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.evaluation.decisions.tables import decision_tables
from priortab.evaluation.fits import Fit
from priortab.evaluation.scoring import Scorer, settings_table
from priortab.evaluation.verdicts import ComparisonSettings, judge
from priortab.models import specs
from priortab.models.registry import MODELS
from priortab.priors.prior import PriorArrays
from priortab.stages.plan import Job
from priortab.stages.stage import Outputs, Tables, stage
from priortab.stages.values import Call


@stage(
    tables=[
        *("metrics", "predictions", "treatments", "treatment_verdicts", "settings", "cohort_calibration"),
        *("calls", "survival", "hazard_ratios", "picks", "selective_treatments", "mistakes"),
    ],
    inputs={
        "decisions": lambda job: job.decisions.model_copy(update={"lower_is_better": job.lower_is_better}),
        "ranks_only": lambda job: [
            name for name, variant in job.variants.items() if MODELS[variant.model].ranks_only
        ],
    },
    memory_mb=(1500, 20),
    minutes=(10, 0.1),
)
def score(
    cohort: Cohort, fits: list[Fit], splits: list[Split], decisions: DecisionsConfig, ranks_only: list[str]
) -> Tables:
    """List every held-out prediction, score each split, and measure the decisions that follow."""
    scorer, maker = Scorer(cohort, fits), RuleMaker(cohort, decisions)
    train = {split.number: np.union1d(split.train, split.validation) for split in splits}
    rules = [maker.of_fit(fit, train[fit.split], fits, fit.model not in ranks_only) for fit in fits]
    predictions = scorer.predictions(decisions.lower_is_better, rules)
    tables = {"metrics": scorer.metrics(), "predictions": predictions, "treatments": scorer.treatments()}
    tables["settings"] = settings_table(fits)
    return tables | decision_tables(cohort, maker, fits, rules, predictions)


def comparison_settings(job: Job) -> ComparisonSettings:
    return ComparisonSettings(
        best=specs.headline_model(job.candidates),
        candidates=job.candidates,
        without_prior=specs.without_prior(job.variants),
        unit=job.config.splits.unit,
        by_batch=job.config.splits.method == "by_batch",
        has_cohorts=len(job.config.datasets) > 1,
    )


def _judged_priors(job: Job) -> dict[str, Call]:
    """Return the prior of each model that is also fitted with none."""
    return {name: job.at(variant=name, repeat="0").prior_arrays for name in specs.without_prior(job.variants)}


@stage(
    tables=[
        *("comparison", "intervals", "signal", "priors", "learning_curve"),
        *("cohorts", "heterogeneity", "cross_cohort"),
    ],
    outputs=["summary"],
    inputs={"settings": comparison_settings, "prior_arrays": _judged_priors},
    memory_mb=(1500, 20),
    minutes=(10, 0.1),
)
def compare(
    cohort: Cohort,
    splits: list[Split],
    fits: list[Fit],
    metrics: pd.DataFrame,
    settings: ComparisonSettings,
    prior_arrays: Mapping[str, PriorArrays],
) -> Outputs:
    """Test for signal, and judge each model against the others and against its controls."""
    tables, summary = judge(cohort, splits, fits, metrics, settings, prior_arrays.__getitem__)
    return {**tables, "summary": summary}
