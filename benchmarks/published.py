"""What published results add to `joint`, when they are picked by meaning. See docs/benchmark.md.

python benchmarks/published.py --results results
"""

import argparse
import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from cohorts import add_shared_options, cached, draw, fit_model
from cohorts_summary import measure, summarise
from cohorts_tasks import Shelf, Task
from priortab.config.published import find_published
from priortab.config.references import ReferenceConfig
from priortab.data.cohort import Cohort
from priortab.data.genes import GeneTable
from priortab.evaluation.published import own_fits
from priortab.models.reference_checks import check_reference
from priortab.priors.references import Reference
from priortab.sources.catalogue import catalogue
from priortab.sources.published.alignment import PublishedWeights, align_published
from priortab.sources.published.directions import higher_side
from priortab.sources.published.overlap import sign_of_overlap
from priortab.sources.published.readers import read_published

PICKS = Path(__file__).with_name("published_picks.tsv")
MSIGDB_STAND_IN = "gene_sets/msigdb_7.5.1_c2_cgp.gmt.gz"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_shared_options(parser)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    shelf = Shelf(arguments.data, arguments.results, arguments.cache)
    picks = pd.read_csv(PICKS, sep="\t", comment="#", keep_default_na=False).groupby("task")
    genes, lines = GeneTable.read(arguments.data / "example" / "hgnc.tsv.gz"), []
    for task in (task for task in shelf.tasks(arguments.suite) if task.name in picks.groups):
        print(task.name, end=" ", file=sys.stderr, flush=True)
        cohort = shelf.cohort(task)
        references = [
            reference_of(pick.published, pick.higher_in, task, cohort, genes, arguments.data)
            for pick in picks.get_group(task.name).itertuples()
        ]
        lines += score_task(shelf, task, cohort, references, arguments)
    print(file=sys.stderr)
    for rows, table in pd.DataFrame(lines).groupby("rows", sort=False):
        print(f"\nTraining rows: {rows}")
        if arguments.each:
            print(table.pivot_table("score", "task", "model", sort=False).round(3).to_string())
        print(summarise(table, "joint").round(3).to_string())


def reference_of(
    name: str, higher_in: str, task: Task, cohort: Cohort, genes: GeneTable, data: Path
) -> Reference:
    """Align an entry as a study does, from the stand-in for its download, and print what the checks find."""
    entry = find_published(name)
    files = pd.read_csv(data / "published" / "files.tsv", sep="\t", index_col="address")["file"]
    address = catalogue()[entry.source].url
    path = data / "published" / files[address] if address in files else data / MSIGDB_STAND_IN
    side = higher_side(entry, cohort.task, str(task.outcome["target"]))
    overlap = sign_of_overlap(entry, [*cohort.table["sample"], task.study])
    published = PublishedWeights(entry, read_published(entry, path), side, overlap)
    config = ReferenceConfig(name=name[:64], published=name, higher_in=higher_in or None)
    reference, _ = align_published(config, published, cohort, genes)
    for finding in check_reference(reference, cohort):
        print(f"\n{task.name}: {finding.text}", file=sys.stderr)
    return reference


def score_task(
    shelf: Shelf, task: Task, cohort: Cohort, references: list[Reference], arguments: argparse.Namespace
) -> list[dict]:
    """Score `joint` with and without the references, and the first of them alone, on all rows and on 25."""
    prior_arrays, lines = cache(partial(shelf.prior_arrays, cohort)), []
    for rows in (None, 25):
        options = argparse.Namespace(**vars(arguments), rows=rows, folds=5)
        splits = draw(cohort, options)
        alone = partial(fit_model, {"model": "joint"}, cohort, prior_arrays, list)
        both = {"model": "joint", "references": "published"}
        fits = {
            "joint": cached(alone, {"model": "joint"}, splits, shelf.folder / "fits" / task.name, options),
            "with_published": fit_model(both, cohort, prior_arrays, lambda: references, splits),
            # It gives no calibrated probabilities, as `plain_ridge` gives none.
            "first_pick_alone": [
                replace(fit, model="plain_ridge") for fit in own_fits(references[0], cohort, splits)
            ],
        }
        about = {"rows": rows or "all", "study": task.study, "task": task.name}
        lines += [about | {"model": name} | measure(cohort, own) for name, own in fits.items()]
    return lines


if __name__ == "__main__":
    main()
