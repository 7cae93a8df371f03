"""The verdicts on real cohorts: how often they find a signal, invent one, and cover the score on new samples.

python benchmarks/verdicts.py power shuffled coverage
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts_tasks import Shelf, Task
from priortab.config.splits import SplitsConfig
from priortab.config.variants import BUILT_IN_VARIANTS, Variant
from priortab.data.cohort import COVARIATE, Cohort
from priortab.data.splits import thin
from priortab.errors import InputError
from priortab.evaluation.comparison import Evidence, primary_metric
from priortab.evaluation.design import design_of, split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.intervals import Jackknife
from priortab.evaluation.metrics import METRICS, Outcomes
from priortab.evaluation.scoring import Scorer
from priortab.evaluation.verdicts import judge
from priortab.paths import ROOT

MODEL = "joint"
DRUGS = 20  # of a screen, drawn anew for each run
SIZES = (40, 80, 160)
METABRIC = {
    "metabric_er": {"task": "classification", "target": "ER_IHC"},
    "metabric_radiotherapy": {"task": "classification", "target": "RADIO_THERAPY"},
    "metabric_subtype": {"task": "classification", "target": "CLAUDIN_SUBTYPE", "min_class_size": 150},
    "metabric_survival": {"task": "survival", "target": {"time": "OS_MONTHS", "event": "OS_STATUS"}},
    "metabric_npi": {"task": "regression", "target": "NPI"},
}


def fitted(cohort: Cohort, seed: int) -> tuple[list, list]:
    """Five splits, and the fits of naive, the model and any covariates alone."""
    splits = split_cohort(cohort, SplitsConfig(seed=seed), "0")
    names = ["naive", MODEL, *(["covariates_only"] if cohort.rows().covariates.shape[1] else [])]
    fitters = [
        Fitter(cohort, name, Variant(**{"model": name} | BUILT_IN_VARIANTS.get(name, {}))) for name in names
    ]
    return splits, [fit for fitter in fitters for split in splits for fit in fitter.fit_split(split)]


def judged(cohort: Cohort, seed: int = 0) -> dict[str, bool]:
    splits, fits = fitted(cohort, seed)
    settings = {
        "best": MODEL,
        "contenders": [MODEL],
        "unit": "samples",
        "by_batch": False,
        "without_prior": {},
    }
    tables = judge(cohort, splits, fits, Scorer(cohort, fits).metrics(), settings)[0]
    signal = tables["signal"].iloc[-1]
    paired = tables["comparison"].set_index(["model", "against"])["verdict"].sort_index()
    return {
        "signal": signal["verdict"] == "better",
        "paired_interval_alone": paired.loc[[(MODEL, signal["against"])]].iloc[0] == "better",
    }


def power(shelf: Shelf, runs: int) -> Iterator[dict]:
    for task in shelf.tasks("cohorts"):
        yield {"case": "56 tasks"} | judged(shelf.cohort(task))


def shuffled(shelf: Shelf, runs: int) -> Iterator[dict]:
    """The cohorts of a kind take turns. With a covariate, labels move only among samples that share its value."""
    kinds: dict[str, list[Task]] = {"screens": shelf.tasks("gdsc") + shelf.tasks("pdx")}
    for task in shelf.tasks("cohorts"):
        kinds.setdefault(task.outcome["task"], []).append(task)
    kinds["beyond covariates"] = shelf.tasks("covariates")
    for kind, tasks in kinds.items():
        cohorts = [shelf.cohort(task) for task in tasks]
        for run, cohort in enumerate(islice(cycle(cohorts), runs)):
            rng = np.random.default_rng(run)
            yield {"case": kind} | judged(_with_shuffled_labels(_few_drugs(cohort, rng), rng), run)


def coverage(shelf: Shelf, runs: int) -> Iterator[dict]:
    """The interval from a subsample, against the score on all other samples of the model that it saves."""
    member = "data_mrna_illumina_microarray_zscores_ref_diploid_samples.txt"
    dataset = {"reader": "cbioportal", "source": "brca_metabric"}
    dataset["matrices"] = {"expression": {"member": member, "scale": "log"}}
    tasks = [Task(name, "metabric", name, dataset, outcome) for name, outcome in METABRIC.items()]
    for task in [*tasks, replace(shelf.tasks("gdsc")[0], name="gdsc", part=None)]:
        whole = shelf.cohort(task)
        for run, size in enumerate(islice(cycle(SIZES), runs)):
            rng = np.random.default_rng(run)
            try:
                yield {"case": task.name, "samples": size} | _covered(_few_drugs(whole, rng), size, rng, run)
            except InputError:  # too few of a class to split
                continue


def _covered(whole: Cohort, size: int, rng: np.random.Generator, seed: int) -> dict:
    rows, design = np.arange(len(whole.table)), design_of(whole)
    drawn = thin(replace(design, stratum=0 * rows), rows, size / whole.size["samples"], rng)
    cohort, fresh = (
        replace(whole, table=whole.table.iloc[drawn]),
        whole.rows().take(np.setdiff1d(rows, drawn)),
    )
    if len(np.unique(design.stratum[drawn])) <= design.stratum.max():
        raise InputError("a class is missing")
    splits, fits = fitted(cohort, seed)
    metric = primary_metric(Scorer(cohort, fits).metrics(), cohort)
    _, low, high = Jackknife.of(cohort, fits, metric, Evidence.of(cohort, splits), "samples", False).interval(
        MODEL
    )
    saved = Fitter(cohort, MODEL, Variant(model=MODEL)).refit(splits[0])
    predicted = saved.recipe.task.predictions(saved.scores(fresh))
    truth = METRICS[metric].compute(Outcomes(fresh.target, predicted, fresh.treatment))
    return {"covered": low <= truth <= high, "below": truth < low, "score": truth, "width": high - low}


def _few_drugs(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    if len(cohort.treatments) <= DRUGS:
        return cohort
    kept = sorted(rng.choice(list(cohort.treatments), DRUGS, replace=False))
    table = cohort.table[cohort.table["treatment"].isin(kept)].reset_index(drop=True)
    return replace(cohort, table=table, treatments={name: cohort.treatments[name] for name in kept})


def _with_shuffled_labels(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Each sample keeps its outcomes and covariates, and gets another's profile."""
    samples = cohort.table.drop_duplicates("position").set_index("position", drop=False)
    known = samples.filter(like=COVARIATE)
    level = (
        pd.factorize(known.iloc[:, 0], use_na_sentinel=False)[0] if known.shape[1] else np.zeros(len(samples))
    )
    other = samples["position"].groupby(level).transform(lambda own: rng.permutation(own.to_numpy()))
    table = cohort.table.assign(position=cohort.table["position"].map(other))
    if known.shape[1]:
        table = table.drop(columns=known.columns[1:])
    return replace(cohort, table=table)


def main() -> None:
    checks = {each.__name__: each for each in (power, shuffled, coverage)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checks", nargs="+", choices=checks)
    parser.add_argument("--runs", type=int, default=200, help="for each case")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--cache", type=Path, default=ROOT / "results" / "benchmark")
    arguments = parser.parse_args()
    shelf = Shelf(arguments.data, None, arguments.cache)
    for name in arguments.checks:
        table = pd.DataFrame(checks[name](shelf, arguments.runs))
        table.to_csv(shelf.folder / f"verdicts_{name}.tsv", sep="\t", index=False)
        cases = table.groupby("case", sort=False)
        counts, means = table.select_dtypes(bool).columns, table.select_dtypes(float).columns
        print(
            pd.concat([cases.size().rename("runs"), cases[counts].sum(), cases[means].mean()], axis=1).round(
                3
            )
        )


if __name__ == "__main__":
    main()
