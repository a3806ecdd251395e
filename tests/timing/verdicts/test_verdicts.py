"""The verdicts on conditions' clocks."""

import numpy as np
import pandas as pd
import pytest

import circakit
from circakit import InputError
from circakit.plots import clock_groups
from circakit.reports.pages import report_page
from circakit.research.datasets.load import load
from command_line import run, table_of
from made_up import clock_table

AROUND_THE_CLOCK = np.repeat(np.arange(0, 24, 4), 2)
DAILY_MEAN = clock_table(range(24)).mean(axis=1).to_numpy()[:, None]


def study(times, seed=0, noise=0.15, **clocks):
    """Make a table and its sheet. Each keyword names a condition, with its shift and strength."""
    rng = np.random.default_rng(seed)
    times = np.asarray(times)
    parts = []
    for shift, strength in clocks.values():
        wave = clock_table(times + shift) - DAILY_MEAN
        parts.append(DAILY_MEAN + strength * wave + rng.normal(0, noise, wave.shape))
    table = pd.concat(parts, axis=1)
    table.columns = [f"m{number}" for number in range(table.shape[1])]
    conditions = np.repeat(list(clocks), len(times))
    sheet = {
        "sample": table.columns,
        "time_h": np.tile(times, len(clocks)),
        "condition": conditions,
    }
    return table, pd.DataFrame(sheet)


def groups(table, sheet, **options):
    """Return the table of verdicts, indexed by condition."""
    result = circakit.time_stamps(table, samples=sheet, scale="as-is", **options)
    return result.groups.set_index("condition")


FIVE_CLOCKS = {"late": (-3, 1), "WT": (0, 1), "same": (0, 1), "weak": (0, 0.4), "KO": (0, 0)}


@pytest.mark.parametrize(
    "times", [AROUND_THE_CLOCK, [3] * 4 + [15] * 4, [0, 2, 4, 6, 8, 10, 12, 20]]
)
def test_a_time_course_gives_each_verdict(times):
    verdicts = groups(*study(times, **FIVE_CLOCKS))
    assert list(verdicts.verdict) == ["shifted", "running", "running", "damped", "stopped"]
    assert verdicts.shift_h["late"] == pytest.approx(-3, abs=0.8)
    assert verdicts.strength["weak"] == pytest.approx(0.4, abs=0.1)
    assert np.isnan(verdicts.shift_h["KO"])
    assert set(verdicts.compared_with) == {"WT"}


def test_intervals_cover_the_planted_shift_and_strength():
    clocks = {f"c{number}": (2, 0.7) for number in range(4)}
    verdicts = pd.concat(
        groups(*study(AROUND_THE_CLOCK, seed, 0.5, WT=(0, 1), **clocks)).drop("WT")
        for seed in range(10)
    )
    assert ((verdicts.shift_low_h < 2) & (verdicts.shift_high_h > 2)).mean() >= 0.8
    assert ((verdicts.strength_low < 0.7) & (verdicts.strength_high > 0.7)).mean() >= 0.8
    assert (verdicts.shift_high_h - verdicts.shift_low_h).max() < 4


def test_without_a_running_reference_a_usual_clock_stands_in():
    table, sheet = study(AROUND_THE_CLOCK, a=(0, 0), b=(6, 1), c=(0, 1))
    for verdicts in (groups(table, sheet), groups(table, sheet, reference="a")):
        assert list(verdicts.verdict) == ["stopped", "shifted", "running"]
        assert set(verdicts.compared_with) == {"usual clock"}
    with pytest.raises(InputError, match="reference"):
        groups(table, sheet, reference="d")


@pytest.mark.parametrize("dropped", [[], ["time_h"]], ids=["timed", "untimed"])
def test_one_time_of_day_beside_controls(dropped):
    table, sheet = study([8] * 6, sham=(0, 1), early=(3, 1), same=(0, 1), KO=(0, 0))
    verdicts = groups(table, sheet.drop(columns=dropped))
    assert list(verdicts.verdict[:3]) == ["running", "shifted", "running"]
    assert verdicts.shift_h["early"] == pytest.approx(3, abs=1)
    assert verdicts.verdict["KO"] in ("stopped", "damped", "undetermined")


def test_one_time_of_day_alone_shows_nothing():
    assert list(groups(*study([8] * 6, only=(0, 1))).verdict) == ["undetermined"]


def test_untimed_samples_from_around_the_clock_show_a_stop_but_no_shift():
    table, sheet = study(AROUND_THE_CLOCK, WT=(0, 1), KO=(0, 0), other=(5, 1))
    verdicts = groups(table, sheet.drop(columns="time_h"))
    assert list(verdicts.verdict) == ["running", "stopped", "running"]
    assert np.isnan(verdicts.shift_h["other"])


def test_gaps_and_empty_conditions_are_allowed():
    table, sheet = study(AROUND_THE_CLOCK, WT=(0, 1), late=(-3, 1), lost=(0, 1))
    table = table.mask(np.random.default_rng(1).random(table.shape) < 0.05)
    table.iloc[3:, 24:] = np.nan
    verdicts = groups(table, sheet)
    assert list(verdicts.verdict) == ["running", "shifted", "undetermined"]
    assert list(verdicts.samples) == [12, 12, 0]


def test_tables_and_headers_can_stand_for_the_sheet():
    table, sheet = study(AROUND_THE_CLOCK, WT=(0, 1), KO=(0, 0))
    table.columns = [f"ZT{time}_{number}" for number, time in enumerate(sheet.time_h)]
    tables = {"WT": table.iloc[:, :12], "KO": table.iloc[:, 12:]}
    assert list(groups(tables, None, groups=True).verdict) == ["running", "stopped"]


def test_the_command_writes_verdicts_and_leaves_each_time_alone(tmp_path):
    table, sheet = study(AROUND_THE_CLOCK, **FIVE_CLOCKS)
    table.to_csv(tmp_path / "genes.csv")
    sheet.rename(columns={"condition": "line"}).to_csv(tmp_path / "sheet.csv", index=False)
    options = "--samples sheet.csv --by line --reference same --groups g.tsv --report r.html"
    process = run("clock", "genes.csv", *options.split(), cwd=tmp_path)
    assert np.allclose(table_of(process).time_h, circakit.clock(table).time_h, atol=1e-3)
    written = pd.read_csv(tmp_path / "g.tsv", sep="\t")
    assert " ".join(written.columns) == (
        "condition samples verdict shift_h shift_low_h shift_high_h strength strength_low "
        "strength_high compared_with"
    )
    for text in (process.stderr, (tmp_path / "r.html").read_text(encoding="utf-8")):
        assert "KO: stopped; against same" in text
        assert "taken to be mouse" in text
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("<img src") == 2


def test_the_summary_and_the_report_say_not_to_use_a_stopped_or_damped_clocks_times():
    table, sheet = study(AROUND_THE_CLOCK, WT=(0, 1), KO=(0, 0), weak=(0, 0.4))
    result = circakit.time_stamps(table, samples=sheet)
    lines = result.summary().splitlines()
    assert lines[2] == "WT: running; the reference."
    assert lines[3].startswith("KO: stopped; against WT, strength 0.0")
    page = report_page(result)
    for name, verdict in (("KO", "stopped"), ("weak", "damped")):
        alert = f"Do not use the times of '{name}', even where they are ok: the clock is {verdict}."
        assert alert in lines
        assert alert in page.alerts
        assert set(page.table.verdict[page.table.condition == name]) == {verdict}


def test_the_stamps_carry_the_sheets_condition_and_time():
    table, sheet = study(AROUND_THE_CLOCK, WT=(0, 1), KO=(0, 0))
    stamps = circakit.clock(table, samples=sheet[::-1]).set_index("sample").loc[sheet["sample"]]
    assert list(stamps.condition) == list(sheet.condition)
    assert list(stamps.stated_time_h) == list(sheet.time_h)


def test_a_shift_is_worded_as_earlier_or_later():
    table, sheet = study(AROUND_THE_CLOCK, noise=0.01, WT=(0, 1), ahead=(3, 1), behind=(-3, 1))
    _, ahead, behind = circakit.time_stamps(table, samples=sheet).verdicts
    assert "against WT, 3.0 h earlier (" in ahead
    assert "against WT, 3.0 h later (" in behind


def test_a_faint_but_clear_rhythm_is_never_stopped():
    table, sheet = study(np.tile(AROUND_THE_CLOCK, 10), WT=(0, 1), faint=(0, 0.08))
    assert groups(table, sheet).verdict["faint"] == "damped"
    alone = sheet[sheet.condition == "faint"]
    (row,) = groups(table[alone["sample"]], alone).itertuples()
    assert row.strength_high < 0.25
    assert row.verdict != "stopped"


def test_a_healthy_brain_is_not_stopped_for_having_a_faint_rhythm(public_data):
    for brain in load("mure2018", "putamen") + load("mure2018", "substantia-nigra"):
        sheet = brain.samples[["sample", "time_h"]]
        result = circakit.time_stamps(brain.values, samples=sheet, species="human")
        assert result.groups.verdict.item() != "stopped"


def test_the_report_opens_with_the_verdicts_and_defines_strength():
    table, sheet = study(AROUND_THE_CLOCK, WT=(0, 1), late=(-3, 1), KO=(0, 0))
    page = report_page(circakit.time_stamps(table, samples=sheet, scale="as-is"))
    (shift, _), (verdict, _), *_ = page.numbers
    assert shift.endswith("h later")
    assert verdict == "Stopped"
    assert "Strength is the size" in next(iter(page.figures))


def test_a_clock_that_rests_at_midnight_is_drawn_as_one_flat_line():
    table, sheet = study(np.tile([-2, 0], 6), KO=(0, 1))
    result = circakit.time_stamps(table, samples=sheet.assign(time_h=AROUND_THE_CLOCK))
    assert np.ptp(result.results.time_h) > 20
    points = clock_groups(result).axes[0].lines[0]
    assert np.ptp(points.get_ydata()) < 4


def test_a_real_knock_out_is_stopped_and_never_runs_at_one_time(public_data):
    (liver,) = load("weger2021")
    sheet = liver.samples[["sample", "time_h", "condition"]]
    assert groups(liver.values, sheet).verdict.to_dict() == {
        "CRY_WT": "running",
        "CRY_KO": "stopped",
    }
    for _, one_time in sheet.groupby("time_h"):
        assert groups(liver.values[one_time["sample"]], one_time).verdict["CRY_KO"] in (
            "stopped",
            "undetermined",
        )
