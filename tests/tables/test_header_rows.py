"""Units and second headers, as spreadsheets hold them."""

import numpy as np
import pandas as pd
import pytest

from circakit import InputError, read_study, read_table

HOURS = [0, 4, 8, 12]
VALUES = np.arange(24).reshape(3, 8) / 8
BODY = "".join(f"g{n}," + ",".join(map(str, row)) + "\n" for n, row in enumerate(VALUES))
NAMES = "gene,WT_ZT0,WT_ZT4,WT_ZT8,WT_ZT12,KO_ZT0,KO_ZT4,KO_ZT8,KO_ZT12\n"
TIMES, GENOTYPES = ",ZT0,ZT4,ZT8,ZT12" * 2 + "\n", ",WT" * 4 + ",KO" * 4 + "\n"
HEADERS = {
    "dashes": NAMES + "-," * 8 + "-\n",
    "units": NAMES + ",TPM" * 8 + "\n",
    "named units": NAMES + "unit" + ",(log2)" * 8 + "\n",
    "merged conditions": ",WT,,,,KO,,,\ngene" + TIMES,
    "conditions above": f"genotype{GENOTYPES}gene{TIMES}",
    "conditions below": f"gene{TIMES}genotype{GENOTYPES}",
    "bare times": f"genotype{GENOTYPES}time" + ",0,4,8,12" * 2 + "\n",
    "minutes": f"genotype{GENOTYPES}Time (min)" + ",0,240,480,720" * 2 + "\n",
    "three rows": f"genotype{GENOTYPES}time{TIMES}replicate" + ",1" * 8 + "\n",
    "pandas": f"genotype{GENOTYPES}time{TIMES}gene" + "," * 8 + "\n",
    "titled GCT": "My study\n#1.2\n3,8\n" + NAMES,
    "titled GCT 1.3": f"My study\n#1.3\n3,8,0,1\n{NAMES}genotype{GENOTYPES}",
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return tmp_path / "t.csv"

    return save


def assert_whole(study):
    assert list(study.ids) == ["g0", "g1", "g2"]
    assert list(study.times) == sorted(2 * HOURS)
    for name, values in zip(("WT", "KO"), np.hsplit(VALUES, 2), strict=True):
        np.testing.assert_array_equal(study.values[:, study.conditions == name], values)


@pytest.mark.parametrize("header", HEADERS)
def test_every_header_gives_the_same_study(saved, header):
    assert_whole(read_study(saved(HEADERS[header] + BODY)))


def test_a_table_that_was_read_first_is_understood_too(saved):
    assert_whole(read_study(read_table(saved(HEADERS["merged conditions"] + BODY))))


@pytest.mark.parametrize("names_first", [True, False])
def test_a_sheet_may_list_either_row(saved, names_first):
    names = [f"s{number}" for number in range(8)]
    rows = ["gene," + ",".join(names) + "\n", "genotype" + GENOTYPES]
    sheet = {"sample": names, "time_h": 2 * HOURS, "condition": ["WT"] * 4 + ["KO"] * 4}
    text = "".join(rows if names_first else rows[::-1]) + BODY
    assert_whole(read_study(saved(text), pd.DataFrame(sheet)))


def test_a_narrow_merged_header_is_no_title(saved):
    header = ",WT,,,,KO" + "," * 11 + "\ngene" + ",ZT0,ZT4,ZT8,ZT12" * 4 + "\n"
    study = read_study(saved(header + ("g" + ",1.5" * 16 + "\n") * 2))
    assert pd.Series(study.conditions).value_counts().to_dict() == {"KO": 12, "WT": 4}


@pytest.mark.parametrize(("unit", "per_hour"), [("h", 1), ("(min)", 60), ("s", 3600), ("-", 1)])
def test_the_unit_of_time_is_kept(saved, unit, per_hour):
    rows = "".join(f"m{hour},{hour * per_hour},1.5,2.5\n" for hour in HOURS)
    study = read_study(saved(f"sample,time,Per2,Dbp\n,{unit},AU,AU\n{rows}"))
    np.testing.assert_allclose(study.times, HOURS)
    assert list(study.ids) == ["Per2", "Dbp"]


def test_a_header_may_name_seconds(saved):
    assert list(read_study(saved("Time (sec),Per2\n0,1.5\n7200,2.5\n")).times) == [0, 2]


def test_a_gct_with_rows_about_unnamed_samples_is_refused(saved):
    with pytest.raises(InputError, match="needs its own name"):
        read_study(saved(f"#1.3\n3,8,0,1\nid{TIMES}genotype{GENOTYPES}{BODY}"))


def test_an_unknown_unit_of_time_is_refused(saved):
    with pytest.raises(InputError, match="'time' has the unit 'weeks'"):
        read_study(saved("sample,time,Per2\n,weeks,AU\na,0,1.5\nb,4,2.5\n"))


@pytest.mark.parametrize("first", ["Hr" + ",2.5" * 8, "Xist" + ",NA" * 8])
def test_a_first_gene_is_never_taken_for_a_header(saved, first):
    study = read_study(saved(f"{NAMES}{first}\n{BODY}"))
    assert list(study.ids) == [first.partition(",")[0], "g0", "g1", "g2"]
