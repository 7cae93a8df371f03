"""After a fault nothing half-written counts as finished, finished work is kept, and the same command resumes."""

import json
import threading

import numpy as np
import pytest

from priortab.data.dataset import Dataset
from priortab.evaluation.fits import load_fits
from priortab.priors.embedding import Embedding
from sources.conftest import Server
from workflow.running import appended
from workflow.toy import GENES


def text_of(file):
    return file.read_text() if file.exists() else ""


def last_record(folder):
    return json.loads(max(folder.path.glob("results/runs/*/run.json")).read_text())


@pytest.fixture
def server():
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()


def test_a_kill_during_a_download(unrun, server):
    body = (unrun / "hgnc.tsv").read_bytes() * 300
    url = server.offer("/hgnc.tsv", {"body": body, "cut": len(body) // 2, "stall": True}, body)
    unrun.configure({"sources.hgnc": {"url": url}})
    downloads = unrun / "resources/downloads"

    unrun.kill_when(lambda: any(part.stat().st_size for part in downloads.glob(".*.part")), "download")
    assert not list(downloads.glob("[!.]*"))
    assert last_record(unrun)["status"] == "unfinished"

    unrun.run("download")
    (file,) = downloads.glob("*.tsv")
    assert file.read_bytes() == body
    assert not list(downloads.glob(".*.part"))
    assert f"resources/downloads/{file.name}" in last_record(unrun)["sha256"]


def test_a_kill_during_the_embedding(folder):
    log, output = folder / "logs/embed_graph/toy.log", folder / "results/graphs/toy/embedding.safetensors"
    folder.configure({"graphs.toy.embedding.epochs": 41})
    whole = output.read_bytes()
    log.unlink()

    folder.kill_when(lambda: "device:" in text_of(log), "embeddings")
    assert not output.exists()
    # What a kill would leave, had it come a little later.
    output.write_bytes(whole[: len(whole) // 2])
    output.with_name("embedding_quality.tsv").write_text("held_out")

    assert folder.run("embeddings").jobs == {"embed_graph/toy"}
    assert len(output.read_bytes()) == len(whole)
    assert np.isfinite(Embedding.load(output).vectors).all()


def test_a_kill_during_a_search(folder, tmp_path):
    target = "results/experiments/survival/fits/xgboost/none/0"
    search = {"models": ["xgboost"], "search": {"trials": 8}, "settings": {"xgboost": {"rounds": 60}}}
    folder.configure({f"experiments.survival.{key}": value for key, value in search.items()})
    unbroken = folder.copy(tmp_path / "unbroken")

    def journals():
        return sorted(folder.path.glob("results/experiments/survival/search/**/*.log"))

    def trials_begun():
        return sum(file.read_text().count('"index"') for file in journals())

    folder.kill_when(lambda: trials_begun() >= 4, "--", target)
    assert not (folder / target / "fits.json").exists()
    with journals()[0].open("a") as journal:
        journal.write('{"op_code": 4, "worker')

    assert folder.run("--", target).jobs == {"fit/survival/xgboost/none/0"}
    assert trials_begun() <= 2 * 8 + 1  # two splits, and the trial that was cut short
    unbroken.run("--", target)
    for resumed, fit in zip(load_fits([folder / target]), load_fits([unbroken / target]), strict=True):
        assert resumed.record["trials"] == fit.record["trials"]
        np.testing.assert_array_equal(resumed.arrays["test_scores"], fit.arrays["test_scores"])


def test_a_full_disk(unrun):
    """A limit on the size of files stands in for it: it lets the gene sets through, and not the dataset."""
    targets = "results/gene_sets/pathways.gmt", "results/datasets/tumours.h5ad"
    outcome = unrun.run("--", *targets, status=1, largest_file=80_000)
    for text in (outcome.console, (unrun / "logs/read_dataset/tumours.log").read_text()):
        assert "a file cannot be written (File too large); make room" in text
    assert not list(unrun.path.glob("results/**/*.h5ad"))

    assert unrun.run("--", *targets).jobs == {"read_dataset/tumours"}
    assert Dataset.load(unrun / targets[1]).matrix.shape == (300, len(GENES))


def test_one_failing_model(folder):
    failing, log = (
        "results/experiments/level/fits/kernel_ridge/none/0",
        "logs/fit/level/kernel_ridge/none/0.log",
    )
    folder.configure({"experiments.level.models": ["xgboost", "kernel_ridge", "ridge"]})
    command = "scores", "--prioritize", failing

    with appended(folder.project / "src/priortab/models/baselines/kernel_ridge.py", "\n1 / 0\n"):
        outcome = folder.run(*command, status=1)
    cause = "ZeroDivisionError: division by zero"
    assert f"Failed: {log}: {cause}" in outcome.console
    assert "Traceback" in (folder / log).read_text()
    assert (last_record(folder)["status"], last_record(folder)["failures"]) == ("failed", {log: cause})
    assert not (folder / failing).exists()

    assert folder.run(*command).jobs == {"fit/level/kernel_ridge/none/0", "score/level"}
