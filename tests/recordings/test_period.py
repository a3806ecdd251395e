"""The estimates, the test and the comparison of groups, against known truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import circakit
from circakit import InputError
from circakit.recordings.conditions import match_reference, order_conditions
from circakit.research.benchmarks.recordings.rivals import damped_cosine, wavelet_ridge
from circakit.research.datasets.recordings import real_plates
from circakit.research.signals.plates import Plate, simulate_plate
from command_line import run, table_of
from made_up_traces import HOURS, table, trace


@pytest.mark.parametrize(
    ("period", "days", "minutes"), [(17, 5, 1), (24, 2.5, 10), (31, 6, 240), (35, 14, 30)]
)
def test_each_measure_is_recovered(period, days, minutes):
    times = np.arange(0, 24 * days, minutes / 60)
    values = trace(period, times=times) * (1 + np.exp(-times / 2))
    row = circakit.period(table(values, times=times)).iloc[0]
    assert row.period_h == pytest.approx(period, abs=0.15)
    assert row.first_peak_h == pytest.approx(6, abs=0.3)
    assert row.amplitude == pytest.approx(0.4, rel=0.1)
    assert row.half_life_h == pytest.approx(60, rel=0.2)


def test_intervals_cover_and_flat_wells_are_not_called():
    times, values, truth = simulate_plate(Plate(5, 120), 80, 120, np.random.default_rng(7))
    wells = circakit.period(table(*values, times=times))
    rhythmic, flat = wells[:80], wells[80:]
    truth = truth.period_h[:80]
    assert (rhythmic.status == "ok").mean() > 0.9
    assert (rhythmic.period_h - truth).abs().median() < 0.15
    assert 0.8 <= truth.between(rhythmic.period_low_h, rhythmic.period_high_h).mean() <= 0.97
    assert (flat.p_value < 0.05).mean() <= 0.07
    assert 0.3 < flat.p_value.median() < 0.7


def test_each_status():
    short = np.where(HOURS < 30, trace(), np.nan)
    zeros = np.where(HOURS < 30, trace(), 0)
    traces = [trace(), trace(amplitude=0), np.full(len(HOURS), 7.0), HOURS, trace(12), trace(44)]
    wells = circakit.period(table(*traces, short, zeros, np.nan * short))
    expected = ["ok"] + ["arrhythmic"] * 3 + ["out_of_range"] * 2 + ["too_short"] * 3
    assert list(wells.status) == expected
    assert wells.loc[1:, "period_h":"damping_per_day"].isna().all(axis=None)
    assert circakit.period(table(trace(12)), period=(8, 16)).period_h[0] == pytest.approx(12, 0.01)


def test_a_strong_harmonic_is_not_taken_for_the_rhythm():
    angle = 2 * np.pi * HOURS / 33
    values = trace(amplitude=0) * (1 + 0.3 * np.cos(angle) + 0.2 * np.cos(2 * angle + 1))
    assert circakit.period(table(values)).period_h[0] == pytest.approx(33, abs=0.15)


def test_a_sharp_wave_that_slows_is_not_displaced_by_its_harmonic():
    times = np.arange(0, 72, 1 / 6)
    angle = 2 * np.pi * np.cumsum(1 / 6 / np.linspace(3.8, 4.4, len(times)))
    noise = np.random.default_rng(0).normal(0, 0.7, len(times))
    values = 150 + 20 * np.exp(3 * (np.cos(angle) - 1)) + noise
    wells = circakit.period(table(values, times=times), period=(2, 9))
    assert wells.period_h[0] == pytest.approx(4.1, abs=0.15)


def test_a_slow_swell_of_the_baseline_hides_no_rhythm():
    swells = [1 + 0.3 * np.cos(2 * np.pi * HOURS / period + 1) for period in (45, 55, 70)]
    wells = circakit.period(table(*(trace(22, amplitude=0.2) * swell for swell in swells)))
    assert list(wells.period_h) == pytest.approx([22] * 3, abs=0.4)


@pytest.mark.parametrize("peak", [4, 6, 8])
def test_a_rhythm_that_turns_faint_as_the_baseline_rises_is_found(peak):
    times = np.arange(0, 168, 0.5)
    after = np.clip((times - 60) / 6, 0, 1)
    wave = (0.6 - 0.58 * after) * np.cos(2 * np.pi * (times - peak - 6 * after) / 25.3)
    baseline = 120 + 85 * after * (2 * np.exp(-(times - 60) / 140) - 1)
    noise = np.random.default_rng(0).normal(0, 1, len(times))
    well = circakit.period(table(baseline * (1 + wave) + noise, times=times)).iloc[0]
    assert well.status == "ok"
    assert well.p_value < 0.001
    assert well.period_h == pytest.approx(25.3, abs=1)


@pytest.mark.parametrize(("days", "start", "end"), [(12, 0, 64), (7, 98, 168)])
def test_a_rhythm_of_three_days_is_found_in_a_longer_recording(days, start, end):
    times = np.arange(0, 24 * days, 0.5)
    amplitude = 0.4 * (expit((times - start) / 2) - expit((times - end) / 2))
    periods = np.linspace(22, 28, 12)
    traces = [
        trace(period, amplitude=amplitude, half_life=np.inf, times=times, seed=seed)
        for seed, period in enumerate(periods)
    ]
    wells = circakit.period(table(*traces, times=times))
    assert set(wells.status) == {"ok"}
    assert (wells.period_h - periods).abs().mean() < 1


@pytest.mark.parametrize("onsets", [[14], [2, 13]])
def test_bouts_of_activity_get_their_period(onsets):
    times = np.arange(0, 240, 0.1)
    active = np.any([(times - onset) % 23.3 < 1.5 for onset in onsets], axis=0)
    counts = np.random.default_rng(0).poisson(np.where(active, 30, 0.1))
    assert circakit.period(table(counts, times=times)).period_h[0] == pytest.approx(23.3, abs=0.15)


@pytest.mark.parametrize("period", [12, 14])
def test_quick_bouts_are_not_taken_for_a_rhythm_of_twice_their_period(period):
    counts = np.random.default_rng(0).poisson(np.where((HOURS - 3) % period < 2, 30, 0.5))
    assert circakit.period(table(counts)).status[0] == "out_of_range"


def test_the_order_of_the_wells_changes_nothing():
    times, values, _ = simulate_plate(Plate(spikes_and_gaps=True), 20, 5, np.random.default_rng(2))
    forwards = circakit.period(table(*values, times=times))
    backwards = circakit.period(table(*values[::-1], times=times))[::-1]
    for column in ("p_value", "period_h", "period_high_h"):
        np.testing.assert_allclose(forwards[column], backwards[column], rtol=1e-3)


def test_spikes_gaps_units_and_detrending_leave_the_period_alone():
    flawed = trace(27) * np.where(np.arange(len(HOURS)) % 37 == 9, 8, 1)
    flawed[60:85] = flawed[-20:] = np.nan
    detrended = trace(27) / trace(amplitude=0, noise=0) - 1
    wells = circakit.period(table(flawed, 1e-9 * trace(27), 50 * detrended))
    assert list(wells.period_h) == pytest.approx([27] * 3, abs=0.1)
    assert list(wells.amplitude) == pytest.approx([0.4, 0.4, 20], rel=0.06)
    assert list(wells.amplitude_unit) == ["baseline", "baseline", "signal"]


def test_a_jump_or_a_dark_stretch_does_not_hide_a_rhythm():
    dark = np.random.default_rng(0).uniform(10, 20, len(HOURS))
    taken_out = np.where(HOURS > 85, dark, trace())
    failed = np.where(abs(HOURS - 45) < 4, dark, trace())
    wells = circakit.period(table(taken_out, failed, trace() * (1 + (HOURS > 62))))
    assert list(wells.period_h) == pytest.approx([24] * 3, abs=0.15)


def test_a_stretch_keeps_the_recordings_time_zero():
    values = np.where(HOURS < 55, trace(20), trace(26, peak=9))
    late = circakit.period(table(values), from_=56)
    early = circakit.period(table(values), to=54)
    assert [late.period_h[0], early.period_h[0]] == pytest.approx([26, 20], abs=0.2)
    assert late.first_peak_h[0] == pytest.approx(9, abs=0.7)


@pytest.fixture(scope="module")
def doses():
    rng = np.random.default_rng(1)
    names = ["10 uM"] * 4 + ["DMSO"] * 4 + ["500 nM"] * 4 + ["lone"]
    periods = np.repeat([27, 24, 24, 22], [4, 4, 4, 1]) + rng.normal(0, 0.2, 13)
    peaks = np.repeat([0, 0, -2, 0], [4, 4, 4, 1]) + rng.normal(0, 0.3, 13)
    traces = [trace(periods[well], peaks[well], seed=well) for well in range(len(names))]
    return table(*traces, names=names)


def test_groups_are_compared_by_their_wells(doses):
    result = circakit.periodicity(doses)
    groups = result.groups.set_index("condition")
    wells = result.results.groupby("condition").period_h
    assert list(groups.index) == ["DMSO", "500 nM", "10 uM", "lone"]
    welch = stats.ttest_ind(wells.get_group("10 uM"), wells.get_group("DMSO"), equal_var=False)
    high = groups.loc["10 uM"]
    assert high.p_value == pytest.approx(welch.pvalue)
    assert [high.period_change_low_h, high.period_change_high_h] == pytest.approx(
        list(welch.confidence_interval(0.9))
    )
    # First peaks lie on both sides of time 0, and a change of period is not one of phase.
    assert list(groups.first_peak_change_h[1:3]) == pytest.approx([-2, 0], abs=0.6)
    assert groups.first_peak_p_value["500 nM"] < 0.01 < groups.first_peak_p_value["10 uM"]
    assert groups.p_value["lone"] < 0.01
    assert "10 uM: 4 of 4 rhythmic, 27." in result.summary()
    assert len(repr(result)) < 200


def test_a_reference_with_no_rhythmic_trace_gives_no_changes_and_no_warning():
    flat = [trace(amplitude=0, seed=seed) for seed in (0, 1)]
    rhythmic = [trace(seed=seed) for seed in (2, 3)]
    plate = table(*flat, *rhythmic, names=["DMSO", "DMSO", "drug", "drug"])
    groups = circakit.periodicity(plate).groups
    assert list(groups.rhythmic) == [0, 2]
    assert groups.period_h[1] == pytest.approx(24, abs=0.1)
    assert groups.rhythmic_p_value[1] == pytest.approx(1 / 3)
    means = groups.drop(columns="rhythmic_p_value")
    assert means.filter(regex="change|p_value").isna().all(axis=None)


@pytest.mark.parametrize(
    "order",
    [
        ["0", "0.3", "2", "10"],
        ["control", "1 LiCl", "10 LiCl", "80 LiCl"],
        ["neg.si", "siCry1.0.5x", "siCry1.1x"],
        ["WT", "prr79"],
    ],
)
def test_conditions_go_in_order_of_dose(order):
    assert order_conditions(order[::-1]) == order


@pytest.mark.parametrize(
    ("reference", "condition"),
    [(0, "0.0"), ("0", "0.0"), (2.0, "2"), (" 1 \N{MICRO SIGN}M", "1 \N{GREEK SMALL LETTER MU}M")],
)
def test_the_reference_may_be_spelt_otherwise_than_in_the_sheet(reference, condition):
    assert match_reference(reference, ["WT", condition]) == condition


def test_the_command_writes_its_table_groups_and_report(doses, tmp_path):
    doses.to_csv(tmp_path / "plate.csv", index=False)
    options = ["--groups", "g.tsv", "--report", "r.html", "--from", "2", "--reference", "lone"]
    process = run("period", "plate.csv", *options, cwd=tmp_path)
    assert list(table_of(process).status) == ["ok"] * 13
    assert process.stderr.splitlines()[-1].startswith("13 of 13 traces are rhythmic")
    assert pd.read_csv(tmp_path / "g.tsv", sep="\t").condition[0] == "lone"
    assert (tmp_path / "r.html").read_text().count("data:image/svg+xml") == 2


def test_detect_points_to_period(caplog):
    circakit.detect(table(trace(), trace(31)))
    assert "circakit period" in caplog.text
    caplog.clear()
    circakit.detect(table(trace(), trace(31))[:96:4])
    assert "circakit period" not in caplog.text
    with pytest.raises(InputError, match="circakit period"):
        circakit.detect(table(trace(), trace()).set_axis(["id", "WT", "WT"], axis=1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": (24, 24)}, "ends must differ"),
        ({"from_": 500}, "they run from 0 to 120 h"),
        ({"to": "72"}, "a number of hours"),
        ({"reference": "WT"}, "needs conditions"),
        ({"by": "drug"}, "no 'drug'"),
        ({"wells": ["A1"]}, "sheet of wells"),
        ({"treatment": 110}, "30 h of frames on each side"),
        ({"treatment": "noon"}, "a number of hours"),
        ({"within": "plate"}, "must name a column of the sheet"),
        ({"interval": 20}, "has the times"),
    ],
)
def test_bad_options_say_the_cure(options, message):
    with pytest.raises(InputError, match=message):
        circakit.period(table(trace()), **options)


@pytest.mark.parametrize("step", [1, 30])
def test_minutes_taken_for_hours_are_refused(step):
    times = np.arange(0, 7200, step)
    with pytest.raises(InputError, match="time_min"):
        circakit.period(pd.DataFrame({"Time": times, "A1": trace(times=times / 60)}))


def test_the_rivals_find_a_plain_wave():
    values = np.cos(2 * np.pi * HOURS / 26)
    assert damped_cosine(HOURS, values, 3) == pytest.approx(26, abs=0.01)
    assert wavelet_ridge(HOURS, values, 60, False) == pytest.approx(26, abs=0.4)


def test_real_plates_come_out_as_published(public_data):
    plates = real_plates()
    reference = circakit.period(plates["biodare2_reference"])
    assert list(reference.period_h[:9]) == pytest.approx(list(reference.biodare2_h[:9]), abs=0.2)
    assert set(reference.status[9:]) == {"arrhythmic"}
    plants = circakit.periodicity(plates["biodare2_prr"]).groups
    assert plants.period_h[plants.condition.str.startswith("WT")].between(23.5, 25).all()
    assert plants.period_h[plants.condition.str.startswith("prr79")].between(30, 32).all()
    dishes = plates["baggs2009"]
    wanted = ["neg.si", "siCry1", "siCry2", "siBmal1.1x"]
    sheet = dishes.features.query("condition in @wanted")
    cells = circakit.periodicity(dishes, sheet).groups.set_index("condition").loc[wanted]
    assert list(cells.period_h[:3]) == pytest.approx([28, 25, 30], abs=0.7)
    assert cells.rhythmic["siBmal1.1x"] == 0
