import subprocess
import sys

import pytest

START = "from pathlib import Path; from priortab.pipeline.job import *; {}; print(flush=True); input()"


@pytest.fixture
def start(tmp_path):
    """Starts a process that makes one call, and then waits to be killed."""
    started = []

    def call(code):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen([sys.executable, "-c", START.format(code)], cwd=tmp_path, **pipes))
        assert started[-1].stdout.readline()
        return started[-1]

    yield call
    for process in started:
        kill(process)


def test_jobs_spread_over_the_cards_and_a_finished_jobs_card_is_taken_next(start, tmp_path):
    def card():
        process = start("Path('card').write_text(str(next(take_cards(2))))")
        return process, int((tmp_path / "card").read_text())

    (_, first), (running, second) = card(), card()
    kill(running)
    assert [first, second, card()[1], card()[1], card()[1]] == [0, 1, 1, 0, 1]


def kill(process):
    process.kill()
    process.wait()


def locked(folder):
    lock = folder / ".snakemake/locks/0.output.lock"
    lock.parent.mkdir()
    lock.touch()
    return lock


@pytest.mark.parametrize("survivor", ["run", "job"])
def test_a_lock_is_cleared_only_once_the_run_and_its_jobs_are_gone(start, tmp_path, survivor):
    processes = {"run": start("clear_stale_lock(True)"), "job": start("show_presence()")}
    lock, last = locked(tmp_path), processes.pop(survivor)
    kill(*processes.values())
    kill(start("clear_stale_lock(True)"))
    assert lock.exists()
    kill(last)
    start("clear_stale_lock(True)")
    assert not lock.exists()


@pytest.mark.parametrize(
    "run", ["clear_stale_lock(False)", "socket.gethostname = lambda: 'elsewhere'; clear_stale_lock(True)"]
)
def test_the_lock_of_a_cluster_run_or_another_host_stays(start, tmp_path, run):
    kill(start(run))
    lock = locked(tmp_path)
    for _ in range(2):
        kill(start("clear_stale_lock(True)"))
        assert lock.exists()
