"""All that an experiment's fits can tell: the headline, its interval, the signal, and each comparison."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.cohort_scores import cohort_scores, cross_cohort, heterogeneity
from priortab.evaluation.comparison import (
    FEATURELESS,
    LEVEL,
    Evidence,
    compare,
    min_gain,
    primary_metric,
    samples_needed,
)
from priortab.evaluation.fits import Fit
from priortab.evaluation.intervals import DEPENDENCE, BatchJackknife, Jackknife, batch_summariser
from priortab.evaluation.learning_curve import CURVE_COLUMNS, learning_curve
from priortab.evaluation.metrics import WITHIN
from priortab.evaluation.permutation import signal_p_value
from priortab.evaluation.samples import Samples
from priortab.evaluation.shuffles import SHUFFLES, shuffles_as_good
from priortab.priors.prior import PriorArrays

MAX_P_VALUE = 0.025  # one side of a 95% interval
MAX_MODEL_P_VALUE = 0.005  # for a signal that only a fitted model finds
USEFUL_GAINS = 5  # a useful prediction beats its baseline by this many times the least gain that matters
SIGNAL_COLUMNS = ["against", "p_value", "model", "model_p_value", "verdict", "samples_needed"]
PRIOR_COLUMNS = ["model", "without_prior", "shuffles", "shuffles_as_good", "p_value", "verdict"]


@dataclass(frozen=True)
class ComparisonSettings:
    best: str  # the model of the headline, fixed in advance
    candidates: list[str]  # the models that could have been it
    without_prior: dict[str, str] = field(default_factory=dict)  # each model's fit with no prior
    unit: str = "samples"  # what is new in the test rows
    by_batch: bool = False  # whether each split holds out a batch or a cohort
    has_cohorts: bool = False


def judge(
    cohort: Cohort,
    splits: list[Split],
    fits: list[Fit],
    metrics: pd.DataFrame,
    settings: ComparisonSettings,
    prior_arrays: Callable[[str], PriorArrays] = lambda model: {},
) -> tuple[dict[str, pd.DataFrame], dict[str, object]]:
    """Return the tables of verdicts, by the names of their files, and the summary.

    `prior_arrays` gives the prior that a model was fitted with.
    """
    evidence, metric = Evidence.of(cohort, splits, settings.unit), primary_metric(metrics, cohort)
    # Pooled Pearson is what the drug-response literature reports, so it is compared beside the primary metric.
    names = [metric, "pearson"] if WITHIN in set(metrics["metric"]) else [metric]
    jackknives = _jackknives(cohort, fits, metric, evidence, settings)
    jackknife = jackknives[metric]
    comparison = compare(metrics, names, evidence, batch_summariser(jackknives.values()))
    is_primary = comparison["metric"] == metric
    verdicts = comparison[is_primary].set_index(["model", "against"])["verdict"].to_dict()
    # Where drugs or pairs are held out, no sample is new, so shuffling samples would answer another question.
    is_testable = settings.candidates and settings.unit == "samples" and not evidence.too_little
    samples = Samples.of(cohort) if is_testable else None
    signal = signal_tests(samples, jackknife, verdicts, settings)
    comparison["signal"] = comparison["against"].map(signal.set_index("against")["verdict"]).where(is_primary)
    # Noise can tell known samples apart, and so predict them. That says nothing for the features it ranks first.
    is_unproven = samples is None and (signal["verdict"] == "better").any()
    if is_unproven and signal_p_value(Samples.of(cohort), beyond_batch=True) > MAX_P_VALUE:
        comparison["signal"] = comparison["signal"].replace("better", "unclear")
    curve = learning_curve(samples, splits, metric) if samples else pd.DataFrame(columns=CURVE_COLUMNS)
    tables = {
        "comparison": comparison,
        "intervals": jackknife.table(),
        "signal": signal,
        "priors": prior_verdicts(cohort, verdicts, settings.without_prior, prior_arrays),
        "learning_curve": curve,
        "cohorts": cohort_scores(cohort, splits, fits, list(jackknives.values()), settings.unit),
        "heterogeneity": heterogeneity(list(jackknives.values())),
        "cross_cohort": cross_cohort(cohort, samples, "pearson" if cohort.task.is_continuous else metric),
    }
    summary: dict[str, object] = {"metric": metric, "best": settings.best}
    for name, value in zip(("score", "low", "high"), jackknife.interval(settings.best), strict=True):
        summary[name] = None if np.isnan(value) else float(f"{value:.6g}")
    if isinstance(jackknife, BatchJackknife):
        summary["split_weights"] = jackknife.weights.round(9).tolist()
    summary |= {"signal": bool(len(signal) and (signal["verdict"] == "better").all())}
    summary |= {"contenders": settings.candidates, "too_little_to_judge": evidence.too_little}
    return tables, summary | {key: getattr(evidence, key) for key in ("splits", "held_out", "test_to_train")}


def _jackknives(
    cohort: Cohort, fits: list[Fit], metric: str, evidence: Evidence, settings: ComparisonSettings
) -> dict[str, Jackknife]:
    """Score the primary metric. Values get Pearson too in each batch or cohort, as its level may be unlike the rest."""
    design = evidence, settings.unit, settings.by_batch, settings.best
    jackknives = {metric: (primary := Jackknife.of(cohort, fits, metric, *design))}
    if cohort.task.is_continuous and (settings.by_batch or settings.has_cohorts):
        pearson = Jackknife.of(cohort, fits, "pearson", *design)
        if isinstance(pearson, BatchJackknife) and isinstance(primary, BatchJackknife):
            pearson = replace(pearson, weights=primary.weights)
        jackknives["pearson"] = pearson
    return jackknives


def signal_tests(
    samples: Samples | None,
    jackknife: Jackknife,
    verdicts: dict[tuple[str, str], str],
    settings: ComparisonSettings,
) -> pd.DataFrame:
    """Test against each featureless model. A signal beyond batch or covariates counts only if there is one at all.

    The permutation test is linear, so a model's clear lead also counts. It does not against the covariates, as a
    flexible model can gain by making better use of those alone. Nor does it where splits mix cohorts, as a model
    can then gain by telling those apart.
    """
    best, candidates, lines = settings.best, settings.candidates, []
    for against in (name for name in FEATURELESS if candidates and name in jackknife.whole):
        if against == "batch_only" and settings.by_batch:
            continue
        if samples is None:
            found = verdicts[best, against] == "better"
            lines.append([against, np.nan, best, np.nan, "better" if found else "unclear", np.nan])
            continue
        beyond_batch = settings.by_batch or settings.has_cohorts or against != "naive"
        p_value = signal_p_value(samples, beyond_batch, against == "covariates_only")
        chances = {name: _lead_p_value(jackknife, name, against) for name in [best, *candidates]}
        model = min(chances, key=chances.__getitem__)
        lead_counts = against != "covariates_only" and (settings.by_batch or not settings.has_cohorts)
        model_p_value = min(len(chances) * chances[model], 1.0) if lead_counts else np.nan
        found = p_value <= MAX_P_VALUE or model_p_value <= MAX_MODEL_P_VALUE
        found = found and (against == "naive" or lines[0][SIGNAL_COLUMNS.index("verdict")] == "better")
        needed = np.nan if found else _samples_needed(jackknife, best, against)
        lines.append([against, p_value, model, model_p_value, "better" if found else "unclear", needed])
    return pd.DataFrame(lines, columns=SIGNAL_COLUMNS)


def prior_verdicts(
    cohort: Cohort,
    verdicts: dict[tuple[str, str], str],
    without_prior: dict[str, str],
    prior_arrays: Callable[[str], PriorArrays],
) -> pd.DataFrame:
    """Judge each model that has a shuffled control. `without_prior` names its fit with none, if it can do without.

    Such a model must beat that fit, and then its prior must beat shuffled copies, which shows that the gain is not
    the luck of one draw. The copies are made only if a comparison has found a gain for them to explain.
    """
    lines = []
    for model in (model for model, against in verdicts if against == "shuffled"):
        verdict, plain, as_good = verdicts[model, "shuffled"], without_prior.get(model), None
        if plain:
            gain = verdicts[model, plain]
            as_good = shuffles_as_good(cohort, prior_arrays(model)) if "better" in (gain, verdict) else None
            is_real = verdict == "better" or (as_good is not None and _p_value(as_good) <= MAX_P_VALUE)
            verdict = "unclear" if gain == "better" and not is_real else gain
        shuffled = (0, np.nan, np.nan) if as_good is None else (SHUFFLES, as_good, _p_value(as_good))
        lines.append((model, plain or "", *shuffled, verdict))
    return pd.DataFrame(lines, columns=PRIOR_COLUMNS)


def _p_value(as_good: int) -> float:
    return (as_good + 1) / (SHUFFLES + 1)


def _lead_p_value(jackknife: Jackknife, model: str, against: str) -> float:
    gain, error, df = jackknife.gain(model, against)
    return float(stdtr(df, -gain / max(error, 1e-12))) if gain > 1e-9 and error >= 0 else 1.0


def _samples_needed(jackknife: Jackknife, model: str, against: str) -> float:
    gain, error, df = jackknife.gain(model, against)
    baseline, count = jackknife.interval(against)[0], jackknife.evidence.held_out
    useful = USEFUL_GAINS * min_gain(jackknife.metric, baseline)
    if jackknife.metric == "rmse":  # a useful model would differ from its baseline more than a useless one
        error = np.maximum(error, np.sqrt(2 * useful * baseline * DEPENDENCE / count))
    return samples_needed(count, gain, error * stdtrit(df, (1 + LEVEL) / 2), useful)
