import os
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, settings

from circakit.location import ROOT
from circakit.remote import sources, transport
from circakit.remote.catalog import catalog
from circakit.workflow.availability import DataAvailability
from loopback import CLOSED_PORT, Server

SHARED = Path(__file__).parents[2] / "shared/data"
# Read before any test points CIRCAKIT_CACHE at a folder of its own.
USERS_CACHE = sources.cache_folder().resolve()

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
    """../shared/data, for the files that `circakit fetch` cannot get, such as R's outputs."""
    if not SHARED.is_dir():
        _skip("needs the reference files in ../shared/data")
    monkeypatch.setenv("CIRCAKIT_MIRROR", str(SHARED / "mirror"))
    monkeypatch.setenv("CIRCAKIT_PROBE_MAPS", str(SHARED / "probe-maps"))
    return SHARED


@pytest.fixture
def public_data(request, monkeypatch):
    """The workflow's data sets: from ../shared/data, or else from what `circakit fetch` cached.

    The cache is laid out as a mirror is, and serves as one, so that no test writes to it.
    """
    if SHARED.is_dir():
        request.getfixturevalue("shared")
        return
    monkeypatch.setenv("CIRCAKIT_MIRROR", str(USERS_CACHE))
    files = [file for dataset in catalog().values() for file in dataset]
    if not (USERS_CACHE.is_dir() and all(sources.source_of(f.url).is_file() for f in files)):
        _skip("needs the public data sets: run `circakit fetch` once")


@pytest.fixture
def public_series(public_data):
    """`public_data`, for a test that also needs the config's GEO series and their annotation."""
    series = yaml.safe_load((ROOT / "config.yaml").read_bytes())["geo_series"]
    if DataAvailability().series(series):
        _skip("needs the workflow's GEO series: run `circakit fetch` once")


def _skip(reason):
    """In CI, a missing input must not pass for a green test."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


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


@pytest.fixture
def root():
    """The checkout."""
    return Path(__file__).parents[1]
