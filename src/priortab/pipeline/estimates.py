"""An experiment's memory.json: what each of its models takes. Its fits wait for that file."""

import json
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from priortab.data.cohort import Cohort
from priortab.runtime.cache import digest_of
from priortab.runtime.files import atomic_write
from priortab.stages.memory import MemorySettings, estimate_memory, refuse_too_large

ESTIMATES = "memory.json"


def read_estimates(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.is_file() else {"gb": {}, "refused": {}, "settings": None}


def check_estimates(file: Path, settings: MemorySettings, variants: Collection[str]) -> None:
    """Bring the file up to date for the cohort beside it, and refuse those of `variants` that are too large."""
    saved = read_estimates(file)
    if saved["settings"] == digest_of(repr(settings)) and not saved["refused"]:
        return
    estimates = estimate_memory(Cohort.load(file.with_name("cohort")), settings, _built_graph)
    with atomic_write(file) as draft:
        draft.write_text(
            json.dumps({**estimates, "settings": digest_of(repr(settings))}, indent=2), encoding="utf-8"
        )
        if file.exists():  # with a new date, it would outdate the fits that are done
            os.utime(draft, ns=(file.stat().st_atime_ns, file.stat().st_mtime_ns))
    refuse_too_large(estimates, variants)


def _built_graph(name: str) -> Path | None:
    """Find a built graph. It is no input of the job, or a change to it would rerun the other variants."""
    folder = Path("results/graphs", name)
    return folder if (folder / "edges.parquet").is_file() else None
