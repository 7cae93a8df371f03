"""The gene list and the signature on real tasks. See docs/genes.md.

python benchmarks/genes.py repeats   # how many top genes come back in the other cohorts of a family
python benchmarks/genes.py null      # false discoveries once the outcome is shuffled
python benchmarks/genes.py signature # held-out scores by size
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts_tasks import SUITES, Shelf, Task
from priortab.analysis.genes.table import gene_tables
from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.selection import select_signature
from priortab.config.splits import SplitsConfig
from priortab.data.cohort import Cohort
from priortab.data.normalisation import Normalisation
from priortab.evaluation.design import split_cohort
from priortab.evaluation.scoring import Scorer
from priortab.paths import ROOT
from priortab.tasks import Survival

TOP = 200


def correlations(cohort: Cohort) -> pd.Series:
    """Pearson's, which orders genes as a t-test does. Survival is taken as martingale residuals."""
    outcome = cohort.target
    if cohort.task.is_censored:
        outcome = -Survival().loss(np.zeros((len(outcome), 1)), outcome)[1][:, 0]
    values = cohort.rows().matrix[cohort.table["position"]]
    values = np.nan_to_num(values - np.nanmean(values, axis=0))
    found = (outcome - outcome.mean()) @ values / (np.linalg.norm(values, axis=0) + 1e-9)
    return pd.Series(found, cohort.features["feature"])


def repeats(shelf: Shelf, tasks: list[Task]) -> pd.DataFrame:
    """Of the top 200 among the genes that two cohorts share, how many the other's top 200 holds."""
    relatives, lists, lines = {task.name: shelf.family(task) for task in tasks}, {}, []
    for task in {each.name: each for own in relatives.values() for each in own}.values():
        cohort = shelf.cohort(task)
        ranks = gene_tables(cohort)["genes"].set_index("feature")["rank"]
        lists[task.name] = pd.DataFrame({"genes": ranks, "t": -correlations(cohort).abs()}).dropna()
    for task in (task for task in tasks if task.name in lists):
        for other in relatives[task.name]:
            pair = lists[task.name].align(lists[other.name], join="inner")
            own, theirs = ({name: set(each[name].nsmallest(TOP).index) for name in each} for each in pair)
            ways = [("t", "t"), ("genes", "t"), ("genes", "genes")]
            lines.append({"family": task.family} | {f"{a} in {b}": len(own[a] & theirs[b]) for a, b in ways})
    return pd.DataFrame(lines).groupby("family").mean()


def null(shelf: Shelf, tasks: list[Task], shuffles: int) -> pd.DataFrame:
    """With no true gene, the false discovery rate is the share of runs with any discovery."""
    rng, lines = np.random.default_rng(0), []
    for task in tasks:
        cohort = shelf.cohort(task)
        for _ in range(shuffles):
            genes = gene_tables(replace(cohort, matrix=rng.permutation(cohort.rows().matrix)))["genes"]
            found = {"runs with an FDR under 5%": (genes["fdr"] <= 0.05).any()}
            lines.append(
                {"task": cohort.task.name, "p under 0.001": (genes["p_value"] < 1e-3).mean()} | found
            )
    table = pd.DataFrame(lines)
    return pd.concat([table, table.assign(task="all")]).groupby("task", sort=False).mean()


def signature(shelf: Shelf, tasks: list[Task]) -> pd.DataFrame:
    """AUROC, Pearson or C-index on five folds. `best` picks the size on the test rows, which flatters."""
    lines = {}
    for task in tasks:
        cohort = shelf.cohort(task)
        scale = Normalisation(task.dataset["matrices"]["expression"]["scale"])
        start = time.process_time()
        found = select_signature(
            Panels(cohort, {"expression": scale}), split_cohort(cohort, SplitsConfig(), "0")
        )
        seconds, scores = time.process_time() - start, Scorer(cohort, found.fixed + found.fits).metrics()
        scores = scores[scores["metric"].isin(["auroc", "pearson", "c_index"])]
        means = scores.groupby("model", sort=False)["value"].mean()
        lines[task.name] = dict(means) | {
            "best": means[:-1].max(),
            "size": len(found.columns),
            "seconds": seconds,
        }
    return pd.DataFrame(lines).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("measure", choices=["repeats", "null", "signature"])
    add("--suite", choices=SUITES, default="cohorts")
    add("--every", type=int, default=1, help="take every Nth task")
    add("--shuffles", type=int, default=10, help="of each task")
    add("--data", type=Path, default=ROOT.parent / "shared" / "data")
    add("--results", type=Path, help="a results folder with graphs/core, whose genes alone are then kept")
    add("--cache", type=Path, default=ROOT / "results" / "benchmark")
    arguments = parser.parse_args()
    shelf = Shelf(arguments.data, arguments.results, arguments.cache)
    tasks = shelf.tasks(arguments.suite)[:: arguments.every]
    if arguments.measure == "null":
        table = null(shelf, tasks, arguments.shuffles)
    else:
        table = (repeats if arguments.measure == "repeats" else signature)(shelf, tasks)
        table.loc["mean"] = table.mean()
    print(table.to_string(float_format="{:.4g}".format))


if __name__ == "__main__":
    main()
