import pytest

from deployment.installs import ROOT, UV, run


@pytest.fixture
def empty(tmp_path, public_series, monkeypatch):
    """A working folder, from which only an installed circakit can be imported."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*UV, "build", "--wheel", "--out-dir", folder, folder=ROOT)
    return next(folder.glob("*.whl"))
