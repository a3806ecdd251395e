import logging

import numpy as np
import pandas as pd
import pytest

import circakit
from circakit import read_study
from circakit.errors import InputError
from made_up import clock_table

SHEET = pd.DataFrame({"sample": ["a", "b", "c", "d"], "time_h": [0, 6, 12, 18]})
ROWS = ["1,5,9", "2,6,NA", "3,7,11", "4,8,12"]


def study_of(tmp_path, header, starts, sheet=None, by=None):
    lines = [f"{start},{row}" for start, row in zip(starts.split(), ROWS, strict=True)]
    (tmp_path / "t.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
    return read_study(tmp_path / "t.csv", sheet, by=by)


@pytest.mark.parametrize(
    ("header", "starts", "sheet"),
    [
        (",Per2,H19,11865", "ZT0 ZT6 ZT12 ZT18", None),
        ("Per2,H19,11865", "ZT0_1 ZT6_1 ZT12_1 ZT18_1", None),
        ("time_h,Per2,H19,11865", "0 6 12 18", None),
        ("Time (days),Per2,H19,11865", "0 0.25 0.5 0.75", None),
        ("Time (h),Per2,H19,11865", "ZT0 ZT6 ZT12 ZT18", None),
        ("sample,ZT,replicate,Per2,H19,11865", "7,0,1 8,6,1 9,12,1 10,18,1", None),
        ('"",time,Per2,H19,11865', "1,0 2,6 3,12 4,18", None),
        ("sample,time_h,notes,Per2,H19,11865", "a,0, b,6, c,12, d,18,haemolysed", None),
        ('"",sample,Per2,H19,11865', "1,4 2,3 3,2 4,1", SHEET.assign(sample=[4, 3, 2, 1])),
        ("mouse,Per2,H19,11865", "a b c d", SHEET),
        ("note,name,Per2,H19,11865", "x,a x,b y,c y,d", SHEET),
    ],
)
def test_samples_may_be_in_rows(tmp_path, caplog, header, starts, sheet):
    caplog.set_level(logging.INFO)
    study = study_of(tmp_path, header, starts, sheet)
    assert (list(study.ids), list(study.times)) == (["Per2", "H19", "11865"], [0, 6, 12, 18])
    np.testing.assert_equal(study.values, [[1, 2, 3, 4], [5, 6, 7, 8], [9, np.nan, 11, 12]])
    assert "Samples are in rows. Features: 'Per2', 'H19', '11865'" in caplog.text


@pytest.mark.parametrize(
    ("header", "starts", "by"),
    [
        ("sample,x,y,z", "WT_ZT0 KO_ZT0 WT_ZT6 KO_ZT6", None),
        ("sample,time,x,y,z", "WT_ZT0,0 KO_ZT0,0 WT_ZT6,6 KO_ZT6,6", None),
        ("condition,time,x,y,z", "WT,0 KO,0 WT,6 KO,6", None),
        ("condition,time,x,y,z", "WT,0 KO,0 \uff37T,0 KO,0", None),
        ("genotype,time,x,y,z", "WT,0 KO,0 WT,6 KO,6", None),
        ("line,time,x,y,z", "WT,0 KO,0 WT,6 KO,6", "line"),
        ("genotype,sex,time,x,y,z", "WT,M,0 KO,F,0 WT,F,6 KO,M,6", "genotype"),
        ("time,x,y,z", "WT_ZT0 KO_ZT0 WT_ZT6 KO_ZT6", None),
    ],
)
def test_groups_in_rows_are_kept_apart(tmp_path, header, starts, by):
    study = study_of(tmp_path, header, starts, by=by)
    assert (list(study.conditions), list(study.ids)) == (["WT", "KO"] * 2, ["x", "y", "z"])


@pytest.mark.parametrize(
    ("header", "starts", "message"),
    [
        ("line,time,x,y,z", "WT,0 KO,0 WT,6 KO,6", "fall into groups by 'line'"),
        ("day,time,x,y,z", "0,0 1,0.2 0,6 1,6.2", "fall into groups by 'day'"),
        ("sample,ZT,x,y,z", "WT_1,0 KO_1,0 WT_2,6 KO_2,6", r"the names \('KO', 'WT'\)"),
        ("Timepoint,x,y,z", "1 2 3 4", "hours or serial numbers"),
        ("tube,time,0,8,16", "a,0 b,6 c,12 d,18", "could be the times"),
        ("ZT,hour,x,y,z", "0,7 6,13 12,19 18,1", "could each be the time"),
        ("id,x,y,z", "0 6 12 18", "no header holds a time"),
    ],
)
def test_rows_with_two_readings_are_refused(tmp_path, header, starts, message):
    with pytest.raises(InputError, match=message):
        study_of(tmp_path, header, starts)


def test_features_named_like_times_stay_features(tmp_path):
    assert list(study_of(tmp_path, "id,0,8,16", "H19 TP53 CT55 T4").times) == [0, 8, 16]


@pytest.mark.parametrize("features", ["89.02,104.07,147.06", "H2,H3,H4", "Ct,ct,T30"])
def test_a_column_of_hours_outranks_features_named_like_times(tmp_path, features):
    study = study_of(tmp_path, f"sample,time_h,{features}", "a,0 b,6 c,12 d,18")
    assert (list(study.ids), list(study.times)) == (features.split(","), [0, 6, 12, 18])


def test_a_sheet_of_numbers_does_not_turn_a_table_that_it_fails_to_match():
    table = pd.DataFrame({"id": range(1, 10)} | {f"X{n}": range(1, 10) for n in range(1, 5)})
    with pytest.raises(InputError, match="Make the names agree"):
        read_study(table, SHEET.assign(sample=[1, 2, 3, 4]))


def test_clock_takes_samples_in_rows():
    expected = circakit.clock(clock_table())
    pd.testing.assert_frame_equal(circakit.clock(clock_table().T), expected)
    pd.testing.assert_frame_equal(circakit.clock(clock_table().T.reset_index()), expected)
    pd.testing.assert_frame_equal(circakit.clock(clock_table().T.assign(reads=3e7)), expected)


def test_the_fewest_genes_that_clock_takes_may_be_in_columns():
    table = clock_table()[:10]
    pd.testing.assert_frame_equal(circakit.clock(table.T), circakit.clock(table))


def test_a_sheet_does_not_pool_groups_silently(caplog):
    names = ["HFD_ZT0", "NC_ZT0", "HFD_ZT6", "NC_ZT6"]
    table = pd.DataFrame([[1, 2, 3, 4]], ["g"], names)
    sheet = pd.DataFrame({"sample": names, "time_h": [0, 0, 6, 6], "line": list("ABBA")})
    read_study(table, sheet)
    assert "groups in 'line' and in the names ('HFD', 'NC') are pooled" in caplog.text
