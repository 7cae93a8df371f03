import doctest
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import priortab

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(scope="module")
def generator():
    return SimpleNamespace(**runpy.run_path(str(DOCS / "make_reference.py")))


def code_blocks(language):
    text = (DOCS / "python.md").read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)
    assert blocks
    return "\n".join(blocks)


def test_the_references_are_up_to_date(generator):
    stale = [name for name, text in generator.pages().items() if (DOCS / name).read_text("utf-8") != text]
    assert not stale, "run `make reference`"


def test_every_key_of_the_config_is_described(generator):
    keys = {
        f"{name}: {key}": (model, key)
        for name, model in generator.all_sections()
        for key in model.model_fields
    }
    assert {"experiments.NAME.splits: folds", "masks.NAME with kind: walks: p", "models.plato: beta"} <= set(
        keys
    )
    assert not [name for name, key in keys.items() if not generator.describe(*key)]


def test_every_public_parameter_is_described(generator):
    public = generator.public()
    things = [each for each in public.values() if inspect.isfunction(each) or hasattr(each, "fit")]
    things += [getattr(cls, name) for cls in public.values() for name in generator.members(cls)]
    for thing in filter(callable, things):
        listed = inspect.getdoc(thing).partition("Parameters\n----------\n")[2].partition("\n\n")[0]
        heads = re.findall(r"^(\S.*?)(?: : .*)?$", listed, flags=re.MULTILINE)
        parameters = inspect.signature(thing).parameters
        named = {name for name, each in parameters.items() if each.kind != each.VAR_KEYWORD} - {"self"}
        assert named <= set(re.findall(r"\w+", " ".join(heads))), thing


# The examples of saved models need a bundle, and run among its tests.
@pytest.mark.parametrize("name", sorted(set(priortab.__all__) - {"load_model", "InputError"}))
def test_the_examples_in_the_docstrings_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner()
    for examples in doctest.DocTestFinder().find(getattr(priortab, name), globs={}):
        runner.run(examples)
    assert runner.tries and not runner.failures


def test_the_python_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code_blocks("python"), names := {})
    assert names["result"].answers.loc["Can the outcome be predicted?", "answer"] == "Yes"
    assert "ESR1" in names["top_genes"]
    assert (tmp_path / "report.html").is_file()


def test_the_example_from_r_runs(tmp_path):
    def run(code):
        (tmp_path / "example.R").write_text(code)
        environment = os.environ | {"RETICULATE_PYTHON": sys.executable}
        return subprocess.run(
            ["Rscript", "example.R"], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    if not shutil.which("Rscript") or run("library(reticulate)").returncode:
        pytest.skip("needs Rscript and reticulate")
    checks = """
        stopifnot(setequal(head(genes$feature, 2), c("x1", "x2")))
        stopifnot(identical(predictions$sample, ids[81:100]), is.numeric(predictions$probability_yes))
    """
    done = run(code_blocks("r") + checks)
    assert done.returncode == 0, done.stderr
    assert "Can the outcome be predicted? Yes." in done.stdout
