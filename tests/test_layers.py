"""Imports point one way. Those inside functions count too; those for annotations alone do not."""

import ast
from graphlib import TopologicalSorter

from priortab.models.registry import MODELS
from priortab.paths import PACKAGE
from priortab.tasks import TASKS

# A package may import those before it.
LAYERS = [
    *("errors", "findings", "extras", "paths", "progress", "runtime", "tasks"),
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


def name_comparisons(source):
    """Find where code branches on the name of a task or of a kind of model."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare):
            words = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
            sides = [ast.unparse(side) for side in (node.left, *node.comparators)]
            is_task = any(side.endswith(("task", "task.name", "task_name", "['task']")) for side in sides)
            is_model = any(side.endswith(".model") for side in sides)
            if (is_task and words & TASKS.keys()) or (is_model and words & MODELS.keys()):
                yield ast.unparse(node)


def test_facts_about_tasks_and_models_are_asked_of_them_and_not_of_their_names():
    planted = 'a.task == "survival"; task.name in ("regression",); recipe.model != "naive"; task.is_censored'
    assert len(list(name_comparisons(planted))) == 3
    assert [
        (module, found) for module, path in FILES.items() for found in name_comparisons(path.read_bytes())
    ] == []
