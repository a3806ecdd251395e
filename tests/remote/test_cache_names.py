"""The cache's names suit every system, and those of release 0.1.0 are still found."""

import re
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from circakit.remote.catalog import catalog
from circakit.remote.download import fetch
from circakit.remote.geo import addresses
from circakit.remote.sources import cache_folder, is_cached, portable_path
from loopback import place

RECORD = addresses.submitted_annotation("GPL5")
LONG = f"https://data.invalid/{'deep/' * 40}counts.rda"
REAL_URLS = [file.url for files in catalog().values() for file in files] + addresses.annotations(
    "GPL5"
)
DEVICES = {"con", "prn", "aux", "nul", "com1", "lpt9"}
NAMES = st.text(min_size=1) | st.sampled_from(["NUL", "aux.txt", "con .gz", "..", "a.", "x" * 300])


def assert_portable(path):
    """Check a path against Windows' rules for names."""
    assert len(str(path)) <= 150
    for part in path.parts:
        assert not re.search(r'[<>:"\\|?*\x00-\x1f]', part)
        assert part == part.rstrip(". ")
        assert part.partition(".")[0].rstrip(" ").lower() not in DEVICES


@given(st.lists(NAMES, min_size=1, max_size=4))
def test_any_address_gets_a_name_that_windows_allows(names):
    assert_portable(portable_path("https://data.invalid/" + "/".join(map(quote, names))))


def test_our_addresses_keep_their_endings_and_differ_by_more_than_case():
    paths = {url: portable_path(url) for url in REAL_URLS}
    assert len({str(path).casefold() for path in paths.values()}) == len(paths)
    for url, path in paths.items():
        assert_portable(path)
        assert url == RECORD or path.suffix == Path(url).suffix


@pytest.mark.parametrize("url", [RECORD, LONG])
def test_the_mirror_keeps_its_layout_and_the_cache_can_be_one(url, mirror, monkeypatch, tmp_path):
    place(mirror, url, b"content")
    assert_portable(fetch(url).relative_to(cache_folder()))
    monkeypatch.setenv("CIRCAKIT_MIRROR", cache_folder().rename(tmp_path / "a copy").as_uri())
    assert fetch(url).read_bytes() == b"content"


@pytest.mark.parametrize("url", [RECORD, LONG])
def test_a_file_under_its_released_name_is_not_fetched_again(url):
    place(cache_folder(), url, b"content")
    assert is_cached(url)
    assert fetch(url).read_bytes() == b"content"
