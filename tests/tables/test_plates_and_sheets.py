"""Plates, qPCR runs, files of one sample and dated sheets, in the forms that people save."""

import warnings

import numpy as np
import pandas as pd
import pytest

import circakit
from circakit import InputError, read_study
from circakit.tables.options import ReadOptions
from circakit.tables.samples.design import time_column
from circakit.tables.traces.load import load_recording
from made_up import time_course

HOURS = np.arange(0, 30, 0.5)
WELLS = ["A1", "A2", "B1", "B2"]
READINGS = np.random.default_rng(3).integers(100, 999, (4, len(HOURS)))
TIMES = np.arange(0, 24, 4).repeat(2)
CYCLES = (35 - time_course(TIMES, 10, 20)[:3]).round(2).rename_axis("gene")
COUNTS = pd.DataFrame(np.random.default_rng(4).poisson(90, (8, 12)), list("abcdefgh")).add_prefix(
    "S"
)
STAMPS = pd.Timestamp("2022-05-02 08:00") + pd.to_timedelta(TIMES, "h")


@pytest.fixture
def save(tmp_path):
    def write(rows, name="t.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def read(path, wells=None, **options):
    return load_recording(path, wells, ReadOptions(**options))


def turn(rows):
    return list(zip(*rows, strict=True))


def assert_is_the_plate(study, readings=READINGS):
    assert list(study.ids) == WELLS
    np.testing.assert_allclose(study.times, HOURS)
    np.testing.assert_array_equal(study.values, readings)


@pytest.mark.parametrize("form", [list, turn])
def test_a_wells_row_and_column_name_it_and_one_read_is_taken(save, form, caplog):
    reads = ["Raw Data"] * 60 + ["Less blank"] * 60
    block = [["Well Row", "Well Col", "Content", *reads], ["", "", "Time [h]", *HOURS, *HOURS]]
    block += [[*well, "X", *row, *(row - 7)] for well, row in zip(WELLS, READINGS, strict=True)]
    path = save([["User: me"], [], *form(block)])
    assert_is_the_plate(read(path))
    assert "Took the read 'Raw Data'. For 'Less blank', give value=" in caplog.text
    assert_is_the_plate(read(path, value="less blank"), READINGS - 7)
    sheet = pd.DataFrame({"Row": list("AABB"), "Column": [1, 2, 1, 2], "drug": list("xyyx")})
    assert list(read(path, sheet).features.condition) == list("xyyx")


def test_a_resaved_plate_keeps_its_wells_and_times(save):
    rows = [["Row", "Col", "Content", *["Signal"] * 60, "note"], ["", "", "Time", *HOURS, ""]]
    rows += [[w[0], float(w[1]), "X", *row, "ok"] for w, row in zip(WELLS, READINGS, strict=True)]
    assert_is_the_plate(read(save(rows)))


def test_plates_in_one_list_stay_apart_and_an_area_is_no_condition(save):
    rows = [["Plate", "Well", "time_h", "CPS"]]
    for i, row in enumerate(READINGS):
        rows += [[1 + i // 2, WELLS[i % 2], t + i / 99, n] for t, n in zip(HOURS, row, strict=True)]
    assert list(read(save(rows)).ids) == ["1_A1", "1_A2", "2_A1", "2_A2"]
    rows = [["roi", "Area", "time_h", "signal"]]
    rows += [[f"r{i}", 50 + i, t, 7 * t % 5] for i in range(3) for t in HOURS]
    assert set(read(save(rows)).features.condition) == {""}


def test_a_table_for_each_well_is_not_run_together(save, caplog):
    rows = []
    for well, row in zip(WELLS, READINGS, strict=True):
        rows += [["Spots"], [well, *range(1, 61)], ["Time [s]", *3600 * HOURS], ["Mean", *row], []]
    np.testing.assert_array_equal(read(save(rows)).values, READINGS[:1])
    assert "Took the table 'Spots'" in caplog.text


def test_a_nameless_row_of_temperatures_is_no_trace(save):
    rows = [["Well", *(f"{3600 * hour:.0f}s" for hour in HOURS)], ["", *["36.9 °C"] * 60]]
    assert_is_the_plate(read(save([*rows, *turn([WELLS, *READINGS.T])])))


@pytest.mark.parametrize(
    "write",
    [
        lambda h, m: f"{h}:{m:02}:00" if h else f"{m}:00",  # No hours until there is one.
        lambda h, m: f"{h}:{m:02}:00" if h >= 24 else f"{h}:{m:02}",  # As Excel saves them.
        lambda h, m: f"{h}h{m:02}",
    ],
)
def test_durations_may_change_their_form(save, write):
    times = [write(*divmod(int(60 * hour), 60)) for hour in HOURS]
    assert_is_the_plate(read(save([["Time", *WELLS], *turn([times, *READINGS])])))


def test_days_under_a_bare_header_are_pointed_out(save, caplog):
    read(save([["Time", *WELLS], *turn([HOURS / 24, *READINGS])]))
    assert "If it counts days" in caplog.text
    assert_is_the_plate(read(save([["days", *WELLS], *turn([HOURS / 24, *READINGS])])))


def test_any_instruments_wells_give_thresholds_if_their_genes_are_named(save, caplog):
    rows = [["Include", "Color", "Pos", "Name", "Cp", "Standard", "Gene"]]
    rows += [["True", 255, "A1", s, ct, 0, gene] for (gene, s), ct in CYCLES.stack().items()]
    rows += [
        ["False", 255, "H1", "ZT0_rep1", 39, 0, "g0"],
        ["True", 255, "H2", "H2O", 37, 0, "g0"],
    ]
    for options in ({}, {"value": "Cp"}):
        study = read_study(save(rows), **options)
        np.testing.assert_allclose(study.values, CYCLES)
        assert study.scale == "ct"
    np.testing.assert_allclose(
        read_study(save([map(str.upper, rows[0]), *rows[1:]])).values, CYCLES
    )
    assert "standards: 'H1', 'H2'" in caplog.text
    with pytest.raises(InputError, match="no column says which gene"):
        read_study(save([row[:-1] for row in rows]))


def test_a_plates_biological_sets_are_conditions(save):
    rows = [["Well", "Fluor", "Target", "Sample", "Biological Set Name", "Cq"]]
    for name in ("WT", "KO"):
        rows += [["A1", "SYBR", "Per2", f"ZT{t}", name, 20 + t / 9] for t in TIMES]
    assert read_study(save(rows)).condition_order == ["WT", "KO"]


def test_water_is_not_hour_two():
    assert "H2O" not in read_study(CYCLES.assign(H2O=37.0)).names


def test_rows_of_one_sample_count_once_but_a_repeated_group_does_not():
    table = CYCLES.T.assign(ZT=TIMES, Sample=[f"m{i}" for i in range(12)]).reset_index(drop=True)
    once, twice = (
        circakit.detect(t, scale="ct") for t in (table, table.loc[table.index.repeat(2)])
    )
    np.testing.assert_allclose(twice["p_value"], once["p_value"])
    names = [f"{sex}_ZT{t}" for t, sex in zip(TIMES, "MF" * 6, strict=True)]
    repeated = pd.concat([CYCLES.set_axis(names, axis=1)] * 2, axis=1)
    sheet = pd.DataFrame({"sample": names, "time_h": TIMES})
    assert "subject" not in read_study(repeated, sheet).samples


@pytest.mark.parametrize("path", ["{}.htseq.counts.txt", "{}_out/counts.txt", "{}/a/counts.txt"])
def test_files_without_headers_are_named_as_the_sheet_lists_them(save, path):
    files = [save(counts.items(), path.format(name)) for name, counts in COUNTS.items()]
    study = read_study(files, pd.DataFrame({"run": COUNTS.columns, "ZT": TIMES}))
    assert (list(study.ids), list(study.names)) == (list(COUNTS.index), list(COUNTS))
    np.testing.assert_array_equal(study.values, COUNTS)


def with_sheet(columns):
    return read_study(COUNTS, pd.DataFrame({"sample": COUNTS.columns, **columns}))


@pytest.mark.parametrize(
    "forms",
    [
        {"collection_date": "%d/%m/%Y", "collection_time": "%H:%M"},
        {"Harvest date": "%Y-%m-%d", "Time": "%H:%M", "birth_date": "%Y-01-%H"},
        {"Sampling time": "%Y-%m-%d %H:%M"},
        {"date": "%Y%m%d", "time": "%Hh%M"},
    ],
)
def test_a_sheets_dates_are_part_of_its_times(forms):
    study = with_sheet({header: STAMPS.strftime(form) for header, form in forms.items()})
    np.testing.assert_allclose(study.times, TIMES + 8)


def test_a_sheets_hours_outrank_its_clock():
    np.testing.assert_array_equal(
        with_sheet({"Time": STAMPS.strftime("%H:%M"), "ZT": TIMES}).times, TIMES
    )


def test_a_time_of_collection_in_words_is_no_time():
    sheet = pd.DataFrame({"sample": COUNTS.columns, "collection_time": ["morning", "night"] * 6})
    assert time_column(sheet) is None


def test_numbers_and_dates_without_evidence_are_refused():
    for numbers in (STAMPS.strftime("%H%M"), 60 * TIMES):
        with pytest.raises(InputError, match="names no unit"):
            with_sheet({"Time": numbers})
    with pytest.raises(InputError, match="minutes or times of day"):
        read_study(COUNTS.set_axis(100 * TIMES, axis=1))
    with pytest.raises(InputError, match="no dates that can be read"):
        with_sheet({"Date": STAMPS.strftime("%d-%b"), "Time": STAMPS.strftime("%H:%M")})


def test_a_sheet_may_have_a_row_for_each_lane():
    sheet = pd.DataFrame({"sample": COUNTS.columns.repeat(2), "ZT": TIMES.repeat(2)})
    study = read_study(COUNTS, sheet.assign(fastq=[f"{i}.fq" for i in range(24)]))
    np.testing.assert_array_equal(study.values, COUNTS)
    with pytest.raises(InputError, match="listed twice"):
        read_study(COUNTS, sheet.assign(batch=[1, 2] * 12))


def test_a_wide_frame_from_pandas_raises_no_warning(tmp_path):
    time_course(np.arange(120), 3, 3).to_csv(tmp_path / "t.csv")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(read_study(pd.read_csv(tmp_path / "t.csv", index_col=0)).samples) == 120
