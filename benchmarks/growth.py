"""How each analysis and command grows: CPU seconds at a usual size, and at ten times that.

python benchmarks/growth.py samples features screen cohorts
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from priortab import study
from priortab.api.result import Result
from sizes import generate
from studies import PRIORTAB, cost

Steps = Iterator[tuple[str, Callable[[], object]]]
ONE_EPOCH = {"epochs": 1, "patience": None, "control": False}
# One table of each stage that `study` leaves until it is used.
TABLES = ("genes", "signature", "sample_map", "pathways", "pathway_activity", "pathway_curves", "enrichment")
TABLES += ("modalities", "published", "pathway_units", "attention", "subgraph_nodes", "embeddings")


def analyses(fit: Callable[[], Result], folder: Path) -> Steps:
    results: list[Result] = []
    yield "study", lambda: results.append(fit())
    (result,) = results
    for name in (name for name in TABLES if name in result.tables):
        yield name, partial(result.tables.__getitem__, name)
    yield "other tables", lambda: dict(result.tables)
    yield "report", partial(result.report, folder / "report.html")
    yield "supplement", partial(result.supplement, folder / "supplement.xlsx")
    yield "save", partial(result.model("joint").save, folder / "model")


def commands(matrix: pd.DataFrame, folder: Path) -> Steps:
    matrix.rename(index="new {}".format).T.round(3).to_parquet(folder / "new.parquet")
    predict = [*PRIORTAB, "predict", "model", "new.parquet"]
    for number, options in enumerate(([], ["--ranks"], ["--explain"], ["--pathways", "go"])):
        yield (
            " ".join(["predict", *options]),
            partial(cost, [*predict, *options, "-o", f"{number}.tsv"], str(folder)),
        )
    yield "export", partial(cost, [*PRIORTAB, "export", "model", "-o", "exported"], str(folder))


def samples(times: int, folder: Path) -> Steps:
    """One cohort of 20,000 genes, with a reference and the networks trained for one epoch."""
    matrix, classes = generate(200 * times, 20_000, False)
    new, matrix, classes = matrix[100 * times :], matrix[: 100 * times], classes[: 100 * times]
    models = {"joint": {"control": False}, "plato": ONE_EPOCH, "stabnet": ONE_EPOCH}
    keys = {
        "bundles": list(models),
        "importance": list(models),
        "references": [pd.Series(1.0, matrix.columns[:50])],
    }
    yield from analyses(partial(study, matrix, classes, models=models, verbose=False, **keys), folder)
    yield from commands(new, folder)


def features(times: int, folder: Path) -> Steps:
    """100 samples, with 2,000 genes and 20,000 CpGs as two modalities."""
    genes, classes = generate(100, 2000, False)
    matrices = {"expression": genes, "methylation": generate(100, 20_000 * times, True)[0]}
    models = {"joint": {"control": False}}
    yield from analyses(partial(study, matrices, classes, models=models, verbose=False), folder)


def screen(times: int, folder: Path) -> Steps:
    """100 cell lines of 20,000 genes, each under 20 drugs."""
    matrix, rng = generate(100 * times, 20_000, False)[0], np.random.default_rng(0)
    effects = matrix.iloc[:, :20].to_numpy() + rng.normal(size=(len(matrix), 20))
    responses = pd.DataFrame(effects, matrix.index, [f"drug {number}" for number in range(20)])
    responses = responses.rename_axis(index="sample", columns="drug").stack().rename("ln_ic50").reset_index()
    models = {"joint": {"control": False}}
    yield from analyses(partial(study, matrix, responses=responses, models=models, verbose=False), folder)


def cohorts(times: int, folder: Path) -> Steps:
    """Three cohorts of 50 samples and 5,000 genes. Each is left out in turn, so the work grows with their square."""
    matrix, classes = generate(150 * times, 5000, False)
    parts = {
        f"cohort{start}": {"matrix": matrix[start : start + 50], "samples": classes[start : start + 50]}
        for start in range(0, len(matrix), 50)
    }
    models = {"joint": {"control": False}}
    yield from analyses(partial(study, cohorts=parts, models=models, verbose=False), folder)


CASES = {case.__name__: case for case in (samples, features, screen, cohorts)}


def measure(case: Callable[[int, Path], Steps], times: int) -> dict[str, float]:
    seconds = {}
    with TemporaryDirectory() as folder:
        for name, work in case(times, Path(folder)):
            start, done = time.process_time(), work()
            is_command = isinstance(work, partial) and work.func is cost
            seconds[name] = done["ours"] if is_command else time.process_time() - start
        return seconds | {"report, MB": Path(folder, "report.html").stat().st_size / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="+", choices=list(CASES))
    warnings.simplefilter("ignore", UserWarning)
    for name in parser.parse_args().cases:
        table = pd.DataFrame({f"{times} x {name}": measure(CASES[name], times) for times in (1, 10)})
        print(table.round(1).to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
