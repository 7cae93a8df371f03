import pytest

from prediction.studies import fit_bundle, tumours
from priortab import load_model


@pytest.fixture(scope="session")
def trained():
    return tumours(80)


@pytest.fixture(scope="session")
def model(tmp_path_factory, trained):
    """Ridge on counts, for `status`."""
    counts, sheet = trained
    return load_model(fit_bundle(tmp_path_factory.mktemp("study"), {"expression": (counts, "counts")}, sheet))


@pytest.fixture
def new():
    """Counts and a sheet for 60 other tumours on the same platform."""
    return tumours(60, seed=1, prefix="N")
