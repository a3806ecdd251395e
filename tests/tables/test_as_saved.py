"""Small made-up files with the traps of real ones, and the real ones where they are at hand."""

import pandas as pd
import pytest

from circakit import read_study
from circakit.errors import InputError
from circakit.tables.formats.text import read_table

STATISTICS = ["meta2d_pvalue", "JTK_period"]
# The separator, the line end, the columns before, the samples' headers, their times, those after.
KINDS = {
    "bare hours": ("\t", "\r\n", [""], "30 31 32 33", [30, 31, 32, 33], []),
    "both ends": ("\t", "\r\n", ["id"], "ZT0_rep1 ZT0_rep2 ZT48_rep1", [0, 0, 48], []),
    "repeated hours": (",", "\n", ["id"], "0 3 3 6 6 6", [0, 3, 3, 6, 6, 6], []),
    "dotted replicates": (",", "\r\n", ["id"], "CT3.1 CT3.2 CT6.1 CT6.2", [3, 3, 6, 6], []),
    "fractions": ("\t", "\n", ["id"], "rna_LD1.5 rna_LD4.5", [1.5, 4.5], STATISTICS),
    "workbook": (None, None, ["id", *STATISTICS], "Time_point_3 Time_point_9", [3, 9], []),
    "ask: serial numbers": (",", "\r\n", ["id", "size"], "X1.KO1 X2.KO1 X3.KO2", [0, 4, 8], []),
    "ask: accessions": ("\t", "\n", ["ID_REF"], "GSM11 GSM12", [0, 4], []),
    "ask: two series": ("\t", "\r", ["id", "mass"], "pZT00 pZT04", [0, 4], ["ZT00", "ZT02"]),
}


def assert_times_are_read(table, labels, times, readable):
    sheet = pd.DataFrame({"sample": labels, "time_h": times})
    assert list(read_study(table, sheet).times) == times
    if readable:
        assert list(read_study(table).times) == times
    else:
        with pytest.raises(InputError, match=r"(?s)sample sheet.*sample,time_h"):
            read_study(table)


@pytest.mark.parametrize("kind", KINDS)
def test_made_up_files(tmp_path, kind):
    separator, end, before, samples, times, after = KINDS[kind]
    header = [*before, *samples.split(), *after]
    rows = [[f"g{row}", *(row + n / 8 for n in range(1, len(header)))] for row in range(3)]
    path = tmp_path / ("t.txt" if separator else "t.xlsx")
    if separator:
        path.write_bytes(end.join(separator.join(map(str, r)) for r in [header, *rows]).encode())
    else:
        with pd.ExcelWriter(path) as book:
            pd.DataFrame(rows, columns=header).to_excel(book, sheet_name="data", index=False)
            pd.DataFrame({"legend": ["text"]}).to_excel(book, sheet_name="legend")
    assert_times_are_read(read_table(path), samples.split(), times, not kind.startswith("ask"))


def test_files_as_their_owners_saved_them(shared):
    index = pd.read_csv(shared / "as-saved/INDEX.tsv", sep="\t")
    assert len(index) > 5
    for row in index.itertuples():
        times = [float(time) for time in row.true_times_h.split(",")]
        table = read_table(shared / "as-saved" / row.file)
        assert_times_are_read(table, row.labels.split(","), times, row.without_a_sheet == "read")
