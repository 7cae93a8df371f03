"""Gene sets on real tasks, with no model fitted. See docs/pathways.md.

python benchmarks/pathways.py found --task crc_cptac_msi  # the sets that go with the real outcome
python benchmarks/pathways.py null                        # runs that find any set once the outcome is shuffled
python benchmarks/pathways.py cost --task crc_cptac_msi   # CPU-seconds for the tests and the activity
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts_tasks import SUITES, Shelf
from priortab.analysis.pathways.activity import cohort_activity
from priortab.analysis.pathways.sets import MeasuredSets
from priortab.analysis.pathways.table import pathway_table
from priortab.data.cohort import Cohort
from priortab.data.genes import GeneTable
from priortab.evaluation.significance import MAX_FDR
from priortab.paths import ROOT
from priortab.prediction.pathways import read_libraries

HALLMARK = "gene_sets/msigdb_7.5.1_hallmark.gmt.gz"


def found(cohort: Cohort, sets: MeasuredSets) -> dict[str, object]:
    table = pathway_table(cohort, sets).query("fdr <= @MAX_FDR")
    return {
        "found": len(table),
        "stand out": table["stands_out"].sum(),
        "after folding": (table["folded_into"] == "").sum(),
        "first": ", ".join(table["gene_set"][:3]),
    }


def null(cohort: Cohort, sets: MeasuredSets, shuffles: int, rng: np.random.Generator) -> dict[str, object]:
    shuffled = (replace(cohort, matrix=rng.permutation(cohort.rows().matrix)) for _ in range(shuffles))
    hits = sum((pathway_table(each, sets)["fdr"] <= MAX_FDR).any() for each in shuffled)
    return {"kind": cohort.task_name, "runs": shuffles, "with any set": hits}


def cost(cohort: Cohort, sets: MeasuredSets) -> dict[str, object]:
    seconds: dict[str, object] = {"samples": cohort.size["samples"], "sets": len(sets)}
    for name, function in {"tests": pathway_table, "activity": cohort_activity}.items():
        start = time.process_time()
        function(cohort, sets)
        seconds[name] = round(time.process_time() - start, 1)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("measure", choices=["found", "null", "cost"])
    add("--libraries", nargs="+", help="built-in names or GMT files; by default the Hallmark sets in --data")
    add("--suite", choices=SUITES, default="cohorts")
    add("--task", nargs="+", help="by default all of the suite")
    add("--shuffles", type=int, default=10, help="of each task")
    add("--data", type=Path, default=ROOT.parent / "shared" / "data")
    add("--results", type=Path, help="a results folder with graphs/core")
    add("--cache", type=Path, default=ROOT / "results" / "benchmark")
    arguments = parser.parse_args()
    shelf = Shelf(arguments.data, arguments.results, arguments.cache)
    genes = GeneTable.read(arguments.data / "example" / "hgnc.tsv.gz")
    libraries = read_libraries(arguments.libraries or [str(arguments.data / HALLMARK)], genes)
    rng, lines = np.random.default_rng(0), {}
    for task in shelf.tasks(arguments.suite):
        if arguments.task and task.name not in arguments.task:
            continue
        cohort = shelf.cohort(task)
        sets = MeasuredSets.of(cohort.features, libraries)
        if arguments.measure == "null":
            lines[task.name] = null(cohort, sets, arguments.shuffles, rng)
        else:
            lines[task.name] = (found if arguments.measure == "found" else cost)(cohort, sets)
    table = pd.DataFrame.from_dict(lines, orient="index")
    if arguments.measure == "null":
        table = pd.concat([table, table.assign(kind="all")]).groupby("kind", sort=False).sum()
    print(table.to_string())


if __name__ == "__main__":
    main()
