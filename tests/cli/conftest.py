import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from data.small_files import GENES
from priortab.cli.app import app
from priortab.data.genes import GeneTable


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A working directory with counts.csv (30 samples of 10 genes) and clinical.csv. Returns the latter."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(GeneTable, "read", lambda path: GENES)
    rng, ids = np.random.default_rng(0), [f"{number:03}" for number in range(1, 31)]
    pd.DataFrame(rng.integers(0, 5000, (10, 30)), GENES.table["ensembl_gene_id"], ids).to_csv("counts.csv")
    clinical = pd.DataFrame(
        {
            "sample": ids,
            "Patient ID": [f"P{number // 2}" for number in range(30)],
            "response": ["yes", "yes", "no", "no"] * 7 + ["no", "no"],
            "months": rng.uniform(1, 90, 30).round(1),
            "status": ["1:DECEASED", "1:DECEASED", "0:LIVING"] * 10,
        }
    )
    clinical.to_csv("clinical.csv", index=False)
    return clinical


@pytest.fixture
def command():
    """Calls `priortab` in this process, and returns its exit code and output. An InputError is raised."""

    def call(*arguments):
        result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
        return result.exit_code, result.output

    return call
