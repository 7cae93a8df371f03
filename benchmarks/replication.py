"""Families of real cohorts, each left out in turn: how often a signal is invented, and how well signatures carry over.

python benchmarks/replication.py shuffled signatures
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts_tasks import Shelf
from priortab.analysis.signature.panel import Panels
from priortab.analysis.signature.selection import select_signature
from priortab.config.splits import SplitsConfig
from priortab.data.cohort import Cohort
from priortab.evaluation.comparison import Evidence, primary_metric
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fits import Fit
from priortab.evaluation.intervals import Jackknife
from priortab.evaluation.learning_curve import ridge_outcomes
from priortab.evaluation.samples import Samples
from priortab.evaluation.scoring import Scorer
from priortab.evaluation.verdicts import ComparisonSettings, signal_tests
from priortab.paths import ROOT

BY_COHORT = SplitsConfig(method="by_batch")
SHUFFLED_GENES = 1000  # drawn anew for each run
KEPT = 1 / 3  # of the class that a cohort is made to lack
MIN_KEPT = 3


def families(shelf: Shelf) -> Iterator[tuple[str, Cohort]]:
    """Join the cohorts of each family that has several: z-scores within each, on the union of their genes."""
    seen = set()
    for task in shelf.tasks("cohorts"):
        if task.family in seen or not shelf.family(task):
            continue
        seen.add(task.family)
        parts = {member.study: shelf.cohort(member) for member in [task, *shelf.family(task)]}
        matrices = (pd.DataFrame(part.matrix, columns=part.features["feature"]) for part in parts.values())
        matrix = pd.concat((values - values.mean()) / values.std(ddof=0) for values in matrices)
        table = pd.concat(part.table.assign(cohort=name, batch=name) for name, part in parts.items())
        rows = np.arange(len(table))
        table = table.reset_index(drop=True).assign(sample=rows.astype(str), position=rows, group=rows)
        features = pd.DataFrame({"feature": matrix.columns, "gene": matrix.columns, "modality": "expression"})
        yield (
            task.family,
            replace(parts[task.study], table=table, features=features, matrix=matrix.to_numpy("f4")),
        )


def shuffled(shelf: Shelf, runs: int) -> pd.DataFrame:
    """Count the runs that say "Yes" to outcomes shuffled within cohorts. The families of a task take turns."""
    by_task: dict[str, list[Cohort]] = {}
    for _, cohort in families(shelf):
        by_task.setdefault(cohort.task.name, []).append(cohort)
    lines = [
        {"task": task} | _verdict(_noise(cohort, np.random.default_rng(run)))
        for task, cohorts in by_task.items()
        for run, cohort in enumerate(islice(cycle(cohorts), runs))
    ]
    return pd.DataFrame(lines).groupby("task").sum()


def signatures(shelf: Shelf, runs: int) -> pd.DataFrame:
    """Score signatures chosen for replication, and those chosen from all training rows with a cohort as a batch."""
    lines = {}
    for family, cohort in families(shelf):
        splits = split_cohort(cohort, BY_COHORT, "0")
        ways = {"replication": cohort, "pooled": replace(cohort, table=cohort.table.drop(columns="cohort"))}
        metric = "pearson" if cohort.task.is_continuous else cohort.task.metrics[0]
        lines[family] = {"cohorts": len(splits)}
        for way, joined in ways.items():
            scores = Scorer(cohort, select_signature(Panels(joined, {}), splits).fits).metrics()
            lines[family][way] = scores["value"][scores["metric"] == metric].mean()
    table = pd.DataFrame(lines).T.assign(gain=lambda table: table["replication"] - table["pooled"])
    return pd.concat([table, table.agg(["mean", "sem"])])


def _noise(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Make the cohorts' outcomes differ, and give each sample the profile of another in its cohort."""
    table, is_odd = cohort.table.copy(), cohort.cohort_numbers % 2 == 1
    if cohort.task.is_censored:
        table["target"] *= np.where(is_odd, 3, 1)
    elif cohort.task.is_continuous:
        table["target"] += is_odd * table["target"].std()
    else:  # the odd cohorts lose most of their positives, and the even ones most of their negatives
        thinned = table[is_odd == (table["target"] == 1)].groupby("cohort").groups.values()
        dropped = [rng.permutation(rows)[max(int(KEPT * len(rows)), MIN_KEPT) :] for rows in thinned]
        table = table.drop(index=np.concatenate(dropped)).reset_index(drop=True)
    profiles = table.groupby("cohort")["position"].transform(lambda own: rng.permutation(own.to_numpy()))
    genes = np.sort(rng.choice(len(cohort.features), SHUFFLED_GENES, replace=False))
    return replace(
        cohort,
        table=table.assign(position=np.arange(len(table))),
        features=cohort.features.iloc[genes].reset_index(drop=True),
        matrix=cohort.matrix[np.ix_(profiles, genes)],
    )


def _verdict(cohort: Cohort) -> dict[str, int]:
    """Test for a signal. A quick ridge stands in for the model, on which the permutations do not depend."""
    samples, splits, fits = Samples.of(cohort), split_cohort(cohort, BY_COHORT, "0"), []
    for split in splits:
        train = np.union1d(split.train, split.validation)
        predicted = ridge_outcomes(samples, train, split.test).predicted
        ridge = np.log(predicted) if cohort.classes else predicted
        naive = cohort.task.naive_scores(cohort.target[train], cohort.treatment[train], 1).repeat(
            len(ridge), 0
        )
        for model, scores in {"naive": naive, "ridge": ridge}.items():
            fits.append(Fit(model, "none", split.number, 0, {"test_rows": split.test, "test_scores": scores}))
    metric = primary_metric(Scorer(cohort, fits).metrics(), cohort)
    jackknife = Jackknife.of(cohort, fits, metric, Evidence.of(cohort, splits), "samples", by_batch=True)
    tests = signal_tests(samples, jackknife, {}, ComparisonSettings("ridge", ["ridge"], by_batch=True))
    return {"runs": 1, "yes": int(tests["verdict"].item() == "better")}


def main() -> None:
    checks = {check.__name__: check for check in (shuffled, signatures)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checks", nargs="+", choices=checks)
    parser.add_argument("--runs", type=int, default=200, help="for each kind of outcome")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--cache", type=Path, default=ROOT / "results" / "benchmark")
    arguments = parser.parse_args()
    shelf = Shelf(arguments.data, None, arguments.cache)
    for name in arguments.checks:
        print(checks[name](shelf, arguments.runs).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
