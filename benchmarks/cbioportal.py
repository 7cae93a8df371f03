"""Time and memory to build a dataset from a generated study of METABRIC's size and layout."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from measuring import peak_mb
from priortab.config.datasets import parse_dataset
from priortab.data.genes import GeneTable
from priortab.paths import ROOT
from priortab.sources.cohorts.registry import build_dataset

ROWS, SAMPLES, REPEATED = 20_603, 1_980, 200
HGNC = ROOT / "resources" / "example" / "hgnc.tsv.gz"
MEMBER = "data_mrna_illumina_microarray.txt"


def measure() -> dict:
    with TemporaryDirectory() as folder:
        generate(Path(folder))
        child = subprocess.run([sys.executable, __file__, folder], check=True, stdout=subprocess.PIPE)
    seconds, peak, shape = json.loads(child.stdout)
    if shape != [SAMPLES, ROWS - REPEATED]:
        raise RuntimeError(f"the dataset has the shape {shape}, which is not what was written")
    return {"ours": seconds, "peak_mb": peak}


def generate(folder: Path) -> None:
    """About 690 MB of log intensities with 15 digits, as upstream has, with some repeated genes and NAs."""
    rng = np.random.default_rng(0)
    genes = GeneTable.read(HGNC).table[["symbol", "entrez_id"]].to_numpy()[: ROWS - REPEATED]
    samples = [f"MB-{number:04}" for number in range(SAMPLES)]
    clinical = "#\n" * 4 + "PATIENT_ID\tSAMPLE_ID\n" + "".join(f"{sample}\t{sample}\n" for sample in samples)
    (folder / "data_clinical_sample.txt").write_text(clinical, encoding="utf-8")
    values = np.array(["NA", *(f"{value:.14f}" for value in rng.uniform(5, 12, 100_000))], dtype=object)
    with (folder / MEMBER).open("w", encoding="utf-8") as file:
        print("Hugo_Symbol", "Entrez_Gene_Id", *samples, sep="\t", file=file)
        for gene in [*genes, *genes[:REPEATED]]:
            file.write("\t".join([*gene, *rng.choice(values, SAMPLES)]) + "\n")


def _read(folder: str) -> tuple[float, float, tuple[int, int]]:
    matrices = {"expression": {"member": MEMBER, "scale": "log"}}
    start = time.perf_counter()
    dataset = build_dataset(
        parse_dataset({"reader": "cbioportal", "path": folder, "matrices": matrices}), {}, HGNC
    )
    dataset.save(Path(folder, "dataset.h5ad"))
    seconds = time.perf_counter() - start
    return seconds, peak_mb(), dataset.matrix.shape


if __name__ == "__main__":
    print(json.dumps(_read(sys.argv[1]) if sys.argv[1:] else measure()))
