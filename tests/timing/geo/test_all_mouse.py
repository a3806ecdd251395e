"""Stamping all of mouse GEO, in batches that resume, and RNA-seq series from ARCHS4."""

import inspect
import logging
import runpy
import subprocess
import sys
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from circakit import InputError, geo
from circakit.api.geo import geo_run, make_stamper
from circakit.remote.geo import addresses, listing
from circakit.remote.sources import DownloadError, cache_folder
from circakit.timing.geo.survey import stamp_with_cache
from command_line import run
from loopback import place
from made_up import PROBES, annotate, archs4, series_matrix

KEY = "0123secret"
NAMES = [f"GSE{number}" for number in range(11, 16)]


@pytest.fixture
def geo_server(server, mirror, monkeypatch):
    """Serve five series, which a search lists two to a page."""
    monkeypatch.setattr(listing, "SERIES_PER_PAGE", 2)
    annotate(mirror)
    server.uids = [200_000_000 + int(name[3:]) for name in reversed(NAMES)]
    for name in NAMES:
        place(
            mirror,
            addresses.single_matrix(name),
            series_matrix(PROBES, title=["NA", "007", "", "=1"]),
        )
    return server


@pytest.mark.parametrize(
    "fault",
    [
        429,
        f'{{"error":"API rate limit exceeded","api-key":"{KEY}"}}'.encode(),
        b"<html>",
        b'{"esearchresult":{"ERROR":"x"}}',
    ],
)
def test_listing_pages_and_retries_without_showing_the_key(geo_server, monkeypatch, caplog, fault):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("NCBI_API_KEY", KEY)
    geo_server.faults = [None, fault]
    assert listing.mouse_series() == NAMES
    assert [f"api_key={KEY}" in request for request in geo_server.requests] == [True] * 4
    geo_server.faults = [fault] * 10
    with pytest.raises(DownloadError) as error:
        listing.mouse_series()
    assert KEY not in caplog.text + str(error.value)


def test_an_empty_key_is_not_sent_and_a_short_list_is_an_error(geo_server, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "")
    geo_server.uids[4] = geo_server.uids[0]
    with pytest.raises(DownloadError, match="4 of its 5"):
        listing.mouse_series()
    assert not any("api_key" in request for request in geo_server.requests)


def test_batches_cover_every_series_once_and_keep_no_matrix(geo_server):
    parts = pd.concat(geo(all_mouse=True, batch=(number, 6)) for number in range(1, 7))
    assert not list(cache_folder().rglob("*series_matrix*"))
    whole = geo(NAMES)
    ordered = parts.sort_values(["series", "sample"], ignore_index=True)
    assert list(ordered.series) == list(whole.series)
    assert list(ordered.title.fillna("")) == list(whole.title)
    assert list(ordered.time_h) == pytest.approx(list(whole.time_h))


def test_a_bad_series_stops_nothing_and_only_it_is_tried_again(geo_server, mirror):
    place(mirror, addresses.single_matrix("GSE12"), b"<html>Are you a robot?")
    place(mirror, addresses.single_matrix("GSE13"), series_matrix(PROBES, platform_id="../x"))
    (mirror / addresses.single_matrix("GSE14").removeprefix("https://")).unlink()
    statuses = geo(all_mouse=True).groupby("series").status.first()
    assert list(statuses) == ["ok", "download_failed", "unreadable", "not_found", "ok"]
    place(mirror, addresses.single_matrix("GSE12"), series_matrix(PROBES))
    geo_server.requests.clear()
    assert geo(all_mouse=True).time_h.count() == 12
    assert not any("GSE11" in request or "GSE15" in request for request in geo_server.requests)


def test_a_killed_run_resumes(geo_server):
    rows = geo_run(all_mouse=True).rows_by_series
    next(rows)
    next(rows)
    rows.close()
    geo_server.requests.clear()
    assert geo(all_mouse=True).time_h.count() == 20
    assert sum("series_matrix" in request for request in geo_server.requests) == 3


def test_the_command_writes_every_series_before_it_fails_for_one(geo_server, mirror, tmp_path):
    place(mirror, addresses.single_matrix("GSE12"), b"<html>Are you a robot?")
    code = "from circakit.remote import transport; transport.ATTEMPTS = 1"
    process = run("geo", "--all-mouse", "-o", tmp_path / "mouse.tsv", before=code)
    assert process.returncode == 1
    assert "'GSE12' could not be downloaded" in process.stderr
    assert list(pd.read_csv(tmp_path / "mouse.tsv", sep="\t").series.unique()) == NAMES


def test_jobs_side_by_side_share_ncbis_rate(geo_server):
    command = [sys.executable, "-m", "circakit", "geo", "--all-mouse", "--batch"]
    jobs = [subprocess.Popen([*command, str(k), "3"], stdout=subprocess.DEVNULL) for k in (1, 2, 3)]
    assert [job.wait() for job in jobs] == [0] * 3
    arrivals = np.sort(geo_server.times)
    assert len(arrivals) >= 9
    assert (arrivals[3:] - arrivals[:-3]).min() > 0.9


@pytest.mark.parametrize("genes", ["symbol", "gene_symbol"])
def test_archs4_fills_an_empty_matrix(mirror, tmp_path, genes):
    times = archs4(tmp_path / "mouse.h5", genes)
    place(
        mirror,
        addresses.single_matrix("GSE7"),
        series_matrix(PROBES[:0], library_strategy="RNA-Seq"),
    )
    result = geo("GSE7", archs4=tmp_path / "mouse.h5")
    assert list(result.status) == ["ok", "single_cell", "empty_table", "ok"]
    assert list(result.time_h.dropna()) == pytest.approx([times[1], times[0]])


def test_archs4_alone_serves_offline(tmp_path):
    archs4(tmp_path / "mouse.h5")
    result = geo("GSE7", archs4=tmp_path / "mouse.h5")
    assert list(result["sample"]) == ["GSM503", "GSM500", "GSM501"]
    assert result.stated_time_h[0] == 2
    with pytest.raises(InputError, match="ARCHS4"):
        geo("GSE7", archs4=__file__)


def test_a_real_archs4_file(shared):
    result = geo("GSE100428", archs4=shared / "geo-samples/archs4/mouse_matrix_v9_100x100.h5")
    assert len(result) >= 2
    assert set(result.status) <= {"single_cell", "too_few_genes"}


def test_stamps_stored_by_the_first_release_are_found_after_a_version_bump(monkeypatch):
    monkeypatch.setattr("circakit.__version__", "9.9.9")
    reimported = runpy.run_path(inspect.getfile(stamp_with_cache))[stamp_with_cache.__name__]
    stamper = make_stamper(None, None, None, keep=False)
    folder = sha256(b"0.1.0" + stamper.model.digest()).hexdigest()[:16]
    stored = cache_folder() / "stamps" / folder / "GSE9nnn/GSE9202.csv"
    stored.parent.mkdir(parents=True)
    stored.write_text("series,status,time_h\nGSE9202,ok,7.25\n")
    (rows,) = reimported(["GSE9202"], stamper)
    assert list(rows.time_h) == [7.25]
