from unittest import mock

import numpy as np
import pandas as pd
import pytest

import priortab
from planted_results import GENES, ODD, plant
from priortab.report.page import write_report

EXPERIMENTS = {
    "subtype": {
        "description": "</title><i>mine</i>",
        "target": "<u>kind</u>",
        "plan": {"skill": {"plato": 1, "ridge": 0.5}, "classes": ODD, "sets": ODD},
    },
    "screen": {
        "dataset": "screen",
        "task": "regression",
        "development": True,
        "search": {"trials": 7},
        "importance": [],
        "plan": {"skill": {"ridge": 1}, "samples": 30, "drugs": ODD},
    },
    "survival": {"task": "survival", "target": {"time": "months", "event": "dead"}},
    "transfer": {
        "dataset": "other",
        "models": [],
        "importance": [],
        "transfer": {"source": "subtype", "models": ["plato"], "shares": [0.5]},
        "plan": {"skill": {"plato_fine_tuned": 1}},
    },
    "level": {
        "task": "regression",
        "target": "neoadjuvant_chemotherapy_response_in_the_second_validation_group",
        "models": ["ridge"],
        "graph": "none",
        "plan": {"skill": {"ridge": 1}, "samples": 60},
    },
}


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    """A results folder and its report: several classes, a screen, survival, two classes, and values."""
    root = tmp_path_factory.mktemp("results")
    with mock.patch("priortab.report.sections.usage.program", return_value="priortab"):
        write_report(
            plant(root, EXPERIMENTS, [*ODD, *GENES, "ERBB2"]), root / "report.html", root / "figures"
        )
    return root


@pytest.fixture(scope="session")
def cohort():
    """Two matrices and a sample sheet. `a0` and `b0` carry the outcome."""
    rng, ids = np.random.default_rng(0), [f"s{number}" for number in range(90)]
    rna, protein = (pd.DataFrame(rng.normal(size=(90, 60)), ids).add_prefix(each) for each in "ab")
    level = rna["a0"] + protein["b0"] + 0.5 * rng.normal(size=90)
    samples = pd.DataFrame({"status": np.where(level > 0, "yes", "no"), "age": rng.normal(60, 9, 90)}, ids)
    return {"rna": rna, "protein": protein}, samples


@pytest.fixture(scope="session")
def studied(cohort):
    """Real fits to its first 70 samples, with a covariate and a reference."""
    matrices, samples = cohort
    return priortab.study(
        {name: each[:70] for name, each in matrices.items()},
        samples[:70],
        target="status",
        covariates=["age"],
        references={"paper": ["a0", "a1", "a2", "a3", "a4", "b0"]},
        models={"joint": {}, "ridge": {}, "few": {"model": "ridge", "top_features": 5}, "ensemble": {}},
        identifiers="as_is",
        verbose=False,
    )
