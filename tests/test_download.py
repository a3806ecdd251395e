import gzip
from hashlib import sha256

import httpx
import pytest

from circakit.remote import transport
from circakit.remote.download import fetch, list_folder
from circakit.remote.sources import DownloadError, NotFoundError, UnreachableError, cache_folder
from loopback import place

URL = "https://data.invalid/some/file.txt"
CONTENT = b"0123456789" * 1000
DIGEST = sha256(CONTENT).hexdigest()
PAGE = b"<!DOCTYPE html><html>Are you a robot?</html>"


def cached_files():
    return [path for path in cache_folder().rglob("*") if path.is_file()]


def test_a_file_is_fetched_once_into_the_mirrors_layout(server, mirror):
    place(mirror, URL, CONTENT)
    assert fetch(URL, DIGEST) == fetch(URL, DIGEST) == cache_folder() / "data.invalid/some/file.txt"
    assert fetch(URL).read_bytes() == CONTENT
    assert server.requests == ["/data.invalid/some/file.txt"]


def test_a_folder_mirror_holds_decoded_names(mirror):
    place(mirror, "https://data.invalid/a b/c.txt", CONTENT)
    assert fetch("https://data.invalid/a%20b/c.txt", DIGEST).read_bytes() == CONTENT


@pytest.mark.parametrize("fault", [429, 503, "cut", "stall", PAGE, b"other bytes"])
def test_a_passing_fault_is_retried(server, mirror, monkeypatch, fault):
    monkeypatch.setattr(transport, "TIMEOUT", httpx.Timeout(0.3))
    place(mirror, URL, CONTENT)
    server.faults = [fault]
    assert fetch(URL, DIGEST).read_bytes() == CONTENT
    assert len(server.requests) >= 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (503, "503"),
        ("cut", "broke off"),
        (PAGE, "web page"),
        (b"", "empty"),
        (b'{"error":"API rate limit exceeded"}', "an error"),
    ],
)
def test_a_lasting_fault_leaves_nothing_in_the_cache(server, mirror, fault, message):
    place(mirror, URL, CONTENT)
    server.faults = [fault] * 10
    with pytest.raises(DownloadError, match=message):
        fetch(URL)
    assert len(server.requests) == transport.ATTEMPTS
    assert cached_files() == []


def test_waits_double(server, monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time.sleep", waits.append)
    monkeypatch.setattr(transport, "FIRST_WAIT_S", 1)
    server.faults = [503] * 10
    with pytest.raises(DownloadError):
        fetch(URL)
    assert waits == [1, 2, 4]


def test_a_wrong_checksum_or_a_cut_gzip_is_refused(mirror):
    place(mirror, URL, CONTENT + b"!")
    place(mirror, URL + ".gz", gzip.compress(CONTENT)[:-10])
    with pytest.raises(DownloadError, match="SHA-256"):
        fetch(URL, DIGEST)
    with pytest.raises(DownloadError, match="damaged"):
        fetch(URL + ".gz")
    assert cached_files() == []


def test_a_damaged_cache_entry_is_fetched_again(mirror):
    place(mirror, URL, CONTENT)
    fetch(URL, DIGEST).write_bytes(b"damaged")
    assert fetch(URL, DIGEST).read_bytes() == CONTENT


def test_a_missing_file_is_not_retried(server):
    with pytest.raises(NotFoundError):
        fetch(URL)
    assert len(server.requests) == 1


def test_offline_names_the_address():
    with pytest.raises(UnreachableError, match=URL):
        fetch(URL)


def test_both_kinds_of_mirror_list_a_folder(server, mirror, monkeypatch):
    place(mirror, URL, CONTENT)
    assert list_folder("https://data.invalid/some/") == ["file.txt"]
    monkeypatch.setenv("CIRCAKIT_MIRROR", str(mirror))
    assert list_folder("https://data.invalid/some/") == ["file.txt"]
