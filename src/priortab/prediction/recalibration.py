"""Recalibration of scores whose order is known but whose level is not.

Standardising a cohort by itself removes a platform's shift, and with it any true difference from the training
cohort. Calls, probabilities, chances of survival and values all depend on that difference. It is restored as one
offset for each output, from a stated outcome rate or from labelled samples, and is never assumed.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from priortab.config.predictions import AS_IN_TRAINING, PredictOptions
from priortab.errors import InputError, listing, suggestion
from priortab.evaluation.decisions.baseline import Baseline
from priortab.evaluation.decisions.intervals import kaplan_meier
from priortab.evaluation.decisions.rule import Rule, one_score
from priortab.models.bundle import Bundle
from priortab.prediction.calibration import class_offsets
from priortab.prediction.external import MIN_GROUPS, Labelled
from priortab.tasks import Task

# The metrics that depend only on the order and spread of the scores.
LEVEL_FREE = ("auroc", "auprc", "c_index", "pearson", "pearson_within_treatment", "calibration_slope")
LEVEL_FREE_TABLES = ("scores", "hazard_ratios", "explanations", "pathway_explanations")
MIN_OF_A_CLASS = 2
MAX_CHANGE = 0.25  # standard deviations of the scores


@dataclass(frozen=True)
class Recalibration:
    """What gives scores their level."""

    offset: np.ndarray  # (outputs,) to add to every row's scores
    rule: Rule  # for the shifted scores
    basis: str | None  # where the level comes from, for messages; None if nothing tells it
    uses_labels: bool = False

    @classmethod
    def none(
        cls, bundle: Bundle, rule: Rule, basis: str | None = "the values as given, which score much the same"
    ) -> "Recalibration":
        """Keep the scores as they are."""
        return cls(np.zeros(bundle.task.outputs), rule, basis)

    @property
    def is_known(self) -> bool:
        return self.basis is not None

    def withhold(
        self, task: Task, predicted: pd.DataFrame, tables: dict[str, pd.DataFrame]
    ) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
        """Blank the columns and drop the tables that need an unknown level, and the figures that labels have set."""
        if not self.is_known:
            kept = ["horizon", "unit", "moved_by", *(["predicted"] if task.is_censored else [])]
            predicted = predicted.filter(kept).reindex(columns=predicted.columns)
            tables = {name: table for name, table in tables.items() if name in LEVEL_FREE_TABLES}
            conditions = {"scores": f"metric in {LEVEL_FREE}"}
        else:
            conditions = (
                {"scores": "metric != 'bias'", "survival": "bin != 'all'"} if self.uses_labels else {}
            )
        for name in conditions.keys() & tables.keys():
            tables = tables | {name: tables[name].query(conditions[name]).reset_index(drop=True)}
        return predicted, tables


def recalibrate(
    bundle: Bundle, rule: Rule, scores: np.ndarray, labelled: Labelled | None, options: PredictOptions
) -> Recalibration:
    """Find the level of a cohort's (rows, outputs) scores: as stated, or else from labels, if either tells."""
    task, unknown = bundle.task, Recalibration.none(bundle, rule, None)
    if options.prevalence == AS_IN_TRAINING:
        return Recalibration.none(bundle, rule, "a case mix that is stated to be training's")
    if options.prevalence is not None or options.mean_outcome is not None:
        return _as_stated(bundle, rule, scores, options)
    # In a screen, the case mix moves each treatment by another amount.
    if bundle.treatments or labelled is None or not labelled.is_scorable:
        return unknown
    if task.classes:
        counts = np.bincount(labelled.target, minlength=task.outputs)
        if counts.min() < MIN_OF_A_CLASS:
            return unknown
        offset, rule = _match_shares(bundle, rule, labelled.scores, counts / counts.sum())
    elif task.is_continuous:
        offset = np.array([labelled.target.mean() - labelled.scores.mean()])
    elif rule.baseline and (share := _share_with_event(labelled.target, rule.baseline.horizon)):
        offset = _match_event_share(rule.baseline, labelled.scores, share)
    else:
        return unknown
    return Recalibration(offset, rule, f"the {len(labelled.target):,} labelled samples", uses_labels=True)


def hardly_differ(scores: np.ndarray, others: np.ndarray, treatment: np.ndarray) -> bool:
    """Test whether two scorings of the same rows agree, against the scores' spread within treatments."""
    deviations = scores - pd.DataFrame(scores).groupby(treatment).transform("mean").to_numpy()
    return bool(np.mean((scores - others) ** 2) <= MAX_CHANGE**2 * np.mean(deviations**2))


def score_columns(task: Task, scores: np.ndarray) -> pd.DataFrame:
    """Return `score`, or with several classes `score_CLASS`."""
    if task.outputs <= 2:
        return pd.DataFrame({"score": one_score(scores)})
    table = pd.DataFrame(scores - scores.mean(axis=1, keepdims=True), columns=list(task.classes))
    return table.add_prefix("score_")


def relative_scores(task: Task, scores: np.ndarray, treatment: np.ndarray) -> pd.DataFrame:
    """Return the `score_columns`, less the cohort's mean under the same treatment."""
    table = score_columns(task, scores)
    return table - table.groupby(treatment).transform("mean")


def labels_needed(task: Task) -> str:
    """Say which labelled samples would give this task's scores their level."""
    labels = f"label at least {MIN_GROUPS} typical samples"
    if task.is_censored:
        return f"{labels}, {MIN_OF_A_CLASS} with an event before the horizon and {MIN_OF_A_CLASS} followed past it"
    return f"{labels} with {MIN_OF_A_CLASS} of each class" if task.classes else labels


def what_to_supply(bundle: Bundle) -> str:
    """Say what would give this model's scores their level."""
    same_mix = (
        f"add --prevalence {AS_IN_TRAINING} if you know that the case mix is like the training cohort's"
    )
    if bundle.treatments:
        return same_mix
    task, labels = bundle.task, labels_needed(bundle.task)
    if task.is_continuous:
        return f"give the cohort's mean outcome as --mean-outcome (`mean_outcome`), {labels}, or {same_mix}"
    if task.is_censored:
        share = "the share with the event by the horizon"
    else:
        share = (
            f'the share of "{task.classes[1]}"' if task.outputs == 2 else "each class's share, CLASS=SHARE,"
        )
    return f"give {share} as --prevalence (`prevalence`), {labels}, or {same_mix}"


def _as_stated(bundle: Bundle, rule: Rule, scores: np.ndarray, options: PredictOptions) -> Recalibration:
    """Shift the scores so that the cohort's mean prediction is the stated one."""
    task, prevalence, mean = bundle.task, options.prevalence, options.mean_outcome
    if bundle.treatments:
        raise InputError(f"one figure cannot describe a screen's case mix; {what_to_supply(bundle)}")
    if task.is_continuous and mean is not None:
        return Recalibration(np.array([mean - scores.mean()]), rule, f"a stated mean outcome of {mean:g}")
    if rule.baseline and isinstance(prevalence, float):
        offset = _match_event_share(rule.baseline, scores, prevalence)
        return Recalibration(offset, rule, f"a stated {prevalence:.1%} with the event by the horizon")
    if task.outputs == 2 and isinstance(prevalence, float):
        prevalence = {task.classes[1]: prevalence}
    if not task.classes or not isinstance(prevalence, dict):
        raise InputError(f"that does not describe this model's outcome; {what_to_supply(bundle)}")
    shares = _class_shares(task.classes, prevalence)
    stated = listing((f"{share:.1%} {name}" for name, share in zip(task.classes, shares, strict=True)), 20)
    return Recalibration(*_match_shares(bundle, rule, scores, shares), f"a stated {stated}")


def _class_shares(classes: tuple[str, ...], stated: dict[str, float]) -> np.ndarray:
    """Return every class's share. One class may go unnamed, and takes the rest."""
    for name in stated.keys() - set(classes):
        raise InputError(
            f'--prevalence (`prevalence`): the model has no class "{name}"; {suggestion(name, classes)}'
        )
    shares = np.array([stated.get(name, 1 - sum(stated.values())) for name in classes])
    if len(stated) < len(classes) - 1 or shares.min() <= 0 or abs(shares.sum() - 1) > 0.02:
        raise InputError(
            f"--prevalence (`prevalence`): give shares above 0 for {listing(classes, 20)} that add up to 1"
        )
    return shares / shares.sum()


def _match_shares(
    bundle: Bundle, rule: Rule, scores: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, Rule]:
    """Return the offsets at which mean probabilities are these shares, and the rule for them.

    A cut-off moves with its class's prior odds, and so keeps its sensitivity and specificity.
    """
    if rule.cutoffs:
        trained = softmax(bundle.preprocessor.offsets[0])
        change = dict(zip(bundle.task.classes, logit(shares) - logit(trained), strict=True))
        cutoffs = {name: float(expit(logit(cutoff) + change[name])) for name, cutoff in rule.cutoffs.items()}
        rule = replace(rule, cutoffs=cutoffs)
    return class_offsets(scores, shares), rule


def _match_event_share(baseline: Baseline, risks: np.ndarray, share: float) -> np.ndarray:
    """Return the offset at which the mean chance of the event by the horizon is this share."""
    from scipy.optimize import brentq

    if baseline.survival(np.array([np.inf])) > 1 - share:
        raise InputError(
            "no training sample had the event by the horizon; give a later --horizon (`horizon`)"
        )
    return np.array([brentq(lambda offset: 1 - baseline.survival(risks + offset).mean() - share, -1e3, 1e3)])


def _share_with_event(target: np.ndarray, horizon: float) -> float | None:
    """Return Kaplan-Meier's share with the event by the horizon, if enough had it and enough were followed past it."""
    is_past = target[:, 0] > horizon
    if min(is_past.sum(), target[~is_past, 1].sum()) < MIN_OF_A_CLASS:
        return None
    return 1 - kaplan_meier(target, np.array([horizon])).item()
