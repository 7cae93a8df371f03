from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from priortab.errors import InputError

FIRST = ("--matrix", "counts.csv", "--samples", "clinical.csv")
SECOND = ("--matrix", "other=tpm.csv", "--samples", "other.csv")


@pytest.fixture
def two_cohorts(study):
    """Adds a cohort with the same sample IDs, on another scale, with its own headings and labels."""
    counts = pd.read_csv("counts.csv", index_col=0)
    values = np.random.default_rng(1).normal(8, 1, counts.shape)
    pd.DataFrame(values, counts.index, counts.columns).iloc[1:].to_csv("tpm.csv")
    sheet = pd.DataFrame(
        {"sample": study["sample"], "benefit": ["R", "NR"] * 15, "os_days": 30 * study["months"]}
    )
    sheet.assign(vital=["dead", "alive"] * 15).to_csv("other.csv", index=False)


def written():
    config = yaml.safe_load(Path("config.yaml").read_bytes())
    (experiment,) = config["experiments"].values()
    return config["datasets"], experiment


def test_init_writes_each_cohorts_own_keys_and_check_accepts_them(two_cohorts, command):
    arguments = ["init", *FIRST, *SECOND, "--target", "response", "--set", "other.target=benefit"]
    arguments += ["--set", "experiment.graph=none", "--set", "experiment.models=[ridge]"]
    with pytest.raises(InputError, match=r"(?s)labels do not match.*--set SECTION.*other"):
        command(*arguments)

    command(*arguments, "--set", "other.labels.R=yes", "--set", "other.labels.NR=no")

    datasets, experiment = written()
    assert [own["matrices"]["expression"]["scale"] for own in datasets.values()] == ["counts", "log"]
    assert experiment["dataset"] == ["counts", "other"]
    assert experiment["cohorts"] == {
        "counts": {"group": "Patient ID"},
        "other": {"target": "benefit", "labels": {"R": "yes", "NR": "no"}},
    }
    code, said = command("check")
    assert code == 0 and "cohort other: 30 samples, 9 of 10 features" in said and "2 splits" in said


def test_each_cohort_has_its_own_time_and_event(two_cohorts, command):
    own = ["--set", "other.target=os_days", "--set", "other.event=vital"]
    command("init", *FIRST, *SECOND, "--target", "months", "--event", "status", *own)

    assert written()[1]["cohorts"]["other"] == {
        "target": {"time": "os_days", "event": "vital"},
        "event_value": "dead",
    }


def test_one_sheet_is_not_taken_for_two_cohorts(two_cohorts, command):
    with pytest.raises(InputError, match="--samples: 1 for 2 cohorts"):
        command("init", *FIRST, *SECOND[:2], "--target", "response")
