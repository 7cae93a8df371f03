"""False alarms of `predict`, and what a standardised cohort's calls rest on, on the benchmark's tasks.

Ridge learns from a random half of each task, and scores the other half with its whole sheet. For two classes, it
also scores that half standardised, with few positives left in it.
"""

import argparse
import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cohorts_tasks import Shelf, Task
from priortab import InputError
from priortab.config.datasets import parse_dataset
from priortab.config.decisions import DecisionsConfig
from priortab.config.splits import SplitsConfig
from priortab.config.training import TrainingConfig
from priortab.config.variants import Variant
from priortab.data.assembly import normalise
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.data.splits import draw_final_split
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.evaluation.design import design_of
from priortab.evaluation.fitting import Fitter
from priortab.models.bundle import Bundle
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import TrainingMetadata
from priortab.priors.cohorts import make_cohort
from priortab.sources.cohorts import files

MIN_COHORT, FEW_POSITIVES = 20, 0.1


def halve(task: Task, genes: GeneTable) -> tuple[Dataset, pd.DataFrame, pd.DataFrame]:
    """Return the dataset of a random half of the task's study, and the other half's matrix and sheet."""
    file = task.dataset["matrices"]["expression"]
    matrix = pd.read_table(file["path"], index_col=0).T
    sheet = pd.read_table(task.dataset["samples"]["path"], dtype=str)
    sheet = sheet.set_index(sheet.columns[0]).sample(frac=1, random_state=0)
    train, new = sheet[::2], sheet[1::2]
    entry = {"matrices": {"expression": file | {"path": "matrix"}}, "samples": {"path": "sheet"}}
    tables = {"matrix": matrix.loc[train.index], "sheet": train}
    return normalise(files.read(parse_dataset(entry), {}, genes, tables)), matrix.loc[new.index], new


def fit_ridge(dataset: Dataset, task: Task, genes: GeneTable) -> SavedModel:
    """Fit the model that a study would save, without its cross-validation."""
    config = TrainingConfig(
        **task.outcome, experiment=task.name, identifiers="hgnc", assume_human=False, lower_is_better=True
    )
    cohort = make_cohort(dataset, config, None, task.study)[0]
    split = draw_final_split(design_of(cohort), SplitsConfig())
    predictor = Fitter(cohort, "ridge", Variant(model="ridge")).refit(split)
    rule = RuleMaker(cohort, DecisionsConfig()).of_all_rows([])
    return SavedModel(
        Bundle.of("ridge", predictor, cohort), TrainingMetadata.of(dataset, cohort, config, genes), rule=rule
    )


def alarms(model: SavedModel, matrix: pd.DataFrame, sheet: pd.DataFrame) -> dict[str, Any]:
    try:
        result = model.evaluate(matrix, sheet, resamples=1)
    except InputError as error:
        return {"samples": len(sheet), "refused": str(error)}
    table, findings = result.predictions, result.account.query("what == 'warning'")["action"]
    return {
        "samples": len(sheet),
        "unscored": table["predicted"].isna().sum(),
        "unusual": table["unusual"].sum(),
        "in_training": (table["in_training"] != "no").sum(),
        "findings": ", ".join(findings),
    }


def case_mix(model: SavedModel, matrix: pd.DataFrame, labels: pd.Series) -> Iterator[dict[str, Any]]:
    """Score all the negatives and a few positives, standardised, with each thing that the level can rest on."""
    positive = model.bundle.task.classes[1]
    is_positive = labels.str.casefold() == positive.casefold()
    kept = ~is_positive | (is_positive.cumsum() <= max(2, FEW_POSITIVES * (~is_positive).sum()))
    matrix, labels, is_positive = matrix.loc[labels.index[kept]], labels[kept], is_positive[kept].to_numpy()
    if len(labels) < MIN_COHORT:
        return
    for basis, options in {
        "not standardised": {},
        "assumed": {"standardise": True, "prevalence": "training"},
        "stated": {"standardise": True, "prevalence": is_positive.mean()},
        "nothing": {"standardise": True},
    }.items():
        table = model.predict(matrix, **options)
        line = {"basis": basis, "withheld": table["predicted"].isna().all()}
        if not line["withheld"]:
            is_called = (table["predicted"] == positive).to_numpy()
            line["false_positives"] = is_called[~is_positive].mean()
            line["sensitivity"] = is_called[is_positive].mean()
            line["brier"] = np.mean((table[f"probability_{positive}"] - is_positive) ** 2)
        yield line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data, which holds benchmark/")
    data = parser.parse_args().data
    warnings.simplefilter("ignore", UserWarning)
    genes, lines, mixes = GeneTable.read(data / "example" / "hgnc.tsv.gz"), {}, []
    for _, of_study in groupby(Shelf(data, None, Path()).tasks("cohorts"), lambda task: task.study):
        tasks = list(of_study)
        dataset, matrix, sheet = halve(tasks[0], genes)
        for task in tasks:
            try:
                model = fit_ridge(dataset, task, genes)
            except InputError as error:
                lines[task.name] = {"not_trained": str(error)}
            else:
                lines[task.name] = alarms(model, matrix, sheet)
                if model.bundle.task.outputs == 2 and "refused" not in lines[task.name]:
                    mixes += case_mix(model, matrix, sheet[task.outcome["target"]].dropna())
            print(task.name, *(f"{key}={value}" for key, value in lines[task.name].items()), flush=True)
    table = pd.DataFrame(lines.values())
    print(f"{len(table)} tasks:", table.reindex(columns=["not_trained", "refused"]).count().to_dict())
    print(table[["samples", "unscored", "unusual", "in_training"]].sum().to_string())
    by_basis = pd.DataFrame(mixes).groupby("basis", sort=False)
    print(by_basis.mean().assign(tasks=by_basis.size()).round(3).to_string())


if __name__ == "__main__":
    main()
