"""An experiment on a list of datasets, in the workflow and in `study`."""

import pandas as pd
import yaml

import priortab

KEYS = {"target": "status", "graph": "none", "enrichment": [], "models": ["ridge"]}
NAMES = ["tumours", "others"]


def test_the_workflow_leaves_each_cohort_out_as_study_does(unrun, monkeypatch):
    unrun.configure({"experiments.both": {"dataset": NAMES, "task": "classification", **KEYS}})
    unrun.run("--", "results/experiments/both/predictions.tsv")
    monkeypatch.chdir(unrun.path)
    config = yaml.safe_load((unrun / "config.yaml").read_text())
    cohorts = {name: {"matrix": f"{name}.csv", "samples": f"{name}_samples.csv"} for name in NAMES}

    result = priortab.study(
        cohorts=cohorts, **KEYS, **{key: config[key] for key in ("nomenclature", "sources")}
    )

    columns = ["model", "cohort", "sample", result.predictions.filter(like="probability_").columns[0]]
    written = pd.read_table("results/experiments/both/predictions.tsv", dtype={"sample": str})
    pd.testing.assert_frame_equal(written[columns], result.predictions[columns], atol=1e-5)
    assert set(written["cohort"]) == set(NAMES)
