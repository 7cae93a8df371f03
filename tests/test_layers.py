"""Imports point one way. Those inside functions count too; those for annotations alone do not."""

import ast
from graphlib import TopologicalSorter

from priortab.paths import PACKAGE

# A package may import those before it.
LAYERS = [
    *("errors", "findings", "extras", "paths", "progress", "runtime"),
    *(
        "config",
        "io",
        "data",
        "priors",
        "sources",
        "models",
        "evaluation",
        "analysis",
        "prediction",
        "report",
    ),
    *("stages", "api", "pipeline", "cli"),
]
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
    if path.name != "__init__.py"
}


def imported(node):
    if isinstance(node, ast.ImportFrom):
        assert node.level == 0, "imports are absolute"
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


IMPORTS = {
    module: {name[9:] for name in imported(ast.parse(path.read_bytes())) if name.startswith("priortab.")}
    & FILES.keys()
    for module, path in FILES.items()
}


def layer(module):
    return LAYERS.index(module.partition(".")[0])


def test_no_module_imports_a_later_layer():
    assert "api.result" in IMPORTS["api.studies"]
    assert [
        (module, each) for module, own in IMPORTS.items() for each in own if layer(each) > layer(module)
    ] == []


def test_no_imports_form_a_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(FILES)


def test_the_report_reads_no_results_folder():
    reads = ("read_tsv", "read_csv", "read_parquet", "load_arrays")
    readers = {module for module, path in FILES.items() if any(call in path.read_text() for call in reads)}
    assert {module for module in readers if module.startswith("report.")} <= {
        "report.paper"
    }  # published figures
