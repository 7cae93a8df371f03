"""Any models on real tasks, on repeated shared folds, beside plain ridge and glmnet. See docs/benchmark.md.

python benchmarks/cohorts.py ridge joint 'flat={model: joint, attention: 0}' --ensemble ridge,joint
"""

import argparse
import hashlib
import json
import re
import sys
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from cohorts_rivals import RIVALS
from cohorts_summary import measure, plot_ranks, summarise
from cohorts_tasks import SUITES, Shelf, Task
from priortab.config.splits import SplitsConfig
from priortab.config.variants import BUILT_IN_VARIANTS, Variant
from priortab.data.cohort import Cohort
from priortab.data.splits import Split, thin
from priortab.evaluation.design import design_of, split_cohort
from priortab.evaluation.ensemble import ensemble_fits
from priortab.evaluation.fits import Fit, load_fits, save_fits
from priortab.evaluation.fitting import Fitter
from priortab.models.references import reference_from_cohort
from priortab.models.registry import MODELS
from priortab.paths import ROOT
from priortab.priors.references import Reference

PACKAGE = ROOT / "src" / "priortab"


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of every benchmark that fits models on cached cohorts."""
    add = parser.add_argument
    add("--suite", choices=SUITES, default="cohorts")
    add("--repeats", type=int, default=2, help="of five folds")
    add("--data", type=Path, default=ROOT.parent / "shared" / "data")
    add(
        "--results",
        type=Path,
        help="a results folder with graphs/core and gene_sets/go.gmt; without it, no prior",
    )
    add("--cache", type=Path, default=ROOT / "results" / "benchmark")
    add("--stale", action="store_true", help="reuse fits that older code made")
    add("--each", action="store_true", help="also print each task's scores")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("models", nargs="*", default=["ridge", "joint"], help="NAME, or NAME={model: MODEL, KEY: VALUE, ...}")
    add("--ensemble", help="the ensemble's members, with commas")
    add("--rivals", default="plain_ridge,glmnet", help="which of these to run")
    add("--against", default="plain_ridge", help="the model that gains are measured from")
    add("--tasks", default="", help="a regular expression for the tasks' names")
    add("--every", type=int, default=1, help="take every Nth task")
    add("--folds", type=int, default=5, help="fit only the first N folds of each repeat")
    add("--rows", type=int, help="learn from only this many training rows")
    add_shared_options(parser)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    shelf = Shelf(arguments.data, arguments.results, arguments.cache)
    models = {name: {"model": name} for name in arguments.rivals.split(",") if name}
    for name, _, written in (each.partition("=") for each in arguments.models):
        models[name] = {"model": name} | BUILT_IN_VARIANTS.get(name, {}) | (yaml.safe_load(written) or {})
    tasks = [task for task in shelf.tasks(arguments.suite) if re.search(arguments.tasks, task.name)]
    if any("references" in written for written in models.values()):
        tasks = [task for task in tasks if task.part or shelf.family(task)]
    lines = []
    for task in tasks[:: arguments.every]:
        print(task.name, end=" ", file=sys.stderr, flush=True)
        cohort = shelf.cohort(task)
        splits, prior_arrays = draw(cohort, arguments), cache(partial(shelf.prior_arrays, cohort))
        fits, references = {}, cache(partial(references_of, shelf, task, cohort))
        for name, written in models.items():
            fit = partial(fit_model, written, cohort, prior_arrays, references)
            own = cached(fit, written, splits, shelf.folder / "fits" / task.name, arguments)
            fits[name] = [replace(each, model=name) for each in own]
        if arguments.ensemble:
            members = [fit for name in arguments.ensemble.split(",") for fit in fits[name]]
            fits["ensemble"] = ensemble_fits(cohort, members)
        about = {"study": task.study, "task": task.name}
        lines += [about | {"model": name} | measure(cohort, own) for name, own in fits.items()]
    report(pd.DataFrame(lines), arguments, shelf.folder)


def draw(cohort: Cohort, arguments: argparse.Namespace) -> list[Split]:
    splits = [
        split
        for repeat in range(arguments.repeats)
        for split in split_cohort(cohort, SplitsConfig(), str(repeat))[: arguments.folds]
    ]
    return [fewer(cohort, split, arguments.rows) for split in splits] if arguments.rows else splits


def fewer(cohort: Cohort, split: Split, count: int) -> Split:
    design, rng = design_of(cohort), np.random.default_rng(split.number)
    rows = np.union1d(split.train, split.validation)
    rows = thin(design, rows, count / len(rows), rng) if count < len(rows) else rows
    validation = thin(design, rows, 0.2, rng)
    return Split(split.number, np.setdiff1d(rows, validation), validation, split.test)


def references_of(shelf: Shelf, task: Task, cohort: Cohort) -> list[Reference]:
    return [reference_from_cohort(name, other, cohort) for name, other in shelf.relatives(task).items()]


def fit_model(written: dict, cohort: Cohort, prior_arrays, references, splits: list[Split]) -> list[Fit]:
    """Besides a variant's keys, `written` may hold `prior` (real, shuffled or none) and `references`."""
    if written["model"] in RIVALS:
        return RIVALS[written["model"]](cohort, splits)
    prior = written.get("prior", "real")
    variant = Variant(**{key: value for key, value in written.items() if key not in ("prior", "references")})
    known = prior_arrays() if MODELS[variant.model].priors and prior != "none" else {}
    if way := written.get("references"):
        sign = -1 if way == "reversed" else 1
        known = known | {
            key: array
            for each in references()
            for key, array in replace(each, effects=sign * each.effects).arrays().items()
        }
        if way == "shuffled":
            variant = variant.model_copy(update={"shuffled_references": [each.name for each in references()]})
    fitter, fits = Fitter(cohort, variant.model, variant, prior, known, progress=lambda text: None), []
    MODELS[variant.model].load()  # importing is not fitting
    for split in splits:
        start = time.process_time()
        (fit,) = fitter.fit_split(split)
        fits.append(replace(fit, record=fit.record | {"cpu": time.process_time() - start}))
    return fits


def cached(fit, written: dict, splits: list[Split], folder: Path, arguments: argparse.Namespace) -> list[Fit]:
    """Fits are kept by model, settings and rows, and are made again when the code has changed."""
    key = hashlib.sha256(json.dumps([written, arguments.rows], sort_keys=True).encode()).hexdigest()[:10]
    folder, code = folder / f"{written['model']}-{key}", code_digest(written["model"])
    kept = load_fits([folder]) if (folder / "fits.safetensors").exists() else []
    known = {each.split: each for each in kept if arguments.stale or each.record["code"] == code}
    tested = {(number, each.arrays["test_rows"].tobytes()) for number, each in known.items()}
    if missing := [split for split in splits if (split.number, split.test.tobytes()) not in tested]:
        known |= {each.split: replace(each, record=each.record | {"code": code}) for each in fit(missing)}
        save_fits(list(known.values()), folder)
    return [known[split.number] for split in splits]


@cache
def code_digest(model: str) -> str:
    """Of the model's module, the fit driver, and the modules of `models` that these import."""
    if model in RIVALS:
        return "rival"
    texts, pending = {}, {MODELS[model].module, "priortab.evaluation.fitting", "priortab.models.references"}
    while pending:
        module = pending.pop()
        texts[module] = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py").read_text()
        imported = re.findall(r"from (priortab\.(?:models|priors)\.[\w.]+) import", texts[module])
        pending |= {name for name in imported if not PACKAGE.joinpath(*name.split(".")[1:]).is_dir()} - set(
            texts
        )
    return hashlib.sha256(json.dumps(texts, sort_keys=True).encode()).hexdigest()[:16]


def report(table: pd.DataFrame, arguments: argparse.Namespace, folder: Path) -> None:
    summary = summarise(table, arguments.against)
    table.to_csv(folder / f"{arguments.suite}_tasks.tsv", sep="\t", index=False)
    summary.to_csv(folder / f"{arguments.suite}_summary.tsv", sep="\t")
    plot_ranks(table, folder / f"{arguments.suite}_ranks.png")
    print(file=sys.stderr)
    if arguments.each:
        print(table.pivot_table("score", "task", "model", sort=False).round(3).to_string())
    print(summary.round(3).to_string())
    caveat = "" if arguments.suite == "confirmation" else " priortab was developed on these tasks."
    print(f"Gains are over {arguments.against}; cpu is seconds a fold.{caveat}")


if __name__ == "__main__":
    main()
