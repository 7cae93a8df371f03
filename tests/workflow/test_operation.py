"""Named targets, resources, the cluster profile, the run's record and Snakemake's own report."""

import hashlib
import json
import os
import re
import zipfile
from dataclasses import replace
from importlib.metadata import version
from types import SimpleNamespace

import pandas as pd
import pytest
import torch
import yaml
from snakemake_executor_plugin_slurm.utils import set_gres_string

from priortab.runtime.hardware import host_memory
from priortab.stages.loading import load_settings

# Each named target, the rule that it stands for, and a later rule that it must not reach.
TARGETS = [
    ("datasets", "read_dataset", "make_cohort"),
    ("graphs", "assemble_graph", "embed_graph"),
    ("embeddings", "embed_graph", "align_graph"),
    ("splits", "split_cohort", "fit"),
    ("masks", "walk_masks", "fit"),
    ("fits", "fit", "score"),
    ("comparisons", "compare", "enrich"),
    ("importance", "rank_features", "enrich"),
    ("studies", "gather_top_walk", "score"),
    ("bundles", "bundle_ensemble", "score"),
]


def resources(console):
    """What each job asks for."""
    found = re.findall(r"^    log: logs/(\S+)\.log$.*?^    resources: ([^\n]*)", console, re.M | re.S)
    return {
        job: {key: yaml.safe_load(n) for key, n in re.findall(r"(\w+)=([^,]+)", asked)}
        for job, asked in found
    }


@pytest.mark.parametrize(("target", "rule", "later"), TARGETS)
def test_a_named_target_stops_at_its_stage(unrun, target, rule, later):
    rules = {job.split("/")[0] for job in unrun.plan(target)}
    assert rule in rules
    assert later not in rules


def test_on_slurm_every_job_states_its_needs_and_asks_for_more_on_retry(unrun):
    unrun.configure({"device": "cuda"})
    command = "--dry-run", "--profile", str(unrun.project / "profiles/slurm")
    first, second = (resources(unrun.run(*command, "--attempt", each).console) for each in "12")
    assert {"report", "embed_graph/toy"} <= first.keys()
    for job, asked in first.items():
        assert asked["runtime"] > 0, job
        assert second[job]["mem_mb"] >= 2 * asked["mem_mb"] > 0, job
    on_gpu = {job for job, asked in first.items() if asked.get("gpu")}
    assert on_gpu == {job for job in first if re.search("embed_graph|plato|stabnet|xgboost", job)}


def test_on_slurm_only_jobs_that_use_a_gpu_get_its_partition_and_model(unrun):
    # In one experiment, the name xgboost stands for a model that uses none.
    unrun.configure({"device": "cuda", "experiments.survival.models": ["xgboost"]})
    unrun.configure({"experiments.survival.settings.xgboost.model": "ridge"})
    to_gpus = [
        f"{rule}:slurm_partition=cards" for rule in ("fit_gpu", "refit_gpu", "ablate_gpu", "embed_graph")
    ]
    defaults = "--default-resources", "slurm_partition=cores", "gpu_model=a100", "--set-resources", *to_gpus
    console = unrun.run("--dry-run", "--profile", str(unrun.project / "profiles/slurm"), *defaults).console
    asked = resources(console)
    assert "gpu" in asked["fit/level/xgboost/none/0"] and "gpu" not in asked["fit/survival/xgboost/none/0"]
    for job, own in asked.items():
        sent = own["slurm_partition"], set_gres_string(SimpleNamespace(resources=own))
        assert sent == (("cards", " --gpus=a100:1") if "gpu" in own else ("cores", "")), job


@pytest.mark.parametrize("limits", [("--cores", "2"), ("--cores", "2", "--jobs", "2")])
def test_jobs_that_do_not_fit_in_memory_together_run_one_by_one(unrun, limits):
    large = "--set-resources", f"read_edges:mem_mb={host_memory() // 10**6 * 2 // 3}"
    console = unrun.run(*limits, *large, "--", "graphs").console
    assert console.count("localrule read_edges:") == 2 and "Execute 2 jobs" not in console


@pytest.mark.skipif(torch.cuda.is_available(), reason="torch can use this GPU")
def test_a_gpu_that_cannot_be_used_is_named_once_and_no_job_waits_for_it(unrun, tmp_path):
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Tesla V100 (UUID: GPU-0)'\n")
    tool.chmod(0o755)
    console = (
        replace(unrun, environment={"PATH": f"{tmp_path}:{os.environ['PATH']}"}).run("--dry-run").console
    )
    assert console.count("torch cannot use a GPU") == 1
    assert "fit/new_drugs/plato/real/0" in resources(console)
    assert not [job for job, asked in resources(console).items() if "gpu" in asked]


def test_the_record_says_what_was_run_on_what(finished):
    (folder,) = (finished / "results/runs").iterdir()
    record = json.loads((folder / "run.json").read_text())
    assert record["status"] == "finished"
    assert record["packages"]["torch"] == version("torch")
    assert record["hardware"]["cores"] >= 1
    assert record["seeds"]["graphs.toy.embedding.seed"] == 0
    assert record["seeds"]["experiments.status.seeds"] == [0]
    for name in ("hgnc.tsv", "tumours.csv", "edges.csv", "pathways.gmt"):
        assert record["sha256"][name] == hashlib.sha256((finished / name).read_bytes()).hexdigest()
    assert set(pd.read_table(finished / "results/sources.tsv")["sha256"]) < set(record["sha256"].values())

    written, resolved = (yaml.safe_load((each / "config.yaml").read_text()) for each in (finished, folder))
    assert resolved["experiments"]["status"]["splits"]["validation"] == 0.2
    assert load_settings(resolved).plain() == load_settings(written).plain()


def test_snakemake_makes_its_own_report(folder):
    folder.run("--report", str(folder / "workflow.zip"))
    names = [name.rpartition("/")[2] for name in zipfile.ZipFile(folder / "workflow.zip").namelist()]
    assert names.count("report.html") == 2  # Snakemake's page, and ours within it
    assert "scores.svg" in names
