"""Downloads: the cache, the mirror, retries, and what is never shown."""

import gzip
import logging
import re
import traceback
from hashlib import sha256

import pytest

from circakit.remote import transport
from circakit.remote.catalog import files_of
from circakit.remote.download import fetch, list_folder
from circakit.remote.sources import DownloadError, NotFoundError, UnreachableError, cache_folder
from circakit.workflow.availability import DataAvailability
from loopback import CLOSED_PORT, Server, place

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
    monkeypatch.setattr(transport, "READ_S", 0.3)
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


@pytest.mark.parametrize("fault", [429, 503, PAGE])
def test_a_passing_fault_does_not_leave_a_data_set_out_of_a_run(server, mirror, fault):
    for file in files_of("cho2012"):
        place(mirror, file.url, CONTENT)
    server.faults = [fault]
    assert DataAvailability().datasets(["cho2012"]) is None
    assert not server.faults


def test_a_run_learns_that_it_is_offline_without_waiting(monkeypatch):
    def refuse_to_wait(seconds):
        if seconds:
            pytest.fail("it waited")

    monkeypatch.setattr("tenacity.nap.time.sleep", refuse_to_wait)
    try:
        raise KeyError("Snakemake asks while it handles an error of its own")
    except KeyError:
        assert re.match("no answer.*refused", DataAvailability().datasets(["cho2012"]))


def test_a_run_asks_a_silent_host_once(server, monkeypatch):
    monkeypatch.setattr(transport, "READ_S", 0.1)
    server.faults = ["stall"] * 10
    reach = DataAvailability()
    assert "no reply" in reach.datasets(["cho2012"])
    assert "no reply" in reach.datasets(["cho2012"])
    assert len(server.requests) == 1


def test_a_key_is_in_no_log_or_traceback(caplog, monkeypatch, mirror):
    caplog.set_level(logging.DEBUG)
    query = {"api_key": "hush"}
    with Server(mirror) as server:
        for address in (server.address, CLOSED_PORT):
            monkeypatch.setenv("CIRCAKIT_MIRROR", address)
            with pytest.raises(DownloadError) as error:
                transport.read_text(URL, query)
            assert "hush" not in caplog.text + "".join(traceback.format_exception(error.value))
    assert "hush" in server.requests[0]
