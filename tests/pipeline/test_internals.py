"""Each thing that pipeline/internals.py assumes, tried on the installed Snakemake with a workflow of four jobs."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from priortab.paths import PACKAGE
from priortab.pipeline import internals
from priortab.pipeline.run import Run

SNAKEFILE = """
import json, runpy
from dataclasses import asdict
from pathlib import Path
from priortab.pipeline import internals

def note(key, value):
    with open("seen.jsonl", "a") as file:
        print(json.dumps([key, value], default=sorted), file=file)

def note_jobs(key):
    note(key, {"".join(job.outputs): asdict(job) for job in internals.planned_jobs(workflow)})

def run_script(path):
    note("preamble", Path(path).read_text())
    runpy.run_path(path)

def begin():
    note_jobs("before")
    note("executes_locally", internals.executes_locally(workflow))
    note("locks", len(list(internals.STATE.glob(internals.LOCK_FILES))))
    internals.drop_rate_limit(workflow)
    note("rate_limit", workflow.scheduler.job_rate_limiter is not None)
    internals.limit_resources(workflow, 2, {"late": 3})
    internals.run_scripts_with(run_script)

note("host", asdict(internals.describe_start(workflow)))
note("has_prefix", internals.has_prefix(workflow))
internals.limit_resources(workflow, 2, {"early": 5, "given": 1})
earlier = internals.defined_rules(workflow)

rule all:
    input: "done.txt", "waiting.txt"
rule done:
    output: "done.txt"
    shell: "true"
rule made:
    output: "{name}.made"
    threads: 8
    resources: early=lambda wildcards: 1, late=1
    script: "script.py"
rule failing:
    input: "a.made"
    output: "failing.txt"
    log: "failing.log"
    shell: "false"
rule waiting:
    input: "failing.txt"
    output: "waiting.txt"
    resources: gpu=1
    shell: "true"

internals.clear_gpu_model(workflow, earlier)
"""
MAIN = """
onstart:
    from priortab.pipeline import internals
    with open("seen.jsonl", "a") as file:
        print('["main_hook", true]', file=file)

module inner:
    snakefile: "inner.smk"
use rule * from inner

onerror:
    with open("seen.jsonl", "a") as file:
        print('["later_main_hook", true]', file=file)
"""
HOOKS = """
def end():
    note_jobs("after")
    note("limits", dict(workflow.scheduler.global_resources))
    note("gpu_model", {job.name: job.resources.get("gpu_model") for job in workflow.dag.needrun_jobs()})

internals.register_module_hooks(workflow, {"onstart": begin, "onerror": end})
"""


def observe(folder, main, *arguments):
    """Run Snakemake, and return what the Snakefile noted, in order."""
    files = {"Snakefile": main, "inner.smk": SNAKEFILE + HOOKS, "done.txt": ""}
    files["script.py"] = "open(snakemake.output[0], 'w').write(str(snakemake.threads))"
    for name, text in files.items():
        (folder / name).write_text(text)
    command = [sys.executable, "-m", "snakemake", "all", "--scheduler", "greedy", *arguments]
    console = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr
    assert "is not supported" not in console and (folder / "seen.jsonl").exists(), console
    return dict(map(json.loads, (folder / "seen.jsonl").read_text().splitlines())) | {"folder": folder}


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    arguments = ["--cores", "8", "--resources", "given=7", "--default-resources", "gpu_model=a100"]
    return observe(tmp_path_factory.mktemp("module"), MAIN, *arguments)


def test_a_local_run_of_a_module_is_recognised(seen):
    expected = internals.Host(is_local=True, is_module=True, is_main_process=True, is_dry_run=False)
    assert internals.Host(**seen["host"]) == expected
    assert (seen["executes_locally"], seen["has_prefix"]) == (True, False)


def test_a_dry_run_for_a_cluster_with_conda_and_a_prefix_is_recognised(tmp_path):
    main = MAIN.replace('"inner.smk"', '"inner.smk"\n    prefix: "elsewhere"')
    seen = observe(tmp_path, main, "--list-rules", "--dry-run", "--jobs", "5", "--sdm", "conda")
    assert seen["has_prefix"]
    assert seen["host"].items() >= {"is_local": False, "uses_conda": True, "is_dry_run": True}.items()


def test_jobs_tell_their_files_and_their_state(seen):
    def names(moment, state):
        return {name for name, job in seen[moment].items() if job[state] and name}

    assert names("before", "is_pending") == {"a.made", "failing.txt", "waiting.txt"}
    assert names("after", "is_pending") == {"failing.txt", "waiting.txt"}
    assert (names("before", "has_failed"), names("after", "has_failed")) == (set(), {"failing.txt"})
    failing = seen["before"]["failing.txt"]
    assert (failing["inputs"], failing["logs"]) == (["a.made"], ["failing.log"])
    assert seen["before"]["a.made"]["wildcards"] == {"name": "a"}


def test_limits_reach_the_scheduler_and_leave_those_of_the_command(seen):
    assert seen["limits"].items() >= {"_cores": 2, "early": 5, "late": 3, "given": 7}.items()
    assert (seen["folder"] / "a.made").read_text() == "2"


def test_the_default_rate_limit_is_dropped(seen):
    assert seen["rate_limit"] is False


def test_only_a_job_with_a_gpu_keeps_the_default_model(seen):
    assert (seen["gpu_model"]["waiting"], seen["gpu_model"]["failing"]) == ("a100", None)


def test_a_modules_hooks_run_before_the_main_ones_wherever_those_stand(seen):
    order = list(seen)
    assert (
        order.index("before")
        < order.index("main_hook")
        < order.index("after")
        < order.index("later_main_hook")
    )


def test_scripts_are_handed_over_and_load_what_is_preloaded(seen):
    assert all(module in seen["preamble"] for module in internals.SCRIPT_IMPORTS)


def test_a_run_keeps_its_locks_where_they_are_cleared(seen):
    assert seen["locks"] > 0


def test_a_run_starts_and_ends_plainly_if_nothing_is_as_assumed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    internals._warn_once.cache_clear()
    run = Run.start({}, workflow=object())
    run.finish_rules()
    run.begin()
    run.end(succeeded=True)
    assert "so jobs start plainly" in capsys.readouterr().err
    assert json.loads(next(Path().glob("results/runs/*/run.json")).read_text())["status"] == "finished"


def test_no_other_module_reaches_into_snakemake():
    words = ("workflow.dag", "workflow.scheduler", "workflow.modifier", "workflow.rules", "snakemake.script")
    reaching = {path.name for path in PACKAGE.rglob("*.py") if any(map(path.read_text().__contains__, words))}
    assert reaching == {"internals.py"}
