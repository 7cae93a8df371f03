"""pyproject.toml, constraints.txt and the conda environment agree."""

import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from priortab.paths import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PINS = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]


def unmet(requirements, pins):
    versions = {pin.name: next(iter(pin.specifier)).version for pin in map(Requirement, pins)}
    return [
        str(each)
        for each in map(Requirement, requirements)
        if not ((pinned := versions.get(canonicalize_name(each.name))) and pinned in each.specifier)
    ]


def test_every_dependency_is_pinned_within_its_range():
    assert not unmet(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"], PINS), (
        "run `make pins`"
    )


def test_the_conda_environment_has_every_dependency_at_the_same_version():
    pins = yaml.safe_load((ROOT / "workflow/envs/priortab.yaml").read_text())["dependencies"][-1]["pip"]
    assert set(pins) <= set(PINS), "run `make pins`"
    assert not unmet(PROJECT["dependencies"], pins), "run `make pins`"
