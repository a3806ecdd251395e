"""Every form of a recording gives the same Study."""

from datetime import time, timedelta

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from circakit import InputError, Study, network, simulate
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import load_recording

HOURS = np.arange(0, 60, 0.5)
WELLS = ["A1", "A2", "B1", "B2"]
VALUES = np.random.default_rng(0).integers(100, 999, (4, len(HOURS))).astype(float)
TRACES = pd.DataFrame(VALUES.T, columns=WELLS)
DATES = pd.Timestamp("2024-03-01 21:00") + pd.to_timedelta(HOURS, unit="h")
CLOCK = [f"{int(hour)}:{int(hour % 1 * 60):02}:00" for hour in HOURS]
PLAIN = TRACES.assign(time_h=HOURS)


def read(traces, wells=None, interval=None, **options):
    return load_recording(traces, wells, ReadOptions(**options), interval)


def assert_is_the_recording(study, ids=WELLS):
    assert list(study.ids) == ids
    np.testing.assert_allclose(study.times, HOURS, atol=1e-3)
    np.testing.assert_array_equal(study.values, VALUES)


@pytest.mark.parametrize(
    "times",
    [
        {"TimesH": HOURS, "Frame": np.arange(120)},
        {"id": HOURS},
        {"Days": HOURS / 24},
        {"Elapsed (min)": 60 * HOURS},
        {"Cycle Nr.": np.arange(120) + 1, "Time [s]": 3600 * HOURS, "Temp. [°C]": 37},
        {"Time (hh:mm:ss)": CLOCK},
        {"Time": pd.to_timedelta(HOURS, unit="h")},
        {"Time": DATES.strftime("%H:%M")},
        {"Timestamp": DATES},
        {"Date": 45352.4 + HOURS / 24},
        {"when": DATES.strftime("%d.%m.%Y %H:%M")},
        {"Date": DATES.strftime("%d/%m/%Y"), "Time": DATES.strftime("%H:%M:%S")},
        {"Date": DATES.strftime("%m/%d/%Y"), "Time": DATES.strftime("%I:%M %p")},
        {"Day": HOURS // 24, "Hours": HOURS},
        {
            "Day": HOURS // 24,
            "Time": [
                f"{hour % 24:.0f}:00" if hour % 1 == 0 else f"{int(hour % 24)}:30" for hour in HOURS
            ],
        },
    ],
    ids=lambda times: " ".join(times),
)
def test_times_in_any_form(times, tmp_path):
    table = pd.DataFrame(times).join(TRACES)
    table.to_csv(tmp_path / "t.csv", index=False)
    assert_is_the_recording(read(table))
    assert_is_the_recording(read(tmp_path / "t.csv"))


def test_rows_long_tables_and_bare_matrices(tmp_path):
    assert_is_the_recording(read(pd.DataFrame(VALUES, pd.Index(WELLS, name="well"), HOURS)))
    long = PLAIN.melt("time_h", var_name="well", value_name="signal")
    study = read(long.assign(genotype=long.well.str[0]))
    assert_is_the_recording(study)
    assert list(study.features.condition) == ["A", "A", "B", "B"]
    TRACES.to_csv(tmp_path / "t.csv", index=False, header=False)
    assert_is_the_recording(read(tmp_path / "t.csv", interval=30), ["1", "2", "3", "4"])
    for untimed in (tmp_path / "t.csv", TRACES, TRACES.rename_axis("Frame")):
        with pytest.raises(InputError, match="interval"):
            read(untimed)


def test_biodare2s_repeated_names_are_conditions(tmp_path):
    names = ["WT", "WT", "toc1", "WT"]
    table = pd.DataFrame(VALUES, names, HOURS)
    table.to_csv(tmp_path / "rows.csv", index_label="id")
    table.T.to_csv(tmp_path / "columns.csv", index_label="id")
    for given in (*tmp_path.glob("*.csv"), pd.read_csv(tmp_path / "columns.csv")):
        assert_is_the_recording(study := read(given), ["WT", "WT.1", "toc1", "WT.2"])
        assert list(study.features.condition) == names


@pytest.mark.parametrize(
    ("headers", "conditions"),
    [
        ("Time,A1,A2\nmin,RLU,RLU", ["", ""]),
        ("Elapsed (min),A1,A2\nmin,-,-", ["", ""]),
        ("Time (min),A1,A2\n,wt,ko", ["wt", "ko"]),
        ("About,Wells,\nTime (min),A1,A2", ["", ""]),
    ],
)
def test_two_headers(headers, conditions, tmp_path):
    (tmp_path / "t.csv").write_text(f"{headers}\n0,1,2\n30,3,4\n60,5,6\n")
    study = read(tmp_path / "t.csv")
    assert (list(study.ids), list(study.times)) == (["A1", "A2"], [0, 0.5, 1])
    assert list(study.features.condition) == conditions


def test_rows_may_stop_short(tmp_path):
    (tmp_path / "t.csv").write_text("time_h,a,b\n0,1,2\n1,3,4\n2,5\n")
    np.testing.assert_array_equal(read(tmp_path / "t.csv").values, [[1, 3, 5], [2, 4, np.nan]])


def test_lumicycle_has_a_file_for_each_dish(tmp_path):
    files = [tmp_path / f"{name}_Raw.csv" for name in ("wt_1", "ko_1")]
    for file, start, values in zip(files, (0.5, 0.501), VALUES, strict=False):
        lines = ["LumiCycle: dish (Raw)", "Date,Time (hr:min),Time (days),counts/sec, ", "Baseline"]
        lines += [
            f"{date:%m/%d/%Y,%H:%M},{start + hour / 24:09.5f},{value:09.3f},00135.837"
            for date, hour, value in zip(DATES, HOURS, values, strict=True)
        ]
        file.write_text("\r\n".join(lines))
    study = read(files, pd.DataFrame({"dish": ["ko_1", "wt_1"], "genotype": ["ko", "wt"]}))
    assert list(study.features.condition) == ["wt", "ko"]
    np.testing.assert_array_equal([study.values[0, ::2], study.values[1, 1::2]], VALUES[:2])
    np.testing.assert_allclose(study.times[::2], 12 + HOURS, atol=1e-3)
    assert list(read(files[0]).ids) == ["wt_1_Raw"]


@pytest.mark.parametrize("transposed", [False, True])
def test_gen5_has_a_block_for_each_read(transposed, tmp_path):
    book = Workbook()
    rows = [["Software Version", "3.08"], ["Time", time(9, 30)], *[["Setting", "on"]] * 44]
    times = [time(int(h), int(h % 1 * 60)) if h < 24 else timedelta(hours=h) for h in HOURS]
    for name, values in (("Lum", VALUES), ("Lum[2]", 2 * VALUES)):
        block = [[when, 37.1, *frame] for when, frame in zip(times, values.T.tolist(), strict=True)]
        block = [["Time", f"T° {name}", *WELLS], *block, *[[time(0)] + [None] * 5] * 3]
        if name == "Lum[2]":
            block[3][2:4] = "OVRFLW", "?????"
        block = zip(*block, strict=True) if transposed else block
        rows += [[], [name], [], *([None, *row] for row in block)]
    for row in [*rows, [], ["Max V [Lum]"], [None, None, 1, 2], [None, "A", 5, "?????"]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert_is_the_recording(read(tmp_path / "t.xlsx"))
    second = read(tmp_path / "t.xlsx", value="Lum[2]").values
    assert np.argwhere(second != 2 * VALUES).tolist() == [[0, 2], [1, 2]]
    with pytest.raises(InputError, match="no read 'OD'"):
        read(tmp_path / "t.xlsx", value="OD")


@pytest.mark.parametrize(
    "sheet",
    [
        "My plate\n,1,2,3\nA,ctrl ,drug,\nB,ctrl,,\nC,x,x,x\n,Notes: none\n",
        "Well;Condition\nb01;ctrl\nA01;ctrl\nA02;drug\n",
        "well,treatment\nA1,ctrl\nA2,drug\nB1,ctrl\n",
    ],
)
def test_the_sheet_is_a_list_or_a_grid(sheet, tmp_path, caplog):
    (tmp_path / "s.csv").write_text(sheet)
    study = read(PLAIN, tmp_path / "s.csv")
    assert list(study.features.condition) == ["ctrl", "drug", "ctrl"]
    np.testing.assert_array_equal(study.values, VALUES[:3])
    assert "not in the sheet: 'B2'" in caplog.text


def test_plates_share_a_layout_and_factors_are_not_pooled():
    sheet = pd.DataFrame({"well": WELLS, "drug": list("xxyy"), "dose": [1, 2, 1, 2]})
    study = read({"one": PLAIN, "two": PLAIN}, sheet)
    assert list(study.ids[3:5]) == ["one_B2", "two_A1"]
    assert list(study.features.condition) == ["x 1", "x 2", "y 1", "y 2"] * 2
    assert list(read(PLAIN, sheet, by="dose").features.condition) == ["1", "2", "1", "2"]


@pytest.mark.parametrize(
    ("traces", "wells", "message"),
    [
        (PLAIN, {"well": ["dish 9"], "condition": ["a"]}, "Make the names agree"),
        (PLAIN, {"well": ["A1", "A01"], "condition": ["a", "b"]}, "listed twice"),
        (PLAIN, {"well": ["A1", "A2"], "condition": ["a", None]}, "'A2' have no condition"),
        (PLAIN.assign(time_h=[np.nan, *HOURS[1:]]), None, "frame 1 has readings but no time"),
        (TRACES.assign(Time=[*CLOCK[:-1], "late"]), None, "'late' is not a time"),
        (PLAIN[["time_h"]], None, "no column holds a trace"),
    ],
)
def test_faults_are_named(traces, wells, message):
    with pytest.raises(InputError, match=message):
        read(traces, wells and pd.DataFrame(wells))


@pytest.mark.parametrize("header", ["Hour(s)", "TimeInHours", "ZT"])
def test_other_ways_to_say_hours(header):
    assert_is_the_recording(read(TRACES.assign(**{header: HOURS})))


@pytest.mark.parametrize("header", ["Time", "t", "Frame"])
def test_an_interval_gives_bare_numbers_their_unit_and_keeps_their_gaps(header):
    table = TRACES.assign(**{header: 7 + np.arange(len(HOURS))}).drop(index=[5, 6])
    np.testing.assert_array_equal(read(table, interval=30).times, np.delete(HOURS, [5, 6]))


def test_an_interval_must_agree_with_times_that_have_a_unit():
    assert_is_the_recording(read(PLAIN, interval=30))
    with pytest.raises(InputError, match="step by 30 min, not 20"):
        read(PLAIN, interval=20)


def test_a_trace_lettered_h_is_not_the_time():
    assert_is_the_recording(read(TRACES.set_axis(list("fghi"), axis=1), interval=30), list("fghi"))


@pytest.fixture(scope="module")
def chain():
    """The times and the traces of three cells, and their pairs as the plain table gives them."""
    table = simulate("chain3", 96, interval=30)
    return table.time_h, table.drop(columns="time_h"), network(table)


def frames_as_columns(traces, headers):
    return traces.T.set_axis(headers, axis=1).rename_axis("cell")


def as_study(traces, samples):
    return Study(traces.T, samples, traces.T[[]])


# Each form of the table, made from the hours and the traces, and the options that it needs.
NETWORK_INPUTS = {
    "minutes": (lambda h, t: t.assign(**{"Elapsed (min)": 60 * h}), {}),
    "durations": (lambda h, t: t.assign(Time=pd.to_timedelta(h, unit="h")), {}),
    "dates": (lambda h, t: t.assign(Timestamp=DATES[0] + pd.to_timedelta(h, unit="h")), {}),
    "a temperature": (lambda h, t: t.assign(time_h=h, Temperature=37 + h / 99), {}),
    "newest first": (lambda h, t: t.assign(time_h=h)[::-1], {}),
    "bare hours": (lambda h, t: t.assign(Time=h), {}),
    "bare minutes": (lambda h, t: t.assign(Time=60 * h), {"interval": 30}),
    "named frames": (lambda h, t: t.set_axis(h.map("{:g}h".format)).rename_axis("sample"), {}),
    "long": (lambda h, t: t.assign(Days=h / 24).melt("Days", var_name="neuron"), {}),
    "long by frame": (lambda h, t: t.assign(frame=h.index).melt("frame"), {"interval": 30}),
    "in rows": (lambda h, t: frames_as_columns(t, h), {}),
    "in rows by frame": (lambda h, t: frames_as_columns(t, h.index + 1), {"interval": 30}),
    "in rows, untimed": (
        lambda h, t: frames_as_columns(t, h.index.map("f{}".format)),
        {"interval": 30, "layout": "rows"},
    ),
    "a Study": (lambda h, t: as_study(t, pd.DataFrame({"Elapsed (min)": 60 * h})), {}),
    "an untimed Study": (lambda h, t: as_study(t, t[[]]), {"interval": 30}),
}


@pytest.mark.parametrize("form", NETWORK_INPUTS)
def test_network_reads_every_form_of_a_recording(chain, form):
    hours, traces, expected = chain
    make_table, options = NETWORK_INPUTS[form]
    pd.testing.assert_frame_equal(network(make_table(hours, traces), **options), expected)


def test_network_refuses_two_frames_at_one_time(chain):
    hours, traces, _ = chain
    with pytest.raises(InputError, match="two frames have the time 1 h"):
        network(traces.assign(time_h=hours.replace(1.5, 1)))


def test_real_files_are_read(shared):
    def files(pattern):
        return sorted((shared / "mirror").rglob(pattern))

    plate = read(files("example_time-series.xlsx"), *files("example_plate_layout.xlsx"))
    assert plate.values.shape == (96, 194)
    assert plate.features.set_index("id").condition[["B2", "A8"]].tolist() == ["80 LiCl", "SCR"]
    columns, *others = (read(file) for file in files("wt_prr_simpl.*") + files("data_in_rows.csv"))
    for other in others:
        np.testing.assert_allclose(other.values, columns.values, rtol=1e-6)
    assert read(files("LUMI_signal.csv")).values.shape == (32, 991)
    assert list(np.isfinite(read(files("*_Raw.csv")).values).sum(axis=1)) == [433, 434, 432]
