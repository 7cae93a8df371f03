from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def example():
    """The folder of the embedded example."""
    return ROOT / "resources" / "example"


@pytest.fixture(scope="session")
def real_data():
    """Real stand-ins for the downloads. They may not be redistributed, so they lie beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data/ is absent")
    return folder
