"""One finished run of the toy config, which the tests share. Those that change anything get a copy."""

import pytest

from priortab.paths import ROOT
from workflow.running import Folder, copy_project
from workflow.toy import write_toy


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the run's users on one worker, as each worker would make its own."""
    for item in items:
        if "project" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("toy_run"))


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return copy_project(ROOT, tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="session")
def first_run(project, tmp_path_factory):
    folder = Folder(project, tmp_path_factory.mktemp("first") / "toy run")
    write_toy(folder.path)
    return folder, folder.run()


@pytest.fixture(scope="session")
def finished(first_run):
    return first_run[0]


@pytest.fixture
def folder(finished, tmp_path):
    return finished.copy(tmp_path / "copy")


@pytest.fixture
def unrun(project, tmp_path):
    """The toy's files, with no results."""
    write_toy(tmp_path / "new")
    return Folder(project, tmp_path / "new")
