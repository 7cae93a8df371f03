"""Fingerprints of the code behind a rule. Snakemake watches a script's date, and not the modules it imports."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from priortab.paths import PACKAGE, ROOT

# Rules get resolved settings as params, and the others change no result.
IGNORED = (
    "priortab.config",
    "priortab.errors",
    "priortab.paths",
    "priortab.progress",
    "priortab.pipeline.hardware",
    "priortab.pipeline.job",
    "priortab.prediction.seen",
)


@cache
def fingerprint(script: str, *modules: str) -> str:
    """A digest of workflow/scripts/SCRIPT.py, of `modules`, and of all that these import from priortab.

    Name in `modules` what a registry loads by name. Comments, docstrings and layout do not count.
    """
    own, imports = _parse(ROOT / "workflow" / "scripts" / f"{script}.py")
    digests, pending = {script: own}, {*imports, *modules}
    while pending:
        module = pending.pop()
        if module not in digests and not module.startswith(IGNORED) and (path := _file_of(module)):
            digests[module], imports = _parse(path)
            pending |= imports
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


@cache
def _file_of(module: str) -> Path | None:
    path = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    return path if path.is_file() else None


@cache
def _parse(path: Path) -> tuple[str, frozenset[str]]:
    tree, imports = ast.parse(path.read_bytes()), set()
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.ImportFrom) and node.module:
            imports |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if _has_effect(statement)]
        pending += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
    ours = frozenset(name for name in imports if name.startswith("priortab."))
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), ours


def _has_effect(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=[]):
            return False
    return True
