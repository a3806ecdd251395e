"""Numbers are times only on evidence, dates are part of a time, and options are obeyed."""

import numpy as np
import pandas as pd
import pytest

import circakit
from circakit import InputError, read_study
from circakit.clock_genes import SYMBOLS
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import load_recording
from made_up import samples_from_headers

HOURS = np.arange(0, 30, 0.5)
VALUES = np.random.default_rng(1).uniform(100, 999, (3, len(HOURS))).round(1)
TRACES = pd.DataFrame(VALUES.T, columns=["a1", "a2", "a3"])
COUNT = np.arange(len(HOURS)) + 1
PANEL = pd.DataFrame([[1.5, 2.5, 3.5, 4.5]], pd.Index(["Per2"], name="gene"), list("abcd"))


def read(traces, interval=None, wells=None, **options):
    return load_recording(traces, wells, ReadOptions(**options), interval)


def assert_is_the_recording(study, hours=HOURS):
    assert list(study.ids) == list(TRACES)
    np.testing.assert_allclose(study.times, hours)
    np.testing.assert_array_equal(study.values, VALUES)


@pytest.mark.parametrize(
    "counter",
    [{"": COUNT}, {"": COUNT - 1}, {"No.": COUNT}, {"Cycle Nr.": 2 * COUNT}, {"Reading": COUNT}],
)
@pytest.mark.parametrize("turned", [False, True])
def test_a_counter_is_no_time(counter, turned, tmp_path):
    table = pd.DataFrame(counter).join(TRACES)
    if turned and "" in counter:
        table[""] = COUNT  # Along the top, a count from 0 is as likely to be hours.
    table = table.T.reset_index() if turned else table
    table.to_csv(tmp_path / "t.csv", index=False, header=not turned)
    with pytest.raises(InputError, match="interval="):
        read(tmp_path / "t.csv")
    assert_is_the_recording(read(tmp_path / "t.csv", 30))


@pytest.mark.parametrize("interval", [None, 30])
def test_a_first_column_that_steps_as_hours_do_is_no_trace(interval):
    assert_is_the_recording(read(pd.DataFrame({"id": HOURS}).join(TRACES), interval))


@pytest.mark.parametrize("header", ["Min", "MIN_INTENSITY"])
def test_a_minimum_is_no_time_in_minutes(header):
    study = read(TRACES.assign(**{header: VALUES[0] - 50}), 30)
    assert (list(study.ids)[-1], list(study.times)) == (header, list(HOURS))


def test_min_is_minutes_if_it_rises():
    assert_is_the_recording(read(TRACES.assign(Min=60 * HOURS)))


@pytest.mark.parametrize(
    "numbers", [[12, 13, 17, 24, 26, 31], range(301, 313), [303, 309, 311, 320]]
)
def test_animals_numbers_are_no_design(numbers):
    with pytest.raises(InputError, match=r"(?s)could number the animals.*sample sheet"):
        samples_from_headers(list(map(str, numbers)))


@pytest.mark.parametrize(
    "hours",
    [range(18, 66), [0, 1, 2, 4, 9, 24], [2, 6, 10, 22], [3, 3, 7, 7, 12, 12], range(120, 168, 4)],
)
def test_bare_numbers_that_form_a_design_are_hours(hours):
    assert list(samples_from_headers(list(map(str, hours))).time_h) == list(hours)


@pytest.mark.parametrize(
    ("names", "hours"),
    [
        ("30min_rep1|2hr_rep1|1 h 30 min", [0.5, 2, 1.5]),
        ("ZT4_30min|ZT8_30min", [4, 8]),
        ("8am|12 PM|4:30 PM|12:00 AM", [8, 12, 16.5, 0]),
    ],
)
def test_names_may_mix_their_units(names, hours):
    assert list(samples_from_headers(names.split("|")).time_h) == hours


def test_time_in_the_corner_describes_the_header():
    table = pd.DataFrame([["g1", 1, 2, 3, 4], ["g2", 5, 6, 7, 8]], columns=["time", 0, 0, 12, 12])
    study = read_study(table)
    assert (list(study.ids), list(study.times)) == (["g1", "g2"], [0, 0, 12, 12])


def test_advice_names_the_column_of_times_and_offers_only_samples():
    with pytest.raises(InputError, match=r"If 'x' holds the hours, name it time_h\.$"):
        read_study(pd.DataFrame({"x": HOURS, "y": VALUES[0]}))
    with pytest.raises(InputError, match=r"condition\n  a,<hours>,<optional>\n  b,"):
        read_study(PANEL.assign(Well="A1", Length=900)[["Well", "Length", *PANEL]])


def test_a_change_of_the_clocks_does_not_move_the_samples():
    stamps = pd.date_range("2021-03-27 20:00", periods=4, freq="6h", tz="Europe/Berlin")
    for times in (stamps, stamps.astype(str)):
        sheet = pd.DataFrame({"sample": list("abcd"), "time": times})
        assert list(read_study(PANEL, sheet).times) == [20, 26, 32, 38]


def test_a_date_among_other_words_is_not_dropped():
    names = [f"WT 2021-03-0{day} 08:00" for day in range(1, 5)]
    with pytest.raises(InputError, match="holds a date"):
        read_study(PANEL.set_axis(names, axis=1), by="none")


def test_lights_on_moves_times_of_day_and_is_refused_for_any_other():
    table = PANEL.set_axis(["02:00", "08:00", "14:00", "20:00"], axis=1)
    study = read_study(table, lights_on="07:00")
    assert (list(study.times), list(study.values[0])) == ([1, 7, 13, 19], [2.5, 3.5, 4.5, 1.5])
    dated = TRACES.assign(Date=pd.Timestamp("2021-03-01 09:00") + pd.to_timedelta(HOURS, unit="h"))
    assert_is_the_recording(read(dated))
    assert_is_the_recording(read(dated, lights_on="7:00"), HOURS + 2)
    for call in (
        lambda: read_study(
            PANEL.set_axis(["ZT0", "ZT6", "ZT12", "ZT18"], axis=1), lights_on="7:00"
        ),
        lambda: read(TRACES.assign(time_h=HOURS), lights_on="7:00"),
        lambda: read(TRACES, 30, lights_on="7:00"),
        lambda: read_study(table, lights_on="dawn"),
        lambda: circakit.clock(PANEL, lights_on="7:00"),
    ):
        with pytest.raises(InputError, match="lights_on="):
            call()


def test_cages_that_are_read_in_turn_are_a_long_table():
    long = TRACES.assign(time_h=HOURS).melt("time_h", var_name="animal", value_name="vo2")
    long["time_h"] += np.repeat([0, 0.05, 0.1], len(HOURS))
    for study in (read(long), read(long.assign(rer=0.9), id="animal", value="vo2")):
        assert list(study.ids) == list(TRACES)
        np.testing.assert_array_equal(study.values[np.isfinite(study.values)], VALUES.ravel())


def test_a_long_table_may_have_frames_or_nothing_for_times():
    long = TRACES.assign(FRAME=COUNT).melt("FRAME", var_name="TRACK_ID", value_name="MEAN")
    long["MIN_INTENSITY"] = long.MEAN - 9
    for table in (long[::-1].sort_values("TRACK_ID"), long.drop(columns="FRAME")):
        table = table.reset_index(drop=True)
        assert_is_the_recording(read(table, 30, id="TRACK_ID", value="MEAN"))


def test_value_chooses_one_trace_even_if_it_is_a_temperature():
    study = read(TRACES.assign(time_h=HOURS, Temperature=VALUES[1]), value="Temperature")
    np.testing.assert_array_equal(study.values, VALUES[1:2])


@pytest.mark.parametrize(
    "options",
    [
        {"sep": ";"},
        {"worksheet": "data"},
        {"layer": "counts"},
        {"value": "a1", "layout": "rows"},
        {"id": "a1", "layout": "columns"},
        {"id": "a1"},
    ],
    ids=str,
)
def test_an_option_that_cannot_be_obeyed_is_refused(options):
    with pytest.raises(InputError):
        read(TRACES.assign(time_h=HOURS), **options)
    with pytest.raises(InputError):
        read_study(TRACES.assign(time_h=HOURS), **options)


def test_a_sheet_is_matched_on_the_column_that_holds_the_tables_names():
    sheet = pd.DataFrame(
        {"Sample Name": ["GSM1", "GSM1", "GSM2", "GSM3"], "Run": list("dcba"), "ZT": [0, 0, 6, 12]}
    )
    for table in (PANEL, PANEL.T, PANEL.add_suffix(".markdup.sorted.bam")):
        study = read_study(table, sheet)
        assert (list(study.times), list(study.values[0])) == ([0, 0, 6, 12], [4.5, 3.5, 2.5, 1.5])
    wells = pd.DataFrame(
        {"Well": [1, 2, 3], "Position": ["A03", "A02", "A01"], "drug": list("xyz")}
    )
    assert list(read(TRACES, 30, wells).features.condition) == ["z", "y", "x"]


def test_one_symbol_with_small_letters_does_not_make_a_table_a_mouses():
    symbols = ["C1orf51" if symbol == "Ciart" else symbol.upper() for symbol in SYMBOLS]
    with pytest.raises(InputError, match="usually human"):
        circakit.clock(pd.DataFrame(VALUES[:, :40].T / 100, symbols, list("abc")))


def test_excels_day_numbers_are_dates_too():
    sheet = pd.DataFrame({"sample": list("abcd"), "Date": [44256, 44256, 44257, 44259]})
    study = read_study(PANEL, sheet.assign(Time=["08:00", "20:00", "08:00", "02:00"]))
    assert list(study.times) == [8, 20, 32, 74]


@pytest.mark.parametrize(
    "names", [["H1", "H2", "H3"], ["drug_1h", "drug_2h", "drug_4h"], ["Day", "T", "Night"]]
)
@pytest.mark.parametrize("corner", ["id", "Time (h)"])
def test_traces_named_like_times_are_traces(names, corner):
    in_rows = pd.DataFrame(VALUES, pd.Index(names, name=corner), HOURS)
    for table in (in_rows, in_rows.assign(note="x"), in_rows.T.rename_axis(corner)):
        study = read(table)
        assert (list(study.ids), list(study.times)) == (names, list(HOURS))


def test_a_header_that_only_groups_the_columns_is_dropped(tmp_path):
    rows = "".join(f"2021-03-0{day},08:00,{day}.5,2.5\n" for day in (1, 2, 4))
    (tmp_path / "t.csv").write_text(f"Details,,Values,\nDate,Time,Per2,Dbp\n{rows}")
    study = read_study(tmp_path / "t.csv")
    assert (list(study.ids), list(study.times)) == (["Per2", "Dbp"], [8, 32, 80])


@pytest.mark.parametrize("header", ["Image", "Timepoint"])
def test_numbered_images_and_time_points_ask_for_the_interval(header):
    table = pd.DataFrame({header: COUNT}).join(TRACES)
    with pytest.raises(InputError, match="interval="):
        read(table)
    assert_is_the_recording(read(table, 30))


@pytest.mark.parametrize(
    "times", [{"Time [ms]": 3.6e6 * HOURS}, {"Time": [f"{3600 * hour:.0f}s" for hour in HOURS]}]
)
def test_small_units_are_converted(times):
    assert_is_the_recording(read(pd.DataFrame(times).join(TRACES)))


def test_numbers_along_the_top_are_never_a_trace():
    table = TRACES.T.set_axis(np.sort(COUNT**2 % 9973), axis=1).rename_axis("well")
    assert list(read(table, 30).ids) == list(TRACES)


def test_traces_beside_their_own_times_must_share_them():
    def side_by_side(lag):
        parts = [
            pd.DataFrame({"Time": HOURS + i * lag, n: TRACES[n]}) for i, n in enumerate(TRACES)
        ]
        return pd.concat(parts, axis=1)

    assert_is_the_recording(read(side_by_side(0.02)))
    with pytest.raises(InputError, match="different times"):
        read(side_by_side(5))


def test_replicates_under_a_merged_header_are_not_lost():
    table = TRACES.set_axis(["WT", "", ""], axis=1).assign(ZT=HOURS)
    with pytest.raises(InputError, match="numbers but no header"):
        read_study(table)


def test_a_sheet_without_times_is_told_how_to_head_them():
    sheet = pd.DataFrame({"sample": list("abcd"), "Collected": [0, 6, 12, 18]})
    with pytest.raises(InputError, match=r"'Collected'.*Name the right one time_h"):
        read_study(PANEL, sheet)


@pytest.mark.parametrize("header", ["Per2 CT", "per2_ct", "Per2 C\u0442"])
def test_a_feature_s_header_marks_thresholds_in_any_case(header):
    assert read_study(pd.DataFrame({"ZT": [0, 6, 12], header: [24.5, 25, 23]})).scale == "ct"


@pytest.mark.parametrize("form", ["ZT{}_CT", "CT-{}"])
def test_ct_in_a_sample_s_name_marks_no_thresholds(form):
    table = (PANEL + 20).set_axis([form.format(hour) for hour in (0, 6, 12, 18)], axis=1)
    assert read_study(table).scale == "auto"


def test_numbered_thresholds_are_wells_of_one_sample():
    rows = [(f"m{h}{k}", h, gene) for gene in ("Per2", "Dbp") for h in (0, 12) for k in "ab"]
    table = pd.DataFrame(rows, columns=["sample", "ZT", "gene"]).assign(Ct1=20, Ct2=21, Ct3=25)
    study = read_study(table)
    assert (study.scale, list(study.times)) == ("ct", [0, 0, 12, 12])
    np.testing.assert_array_equal(study.values, 22)


def test_another_column_of_thresholds_leaves_ct_no_time():
    table = pd.DataFrame({"Well": range(4), "Sample Name": ["ZT0", "ZT12"] * 2, "Reporter": "SYBR"})
    table = table.assign(Target=np.repeat(["Per2", "Dbp"], 2), CT=[21.5, 22, 23, 24], Cq=25.0)
    study = read_study(table, value="Cq")
    assert (list(study.times), set(study.values.flat)) == ([0, 12], {25})


def test_rsem_s_files_are_samples(tmp_path):
    header = "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n"
    for hour in (0, 12):
        rows = [f"g{i}\tt{i}\t900\t800\t{hour + i}\t1.5\t2.5\n" for i in (1, 2)]
        (tmp_path / f"ZT{hour}.genes.results").write_text(header + "".join(rows), encoding="utf-8")
    study = read_study(sorted(tmp_path.iterdir()))
    assert (list(study.names), study.scale) == (["ZT0", "ZT12"], "counts")
    assert study.values.tolist() == [[1, 13], [2, 14]]
    with pytest.raises(InputError, match="is a folder"):
        read_study(tmp_path)


def test_a_recording_is_not_sent_to_a_sample_sheet():
    with pytest.raises(InputError, match="sample numbers") as refusal:
        read(TRACES.assign(Time=[f"T{number}" for number in COUNT]))
    assert "samples=" not in str(refusal.value)
