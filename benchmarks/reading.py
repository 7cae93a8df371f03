"""CPU time and memory to read large tables, and a folder of HTSeq files, beside plain pandas."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from measuring import peak_mb
from priortab.config.datasets import MatrixFile
from priortab.io.matrices import read_matrix

GENES, SAMPLES = 20_000, 1_000
HTSEQ_GENES, HTSEQ_FILES = 60_000, 500
COUNTERS = ["__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"]


def integers() -> dict:
    return _compare(partial(write_table, decimals=False, wide=False))


def decimals() -> dict:
    return _compare(partial(write_table, decimals=True, wide=False))


def wide() -> dict:
    return _compare(partial(write_table, decimals=False, wide=True))


def htseq() -> dict:
    return _compare(write_htseq)


def write_table(path: Path, decimals: bool, wide: bool) -> None:
    """Counts, or logged values with a few NAs. A `wide` table has the genes in its columns."""
    rng = np.random.default_rng(0)
    values = np.array(["NA", *(f"{x:.6f}" for x in rng.uniform(0, 15, 10_000))], object)
    values = values if decimals else _counts(rng)
    genes, samples = _genes(GENES), [f"S{number}" for number in range(SAMPLES)]
    corner, rows, columns = ("sample", samples, genes) if wide else ("gene", genes, samples)
    with path.open("w", encoding="utf-8") as file:
        print(corner, *columns, sep="\t", file=file)
        for row in rows:
            file.write("\t".join([row, *rng.choice(values, len(columns)).tolist()]) + "\n")


def write_htseq(folder: Path) -> None:
    rng = np.random.default_rng(0)
    names, counts = (
        np.array([f"{name}\t" for name in [*_genes(HTSEQ_GENES), *COUNTERS]], object),
        _counts(rng),
    )
    folder.mkdir()
    for number in range(HTSEQ_FILES):
        lines = names + rng.choice(counts, len(names))
        (folder / f"S{number}.htseq.counts").write_text("\n".join(lines.tolist()) + "\n", encoding="utf-8")


def _genes(count: int) -> list[str]:
    return [f"ENSG{number:011}.{number % 9 + 1}" for number in range(count)]


def _counts(rng: np.random.Generator) -> np.ndarray:
    return rng.lognormal(4, 2.5, 10_000).astype(int).astype(str).astype(object)


def _compare(write: Callable[[Path], None]) -> dict:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, "data"))
        (seconds, peak, total), (baseline, _, expected) = (
            json.loads(subprocess.check_output([sys.executable, __file__, reader, path]))
            for reader in ("ours", "pandas")
        )
    if not np.isclose(total, expected, rtol=1e-7):
        raise RuntimeError(f"the values add up to {total}, where pandas has {expected}")
    return {"ours": seconds, "baseline": baseline, "peak_mb": peak}


def _read(reader: str, path: Path) -> tuple[float, float, float]:
    start = time.process_time()
    if reader == "ours":
        values = read_matrix(MatrixFile(path=str(path))).values
    elif path.is_dir():
        columns = [pd.read_csv(file, sep="\t", header=None, index_col=0) for file in sorted(path.iterdir())]
        values = pd.concat(columns, axis=1).to_numpy()[:HTSEQ_GENES]
    else:
        values = pd.read_csv(path, sep="\t", index_col=0).to_numpy()
    return time.process_time() - start, peak_mb(), float(np.nansum(values, dtype=float))


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(_read(sys.argv[1], Path(sys.argv[2]))))
    else:
        for measure in (integers, decimals, wide, htseq):
            print(measure.__name__, measure(), flush=True)
