"""Which GPUs a library can really compute on. A driver may list a card that the installed build cannot use."""

import json
import logging
import subprocess
import sys
import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from priortab.progress import log as console
from priortab.runtime.hardware import host_gpus

log = logging.getLogger(__name__)


def may_use_gpu(device: str) -> bool:
    """Test whether the config's `device` may mean a GPU, without the seconds that importing a library takes."""
    return device == "cuda" or (device == "auto" and (Path("/dev/nvidiactl").exists() or bool(host_gpus())))


@cache
def probe(libraries: tuple[str, ...]) -> dict[str, tuple[int, str | None]]:
    """Return for each library how many cards it can use, and if none, why.

    Another process tries them, so that this one holds no card's memory and survives a driver's crash.
    """
    tried = subprocess.run(
        [sys.executable, "-m", __name__, *libraries], capture_output=True, text=True, check=False
    )
    if tried.returncode:
        problem = f"the attempt ended with status {tried.returncode}"
        return dict.fromkeys(libraries, (0, problem))
    return {
        library: (problems.count(None), None if None in problems else problems[0])
        for library, problems in json.loads(tried.stdout.splitlines()[-1]).items()
    }


def device_for(library: str, cards: Iterable[int] | None = None) -> str:
    """Choose the first of `cards`, by default of all, on which the library works, or else the CPU."""
    problem = None
    for card in range(card_count()) if cards is None else cards:
        if not (problem := _problem(library, card)):
            import torch

            torch.cuda.set_device(card)
            log.info("device: GPU %d, %s", card, torch.cuda.get_device_name(card))
            return f"cuda:{card}"
    _warn_once(fallback(library, str(problem)))
    return "cpu"


def fallback(library: str, problem: str) -> str:
    """Word the warning that a library runs on the CPU."""
    return f"{library} cannot use a GPU ({problem}), so it runs on the CPU. See GPUs in docs/install.md."


def card_count() -> int:
    """Count the cards, as at least 1: trying one that is not there tells why."""
    import torch

    return max(torch.cuda.device_count(), 1)


@cache
def _warn_once(text: str) -> None:
    console.warning(text)


@cache
def _problem(library: str, card: int) -> str | None:
    """Run a kernel on a card, and return why it fails. CUDA 13's builds, for one, have none for a V100."""
    try:
        with warnings.catch_warnings(action="ignore"):
            {"torch": _try_torch, "xgboost": _try_xgboost}[library](f"cuda:{card}")
    except Exception as error:  # drivers and libraries raise many kinds
        return (str(error).strip() or type(error).__name__).splitlines()[0].partition(". ")[0].rstrip(".")
    return None


def _try_torch(device: str) -> None:
    import torch

    if not torch.backends.cuda.is_built():
        raise RuntimeError(f"torch {torch.__version__} is a build for CPUs")
    values = torch.ones(8, 8, device=device)
    (values @ values).relu().sum().item()


def _try_xgboost(device: str) -> None:
    import xgboost

    if not xgboost.build_info()["USE_CUDA"]:
        raise RuntimeError("xgboost-cpu is installed")
    booster = xgboost.train({"device": device}, xgboost.DMatrix([[0.0], [1.0]], [0.0, 1.0]), 1)
    if json.loads(booster.save_config())["learner"]["generic_param"]["device"] != device:
        raise RuntimeError("it finds no card")
    _try_torch(device)  # which chooses the card


if __name__ == "__main__":
    print(json.dumps({name: [_problem(name, card) for card in range(card_count())] for name in sys.argv[1:]}))
