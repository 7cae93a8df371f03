"""The methods' sentences on several cohorts, and on the summary of held-out cohorts or batches."""

from collections.abc import Iterator

from priortab.evaluation.intervals import DEPENDENCE
from priortab.report import words
from priortab.report.methods.citations import Citations
from priortab.report.results import Experiment


def harmonisation(experiment: Experiment) -> Iterator[str]:
    """Yield how the cohorts were joined."""
    noun = words.feature_noun(experiment)
    own = "baseline hazard" if experiment.task.is_censored else "intercept"
    yield (
        f"each {noun} was standardised within each cohort, without the outcome, and one that a cohort lacked was "
        f"held at the mean there; in training, each cohort had its own {own}, which the predictions leave out"
    )


def random_effects(experiment: Experiment, cite: Citations) -> Iterator[str]:
    """Yield how the scores of held-out cohorts or batches were summarised and compared."""
    noun = experiment.batch_noun
    yield (
        f"each {noun}'s 95% interval is from a jackknife over its {words.held_out_unit(experiment)}s; for the summary, "
        f"these variances were pooled and scaled to each {noun}'s size, and the reported model's random-effects "
        f"weights{cite('random_effects')} were used for all models"
    )
    yield (
        f"95% intervals for the summary, for a new {noun} and for paired differences between models were averaged "
        f"over the posterior of the between-{noun} variance under DuMouchel's prior, with the sampling variance "
        f"multiplied by {DEPENDENCE} for shared training rows, and were not adjusted for multiple comparisons; "
        "heterogeneity was described by I², τ and Cochran's Q"
    )


def comparisons(experiment: Experiment) -> Iterator[str]:
    """Yield how the cohorts were compared with each other."""
    if len(experiment.table("cross_cohort")):
        yield "a ridge regression was also trained on each cohort alone, and tested on each other one"
    if len(experiment.best_rows("cohort_calibration")):
        yield "calibration was assessed within each cohort"


def replication(experiment: Experiment) -> str:
    """Return how the genes of several cohorts were ordered."""
    return (
        "the statistic was computed in each cohort that measured the "
        f"{words.feature_noun(experiment)}, and the order is by the mean of Stouffer's weighted z and of the same "
        "without the most supportive cohort; combined effects and p-values are from all cohorts together, stratified "
        "by cohort"
    )
