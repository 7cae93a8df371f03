"""An experiment's tables of decisions, from each model's held-out predictions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from priortab.data.cohort import COVARIATE, Cohort
from priortab.evaluation.decisions import hazards, outcomes, picks
from priortab.evaluation.decisions.rule import Rule, RuleMaker, better
from priortab.evaluation.fits import Fit

COLUMNS = {
    "calls": [*outcomes.CALLS, "saved_cutoff"],
    "survival": outcomes.SURVIVAL,
    "hazard_ratios": hazards.COLUMNS,
    "picks": picks.COLUMNS,
    "selective_treatments": picks.SELECTIVE,
    "mistakes": outcomes.MISTAKES,
}


def decision_tables(
    cohort: Cohort, maker: RuleMaker, fits: Sequence[Fit], rules: Sequence[Rule], predictions: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """By the names in COLUMNS; one that does not apply is empty. `predictions` are the `fits`' rows, in order.

    Each row counts once, as the first seed predicted it in the first split that held it out.
    """
    row = np.concatenate([fit.arrays["test_rows"] for fit in fits])
    number = np.repeat(np.arange(len(fits)), [len(fit.arrays["test_rows"]) for fit in fits])
    found = defaultdict(list)
    for model in dict.fromkeys(fit.model for fit in fits if fit.model != "naive"):
        own = [at for at, fit in enumerate(fits) if fit.model == model and fit.prior != "shuffled"]
        first = np.flatnonzero(np.isin(number, [at for at in own if fits[at].seed == 0]))
        first = first[np.argsort(predictions["split"].to_numpy()[first], kind="stable")]
        first = first[np.unique(row[first], return_index=True)[1]]
        known = cohort.table.iloc[row[first]].reset_index(drop=True)
        table = predictions.iloc[first].reset_index(drop=True).assign(group=known["group"])
        used = {at: rules[at] for at in np.unique(number[first])}
        saved = maker.of_all_rows([fits[at] for at in own]) if cohort.classes else Rule()
        parts = dict(_of_rows(table, known, maker, list(used.values()), saved))
        if "selectivity" in table:
            parts |= _of_screen(table, maker, used, number[first], maker.treatment[row[first]])
        for name, part in parts.items():
            if len(part):
                found[name].append(part.assign(model=model))
    return {
        name: (pd.concat(found[name], ignore_index=True) if found[name] else pd.DataFrame())
        .reindex(columns=["model", *columns])
        .drop(columns=["treatment"] if name == "mistakes" and not cohort.treatments else [])
        for name, columns in COLUMNS.items()
    }


def _of_rows(
    table: pd.DataFrame, known: pd.DataFrame, maker: RuleMaker, rules: list[Rule], saved: Rule
) -> Iterator[tuple[str, pd.DataFrame]]:
    task = maker.task
    yield "mistakes", outcomes.mistakes(table, task)
    if task.classes:
        median = {name: float(np.median([rule.cutoff(name) for rule in rules])) for name in task.classes}
        calls = outcomes.calls(table, task, Rule(median))
        yield "calls", calls.assign(saved_cutoff=calls["class"].map(saved.cutoff))
    if rules[0].baseline:
        yield "survival", outcomes.survival_calibration(table)
    if task.name == "survival":
        # Risks of different fits have different origins, and a treatment's own effect is not the score's.
        covariates = known.filter(regex=f"^{COVARIATE}").rename(columns=lambda name: name[len(COVARIATE) :])
        yield "hazard_ratios", hazards.hazard_ratios(table, covariates, ["split", "treatment"])


def _of_screen(
    table: pd.DataFrame, maker: RuleMaker, rules: dict[int, Rule], fit: np.ndarray, treatment: np.ndarray
) -> dict[str, pd.DataFrame]:
    """`fit` and `treatment` are each row's, and `rules` are by fit."""
    task, lower_is_better = maker.task, maker.config.lower_is_better
    outcome = picks.outcome(table, task, maker.follow_up and maker.follow_up[0])
    sign, (potency, observed) = better(task, lower_is_better), np.full((2, len(table)), np.nan)
    for number, rule in rules.items():
        assert rule.potency is not None
        rows = fit == number
        potency[rows] = sign * np.array(rule.potency.typical, float)[treatment[rows]]
        if task.name == "regression":
            observed[rows] = sign * rule.potency.above_typical(outcome[rows], treatment[rows])
    table = table.assign(outcome=outcome, potency=potency, observed_selectivity=observed)
    is_value = task.name == "regression"
    return {
        "picks": picks.picks(table, sign if is_value else 1, has_order=task.name != "survival"),
        "selective_treatments": picks.selective(table),
    }
