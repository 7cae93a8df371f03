"""The imports, pyproject.toml, constraints.txt and the conda environment agree."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from priortab.extras import PAPER
from priortab.paths import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
PINS = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
LINUX = {"sys_platform": "linux"}


def unmet(requirements, pins):
    versions = {pin.name: next(iter(pin.specifier)).version for pin in map(Requirement, pins)}
    return [
        str(each)
        for each in map(Requirement, requirements)
        if not ((pinned := versions.get(canonicalize_name(each.name))) and pinned in each.specifier)
    ]


def test_every_dependency_is_pinned_within_its_range():
    assert not unmet(PROJECT["dependencies"] + EXTRAS["paper"] + EXTRAS["dev"], PINS), "run `make pins`"


def test_the_conda_environment_has_every_dependency_at_the_same_version():
    pins = yaml.safe_load((ROOT / "workflow/envs/priortab.yaml").read_text())["dependencies"][-1]["pip"]
    on_linux = [pin for pin in map(Requirement, pins) if not pin.marker or pin.marker.evaluate(LINUX)]
    assert [pin.name for pin in on_linux if "xgboost" in pin.name] == ["xgboost-cu13"]  # as torch's CUDA is
    assert {pin.replace("-cu13", "").partition("; sys")[0] for pin in pins} <= set(PINS), "run `make pins`"
    for_jobs = [each.replace("xgboost-cpu", "xgboost") for each in PROJECT["dependencies"] + EXTRAS["paper"]]
    assert not unmet(for_jobs, pins), "run `make pins`"


def test_libraries_whose_internals_are_used_are_capped_at_the_tested_minor_version():
    allowed = {each.name: each.specifier for each in map(Requirement, PROJECT["dependencies"])}
    tested = {pin.name: Version(next(iter(pin.specifier)).version) for pin in map(Requirement, PINS)}
    for name in ("snakemake", "numba"):
        assert f"{tested[name].major}.{tested[name].minor + 1}.0" not in allowed[name]


def names(requirements):
    return {canonicalize_name(Requirement(each).name).removesuffix("-cpu") for each in requirements}


def test_the_dependencies_are_what_the_source_imports():
    modules = set()
    for file in [*ROOT.glob("src/**/*.py"), *ROOT.glob("workflow/scripts/*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported = [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                modules |= {name.partition(".")[0] for name in imported}
    modules -= {"priortab", "llvmlite", *sys.stdlib_module_names}  # numba chooses its llvmlite
    packages = packages_distributions()
    used = names(packages[module][0] for module in modules - PAPER.keys())
    assert used | {"snakemake-executor-plugin-slurm"} == names(PROJECT["dependencies"])
    assert names(EXTRAS["paper"]) == set(PAPER.values())
    assert PAPER.keys() <= modules
