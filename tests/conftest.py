import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from circakit.remote import sources, transport
from loopback import CLOSED_PORT, Server

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """No test can reach the internet, the user's cache, or a long back-off."""
    monkeypatch.setenv("CIRCAKIT_MIRROR", CLOSED_PORT)
    monkeypatch.setenv("CIRCAKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CIRCAKIT_PROBE_MAPS", raising=False)
    monkeypatch.setattr(transport, "FIRST_WAIT_S", 0.001)
    monkeypatch.setattr(sources, "NCBI_SPACING_S", 0)


@pytest.fixture
def shared(monkeypatch):
    """../shared/data, with its mirror and probe maps in use."""
    data = SHARED / "data"
    if not data.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the real data in ../shared")
    monkeypatch.setenv("CIRCAKIT_MIRROR", str(data / "mirror"))
    monkeypatch.setenv("CIRCAKIT_PROBE_MAPS", str(data / "probe-maps"))
    return data


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """An empty folder mirror."""
    folder = tmp_path / "mirror"
    folder.mkdir()
    monkeypatch.setenv("CIRCAKIT_MIRROR", str(folder))
    return folder


@pytest.fixture
def server(monkeypatch, mirror):
    """The same mirror, over HTTP on loopback."""
    with Server(mirror) as running:
        monkeypatch.setenv("CIRCAKIT_MIRROR", running.address)
        yield running
