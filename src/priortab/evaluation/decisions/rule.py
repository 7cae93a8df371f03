"""What turns a model's scores into calls, chances of survival and picks. Each fit has one, and so has a bundle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.decisions import CutoffConfig, DecisionsConfig
from priortab.data.cohort import Cohort
from priortab.data.positive_class import check_cutoff_class
from priortab.evaluation.decisions.baseline import Baseline, follow_up
from priortab.evaluation.fits import Fit
from priortab.tasks import Task

DEFAULT_CUTOFF = 0.5  # of a rule that names none, as in bundles that were saved before 0.3
PRIOR_ROWS = 3  # a treatment's variance is drawn towards that of all treatments, as by this many rows


@dataclass(frozen=True)
class Potency:
    """For each treatment, the training rows' score and, in regression, standard deviation. None if unseen."""

    typical: list[float | None]
    std: list[float]

    @classmethod
    def fit(cls, task: Task, target: np.ndarray, treatment: np.ndarray, treatments: int) -> "Potency":
        counts, std = np.bincount(treatment, minlength=treatments), np.ones(treatments)
        typical = one_score(task.naive_scores(target, treatment, treatments))
        if task.is_continuous:
            squares = np.bincount(treatment, (target - typical[treatment]) ** 2, treatments)
            df_resid = np.maximum(counts - 1, 0)
            pooled = squares.sum() / max(df_resid.sum(), 1) or 1.0
            std = np.sqrt((squares + PRIOR_ROWS * pooled) / (df_resid + PRIOR_ROWS))
        return cls(np.where(counts > 0, typical, None).tolist(), std.tolist())  # type: ignore[call-overload]

    def above_typical(self, scores: np.ndarray, treatment: np.ndarray) -> np.ndarray:
        return (scores - np.array(self.typical, float)[treatment]) / np.array(self.std)[treatment]


@dataclass(frozen=True)
class Rule:
    """`cutoffs` are by class: a sample is called as one if its probability is higher. None means 0.5."""

    cutoffs: dict[str, float] | None = None
    baseline: Baseline | None = None
    potency: Potency | None = None

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Rule":
        """Rebuild a rule from what `dataclasses.asdict` gave."""
        baseline, potency = plain["baseline"], plain["potency"]
        return cls(plain["cutoffs"], baseline and Baseline(**baseline), potency and Potency(**potency))

    def cutoff(self, name: str) -> float:
        return (self.cutoffs or {}).get(name, DEFAULT_CUTOFF)

    def columns(
        self, task: Task, scores: np.ndarray, treatment: np.ndarray, lower_is_better: bool
    ) -> dict[str, np.ndarray]:
        """Turn (rows, outputs) scores into a table's columns, from `predicted` on."""
        predicted, names = task.predictions(scores), np.array(task.classes)
        columns = {"predicted": names[predicted.argmax(axis=1)] if task.classes else predicted[:, 0]}
        columns |= {f"probability_{name}": predicted[:, at] for at, name in enumerate(task.classes)}
        for name, cutoff in (self.cutoffs or {}).items():
            is_called = columns[f"probability_{name}"] > cutoff
            if task.outputs == 2:
                columns["predicted"] = names[is_called.astype(int)]
            else:
                columns[f"called_{name}"] = is_called
        if self.baseline:
            columns["horizon"] = np.full(len(scores), self.baseline.horizon)
            columns["survival_probability"] = self.baseline.survival(scores[:, 0])
        if self.potency:
            above = self.potency.above_typical(one_score(scores), treatment)
            columns["selectivity"] = task.benefit_sign(lower_is_better) * above
        return columns


def one_score(scores: np.ndarray) -> np.ndarray:
    """Return the value, the log relative hazard, or the log odds of the positive class."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores[:, 0]


def judged_classes(task: Task) -> tuple[str, ...]:
    """Return the classes that are called: the positive one of two, or each of several against the rest."""
    return task.classes[1:] if task.outputs == 2 else task.classes


def choose_cutoff(probability: np.ndarray, is_member: np.ndarray, config: CutoffConfig) -> float | None:
    """Return the cut-off that `config` asks for, or None if it asks for none that these rows can give.

    A new sample falls below the k-th lowest of m with a chance of k / (m + 1), which is Weibull's quantile.
    """
    probability = probability[is_member if config.sensitivity else ~is_member]
    if not config.is_learned or not len(probability):
        return config.probability
    level = config.specificity or 1 - (config.sensitivity or 0)
    margin = 1e-9 if config.specificity else -1e-9  # ties fall on the wanted side
    return float(np.quantile(probability.astype(float), level, method="weibull") * (1 + margin))


def balanced_cutoff(is_member: np.ndarray) -> float:
    """Return the class's share of the training rows, above which calls have the best sensitivity plus specificity.

    At 0.5, a rare class is hardly ever called. One more row on each side leaves a constant guess with the majority.
    """
    return float((is_member.sum() + 1) / (len(is_member) + 2))


class RuleMaker:
    """Makes the rules of one cohort's models."""

    def __init__(self, cohort: Cohort, config: DecisionsConfig) -> None:
        check_cutoff_class(config.cutoff, cohort.classes, cohort.is_positive_assumed)
        self.task, self.config = cohort.task, config
        self.target, self.treatment, self.treatments = cohort.target, cohort.treatment, len(cohort.treatments)
        self.follow_up = follow_up(self.target, config.horizon) if cohort.task.is_censored else None

    def of_fit(self, fit: Fit, train: np.ndarray, others: Sequence[Fit], is_hazard: bool) -> Rule:
        """Make a fit's rule from its training rows' labels alone. An ensemble's members are among the `others`."""
        rows, scores = inner_scores(fit, others)
        if not (self.follow_up and is_hazard):
            return self._rule(train, rows, scores, None, 0.0)
        risks = (scores if len(rows) else fit.arrays["test_scores"])[:, 0]
        return self._rule(train, rows, scores, risks - risks.mean(), float(risks.mean()))

    def of_all_rows(self, fits: Sequence[Fit], centre: float | None = None) -> Rule:
        """Make the saved model's rule from its `fits`' held-out scores. `centre` is its mean risk, if it gives any."""
        rows = np.concatenate([np.zeros(0, int), *(fit.arrays["test_rows"] for fit in fits)])
        parts = [fit.arrays["test_scores"] for fit in fits] or [np.zeros((0, self.task.outputs))]
        risks = None if centre is None else np.concatenate([part[:, 0] - part.mean() for part in parts])
        return self._rule(np.arange(len(self.target)), rows, np.vstack(parts), risks, centre or 0.0)

    def _rule(
        self, train: np.ndarray, rows: np.ndarray, scores: np.ndarray, risks: np.ndarray | None, centre: float
    ) -> Rule:
        task, rule = self.task, Rule()
        if task.classes:
            probability, cutoffs = task.predictions(scores), {}
            for name in judged_classes(task):
                column = task.classes.index(name)
                is_member = self.target == column
                wanted = choose_cutoff(probability[:, column], is_member[rows], self.config.cutoff)
                cutoffs[name] = balanced_cutoff(is_member[train]) if wanted is None else wanted
            rule = replace(rule, cutoffs=cutoffs)
        if self.follow_up and risks is not None:
            rule = replace(rule, baseline=Baseline.fit(self.target[train], risks, centre, *self.follow_up))
        if self.treatments and task.outputs <= 2:
            potency = Potency.fit(task, self.target[train], self.treatment[train], self.treatments)
            rule = replace(rule, potency=potency)
        return rule


def inner_scores(fit: Fit, others: Sequence[Fit]) -> tuple[np.ndarray, np.ndarray]:
    """Return training rows, and their scores from fits that did not learn from them.

    An ensemble's are the weighted mean of those members that scored the row.
    """
    if "weights" not in fit.record:
        name = "inner" if "inner_rows" in fit.arrays else "validation"
        none = np.zeros(0, int), fit.arrays["test_scores"][:0]
        return fit.arrays.get(f"{name}_rows", none[0]), fit.arrays.get(f"{name}_scores", none[1])
    weight_of = fit.record["weights"]
    members = [
        (weight_of[other.model], *inner_scores(other, ()))
        for other in others
        if (other.split, other.seed) == (fit.split, fit.seed)
        and other.prior != "shuffled"
        and weight_of.get(other.model)
    ]
    rows = np.unique(np.concatenate([np.zeros(0, int), *(scored for _, scored, _ in members)]))
    total, weights = np.zeros((len(rows), fit.arrays["test_scores"].shape[1])), np.zeros((len(rows), 1))
    for weight, scored, scores in members:
        total[np.searchsorted(rows, scored)] += weight * scores
        weights[np.searchsorted(rows, scored)] += weight
    return rows, total / weights


def is_called(table: pd.DataFrame, name: str, task: Task) -> np.ndarray:
    """Test whether each row of a table of `Rule.columns` is called as this class."""
    if task.outputs == 2:
        return (table["predicted"] == name).to_numpy()
    return table.get(f"called_{name}", table[f"probability_{name}"] > DEFAULT_CUTOFF).to_numpy(bool)
