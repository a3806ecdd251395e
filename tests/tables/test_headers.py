import pandas as pd
import pytest

from circakit import read_study
from circakit.errors import InputError
from made_up import samples_from_headers


@pytest.mark.parametrize(
    ("headers", "times"),
    [
        ("ZT4_rep1|ZT4_rep2|zt08_rep1", [4, 4, 8]),
        ("ZT_4_REP_1|ZT_8_REP_2", [4, 8]),
        ("CT18|CT 20|CT_22", [18, 20, 22]),
        ("ZT-0|ZT-4", [0, 4]),
        ("ZT-4|ZT0|ZT4|t1/2", [-4, 0, 4]),
        ("ZT16|ZT20|CT24", [16, 20, 24]),
        ("protein_LD6.5|protein_LD9.5|protein_LD12", [6.5, 9.5, 12]),
        ("-4|0|0|4.5", [-4, 0, 0, 4.5]),
        ("X0|X4|X8", [0, 4, 8]),
        ("0_1|0_2|4_1", [0, 0, 4]),
        ("0h|4 h|8hr_b", [0, 4, 8]),
        ("CT2.1|CT2.2|CT4.1|CT4.2", [2, 2, 4, 4]),
        ("4|4.1|4.2|8|8.1", [4, 4, 4, 8, 8]),
        ("ZT0A|ZT0B|ZT4_a|ZT4_s17", [0, 0, 4, 4]),
        ("ZT0_A_S1|ZT0_B_S2|ZT4_A_S3|ZT4_B_S4", [0, 0, 4, 4]),
        ("|".join(f"ZT{n / 10:g}" for n in range(25)), [n / 10 for n in range(25)]),
        ("rep1_ZT0|rep2_ZT0|rep1_ZT4", [0, 0, 4]),
        ("WT_CT00_s42|WT_CT04_s2|gene length|p53", [0, 4]),
        ("Time_point_2|Time_point_6", [2, 6]),
    ],
)
def test_times_without_groups(headers, times):
    samples = samples_from_headers(headers.split("|"))
    assert list(samples.time_h) == times
    assert set(samples.condition) == {""}


@pytest.mark.parametrize(
    ("headers", "conditions"),
    [
        ("HFD_ZT0_1|HFD_ZT4_1|NC_ZT0_1", ["HFD", "HFD", "NC"]),
        ("liver_ZT0_WT_rep1|liver_ZT0_KO_rep1", ["WT", "KO"]),
        ("LD0|LD4|DD0", ["LD", "LD", "DD"]),
        ("Per2+/+ ZT0|Per2-/- ZT0", ["Per2+/+", "Per2-/-"]),
    ],
)
def test_groups_are_kept_apart(headers, conditions):
    assert list(samples_from_headers(headers.split("|")).condition) == conditions


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ("GSM301348|GSM301349", "no header holds a time"),
        ("301348|301349", "do not look like hours"),
        ("523|611|498|702|350", "is the header missing"),
        ("T1|T2|T3|T4", "hours or sample numbers"),
        ("CT2.1|CT2.3|CT4.1", "replicates or fractions"),
        ("KO1_ZT0|KO2_ZT0", "replicates or conditions"),
        ("nZT00|ZT00", "replicates or conditions"),
        ("ZT0_vs_ZT12", "two times"),
        ("ZT0_M1|ZT0_F1", "sexes or replicates"),
        ("ZT0p5|ZT1", "not in plain hours"),
        ("12h30|13h", "not in plain hours"),
        ("T30min|T60min", "not in plain hours"),
    ],
)
def test_headers_with_two_readings_ask_for_a_sheet(headers, cause):
    with pytest.raises(InputError, match=f"(?s){cause}.*sample,time_h"):
        samples_from_headers(headers.split("|"))


def test_a_sheet_overrides_the_headers_and_may_leave_samples_out():
    table = pd.DataFrame({"id": ["a"], "ZT0": [1], "ZT4": [2], "ZT8": [3]})
    study = read_study(table, pd.DataFrame({"Sample": ["ZT0", "ZT8"], "time_h": [9, -1]}))
    assert (study.times.tolist(), study.values.tolist()) == ([-1, 9], [[3, 1]])


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ({"sample": ["a", "c"], "time_h": [1, 2]}, "lists 'c'"),
        ({"sample": ["a", "a"], "time_h": [1, 2]}, "listed twice"),
        ({"sample": ["a"], "time_h": [None]}, "time_h is empty"),
        ({"sample": ["a", "b"], "Time (h)": [1, 2], "condition": ["WT", "wt"]}, "spell them alike"),
        ({"sample": ["a"], "when": [1]}, "there is no time"),
        ({"name": ["c"], "time_h": [1]}, "named 'sample'"),
    ],
)
def test_a_bad_sheet_is_refused(sheet, message):
    with pytest.raises(InputError, match=message):
        read_study(pd.DataFrame({"id": ["g"], "a": [1], "b": [2]}), pd.DataFrame(sheet))
