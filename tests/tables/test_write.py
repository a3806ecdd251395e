import gzip
import os
import subprocess
import sys

import pandas as pd
import pytest

from circakit.files import atomic_write
from circakit.tables.write import write_table
from command_line import run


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
    with pytest.raises(OSError, match="disk full"), atomic_write(tmp_path / "out.tsv") as partial:
        partial.write_text("half")
        raise OSError("disk full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_output_that_cannot_be_written_is_refused_before_the_input_is_read():
    process = run("detect", "absent.csv", "-o", "/proc/out.tsv")
    assert process.returncode == 2
    assert process.stderr.startswith("circakit: /proc/out.tsv: cannot be written")
    with pytest.raises(OSError, match=r"/proc/out\.tsv'$"):
        write_table(pd.DataFrame({"a": [1]}), "/proc/out.tsv")


@pytest.mark.parametrize("mode", ["a", "r+"])
def test_standard_output_by_name_replaces_nothing(tmp_path, mode):
    (log := tmp_path / "log").write_text("before\n")
    command = ["simulate", "chain3", "--hours", "1", "--interval", "60", "-o", "/dev/stdout"]
    with log.open(mode) as file:
        file.seek(0, os.SEEK_END)
        subprocess.run([sys.executable, "-m", "circakit", *command], stdout=file, check=True)
        os.write(file.fileno(), b"after\n")
    starts = [line.split()[0] for line in log.read_text().splitlines()]
    assert starts == ["before", "time_h", "0", "1", "after"]


def test_a_request_to_stop_leaves_no_partial_file(tmp_path):
    (tmp_path / "out.tsv").write_text("old")
    code = (
        "import os, signal; from circakit.tables import write; from circakit.cli import main;"
        "write._format_column = lambda *_: os.kill(os.getpid(), signal.SIGTERM); main()"
    )
    command = ["simulate", "chain3", "--hours", "1", "-o", tmp_path / "out.tsv"]
    assert subprocess.run([sys.executable, "-c", code, *command], check=False).returncode == 143
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
