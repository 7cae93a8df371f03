import subprocess
import sys
from pathlib import Path

import pytest
from snakemake.cli import parse_args

from priortab.cli.run import snakemake_arguments
from priortab.paths import ROOT

PRIORTAB = [sys.executable, "-c", "from priortab.cli.app import main; main()"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)


def understood(*typed):
    """What Snakemake's own parser makes of the command."""
    return parse_args(snakemake_arguments(list(typed))[0])[1]


def test_a_plain_run_takes_the_packaged_workflow_and_all_cores():
    arguments = understood()
    assert (arguments.snakefile, arguments.configfile) == (str(ROOT / "Snakefile"), [])
    assert arguments.cores >= 1


@pytest.mark.parametrize(
    "typed", [("splits", "-nc3"), ("-n", "--cores", "3", "--config", "a=b", "--", "splits")]
)
def test_arguments_and_targets_are_passed_on_beside_the_folders_config(typed):
    Path("config.yaml").write_text("datasets: {}\n")
    arguments = understood(*typed)
    assert (arguments.targets, arguments.cores, arguments.dryrun) == (["splits"], 3, True)
    assert arguments.configfile == [Path("config.yaml")]


def test_the_users_logger_replaces_the_brief_console():
    assert understood("splits").logger == ["priortab"]
    # No other plugin is installed. That the two lists are not joined shows that the user's is taken.
    assert understood("--logger", "priortab", "priortab").logger == ["priortab", "priortab"]


def test_a_cluster_run_gets_no_local_limits():
    arguments = understood("--executor", "slurm", "--jobs", "50")
    assert arguments.cores is None


def test_an_overlay_joins_the_folders_config_and_a_whole_config_replaces_it():
    Path("config.yaml").write_text("datasets: {}\n")
    Path("quick.yaml").write_text("device: cpu\n")
    assert understood("--configfile", "quick.yaml").configfile == [Path("config.yaml"), Path("quick.yaml")]
    assert understood("--configfile", "config/full.yaml").configfile == [ROOT / "config" / "full.yaml"]


def test_the_command_starts_without_the_numerical_libraries():
    code = (
        "import sys, priortab.cli.app; print(*{'numpy', 'pandas', 'torch', 'snakemake'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split() == []


def test_a_run_that_skips_check_still_stops_before_training(study, command):
    study.loc[:1, "response"] = "partial"
    study.to_csv("clinical.csv", index=False)
    settings = ("--set", "dataset.identifiers=none", "--set", "experiment.models=[ridge]")
    command("init", "--matrix", "counts.csv", "--samples", "clinical.csv", "--target", "response", *settings)
    run = subprocess.run(
        [*PRIORTAB, "run", "-c1", "--quiet", "rules", "--", "fits"], capture_output=True, text=True
    )
    assert run.returncode == 1
    assert 'class "partial" has 2 samples, and these splits need 5' in run.stderr
    assert not list(Path("results").glob("experiments/*/fits/*"))
