"""Without priortab[paper], a model that needs it is refused by name, and the others work."""

import json
import shutil
import sys

import pytest
import yaml

from priortab import load_model
from priortab.errors import InputError
from priortab.extras import PAPER
from priortab.models.registry import MODELS
from priortab.paths import PACKAGE, ROOT
from priortab.stages.validation import check

EXAMPLE = yaml.safe_load((ROOT / "config/config.yaml").read_text())
REMEDY = r'pip install "priortab\[paper\]"'


@pytest.fixture(autouse=True)
def basic_install(monkeypatch):
    for module in PAPER:
        monkeypatch.setitem(sys.modules, module, None)


def config(**variant):
    survival = {"dataset": "gse3143", "task": "survival", "target": {"time": "time_months", "event": "event"}}
    return EXAMPLE | {"models": {"mine": variant}, "experiments": {"mine": survival | {"models": ["mine"]}}}


@pytest.mark.parametrize(
    ("variant", "package"),
    [
        ({"model": "tabnet"}, "pytorch-frame"),
        ({"model": "node"}, "pytorch-tabular"),
        ({"model": "survival_svm", "top_features": 50}, "scikit-survival and skops"),
        ({"model": "plato", "sigma": "relu"}, "sigma: relu needs torch-geometric"),
    ],
)
def test_a_run_stops_before_any_job(variant, package):
    with pytest.raises(InputError, match=f"{variant['model']}.*{package}.*{REMEDY}"):
        check(config(**variant))


def test_a_pykeen_embedding_stops_the_run():
    with pytest.raises(InputError, match=f'graphs.core.embedding.model: "TransE" needs pykeen.*{REMEDY}'):
        check(EXAMPLE | {"graphs": {"core": {"embedding": {"model": "TransE"}}}})


def test_the_example_needs_no_extra():
    assert "plato" in check(EXAMPLE).variants["er_status"]


def test_a_saved_model_names_the_remedy(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/bundles/format_1/plato", tmp_path / "model")
    load_model(folder)
    (file,) = folder.rglob("model.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"model": "survival_svm"}))
    with pytest.raises(InputError, match=f'^model "survival_svm" needs .*{REMEDY}'):
        load_model(folder)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_declares_the_extras_that_its_module_imports(name):
    source = (PACKAGE.parent / f"{MODELS[name].module.replace('.', '/')}.py").read_text()
    imported = {module for module in PAPER if f"from {module}" in source or f"import {module}" in source}
    assert imported <= set(MODELS[name].libraries)
