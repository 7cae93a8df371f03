"""Params that rerun a job when Snakemake would not: it goes by the dates of files, and not by a script's imports."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from priortab.paths import ROOT
from priortab.runtime.cache import digest
from priortab.runtime.code import code_digest
from priortab.sources.catalogue import DOWNLOADS

MADE = (
    f"{DOWNLOADS}/",
    *(f"results/{name}/" for name in ("workbooks", "datasets", "gene_sets", "experiments")),
)


def fingerprint(script: str, *modules: str) -> str:
    """Return a digest of workflow/scripts/SCRIPT.py, of `modules`, and of all that these use from priortab."""
    return code_digest(*modules, script=ROOT / "workflow" / "scripts" / f"{script}.py")


def contents(*groups: Iterable[str]) -> dict[str, str]:
    """Return the digests of the inputs that no rule makes, as a corrected file can be older than the results."""
    paths = sorted({str(path) for group in groups for path in group if not str(path).startswith(MADE)})
    return {path: _digest(path, Path(path).stat().st_ctime_ns) for path in paths if Path(path).exists()}


@cache
def _digest(path: str, changed: int) -> str:
    """Digest a file again whenever it has changed, as an importing workflow may remake it during the run."""
    return digest(path)
