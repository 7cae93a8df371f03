"""Digests of our own code, by which a cached result is known to be current."""

import ast
import hashlib
import json
from functools import cache
from pathlib import Path

from priortab.paths import PACKAGE
from priortab.runtime.cache import cached, digest_of

# Stages get resolved settings as arguments, and the others change no result.
IGNORED = (
    "priortab.config",
    "priortab.errors",
    "priortab.paths",
    "priortab.progress",
    "priortab.runtime.gpus",
    "priortab.runtime.hardware",
    "priortab.pipeline.job",
    "priortab.prediction.seen",
    "priortab.runtime.cache",
    "priortab.runtime.code",
)


@cache
def code_digest(*modules: str) -> str:
    """Of these modules and all that they import from priortab. Comments, docstrings and layout do not count."""
    known, digests, pending = _modules(), dict[str, str](), set(modules)
    while pending:
        module = pending.pop()
        if module in known and module not in digests and not module.startswith(IGNORED):
            digests[module], imports = known[module]
            pending.update(imports)
    return digest_of(digests)


@cache
def _modules() -> dict[str, tuple[str, list[str]]]:
    """What `parse` gives for each of our modules. That takes a second, so it is kept in the user's cache."""
    files = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in sorted(PACKAGE.rglob("*.py"))
        if not path.is_relative_to(PACKAGE / "project")
    }

    def make(folder: Path) -> None:
        (folder / "modules.json").write_text(json.dumps({name: parse(path) for name, path in files.items()}))

    return json.loads((cached("code", files.values(), list(files), make) / "modules.json").read_bytes())


def parse(path: Path) -> tuple[str, list[str]]:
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
    ours = sorted(name for name in imports if name.startswith("priortab."))
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), ours


def _has_effect(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=[]):
            return False
    return True
