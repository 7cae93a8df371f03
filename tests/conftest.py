from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session", autouse=True)
def _cache(tmp_path_factory):
    """One cache for all workers, and not the user's."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "PRIORTAB_CACHE", str((base.parent if base.name.startswith("popen") else base) / "cache")
        )
        yield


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
