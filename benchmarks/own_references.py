"""How often a reference is taken for one that was computed on the cohort itself. See docs/references.md."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cohorts_tasks import Shelf
from priortab.data.cohort import Cohort
from priortab.models.reference_checks import Evidence, check_reference
from priortab.paths import ROOT
from priortab.priors.effect_tables import reference_from_table, sides_of
from priortab.priors.references import Reference


def published_forms(source: Cohort) -> dict[str, pd.DataFrame]:
    """Return a cohort's effects in the forms in which studies publish them."""
    source = replace(source, features=source.features.assign(gene=source.features["feature"]))
    evidence = Evidence.of(Reference("all", np.ones((len(source.features), 1))), source)
    table = pd.DataFrame({"gene": source.features["gene"].iloc[evidence.columns], "t": evidence.z})
    table = table.assign(logFC=evidence.z * evidence.std).sort_values("t", key=abs, ascending=False)
    return {
        "t statistics": table[["gene", "t"]],
        "fold changes": table[["gene", "logFC"]],
        "top 200, with t": table[["gene", "t"]].head(200),
        "top 50, up or down": table[["gene"]].assign(way=np.where(table["t"] > 0, "up", "down")).head(50),
        "top 10": table[["gene"]].head(10),
    }


def refusals(cohort: Cohort, source: Cohort) -> dict[str, bool]:
    references = {
        name: reference_from_table(name, table, cohort, higher_in=sides_of(cohort)[1], across_species=True)
        for name, table in published_forms(source).items()
    }
    return {
        name: any(finding.kind == "own_reference" for finding in check_reference(reference, cohort))
        for name, reference in references.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--cache", type=Path, default=ROOT / "results" / "benchmark")
    parser.add_argument("--tasks", default="", help="text that the tasks' names must hold")
    arguments = parser.parse_args()
    shelf, rows = Shelf(arguments.data, None, arguments.cache), []
    for task in shelf.tasks("cohorts"):
        if arguments.tasks in task.name:
            cohort = shelf.cohort(task)
            rows.append({"source": "this cohort"} | refusals(cohort, cohort))
            rows += [
                {"source": "another"} | refusals(cohort, other) for other in shelf.relatives(task).values()
            ]
    by_source = pd.DataFrame(rows).groupby("source")
    print("Refused:", by_source.sum().assign(of=by_source.size()).T, sep="\n")


if __name__ == "__main__":
    main()
