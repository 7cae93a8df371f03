"""Fingerprints of the code behind a rule. Snakemake watches a script, but not the modules it imports."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from priortab.paths import PACKAGE, ROOT

# Rules get resolved settings as params, and the job wrapper changes no result.
IGNORED = (
    "priortab.config",
    "priortab.errors",
    "priortab.paths",
    "priortab.progress",
    "priortab.pipeline.job",
)


@cache
def fingerprint(script: str, *modules: str) -> str:
    """A digest of all that workflow/scripts/SCRIPT.py imports from priortab, plus `modules` and their imports.

    Name in `modules` what a registry loads by name. Comments and layout do not count.
    """
    pending = {*_parse(ROOT / "workflow" / "scripts" / f"{script}.py")[1], *modules}
    digests: dict[str, str] = {}
    while pending:
        module = pending.pop()
        if module not in digests and not module.startswith(IGNORED) and (path := _file_of(module)):
            digests[module], imports = _parse(path)
            pending |= imports
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


def _file_of(module: str) -> Path | None:
    path = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    return path if path.is_file() else None


@cache
def _parse(path: Path) -> tuple[str, frozenset[str]]:
    tree = ast.parse(path.read_bytes())
    imports = {
        name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("priortab")
        for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    }
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), frozenset(imports)
