import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from priortab.data.export import read_tsv

TUTORIAL = (Path(__file__).parents[2] / "docs" / "own-data.md").read_text(encoding="utf-8")
AS_A_RULE = """
cat >> quick.yaml <<END
predictions:
  later:
    experiment: sex
    model: lasso
    matrices: {expression: {path: counts.tsv.gz}}
END
priortab run --configfile quick.yaml
"""


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, flags=re.S | re.M))


def shell(commands, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", commands], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The folder in which the tutorial's commands ran, and what they printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    return folder, shell(blocks("sh"), folder)


def test_the_tutorial_prints_what_it_says_and_predicts_unseen_samples(followed):
    folder, printed = followed
    assert [line for line in blocks("text").splitlines() if line not in printed] == []
    assert (folder / "results" / "report.html").is_file()
    auroc = read_tsv(folder / "predictions.scores.tsv").set_index(["subset", "metric"]).loc["new", "auroc"]
    assert auroc["samples"] == 21 and auroc["value"] > 0.9


def test_the_rule_is_in_the_default_target_and_agrees_with_the_command(followed):
    folder, _ = followed
    shell(AS_A_RULE, folder)
    by_rule = read_tsv(folder / "results" / "predictions" / "later" / "predictions.tsv")
    pd.testing.assert_frame_equal(by_rule, read_tsv(folder / "predictions.tsv").drop(columns="observed"))
