"""One sample scored alone by its ranks, against its cohort standardised, in families of three or more cohorts.

Each cohort is left out in turn. `joint` learns from all the rest, and from the largest of them by itself. With two
classes, ten labelled samples then set the level, and the calls are judged on the others.
"""

import argparse
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, roc_auc_score

from cohorts_tasks import Shelf, Task, cohort_settings
from priortab.config.datasets import parse_dataset
from priortab.config.decisions import DecisionsConfig
from priortab.config.outcomes import CohortConfig
from priortab.config.splits import SplitsConfig
from priortab.config.training import TrainingConfig
from priortab.config.variants import Variant
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.evaluation.decisions.rule import RuleMaker
from priortab.evaluation.design import FINAL, split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.findings import POLICY
from priortab.models.bundle import Bundle
from priortab.prediction.saved import SavedModel
from priortab.prediction.training import TrainingMetadata
from priortab.priors.cohorts import make_cohort
from priortab.priors.pooling import pool_cohorts, pooled_dataset
from priortab.sources.cohorts.registry import build_dataset
from priortab.tasks.concordance import c_index

WAYS = ("standardise", "ranks")
LABELLED = 10
# No cohort is left out for a finding, or for lacking many of the model's genes.
STOPS = [kind for kind, policy in POLICY.items() if policy.level == "stop"]


def fit_joint(tasks: list[Task], datasets: dict[str, Dataset], genes: GeneTable) -> SavedModel:
    """Fit the model that a study of these cohorts would save, without its cross-validation."""
    config = CohortConfig(**tasks[0].outcome, group="sample", accept=STOPS)
    if len(tasks) == 1:
        dataset = datasets[tasks[0].study]
        cohort = make_cohort(dataset, config, None, tasks[0].study)[0]
    else:
        settings = cohort_settings(tasks)
        cohort = pool_cohorts({name: datasets[name] for name in settings}, config, settings, None, None)[0]
        dataset = pooled_dataset(cohort)
    split = split_cohort(cohort, SplitsConfig(), FINAL)[0]
    bundle = Bundle.of("joint", Fitter(cohort, "joint", Variant(model="joint")).refit(split), cohort)
    about = TrainingConfig(
        **config.plain(), experiment="rest", identifiers="hgnc", assume_human=False, lower_is_better=True
    )
    rule = RuleMaker(cohort, DecisionsConfig()).of_all_rows([])
    return SavedModel(bundle, TrainingMetadata.of(dataset, cohort, about, genes), rule=rule)


def judge(model: SavedModel, task: Task, with_calls: bool) -> Iterator[tuple[str, float]]:
    """Score the task's cohort in both ways. A sample's ranks give it the same score in a file as alone."""
    file, target = task.dataset["matrices"]["expression"], task.outcome["target"]
    columns = list(target.values()) if isinstance(target, dict) else [target]
    sheet = pd.read_table(task.dataset["samples"]["path"], index_col=0, dtype={0: str})[columns].dropna()
    matrix, classes = read_matrix(file["path"]), model.bundle.task.classes
    options: dict[str, Any] = {"scale": file["scale"], "accept": STOPS, "min_coverage": 0.01}
    for way in WAYS:
        scores = model.predict(matrix, **{way: True}, **options).set_index("sample")["score"][sheet.index]
        if not classes:
            yield way, c_index(sheet.to_numpy(float), scores.to_numpy())
            continue
        is_positive = sheet[target] == classes[1]
        yield way, roc_auc_score(is_positive, scores)
        if with_calls:
            # At least two of each class, and otherwise at random.
            shuffled = sheet.sample(frac=1, random_state=0)
            labelled = shuffled.iloc[
                np.argsort(shuffled.groupby(target).cumcount() >= 2, kind="stable")[:LABELLED]
            ]
            others = is_positive.drop(labelled.index)
            table = model.predict(matrix, labelled, target=target, resamples=1, **{way: True}, **options)
            table = table.set_index("sample").loc[others.index]
            yield f"{way} calls", balanced_accuracy_score(others, table["predicted"] == classes[1])
            yield f"{way} brier", brier_score_loss(others, table[f"probability_{classes[1]}"])


@cache
def read_matrix(path: str) -> pd.DataFrame:
    return pd.read_table(path, index_col=0).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data, which holds benchmark/")
    data = parser.parse_args().data
    warnings.simplefilter("ignore", UserWarning)
    shelf, nomenclature = Shelf(data, None, Path()), str(data / "example" / "hgnc.tsv.gz")
    tasks = [task for task in shelf.tasks("cohorts") if len(shelf.family(task)) >= 2]
    entries = {task.study: task.dataset for task in tasks}
    datasets = {
        name: build_dataset(parse_dataset(entry), {}, nomenclature) for name, entry in entries.items()
    }
    genes, lines = GeneTable.read(nomenclature), []
    for task in tasks:
        rest = shelf.family(task)
        largest = max(rest, key=lambda other: len(datasets[other.study].samples))
        for trained_on, sources in {"the rest": rest, "one cohort": [largest]}.items():
            scores = dict(judge(fit_joint(sources, datasets, genes), task, len(sources) > 1))
            lines.append({"trained_on": trained_on, "study": task.study} | scores)
            print(
                task.name, trained_on, *(f"{name}={value:.3f}" for name, value in scores.items()), flush=True
            )
    table = pd.DataFrame(lines).eval("difference = ranks - standardise")
    print(table.groupby("trained_on").mean(numeric_only=True).round(3).T.to_string())
    for trained_on, part in table.groupby("trained_on"):
        error = part.groupby("study")["difference"].mean().sem()
        print(f"{trained_on}: {len(part)} tasks, the difference's standard error over cohorts is {error:.3f}")


if __name__ == "__main__":
    main()
