"""`--logger priortab`, on a small workflow whose jobs log as priortab's do."""

import json
import logging
import os
import pty
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest
from snakemake.settings.types import OutputSettings
from snakemake_interface_logger_plugins.common import LogEvent

from priortab import paths
from priortab.pipeline import answers
from priortab.pipeline.console import Console
from snakemake_logger_plugin_priortab import LogHandler

SNAKEFILE = """
from priortab.pipeline.terminal import say_last

onerror:
    say_last("The last words.")

rule all:
    input: "results/answers.json", expand("part{number}", number=range(12))
rule part:
    output: touch("part{number}")
rule report:
    output: "results/answers.json"
    log: "logs/report.log"
    script: "report.py"
rule failing:
    input: "results/answers.json"
    log: "logs/failing.log"
    shell: "false"
"""
REPORT = """
import shutil
from priortab.pipeline.job import job, warn
from priortab.progress import Progress

with job(snakemake.log[0]):
    Progress(0)("half way")
    warn(["two samples look alike"])
    shutil.copy("planted.json", snakemake.output[0])
"""
ANSWER = {"question": "Can it be predicted?", "answer": "Yes", "summary": "It can.", "details": "p = 0.01."}
DOUBT = {
    "question": "Amiss?",
    "answer": "Yes",
    "summary": "A leak.",
    "details": "Drop it.",
    "is_warning": True,
}
EXPERIMENT = {
    "headline": "The outcome \x1b[2J is predicted.",
    "outliers": "s7 may be a failed assay.",
    "answers": [ANSWER | {"is_warning": False}, DOUBT],
    "commands": [{"text": "priortab predict model new.tsv", "path": "model"}],
}
COMMAND = [sys.executable, "-m", "snakemake", "--logger", "priortab", "-c1", "--scheduler", "greedy"]


def prepare(folder):
    files = {"Snakefile": SNAKEFILE, "report.py": REPORT, "planted.json": json.dumps({"status": EXPERIMENT})}
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def run(folder, *arguments):
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run([*COMMAND, *arguments], cwd=folder, text=True, **output).stdout


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = prepare(tmp_path_factory.mktemp("console"))
    return folder, run(folder)


def test_a_run_shows_a_few_lines_and_ends_with_its_answers_and_its_log(finished):
    folder, console = finished
    before, _, after = console.partition("status: The outcome")
    assert before.splitlines()[0] == "Jobs to run: 14"
    assert before.count("of 14 jobs done") == 4 and len(before.splitlines()) <= 8
    assert "[report] Warning: two samples look alike." in before
    assert "[report] half way" not in console and "half way" in (folder / "logs/report.log").read_text()
    assert "Can it be predicted?  Yes" in after and "\x1b" not in console
    *_, report, log = after.splitlines()
    assert report == "Report: results/report.html"
    assert (folder / log.removeprefix("Log: ").partition(",")[0]).read_text().count("rule part:") == 12


def test_with_nothing_to_do_the_answers_are_shown_if_the_target_needs_them(finished):
    console = run(finished[0])
    assert console.startswith("Nothing to be done") and "Can it be predicted?" in console
    assert "Can it be predicted?" not in run(finished[0], "part1")  # they might be of an older config


def test_a_terminal_gets_one_line_of_progress_and_failures_come_last(tmp_path):
    ours, theirs = pty.openpty()
    options = {"cwd": prepare(tmp_path), "env": os.environ | {"TERM": "xterm"}}
    with subprocess.Popen([*COMMAND, "failing"], stdout=theirs, stderr=theirs, **options) as process:
        os.close(theirs)
        written = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while piece := terminal.read(4096):
                written += piece
    assert process.returncode == 1 and b"1 of 2 jobs done" in written
    screen = [line.rpartition("\r\x1b[K")[2] for line in written.decode().split("\r\n")]
    assert screen[:4] == [
        "Jobs to run: 2",
        "[report] Warning: two samples look alike.",
        "[failing] failed",
        "",
    ]
    assert screen[-4:-2] == ["Report: results/report.html", "The last words."]


def test_a_clusters_warnings_and_words_reach_the_console(finished, monkeypatch, capsys):
    monkeypatch.chdir(finished[0])
    console, job = Console(str), {"jobid": 1, "rule_name": "report", "log": ["logs/report.log"]}
    for record in (
        {"event": LogEvent.JOB_INFO, "local": False, **job},
        {"event": LogEvent.JOB_ERROR, "rule_msg": "SLURM status is: 'TIMEOUT'", **job},
        {"event": LogEvent.JOB_INFO, "local": False, **job},
        {"event": LogEvent.JOB_FINISHED, "job_id": 1},
    ):
        console.handle(logging.makeLogRecord(record))
    console.close()
    assert capsys.readouterr().err.splitlines() == [
        "[report] failed: SLURM status is: 'TIMEOUT'",
        "[report] Warning: two samples look alike.",
    ]


def test_ctrl_c_is_acknowledged_and_blames_no_job(capsys):
    console = Console(logging.LogRecord.getMessage)
    for record in (
        {"msg": "Terminating processes on user request."},
        {"event": LogEvent.ERROR, "msg": "EOFError", "levelno": logging.ERROR},
        {"event": LogEvent.JOB_ERROR, "jobid": 1, "rule_name": "fit", "log": [], "rule_msg": None},
    ):
        console.handle(logging.makeLogRecord(record))
    console.close()
    assert capsys.readouterr().err == "Terminating processes on user request.\n"


def test_snakemakes_own_errors_keep_their_cause(finished):
    console = run(finished[0], "misspelt")
    assert "No rule to produce misspelt" in console and "Report:" not in console


@pytest.mark.parametrize("option", [{"dryrun": True}, {"verbose": True}, {"quiet": {"rules"}}])
def test_snakemake_keeps_the_console_when_told_what_to_show(option):
    assert not LogHandler(OutputSettings(**option), None).writes_to_stream


def test_only_a_saved_model_gets_a_command_which_works_from_the_users_folder(tmp_path, monkeypatch):
    (tmp_path / "my run/results").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "my run")
    answers.ANSWERS.write_text(json.dumps({"status": EXPERIMENT}))
    text = answers.describe(tmp_path)
    assert "priortab predict" not in text and "`bundles`" in text
    assert "A leak. Drop it." in text and "s7 may be" in text and "p = 0.01" not in text

    Path("model").mkdir()
    assert "(cd 'my run' && priortab predict model new.tsv)" in answers.describe(tmp_path)
    assert answers.describe(tmp_path).endswith("Report: my run/results/report.html")


@pytest.mark.parametrize(
    ("environment", "is_on_path", "expected"),
    [
        ("clone/.venv", True, ".venv/bin/priortab"),  # as under `make`
        ("conda", True, "priortab"),
        ("conda", False, "{}/conda/bin/priortab"),
    ],
)
def test_commands_name_the_program_as_the_users_shell_finds_it(
    tmp_path, monkeypatch, environment, is_on_path, expected
):
    scripts = tmp_path / environment / "bin"
    scripts.mkdir(parents=True)
    (scripts / "priortab").touch(0o755)
    (tmp_path / "clone").mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path / "clone")
    monkeypatch.setattr(paths, "ROOT", tmp_path / "clone")
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(scripts))
    monkeypatch.setenv("PATH", str(scripts) if is_on_path else "")
    assert paths.program() == expected.format(tmp_path)
