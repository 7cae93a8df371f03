"""Params that rerun a job when Snakemake would not: it goes by the dates of files, and not by a script's imports."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from priortab.paths import ROOT
from priortab.runtime.cache import digest, digest_of
from priortab.runtime.code import code_digest, parse
from priortab.sources.catalogue import DOWNLOADS

MADE = (
    f"{DOWNLOADS}/",
    *(f"results/{name}/" for name in ("workbooks", "datasets", "gene_sets", "experiments")),
)


@cache
def fingerprint(script: str, *modules: str) -> str:
    """A digest of workflow/scripts/SCRIPT.py, of `modules`, and of all that these import from priortab."""
    own, imports = parse(ROOT / "workflow" / "scripts" / f"{script}.py")
    return digest_of([own, code_digest(*sorted({*imports, *modules}))])


def contents(*groups: Iterable[str]) -> dict[str, str]:
    """The digests of those of a job's inputs that no rule makes. A corrected file can be older than the results."""
    paths = sorted({str(path) for group in groups for path in group if not str(path).startswith(MADE)})
    return {path: _digest(path, Path(path).stat().st_ctime_ns) for path in paths if Path(path).exists()}


@cache
def _digest(path: str, changed: int) -> str:
    """A workflow that uses this one as a module may make the file anew during the run."""
    return digest(path)
