"""CPU seconds of `priortab predict`, start-up included: the example's er_status model on its other cohort."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from priortab.paths import ROOT

BUNDLE = "results/experiments/er_status/models/ridge"
EXAMPLE = ROOT / "resources" / "example"
REPEATS = 3


def measure(bundle: str = BUNDLE) -> dict:
    """`ours` is with labels, and so with 500 bootstrap resamples."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from priortab.cli.app import main; main()", "predict", bundle]
        command += [EXAMPLE / "gse3143_expression.tsv.gz", "--standardise", "-o", Path(folder, "new.tsv")]
        unlabelled, labelled = (
            min(_seconds([*command, *more]) for _ in range(REPEATS))
            for more in ([], ["--samples", EXAMPLE / "gse3143_samples.tsv"])
        )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return {"ours": labelled, "without_labels": unlabelled, "peak_mb": peak}


def _seconds(command: list) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
