"""Stamping GEO series: their matrices, their annotations and their stated times."""

import gzip

import numpy as np
import pytest

from circakit import clock, geo
from circakit.api.geo import geo_run
from circakit.clock_genes import SYMBOLS
from circakit.remote.geo import addresses
from circakit.remote.geo.annotation import read_platform
from circakit.remote.geo.matrix import open_text
from circakit.remote.sources import cached_path
from circakit.research.benchmarks.stated_times import stated_time_table
from circakit.tables.formats.series_matrix import SeriesHeader
from circakit.tables.samples.stated_time import stated_times
from loopback import place
from made_up import PROBES, ROWS, SOFT, annotate, clock_table, series_matrix


@pytest.mark.parametrize(
    ("series", "folder"), [("GSE993", "GSEnnn"), ("GSE1623", "GSE1nnn"), ("GSE162903", "GSE162nnn")]
)
def test_range_folders(series, folder):
    assert addresses.matrix_folder(series).endswith(f"/geo/series/{folder}/{series}/matrix/")


@pytest.mark.parametrize("source", ["curated", "submitted", "probe map"])
def test_each_source_of_annotation_gives_clocks_times(mirror, tmp_path, source):
    titles = ['a "b" ZT2', "liver_CT32", "3h post treatment", "é"]
    place(mirror, addresses.single_matrix("GSE7"), series_matrix(PROBES, title=titles))
    if source == "curated":
        annotate(mirror)
    elif source == "submitted":
        place(mirror, addresses.submitted_annotation("GPL5"), SOFT.replace(b"\n", b"\r\n"))
    else:
        (tmp_path / "GPL5.tsv.gz").write_bytes(gzip.compress(f"ID\tsymbol\n{ROWS}".encode()))
    result = geo(["gse7", "GSE7"], probe_maps=tmp_path)
    assert list(result.time_h) == pytest.approx(list(clock(clock_table()).time_h))
    assert list(result.title) == titles
    np.testing.assert_equal(result.stated_time_h.to_numpy(), [2, 8, np.nan, np.nan])


def test_an_empty_table_names_its_cure(mirror):
    place(mirror, addresses.single_matrix("GSE1"), series_matrix(PROBES[:0]))
    result = geo_run("GSE1").result()
    assert result.results.reason.str.contains("--counts or --archs4").all()
    assert "give counts=... or archs4=..." in result.headline


def test_a_series_on_two_platforms_over_http(server, mirror):
    annotate(mirror)
    for platform in ("GPL5", "GPL6"):
        place(mirror, addresses.platform_matrix("GSE7", platform), series_matrix(PROBES, platform))
    result = geo(["GSE7", "GSE8"])
    assert list(result.status) == ["ok"] * 4 + ["no_annotation"] * 4 + ["not_found"]
    assert list(result.time_h.notna()) == [True] * 4 + [False] * 5


def test_each_sample_gets_its_own_reason(mirror):
    annotate(mirror)
    organisms = ["Homo sapiens", *["Mus musculus domesticus"] * 3]
    lines = {"channel_count": list("1211"), "type": ["RNA", "RNA", "genomic", "RNA"]}
    place(
        mirror,
        addresses.single_matrix("GSE7"),
        series_matrix(PROBES, organism_ch1=organisms, **lines),
    )
    result = geo("GSE7")
    assert list(result.status) == ["not_mouse", "two_colour", "not_expression", "ok"]
    assert result.time_h[3] == pytest.approx(clock(clock_table()).time_h[3])


def test_a_matrix_without_its_end_is_not_cached(mirror):
    url = addresses.single_matrix("GSE7")
    place(mirror, url, gzip.compress(gzip.decompress(series_matrix(PROBES))[:-60]))
    assert list(geo("GSE7").status) == ["download_failed"]
    assert not cached_path(url).exists()


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["liver_ZT0_rep 1", "ZT26 skin", "time point: ZT 14", "zt6.5"], [0, 2, 14, 6.5]),
        (["Bstm_CT64", "BFat_CT26", "zeitgeber time: 8"], [16, 2, 8]),
        (
            ["timepoint:0", "time: 14 days", "cells 24h rep1", "T8L4MR", "Oct4 knock-down"],
            [np.nan] * 5,
        ),
        (["CT4, CT10 and CT16", "ZT10-12"], [np.nan] * 2),
        (["CT26 tumour 1", "CT26 tumour 2"], [np.nan] * 2),
        (["CT1", "CT2", "CT_04", "CT26 tumour"], [np.nan] * 4),
        (["liverZT4", "ZT4 to 8"], [4, np.nan]),
        (["CT1", "CT2", "CT3"], [np.nan] * 3),
    ],
)
def test_stated_times(cells, hours):
    header = SeriesHeader("", {"geo_accession": [cells], "characteristics_ch1": [cells]})
    np.testing.assert_equal(stated_times(header), hours)


def test_real_series(shared):
    expected = {
        "GSE9202": (9, {"ok", "uncertain"}),
        "GSE71868": (8, {"ok", "uncertain"}),
        "GSE14520": (43, {"not_mouse"}),
        "GSE5919": (21, {"not_mouse"}),
        "GSE25302": (3, {"two_colour"}),
        "GSE99709": (12, {"empty_table"}),
        "GSE162903": (144, {"empty_table", "not_expression"}),
        "GSE285754": (18, {"no_annotation"}),
    }
    result = geo(list(expected))
    for series, (samples, statuses) in expected.items():
        rows = result[result.series == series]
        assert len(rows) == samples
        assert set(rows.status) <= statuses
    assert list(result.genes_found.dropna()) == [40] * 9 + [38] * 8
    assert result.time_h.between(0, 24).sum() == 17


def test_real_platform_tables(shared):
    for path, genes in [
        ("geo-samples/acc-cgi/GPL96.txt.gz", 16),
        ("mirror/ftp.ncbi.nlm.nih.gov/geo/series/GSE1nnn/GSE1623/soft/GSE1623_family.soft.gz", 13),
        ("mirror/ftp.ncbi.nlm.nih.gov/geo/platforms/GPLnnn/GPL97/annot/GPL97.annot.gz", 6),
    ]:
        with open_text(shared / path) as file:
            assert len(set(read_platform(file).values()) & set(range(16))) == genes, path


def test_gene_assignments_are_read_by_field():
    entry = (
        "NM_1 // Other // regulator of Per1, Per2 // 1A // 5 /// NM_2 // Old // name // 7B // 13170"
    )
    lines = ["!platform_table_begin", "ID\tgene_assignment", f"1\t{entry}", "2\t---"]
    assert read_platform(lines) == {"1": SYMBOLS.index("Dbp")}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Gene Symbol\tENTREZ_GENE_ID", "Thra /// Nr1d1\t217166 /// 21833"),
        ("ILMN_Gene\tEntrez_Gene_ID", "NR1D1\t"),
        ("GENE_SYMBOL\tGENE", "renamed\t217166"),
        ("LOCUSLINK", "217166"),
        ("SYMBOL\tSYMBOL", "Nr1d1\tother"),
    ],
)
def test_each_vendors_columns(header, row):
    lines = [
        "^platform = GPL5\r\n",
        "!Platform_table_begin\r\n",
        f"ID\t{header}\r\n",
        f"7\t{row}\r\n",
        "\r\n",
    ]
    assert read_platform(lines) == {"7": SYMBOLS.index("Nr1d1")}


def test_an_untidy_matrix(mirror):
    """Stray lines, bad bytes, repeated and ragged keys, CRLF, quoted IDs, and missing values."""
    annotate(mirror)
    table = PROBES.mask(PROBES.index.to_numpy()[:, None] + np.zeros(4) == 115)
    text = (
        gzip.decompress(series_matrix(table))
        .replace(b"\n101\t", b'\n"101"\t')
        .replace(b"\tnull\n", b"\t\n")
    )
    extra = b'stray \x96\n\n!Sample_characteristics_ch1\t"a:1"\t""\n'
    extra += b'!Sample_characteristics_ch1\t""\t"time:ZT4"\n'
    text = text.replace(b"!Sample_type", extra + b"!Sample_type").replace(b"\n", b"\r\n")
    place(mirror, addresses.single_matrix("GSE7"), gzip.compress(text))
    result = geo("GSE7")
    assert list(result.time_h) == pytest.approx(list(clock(clock_table().drop("Lonrf3")).time_h))
    np.testing.assert_equal(result.stated_time_h.to_numpy(), [np.nan, 4, np.nan, np.nan])


def test_a_platform_record_without_its_end_is_not_cached(mirror):
    url = addresses.submitted_annotation("GPL5")
    place(mirror, addresses.single_matrix("GSE7"), series_matrix(PROBES))
    place(mirror, url, SOFT[:-60])
    assert list(geo("GSE7").status) == ["download_failed"] * 4
    assert not cached_path(url).exists()


def test_agreement_counts_a_repeated_sample_once(mirror):
    annotate(mirror)
    for series in ("GSE7", "GSE8"):
        place(
            mirror,
            addresses.single_matrix(series),
            series_matrix(PROBES, title=["ZT2", "ZT8", "ZT2", "6 h"]),
        )
    table = stated_time_table([geo(["GSE7", "GSE8"])])
    assert list(table.samples_with_stated_time) == [3, 3, 3]
    assert list(table.coverage) == pytest.approx([2 / 3] * 3)
