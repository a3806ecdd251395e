"""GEO's faults become statuses, and cost only their own samples. Faults on this side fail."""

import gzip

import numpy as np
import pytest

from circakit import InputError, clock, geo
from circakit.clock_genes import SYMBOLS
from circakit.remote.geo import addresses
from circakit.remote.geo.annotation import read_platform
from circakit.remote.sources import DownloadError, cache_folder, cached_path
from command_line import run
from loopback import place
from made_up import PROBES, SOFT, annotate, archs4, clock_table, series_matrix

ROBOT = b"<html>Are you a robot?"


@pytest.fixture
def series(server, mirror):
    """Serve one sound series, GSE7, with its annotation."""
    annotate(mirror)
    place(mirror, addresses.single_matrix("GSE7"), series_matrix(PROBES))
    server.uids = [200_000_007]
    return server


def test_archs4_does_not_hide_a_failed_download(series, mirror, tmp_path):
    archs4(tmp_path / "mouse.h5")
    place(mirror, addresses.single_matrix("GSE7"), ROBOT)
    result = geo(all_mouse=True, archs4=tmp_path / "mouse.h5")
    assert list(result.status) == ["ok", "ok", "single_cell", "download_failed"]
    assert not list(cache_folder().glob("stamps/**/*.csv"))


def test_a_failed_download_makes_the_exit_status_1(mirror, tmp_path):
    archs4(tmp_path / "mouse.h5")
    code = "from circakit.remote import transport; transport.ATTEMPTS = 1"
    place(mirror, addresses.single_matrix("GSE7"), ROBOT)
    process = run("geo", "GSE7", "--archs4", tmp_path / "mouse.h5", before=code)
    assert (process.returncode, process.stdout.count("GSE7")) == (1, 4)


def test_a_fault_on_this_side_fails_with_its_cause(series, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        (tmp_path / "file").touch()
        patch.setenv("CIRCAKIT_CACHE", str(tmp_path / "file/cache"))
        with pytest.raises(NotADirectoryError):
            geo("GSE7")
    with monkeypatch.context() as patch:
        for name in ("no_proxy", "NO_PROXY"):
            patch.delenv(name, raising=False)
        patch.setenv("http_proxy", "nonsense://127.0.0.1:9")
        with pytest.raises(DownloadError, match="HTTP_PROXY"):
            geo("GSE7")
    monkeypatch.setattr("circakit.timing.geo.series.stamp_values", lambda *_, **__: {}["a bug"])
    with pytest.raises(KeyError, match="a bug"):
        geo("GSE7")


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_or_empty_file_in_the_cache_is_fetched_or_made_again(series, kept):
    expected = list(geo("GSE7").time_h)
    geo(all_mouse=True)
    files = [path for path in cache_folder().rglob("*.*") if path.suffix in (".gz", ".csv")]
    assert len(files) == 3
    for path in files:
        path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert list(geo(all_mouse=True).time_h) == pytest.approx(expected)


def test_one_platforms_failure_costs_only_its_samples_and_is_asked_for_once(server, mirror):
    annotate(mirror)
    place(mirror, addresses.submitted_annotation("GPL6"), ROBOT)
    place(mirror, addresses.curated_annotation("GPL6"), ROBOT)
    for name in ("GSE7", "GSE8"):
        for platform in ("GPL5", "GPL6"):
            place(
                mirror, addresses.platform_matrix(name, platform), series_matrix(PROBES, platform)
            )
    place(mirror, addresses.platform_matrix("GSE8", "GPL4"), ROBOT)
    result = geo(["GSE7", "GSE8"])
    of_one_series = ["ok"] * 4 + ["download_failed"] * 4
    assert list(result.status) == [*of_one_series, "download_failed", *of_one_series]
    assert result["sample"].count() == 16
    assert sum("GPL6.annot" in request for request in server.requests) == 4  # One round of tries.


def test_the_family_file_stands_in_for_a_record_and_is_read_only_to_its_tables_end(mirror):
    place(mirror, addresses.single_matrix("GSE7"), series_matrix(PROBES))
    place(mirror, addresses.submitted_annotation("GPL5"), ROBOT)
    samples = b"^SAMPLE = GSM1\n" + np.random.default_rng(0).bytes(300_000)
    place(mirror, addresses.platform_family("GPL5"), gzip.compress(SOFT + samples)[:-1000])
    assert list(geo("GSE7").status) == ["ok"] * 4
    assert max(path.stat().st_size for path in cache_folder().rglob("GPL5*.*")) < 1000
    assert not cached_path(addresses.platform_family("GPL5")).exists()


def test_a_403_from_ncbi_is_tried_again(series):
    series.faults = [403]
    assert list(geo("GSE7").status) == ["ok"] * 4


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Gene_Sym", "Per2"),
        ("LOCUSLINK_ID", "18627"),
        ("mrna_assignment", "NM_1 // RefSeq // clock 2 (Drosophila) (Per2), mRNA. // chr1 /// x"),
    ],
)
def test_more_vendors_columns(header, cell):
    lines = ["!platform_table_begin", f"ID\t{header}", f"7\t{cell}"]
    assert read_platform(lines) == {"7": SYMBOLS.index("Per2")}


@pytest.mark.parametrize("headers", [["GSM500", "GSM501", "GSM502"], ["a ZT2", "b ZT8", "c ZT14"]])
def test_a_local_table_gives_a_sequencing_series_its_values(mirror, headers):
    titles = ["a ZT2", "b ZT8", "c ZT14", "d ZT20"]
    place(mirror, addresses.single_matrix("GSE7"), series_matrix(PROBES[:0], title=titles))
    counts = (20 * 2 ** clock_table([2, 8, 14])).round().set_axis(headers, axis=1)
    result = geo("GSE7", counts=[counts.iloc[:, 2:], counts.iloc[:, :2]])
    assert list(result.status) == ["ok", "ok", "ok", "empty_table"]
    assert list(result.time_h[:3]) == pytest.approx(list(clock(counts).time_h))
    assert list(result.stated_time_h) == [2, 8, 14, 20]
    with pytest.raises(InputError, match="not the accessions or titles"):
        geo("GSE7", counts=clock_table())
