import gzip

import numpy as np
import pandas as pd
import pytest

from circakit import read_study
from circakit.errors import InputError
from circakit.tables.formats import text as text_files
from circakit.tables.formats.text import read_table

CLEAN = "id,ZT0,ZT6,ZT12\nPér1,1.5,-2.25,1200.5\nNA,4,,0.001\n007,7,8,9\n"
TABS = CLEAN.replace(",", "\t")
SAME_TABLE = {
    "clean": CLEAN.encode(),
    "tabs": TABS.encode(),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": TABS.encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "title": f"My study, 2026,,\n,,,\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "short header": TABS.removeprefix("id\t").encode(),
    "write.table": b'"ZT0" "ZT6" "ZT12"\n"P\xc3\xa9r1" 1.5 -2.25 1200.5\n'
    b'"NA" 4 NA 0.001\n"007" 7 8 9\n',
    "totals": f"{CLEAN}Total,12.5,5.75,1209.501\n".encode(),
    "totals before notes": f"{CLEAN}Total,12.5,5.75,1209.501\n".replace("\n", ",x\n").encode(),
    "N/A": CLEAN.replace(",,", ",#N/A,").encode(),
    "thousands": TABS.replace("1200.5", "1,200.5").replace("-", "\u2212").encode(),
}


def study_of(tmp_path, content, name="table.csv"):
    (tmp_path / name).write_bytes(content)
    return read_study(read_table(tmp_path / name))


def assert_is_the_table(study):
    assert list(study.ids) == ["Pér1", "NA", "007"]
    assert list(study.times) == [0, 6, 12]
    np.testing.assert_equal(study.values, [[1.5, -2.25, 1200.5], [4, np.nan, 0.001], [7, 8, 9]])


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_is_the_same_however_it_is_saved(tmp_path, form):
    assert_is_the_table(study_of(tmp_path, SAME_TABLE[form]))


def test_gzip_and_excel(tmp_path):
    assert_is_the_table(study_of(tmp_path, gzip.compress(CLEAN.encode()), "table.csv.gz"))
    rows = [["Pér1", 1.5, -2.25, 1200.5], ["NA", 4, None, 0.001], ["007", 7, 8, 9]]
    pd.DataFrame(rows, columns=["id", 0, 6, 12]).to_excel(
        tmp_path / "t.xlsx", index=False, startrow=2
    )
    assert_is_the_table(read_study(read_table(tmp_path / "t.xlsx")))


def test_identifiers_may_come_last(tmp_path):
    assert list(study_of(tmp_path, b"notes,ZT0,ZT6,gene\nx,1,2,a\ny,3,4,b\n").ids) == ["a", "b"]


def test_row_numbers_are_not_identifiers(tmp_path):
    assert list(study_of(tmp_path, b",Entrez ID,ZT0\n0,77,1\n1,88,3\n").ids) == ["77", "88"]
    assert list(read_study(pd.DataFrame({"gene_id": [7, 8], "ZT0": 1})[1:]).ids) == [8]
    assert list(study_of(tmp_path, b'"",gene,ZT0,ZT6\n1,a,1,2\n2,b,3,4\n').ids) == ["a", "b"]
    assert list(study_of(tmp_path, b'"",ZT0,ZT6\n11865,1,2\n13170,3,4\n').ids) == ["11865", "13170"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no table"),
        (b"id,ZT0,ZT6\n", "no table"),
        (bytes(range(256)), "not text"),
        (b"id,ZT0,ZT6\na,1,2\nb,1\nc,1,2\n", "line 3 has 2 cells"),
        (b"id,ZT0,ZT6\na,1,2\nb,1,2,3\nc,1,2\n", "line 3 has 4 cells"),
        (b"id,ZT0,ZT6\na,1,2\nb,1,low\n", "row 'b', column 'ZT6': 'low' is not a number"),
        (b"id,ZT0,ZT6\na,1,2\nb,-Inf,2\n", "row 'b', column 'ZT0'"),
        (b"id\tZT0\tZT6\na\t1,234\t2\n", "decimal comma or a thousands separator"),
        (b"id;ZT0;ZT6\na;1.234;950\nb;2.005;80\n", "'1.234' could have a point for a thousands"),
        (b"id;ZT0;ZT6\na;1,5;2,5\nb;1.5;2\n", "'1.5' is not a number like the others"),
        (b"id,ZT0,,ZT6,\na,1,2,3,4\n", "column after 'ZT0' has numbers but no header"),
    ],
)
def test_a_bad_table_gets_the_place_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        study_of(tmp_path, content)


def test_the_size_limit_holds_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "LARGEST_FILE_MB", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        study_of(tmp_path, gzip.compress(b"1,2\n" * 10**6), "table.csv.gz")


def test_a_feature_named_total_is_kept(tmp_path):
    content = b"id,ZT0,ZT6\nLDL,1,2\nHDL,1,1\nTotal,3,4\n"
    assert list(study_of(tmp_path, content).ids) == ["LDL", "HDL", "Total"]
