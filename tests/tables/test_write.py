import gzip

import pandas as pd
import pytest

from circakit.files import replacing
from circakit.tables.write import write_table


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    table = pd.DataFrame({"=id": ["=1+1", "@x", "-/- liver", "-3", None], "n": -1.5, "ok": True})
    write_table(table, tmp_path / "out.tsv")
    cells = [line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines()]
    assert [row[0] for row in cells] == ["'=id", "'=1+1", "'@x", "'-/- liver", "-3", ""]
    assert cells[1][1:] == ["-1.5", "true"]


def test_a_gz_name_is_gzipped(tmp_path):
    write_table(pd.DataFrame({"a": [1]}), tmp_path / "out.tsv.gz")
    assert gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()) == b"a\n1\n"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out.tsv").write_text("old")
    with pytest.raises(OSError, match="disk full"), replacing(tmp_path / "out.tsv") as partial:
        partial.write_text("half")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
