"""Several cohorts in one experiment: accuracy on a cohort left out, and cost. See docs/benchmark.md.

python benchmarks/several_cohorts.py accuracy --results results
python benchmarks/several_cohorts.py cost
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

import priortab
from cohorts_rivals import plain_ridge
from cohorts_summary import measure, summarise
from cohorts_tasks import Shelf, Task, cohort_settings
from measuring import peak_mb
from priortab.config.datasets import parse_dataset
from priortab.config.outcomes import CohortConfig
from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fits import Fit
from priortab.evaluation.fitting import Fitter
from priortab.paths import ROOT
from priortab.priors.pooling import pool_cohorts
from priortab.sources.cohorts.registry import build_dataset

MIN_COHORTS = 3
ACROSS_TISSUES = "tp53"


def families(shelf: Shelf, suite: str = "cohorts") -> Iterator[list[Task]]:
    def key(task: Task) -> tuple[str, str]:
        return task.family, task.outcome["task"]

    for _, tasks in groupby(sorted(shelf.with_earlier(suite), key=key), key):
        if len(family := list(tasks)) >= MIN_COHORTS and any(task.suite == suite for task in family):
            yield family


def pooled(shelf: Shelf, family: list[Task]) -> Cohort:
    """Join a family as an experiment would. Patients that two cohorts share are kept out of training."""
    genes = str(shelf.data / "example" / "hgnc.tsv.gz")
    datasets = {task.study: build_dataset(parse_dataset(task.dataset), {}, genes) for task in family}
    settings = cohort_settings(family)
    shared = CohortConfig(**family[0].outcome, group="sample", accept=["shared_patients"])
    return pool_cohorts(datasets, shared, settings, None, None)[0]


def from_one_cohort(cohort: Cohort, split: Split) -> list[Split]:
    """Return a split for each training cohort alone, with the same test rows."""
    names, train = cohort.table["cohort"].to_numpy(), np.union1d(split.train, split.validation)
    return [
        Split(split.number, train[names[train] == name], train[:0], split.test)
        for name in np.unique(names[train])
    ]


def fit_joint(fitter: Fitter, splits: list[Split]) -> list[Fit]:
    return [fit for split in splits for fit in fitter.fit_split(split)]


def accuracy(shelf: Shelf, suite: str, each: bool) -> None:
    lines = []
    for family in families(shelf, suite):
        cohort, tested = pooled(shelf, family), {task.study for task in family if task.suite == suite}
        arrays = shelf.prior_arrays(cohort)
        fitter = Fitter(cohort, "joint", Variant(model="joint"), "real" if arrays else "none", arrays)
        for split in split_cohort(cohort, SplitsConfig(method="by_batch"), "0"):
            study, alone = cohort.table["cohort"].iloc[split.test[0]], from_one_cohort(cohort, split)
            if study not in tested:
                continue
            fits = {
                "joint": fit_joint(fitter, [split]),
                "pooled_ridge": plain_ridge(cohort, [split]),
                "one_cohort_joint": fit_joint(fitter, alone),
                "one_cohort_ridge": plain_ridge(cohort, alone),
            }
            keys = {"study": study, "task": f"{family[0].family} {study}", "family": family[0].family}
            lines += [keys | {"model": model} | measure(cohort, own) for model, own in fits.items()]
    table = pd.DataFrame(lines).drop(columns="cpu")
    print(
        table.pivot_table("score", "task" if each else "family", "model", sort=False).round(3).to_string(),
        end="\n\n",
    )
    for title, part in (("One tissue", table[table["family"] != ACROSS_TISSUES]), ("With tp53", table)):
        rivals = part["model"].unique()[1:]
        gains = pd.DataFrame({rival: summarise(part, rival).loc["joint"] for rival in rivals}).T
        print(f"{title}: joint, against each rival\n{gains.drop(columns='rank').round(3)}\n")


def cost(count: int, samples: int, genes: int) -> None:
    """Time a whole study of simulated cohorts, each of which lacks a twentieth of the genes."""
    rng = np.random.default_rng(0)
    table = pd.read_table(ROOT / "resources" / "example" / "hgnc.tsv.gz", usecols=["symbol"])
    symbols, cohorts = table["symbol"].sample(genes * 21 // 20, random_state=0).to_numpy(), {}
    for number in range(count):
        is_case = rng.random(samples) < rng.uniform(0.3, 0.7)
        values = rng.standard_normal((samples, len(symbols)), np.float32)
        values[:, :100] += 0.5 * is_case[:, None]
        values += rng.uniform(5, 11, len(symbols)).astype(np.float32)
        measured, ids = rng.permutation(len(symbols))[:genes], [f"S{row}" for row in range(samples)]
        cohorts[f"cohort{number}"] = {
            "matrix": pd.DataFrame(values[:, measured], ids, symbols[measured]),
            "samples": pd.DataFrame({"group": np.where(is_case, "case", "control")}, ids),
        }
    start = time.process_time()
    result = priortab.study(
        cohorts=cohorts, target="group", models=["joint"], graph=None, mask=None, enrichment=[], verbose=False
    )
    seconds = time.process_time() - start
    print(result.scores)
    print(f"{count} cohorts of {samples} x {genes:,}: {seconds:.1f} CPU-seconds, {peak_mb() / 1024:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["accuracy", "cost"])
    parser.add_argument("--suite", choices=["cohorts", "confirmation"], default="cohorts")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--results", type=Path, help="a results folder with graphs/core and gene_sets/go.gmt")
    parser.add_argument(
        "--each", action="store_true", help="print each cohort's scores, and not each family's"
    )
    parser.add_argument(
        "--size", type=int, nargs=3, default=[8, 150, 20_000], help="cohorts, samples and genes"
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    if arguments.what == "cost":
        cost(*arguments.size)
    else:
        accuracy(
            Shelf(arguments.data, arguments.results, ROOT / "results" / "benchmark"),
            arguments.suite,
            arguments.each,
        )


if __name__ == "__main__":
    main()
