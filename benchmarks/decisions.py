"""Whether cut-offs and survival probabilities keep their word on the benchmark's cohorts, and what picks gain.

A third of each cohort is set aside as a new one. The rest is cross-validated, and gives the saved rule.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts_tasks import Shelf
from priortab.config.decisions import DecisionsConfig
from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.errors import InputError
from priortab.evaluation.decisions import outcomes
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.evaluation.design import FINAL, split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.stages.analyses.scores import score

WANTED = 0.9


def cross_validate(cohort: Cohort, model: str) -> tuple:
    fitter, splits = Fitter(cohort, model, Variant(model=model)), split_cohort(cohort, SplitsConfig(), "0")
    return fitter, [fit for split in splits for fit in fitter.fit_split(split)], splits


def promises(whole: Cohort, model: str) -> Iterator[dict]:
    """What was promised and what was seen, on held-out and on new rows."""
    new = split_cohort(whole, SplitsConfig(folds=3), "0")[0].test
    cohort = replace(whole, table=whole.table.drop(index=new).reset_index(drop=True))
    fitter, fits, splits = cross_validate(cohort, model)
    predictor, task = (
        fitter.refit(split_cohort(cohort, SplitsConfig(), FINAL)[0]),
        fitter.recipe(splits[0], 0).task,
    )
    scores, known = predictor.scores(whole.rows().take(new)), whole.table.iloc[new]
    known = known.assign(
        observed=np.array(task.classes)[known["target"]] if task.classes else known["target"]
    )
    for measure in ("sensitivity", "specificity") if task.classes else ("survival",):
        decisions = {"cutoff": {measure: WANTED}} if task.classes else {}
        held_out = score(cohort, fits, splits, DecisionsConfig(**decisions), [])
        centre = None if task.classes else float(predictor.scores(fitter.rows).mean())
        rule = RuleMaker(cohort, DecisionsConfig(**decisions)).of_all_rows(fits, centre)
        table = known.assign(**rule.columns(task, scores, whole.treatment[new], True))
        if task.classes:
            for rows, calls in {
                "held out": held_out["calls"],
                "new": outcomes.calls(table, task, rule),
            }.items():
                line = calls.set_index("measure").loc[measure]
                yield {
                    "measure": measure,
                    "on": rows,
                    "promised": WANTED,
                    "seen": line["value"],
                    **line[["low", "high"]],
                }
            continue
        for rows, bins in {
            "held out": held_out["survival"],
            "new": outcomes.survival_calibration(table),
        }.items():
            for name, line in {
                "survival, higher risk": bins.iloc[1],
                "survival, lower risk": bins.iloc[-1],
            }.items():
                yield {
                    "measure": name,
                    "on": rows,
                    "promised": line["predicted"],
                    "seen": line["observed"],
                    **line[["low", "high"]],
                }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds benchmark/tasks.tsv")
    parser.add_argument("--model", default="joint")
    parser.add_argument("--cache", type=Path, default=Path("results/benchmark"))
    given = parser.parse_args()
    shelf, lines = Shelf(given.data, None, given.cache), []
    for task in shelf.tasks("cohorts"):
        if task.outcome["task"] == "regression":
            continue
        try:
            lines += list(promises(shelf.cohort(task), given.model))
        except InputError as error:
            print(f"{task.name} is left out: {error}")
    table = pd.DataFrame(lines).dropna()
    table["in_interval"] = table["promised"].between(table["low"], table["high"])
    columns = {name: (name, "mean") for name in ("promised", "seen", "in_interval")}
    summary = table.groupby(["measure", "on"]).agg(tasks=("seen", "size"), **columns, se=("seen", "sem"))
    print(summary.round(3).to_string())


if __name__ == "__main__":
    main()
