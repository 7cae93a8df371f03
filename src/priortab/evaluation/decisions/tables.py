"""An experiment's tables of decisions, from each model's held-out predictions."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from priortab.data.cohort import COVARIATE, Cohort
from priortab.evaluation.decisions import hazards, outcomes, picks, treatments
from priortab.evaluation.decisions.rule import Rule, RuleMaker
from priortab.evaluation.fits import Fit

COLUMNS = {
    "calls": [*outcomes.CALLS, "saved_cutoff"],
    "survival": outcomes.SURVIVAL,
    "cohort_calibration": outcomes.CALIBRATION,
    "hazard_ratios": hazards.COLUMNS,
    "picks": picks.COLUMNS,
    "selective_treatments": picks.SELECTIVE,
    "treatment_verdicts": treatments.COLUMNS,
    "mistakes": outcomes.MISTAKES,
}


def decision_tables(
    cohort: Cohort, maker: RuleMaker, fits: Sequence[Fit], rules: Sequence[Rule], predictions: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Return the tables named in COLUMNS; one that does not apply is empty. `predictions` are the `fits`' rows."""
    found, task, cox_table = defaultdict(list), maker.task, None
    for model, table in _first_held_out(cohort, fits, predictions).groupby("model", sort=False):
        table = table.reset_index(drop=True)
        used = {number: rules[number] for number in table["fit"].unique()}
        parts = {"mistakes": outcomes.mistakes(table, task)}
        if task.classes:
            saved = maker.of_all_rows([fit for fit in fits if fit.model == model and fit.prior != "shuffled"])
            median = {
                name: float(np.median([rule.cutoff(name) for rule in used.values()])) for name in task.classes
            }
            calls = outcomes.calls(table, task, Rule(median))
            parts["calls"] = calls.assign(saved_cutoff=calls["class"].map(saved.cutoff))
        if all(rule.baseline for rule in used.values()):
            parts["survival"] = outcomes.survival_calibration(table)
        if "cohort" in table and ("survival" in parts or not task.is_censored):
            parts["cohort_calibration"] = outcomes.cohort_calibration(table, task)
        if maker.follow_up:  # all models have the same rows, so the covariates alone are fitted once
            covariates = table.filter(regex=f"^{COVARIATE}").rename(
                columns=lambda name: name[len(COVARIATE) :]
            )
            cox_table = cox_table or hazards.CoxTable(table, covariates)
            parts["hazard_ratios"] = cox_table.with_score(
                table["feature_score"].to_numpy(float), table["split"].to_numpy()
            )
        if cohort.treatments:
            parts["treatment_verdicts"] = treatments.treatment_verdicts(table, task)
        if all(rule.potency for rule in used.values()):
            parts |= _screen_tables(table, maker, used)
        for name, part in parts.items():
            if len(part):
                found[name].append(part.assign(model=model))
    return {
        name: (pd.concat(found[name], ignore_index=True) if found[name] else pd.DataFrame())
        .reindex(columns=["model", *columns])
        .drop(columns=["treatment"] if name == "mistakes" and not cohort.treatments else [])
        for name, columns in COLUMNS.items()
    }


def _first_held_out(cohort: Cohort, fits: Sequence[Fit], predictions: pd.DataFrame) -> pd.DataFrame:
    """Select each model's one prediction of each row: the first seed's, in the first split that held it out."""
    table = predictions.assign(
        row=np.concatenate([fit.arrays["test_rows"] for fit in fits]),
        fit=np.repeat(np.arange(len(fits)), [len(fit.arrays["test_rows"]) for fit in fits]),
        feature_score=np.concatenate([fit.feature_scores[:, 0] for fit in fits]),
        model_number=pd.factorize(predictions["model"])[0],
    )
    table = table[(table["model"] != "naive") & (table["prior"] != "shuffled") & (table["seed"] == 0)]
    table = table.sort_values(["model_number", "row", "split"]).drop_duplicates(["model_number", "row"])
    annotations = cohort.table.filter(regex=f"^(group$|batch$|{COVARIATE})").reset_index(drop=True)
    return table.join(annotations, on="row")


def _screen_tables(table: pd.DataFrame, maker: RuleMaker, rules: dict[int, Rule]) -> dict[str, pd.DataFrame]:
    """Judge a model's picks among treatments. `rules` are by the number in the column `fit`."""
    task, treatment = maker.task, maker.treatment[table["row"]]
    outcome = picks.outcome(table, task, maker.follow_up and maker.follow_up[0])
    sign, is_value = task.benefit_sign(maker.config.lower_is_better), task.is_continuous
    potency, selectivity = np.full((2, len(table)), np.nan)
    for number, rows in table.groupby("fit").indices.items():
        trained = rules[number].potency
        assert trained is not None
        potency[rows] = sign * np.array(trained.typical, float)[treatment[rows]]
        if is_value:
            selectivity[rows] = sign * trained.above_typical(outcome[rows], treatment[rows])
    table = table.assign(outcome=outcome, potency=potency, observed_selectivity=selectivity)
    return {
        "picks": picks.picks(table, sign if is_value else 1, has_order=not maker.follow_up),
        "selective_treatments": picks.selective(table),
    }
