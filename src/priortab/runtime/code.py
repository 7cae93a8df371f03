"""Digests of our own code, which tell whether a result is current.

A digest covers the functions, classes, constants and packaged data that a job can reach by name, wherever they are.
Comments, docstrings, layout and the wording of errors and log lines do not count.
"""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from priortab.paths import PACKAGE, ROOT
from priortab.runtime.cache import cached, digest, digest_of

# Each node's digest, and the nodes that it uses. A node is a definition ("priortab.io.text:read_lines"), the other
# statements of a module ("priortab.io.text:"), a whole module ("priortab.io.text"), or data ("resources:NAME").
Graph = dict[str, tuple[str, list[str]]]

CHANGE_NO_RESULT = (
    "priortab.errors:",
    "priortab.progress:",
    "priortab.runtime.",
    # What these decide stands in a stage's arguments, which the workflow compares.
    *("priortab.stages.plan:", "priortab.stages.stage:", "priortab.stages.registry:"),
    "priortab.pipeline.job:",
    "priortab.prediction.seen:",
)
LOGGERS = ("log", "logging", "console")


@cache
def code_digest(*modules: str, script: Path | None = None) -> str:
    """Return a digest of these modules, of the script, and of all that they use from priortab."""
    graph = package_graph(PACKAGE, ROOT / "resources")
    if script:
        graph, modules = graph | parse_module("script", script), (*modules, "script")
    if unknown := set(modules) - graph.keys():  # a misspelt one would watch no code
        raise KeyError(f"priortab has no {', '.join(sorted(unknown))}")
    return digest_of(reached(graph, modules))


def reached(graph: Graph, roots: Iterable[str]) -> dict[str, str]:
    """Return the digest of each node that the roots use, directly or not."""
    digests: dict[str, str] = {}
    pending = set(roots)
    while pending:
        node = pending.pop()
        if node in graph and node not in digests and not node.startswith(CHANGE_NO_RESULT):
            digests[node], uses = graph[node]
            pending.update(uses)
    return digests


@cache
def package_graph(package: Path, resources: Path) -> Graph:
    """Return the graph of a whole package. Parsing takes seconds, so it is kept in the user's cache."""
    files = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in sorted(package.rglob("*.py"))
        if not path.is_relative_to(package / "project")
    }

    def make(folder: Path) -> None:
        graph: Graph = {}
        for module, path in files.items():
            graph |= parse_module(module, path)
        # A definition that no code names may still be looked up, so it counts with any use of its module.
        mentions = Counter(
            word for path in files.values() for word in re.findall(r"\w+", path.read_text("utf-8"))
        )
        for node, (_, uses) in graph.items():
            module, _, name = node.partition(":")
            if mentions[name] == 1 and f"{module}:stage" not in uses:  # a stage is named by its own job
                graph[f"{module}:"][1].append(node)
        (folder / "graph.json").write_text(json.dumps(graph))

    data: Graph = {f"resources:{path.name}": (digest(path), []) for path in resources.glob("*.*")}
    return data | json.loads((cached("code", files.values(), list(files), make) / "graph.json").read_bytes())


def parse_module(module: str, path: Path) -> Graph:
    """Return the nodes of one source file."""
    statements: dict[str, list[ast.stmt]] = {"": []}
    tree = ast.parse(path.read_bytes())
    _drop_prose(tree)
    for statement in tree.body:
        for name, definition in _definitions(statement):
            statements.setdefault(name, []).append(definition)
    graph: Graph = {}
    for name, definitions in statements.items():
        uses = {use for definition in definitions for use in _uses(definition, module)}
        code = digest_of([ast.unparse(definition) for definition in definitions])
        graph[f"{module}:{name}"] = (code, sorted({*uses, f"{module}:"}))
    return graph | {module: ("", list(graph))}


def _definitions(statement: ast.stmt) -> list[tuple[str, ast.stmt]]:
    """Pair each name that a top-level statement binds with its code. Other statements have the name ""."""
    match statement:
        case ast.ImportFrom(module=module, names=aliases):
            return [(alias.asname or alias.name, ast.ImportFrom(module, [alias], 0)) for alias in aliases]
        case ast.Import(names=aliases):
            return [(alias.asname or alias.name.partition(".")[0], ast.Import([alias])) for alias in aliases]
        case (
            ast.FunctionDef(name=name)
            | ast.ClassDef(name=name)
            | ast.Assign(targets=[ast.Name(id=name)])
            | ast.AnnAssign(target=ast.Name(id=name))
        ):
            return [(name, statement)]
    return [("", statement)]


def _uses(statement: ast.stmt, module: str) -> Iterator[str]:
    """Yield every node that a statement may refer to. Most are local variables, which match none."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield f"{module}:{node.id}"
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}{joint}{alias.name}" for alias in node.names for joint in ":.")
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.BinOp) and isinstance(
            node.right, ast.Constant
        ):  # ROOT / "resources" / "NAME"
            yield f"resources:{Path(str(node.right.value)).name}"


def _drop_prose(tree: ast.Module) -> None:
    """Remove docstrings, imports for type checkers, and the words of errors and log lines."""
    functions = []
    for node in ast.walk(tree):
        match node:
            case ast.Module() | ast.ClassDef() | ast.FunctionDef():
                node.body = [statement for statement in node.body if _has_effect(statement)]
                functions += [node] if isinstance(node, ast.FunctionDef) else []
            case ast.Raise(exc=ast.Call() as call):
                call.args = []
            case ast.Call(func=ast.Name(id=name)) if name.endswith("Error"):
                node.args = []
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name))) if name in LOGGERS:
                node.args = []
    for function in functions:
        _drop_unread_text(function)


def _drop_unread_text(function: ast.FunctionDef) -> None:
    """Blank the local texts and defaults that only a removed message read, and any `remedy` that is passed on."""
    nodes = list(ast.walk(function))
    read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    read.discard("remedy")
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.JoinedStr() | ast.Constant(value=str())):
                node.value = node.value if name in read else ast.Constant("")
    for parameter, default in zip(
        reversed(function.args.args), reversed(function.args.defaults), strict=False
    ):
        if parameter.arg not in read and isinstance(default, ast.Constant):
            default.value = ""


def _has_effect(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=[]):
            return False
    return True
