"""Time and memory to read a generated file of GSE161529's size and layout, and train sTabNet on it for an epoch.

Each stage runs in a process of its own, as its rule does. The file and the stages' outputs take up to 10 GB
in the temporary folder (set TMPDIR to move it). `python benchmarks/single_cell.py 0.02` runs a fiftieth.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import peak_mb

CELLS, GENES, VALUES = 332_168, 27_188, 580_000_000
PATIENTS, CELL_TYPES, RARE_CELLS = 30, 10, 5
GENE_SETS, SET_SIZE = 7_000, 40  # about as many sets and links as a GO mask has
LIMIT_MB = 12e9 / 2**20
BLOCK = 2_000


def measure(share: float = 1.0) -> dict:
    """`ours` is the stages' total, and `peak_mb` the largest of their peaks. `share` scales the cells."""
    stages = {}
    with TemporaryDirectory() as folder:
        generate(Path(folder), round(CELLS * share), round(VALUES * share))
        for stage in STAGES:
            command = [sys.executable, __file__, stage, folder]
            seconds, peak = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            print(f"{stage}: {seconds:.1f} s, {peak:,.0f} MB", file=sys.stderr)
            stages[stage] = seconds, peak
    seconds, peaks = zip(*stages.values(), strict=True)
    if max(peaks) > LIMIT_MB:
        raise RuntimeError(f"a stage took more than 12 GB; seconds and MB of each: {stages}")
    return {"ours": sum(seconds), "peak_mb": max(peaks)}


def generate(folder: Path, cells: int, values: int) -> None:
    """TISCH2's two files. A few cells are of a rare type, so that the cohort must leave rows out."""
    import h5py
    import numpy as np
    import pandas as pd

    rng, barcodes = np.random.default_rng(0), [f"cell{number}" for number in range(cells)]
    kinds = rng.integers(CELL_TYPES, size=cells)
    kinds[rng.choice(cells, RARE_CELLS, replace=False)] = CELL_TYPES
    annotations = {"Cell": barcodes, "Patient": rng.integers(PATIENTS, size=cells), "Celltype": kinds}
    pd.DataFrame(annotations).to_csv(folder / "cells.tsv", sep="\t", index=False)
    starts = np.arange(cells + 1) * values // cells
    with h5py.File(folder / "expression.h5", "w") as file:
        group = file.create_group("matrix")
        group["barcodes"] = np.array(barcodes, "S")
        group["features/name"] = np.array([f"G{number}" for number in range(GENES)], "S")
        group["indptr"], group["shape"] = starts, [GENES, cells]
        data = group.create_dataset("data", values, np.float32)
        indices = group.create_dataset("indices", values, np.int32)
        for first in range(0, cells, BLOCK):
            own = starts[first : first + BLOCK + 1]
            sizes = np.diff(own)
            size, place = sizes.repeat(sizes), np.arange(own[0], own[-1]) - own[:-1].repeat(sizes)
            # One gene from each of a cell's equal stretches of genes, so that they ascend and never repeat.
            genes = rng.integers(place * GENES // size, (place + 1) * GENES // size)
            is_marker = genes % 100 == kinds[first : first + BLOCK].repeat(sizes)
            indices[own[0] : own[-1]] = genes
            data[own[0] : own[-1]] = 0.5 + rng.random(len(genes), np.float32) + 2 * is_marker


def read(folder: Path) -> None:
    from priortab.config.datasets import TischDataset
    from priortab.sources.cohorts.registry import read_dataset

    config = TischDataset(reader="tisch", identifiers="as_is")
    files = {config.cells_source: "cells.tsv", config.expression_source: "expression.h5"}
    read_dataset(config, {name: str(folder / file) for name, file in files.items()}, None).save(
        folder / "read.h5ad"
    )
    (folder / "expression.h5").unlink()


def normalise(folder: Path) -> None:
    from priortab.data import assembly
    from priortab.data.dataset import Dataset

    assembly.normalise(Dataset.load(folder / "read.h5ad")).save(folder / "dataset.h5ad")
    (folder / "read.h5ad").unlink()


def select(folder: Path) -> None:
    from priortab.config.experiments import ExperimentConfig
    from priortab.data.dataset import Dataset
    from priortab.priors.cohorts import make_cohort

    config = ExperimentConfig(
        dataset="cells",
        task="classification",
        target="Celltype",
        group="Patient",
        min_class_size=RARE_CELLS + 1,
    )
    dataset = Dataset.load(folder / "dataset.h5ad")  # held throughout, as the rule's script holds it
    make_cohort(dataset, config, None, "cells.tsv")[0].save(folder / "cohort")


def train(folder: Path) -> None:
    """One epoch on the first of five folds by patient, then predictions for its other cells."""
    import numpy as np

    from priortab.config.splits import SplitsConfig
    from priortab.config.variants import Variant
    from priortab.data.cohort import Cohort
    from priortab.evaluation.design import split_cohort
    from priortab.evaluation.fitting import Fitter
    from priortab.priors.masks import membership_of

    cohort, rng = Cohort.load(folder / "cohort"), np.random.default_rng(0)
    if len(cohort.features) != GENES or len(cohort.classes) != CELL_TYPES:
        raise RuntimeError("the cohort does not have the genes and cell types that were written")
    mask = membership_of([rng.choice(GENES, SET_SIZE, replace=False) for _ in range(GENE_SETS)], GENES)
    variant = Variant(model="stabnet", settings={"epochs": 1, "patience": None})
    fitter = Fitter(cohort, "stabnet", variant, "real", {"membership": mask})
    fitter.fit_split(split_cohort(cohort, SplitsConfig(), "0")[0])


STAGES = {"read": read, "normalise": normalise, "select": select, "train": train}


def _run(stage: str, folder: str) -> tuple[float, float]:
    start = time.perf_counter()
    STAGES[stage](Path(folder))
    seconds = time.perf_counter() - start
    return seconds, peak_mb()


if __name__ == "__main__":
    given = sys.argv[1:]
    print(json.dumps(_run(*given) if len(given) == 2 else measure(*map(float, given))))
