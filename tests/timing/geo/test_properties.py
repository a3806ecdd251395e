"""What must hold of GEO's readers for any matrix or platform table."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import circakit
from circakit.clock_genes import PANEL
from circakit.remote.geo import addresses, matrix
from circakit.remote.geo.annotation import read_platform
from circakit.tables.formats.series_matrix import SeriesHeader
from circakit.tables.samples.stated_time import stated_times
from loopback import place
from made_up import PROBES, annotate, series_matrix

titles = st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=20).map(str.strip)
cells = st.none() | st.integers(-(10**6), 10**6).map(lambda n: n / 64)


@given(st.lists(titles, min_size=1, max_size=5), st.integers(1, 5), st.booleans(), st.data())
def test_a_matrix_comes_back(tmp_path, names, rows, windows, data):
    values = np.array([[data.draw(cells) for _ in names] for _ in range(rows)], dtype=float)
    table = pd.DataFrame(values, [f"{row}_at" for row in range(rows)], names)
    text = gzip.decompress(series_matrix(table))
    path = tmp_path / "matrix.gz"
    path.write_bytes(gzip.compress(text.replace(b"\n", b"\r\n") if windows else text))
    assert matrix.read_header(path).first("title") == names
    np.testing.assert_equal(matrix.read_rows(path, set(table.index), 0).to_numpy(), values)


@given(st.floats(0.01, 0.99))
def test_a_matrix_cut_anywhere_gives_no_times(mirror, share):
    annotate(mirror)
    text = gzip.decompress(series_matrix(PROBES))
    place(mirror, addresses.single_matrix("GSE1"), gzip.compress(text[: int(share * len(text))]))
    assert list(circakit.geo("GSE1").status) == ["download_failed"]


@given(st.lists(st.integers(0, len(PANEL) - 1), max_size=8), st.permutations([1, 2, 3]), titles)
def test_a_platform_table_may_have_its_columns_in_any_order(genes, order, note):
    rows = [["ID", "Gene Symbol", "Notes", "GB_ACC"], ["other", "Actb", note, ""]]
    rows += [[f"p{n}", f"Gm1 /// {PANEL[gene].symbol}", note, ""] for n, gene in enumerate(genes)]
    lines = ["\t".join(row[column] for column in [0, *order]) + "\r\n" for row in rows]
    probes = read_platform(["!platform_table_begin\n", *lines, "!platform_table_end\n"])
    assert probes == {f"p{n}": gene for n, gene in enumerate(genes)}


@given(st.integers(0, 96), st.sampled_from(["liver ZT{}", "ZT_{}_rep2", "zt{:02d}, male"]))
def test_a_stated_time_is_read_but_a_time_since_treatment_is_not(hour, form):
    lines = {"geo_accession": [["a", "b"]], "title": [[form.format(hour), f"{hour} h after LPS"]]}
    assert stated_times(SeriesHeader("", lines)) == pytest.approx([hour % 24, np.nan], nan_ok=True)
