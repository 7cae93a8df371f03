"""Digests of our own code, by which a cached result is known to be current."""

import ast
import hashlib
from functools import cache
from pathlib import Path

from priortab.paths import PACKAGE

# Stages get resolved settings as arguments, and the others change no result.
IGNORED = (
    "priortab.config",
    "priortab.errors",
    "priortab.paths",
    "priortab.progress",
    "priortab.stages.hardware",
    "priortab.pipeline.job",
    "priortab.prediction.seen",
    "priortab.stages.cache",
    "priortab.stages.code",
)


@cache
def code_digest(*modules: str) -> str:
    """Of these modules and all that they import from priortab. Comments, docstrings and layout do not count."""
    digests: dict[str, str] = {}
    pending = set(modules)
    while pending:
        module = pending.pop()
        if module not in digests and not module.startswith(IGNORED) and (path := _file_of(module)):
            digests[module], imports = parse(path)
            pending |= imports
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


@cache
def _file_of(module: str) -> Path | None:
    path = PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    return path if path.is_file() else None


@cache
def parse(path: Path) -> tuple[str, frozenset[str]]:
    """A file's digest, and the names that it imports from priortab."""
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
