"""What a run finds of its host: memory limits, GPUs, and the ends of its jobs."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from priortab.pipeline.warm import CONTEXT, run_forked
from priortab.runtime import gpus
from priortab.runtime.hardware import host_memory

PHYSICAL = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
CONTAINERS = {
    "none": ("0::/\n", {"memory.max": "max\n"}, PHYSICAL),
    "version 2": ("0::/\n", {"memory.max": "500000000\n"}, 500_000_000),
    "set on a parent": (
        "0::/job/step\n",
        {"job/memory.max": "300000000\n", "job/step/memory.max": "max\n"},
        300_000_000,
    ),
    "version 1, which hides the path": (
        "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n",
        {"memory/memory.limit_in_bytes": "400000000\n"},
        400_000_000,
    ),
    "version 1, unlimited": (
        "4:memory:/\n",
        {"memory/memory.limit_in_bytes": "9223372036854771712\n"},
        PHYSICAL,
    ),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_memory_is_the_least_of_the_machines_and_its_containers(tmp_path, container):
    groups, limits, expected = CONTAINERS[container]
    for name, text in (
        {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{k}": v for k, v in limits.items()}
    ).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert host_memory(tmp_path) == expected


@pytest.fixture
def cards(monkeypatch):
    """Stands in for a host with two cards. Those in the returned set have no kernels."""
    broken, chosen, ones = set(), [], torch.ones

    def on_card(*shape, device):
        if device in broken:
            raise RuntimeError(
                "CUDA error: no kernel image is available for execution on the device\nSearch for"
            )
        return ones(*shape)

    monkeypatch.setattr(torch, "ones", on_card)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_device_name", str)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    gpus._problem.cache_clear()
    yield broken
    gpus._problem.cache_clear()


def test_a_card_with_no_kernels_is_passed_over(cards):
    cards.add("cuda:0")
    assert gpus.device_for("torch") == "cuda:1"


def test_with_no_working_card_the_cpu_is_used_and_the_cause_is_said_once(cards, caplog):
    cards.update(["cuda:0", "cuda:1"])
    assert [gpus.device_for("torch") for _ in range(3)] == ["cpu"] * 3
    assert caplog.text.count("torch cannot use a GPU (CUDA error: no kernel image is available") == 1


def test_jobs_that_start_and_end_together_each_get_their_own_status(tmp_path):
    for status in range(3):
        (tmp_path / f"{status}.py").write_text(f"import os; os._exit({status})")
    CONTEXT.set_forkserver_preload(["priortab.pipeline.warm"])
    statuses = [job % 3 for job in range(240)]
    with ThreadPoolExecutor(16) as threads:
        assert (
            list(threads.map(lambda status: run_forked(str(tmp_path / f"{status}.py")), statuses)) == statuses
        )
