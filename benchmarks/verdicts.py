"""The verdicts on real cohorts: how often they find a signal, invent one, and cover the score on new samples.

python benchmarks/verdicts.py power shuffled coverage
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, groupby, islice
from operator import itemgetter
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
from priortab.evaluation.design import FINAL, design_of, split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.evaluation.intervals import Jackknife
from priortab.evaluation.metrics import METRICS, Outcomes
from priortab.evaluation.samples import Samples
from priortab.evaluation.scoring import Scorer
from priortab.evaluation.verdicts import ComparisonSettings, signal_tests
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


def fitted(cohort: Cohort, seed: int, **settings: object) -> tuple[list, list]:
    """Five splits, and the fits of naive, the model and any covariates alone."""
    splits = split_cohort(cohort, SplitsConfig(seed=seed), "0")
    variants = {"naive": Variant(model="naive"), MODEL: Variant(model=MODEL, **settings)}
    if cohort.rows().covariates.shape[1]:
        variants["covariates_only"] = Variant(**BUILT_IN_VARIANTS["covariates_only"])
    fitters = [Fitter(cohort, name, variant) for name, variant in variants.items()]
    return splits, [fit for fitter in fitters for split in splits for fit in fitter.fit_split(split)]


def jackknife_of(cohort: Cohort, seed: int, **settings: object) -> Jackknife:
    splits, fits = fitted(cohort, seed, **settings)
    metric = primary_metric(Scorer(cohort, fits).metrics(), cohort)
    return Jackknife.of(cohort, fits, metric, Evidence.of(cohort, splits), "samples", False)


def has_signal(cohort: Cohort, seed: int = 0, **settings: object) -> bool:
    """Beyond the covariates, if there are any."""
    judging = ComparisonSettings(MODEL, [MODEL])
    tests = signal_tests(Samples.of(cohort), jackknife_of(cohort, seed, **settings), {}, judging)
    return tests["verdict"].iloc[-1] == "better"


def power(shelf: Shelf, runs: int) -> Iterator[dict]:
    for task in shelf.tasks("cohorts"):
        yield {"case": "cohorts", "task": task.name, "signal": has_signal(shelf.cohort(task))}


def shuffled(shelf: Shelf, runs: int) -> Iterator[dict]:
    """The cohorts of a kind take turns. With a covariate, labels move only among samples that share its value."""
    kinds: dict[str, list[Task]] = {}
    for task in shelf.tasks("cohorts"):
        kinds.setdefault(task.outcome["task"], []).append(task)
    kinds |= {"screens": shelf.tasks("gdsc") + shelf.tasks("pdx"), "covariates": shelf.tasks("covariates")}
    for kind, tasks in kinds.items():
        cohorts = [shelf.cohort(task) for task in tasks]
        for run, cohort in enumerate(islice(cycle(cohorts), runs)):
            rng = np.random.default_rng(run)
            noise = _with_shuffled_labels(_few_drugs(cohort, rng), rng)
            # Without its inner folds the model is several times quicker, and the permutations do not depend on it.
            yield {"case": kind, "signal": has_signal(noise, run, calibrate=False)}


def coverage(shelf: Shelf, runs: int) -> Iterator[dict]:
    """The interval from a subsample, against the score on all other samples of the model that it saves."""
    member = "data_mrna_illumina_microarray_zscores_ref_diploid_samples.txt"
    dataset = {"reader": "cbioportal", "source": "brca_metabric"}
    dataset["matrices"] = {"expression": {"member": member, "scale": "log"}}
    tasks = [Task(name, "metabric", name, dataset, outcome) for name, outcome in METABRIC.items()]
    for task in [*tasks, replace(shelf.tasks("gdsc")[0], name="gdsc_all", part=None)]:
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
    jackknife = jackknife_of(cohort, seed)
    _, low, high = jackknife.interval(MODEL)
    saved = Fitter(cohort, MODEL, Variant(model=MODEL)).refit(split_cohort(cohort, SplitsConfig(), FINAL)[0])
    predicted = saved.recipe.task.predictions(saved.scores(fresh))
    truth = METRICS[jackknife.metric].compute(Outcomes(fresh.target, predicted, fresh.treatment))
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
        for case, lines in groupby(checks[name](shelf, arguments.runs), itemgetter("case")):
            table = pd.DataFrame(lines)
            table.to_csv(shelf.folder / f"verdicts_{name}_{case}.tsv", sep="\t", index=False)
            found = (
                table.select_dtypes(bool).sum().to_dict()
                | table.select_dtypes(float).mean().round(3).to_dict()
            )
            print(f"{name}, {case}, of {len(table)}: {found}", flush=True)


if __name__ == "__main__":
    main()
