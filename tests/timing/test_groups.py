import numpy as np
import pandas as pd
import pytest

import circakit
from circakit import InputError
from circakit.research.datasets.load import load
from command_line import run, table_of
from made_up import clock_table

DAY = np.repeat(np.arange(0, 24, 4), 2)
MEAN = clock_table(range(24)).mean(axis=1).to_numpy()[:, None]


def study(times, seed=0, noise=0.15, **clocks):
    """Each keyword is a condition's shift and strength."""
    rng, times, parts = np.random.default_rng(seed), np.asarray(times), []
    for shift, strength in clocks.values():
        wave = clock_table(times + shift) - MEAN
        parts.append(MEAN + strength * wave + rng.normal(0, noise, wave.shape))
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
    found = circakit.time_stamps(table, samples=sheet, scale="as-is", **options).groups
    return found.set_index("condition")


FIVE = {"late": (-3, 1), "WT": (0, 1), "same": (0, 1), "weak": (0, 0.4), "KO": (0, 0)}


@pytest.mark.parametrize("times", [DAY, [3] * 4 + [15] * 4, [0, 2, 4, 6, 8, 10, 12, 20]])
def test_a_time_course_gives_each_verdict(times):
    found = groups(*study(times, **FIVE))
    assert list(found.verdict) == ["shifted", "running", "running", "damped", "stopped"]
    assert found.shift_h["late"] == pytest.approx(-3, abs=0.8)
    assert found.strength["weak"] == pytest.approx(0.4, abs=0.1)
    assert np.isnan(found.shift_h["KO"])
    assert set(found.compared_with) == {"WT"}


def test_intervals_cover_the_planted_shift_and_strength():
    clocks = {f"c{number}": (2, 0.7) for number in range(4)}
    found = pd.concat(
        groups(*study(DAY, seed, 0.5, WT=(0, 1), **clocks)).drop("WT") for seed in range(10)
    )
    assert ((found.shift_low_h < 2) & (found.shift_high_h > 2)).mean() >= 0.8
    assert ((found.strength_low < 0.7) & (found.strength_high > 0.7)).mean() >= 0.8
    assert (found.shift_high_h - found.shift_low_h).max() < 4


def test_without_a_running_reference_a_usual_clock_stands_in():
    table, sheet = study(DAY, a=(0, 0), b=(6, 1), c=(0, 1))
    for found in (groups(table, sheet), groups(table, sheet, reference="a")):
        assert list(found.verdict) == ["stopped", "shifted", "running"]
        assert set(found.compared_with) == {"usual clock"}
    with pytest.raises(InputError, match="reference"):
        groups(table, sheet, reference="d")


@pytest.mark.parametrize("dropped", [[], ["time_h"]], ids=["timed", "untimed"])
def test_one_time_of_day_beside_controls(dropped):
    table, sheet = study([8] * 6, sham=(0, 1), early=(3, 1), same=(0, 1), KO=(0, 0))
    found = groups(table, sheet.drop(columns=dropped))
    assert list(found.verdict[:3]) == ["running", "shifted", "running"]
    assert found.shift_h["early"] == pytest.approx(3, abs=1)
    assert found.verdict["KO"] in ("stopped", "damped", "undetermined")


def test_one_time_of_day_alone_shows_nothing():
    assert list(groups(*study([8] * 6, only=(0, 1))).verdict) == ["undetermined"]


def test_untimed_samples_from_around_the_clock_show_a_stop_but_no_shift():
    table, sheet = study(DAY, WT=(0, 1), KO=(0, 0), other=(5, 1))
    found = groups(table, sheet.drop(columns="time_h"))
    assert list(found.verdict) == ["running", "stopped", "running"]
    assert np.isnan(found.shift_h["other"])


def test_gaps_and_empty_conditions_are_borne():
    table, sheet = study(DAY, WT=(0, 1), late=(-3, 1), lost=(0, 1))
    table = table.mask(np.random.default_rng(1).random(table.shape) < 0.05)
    table.iloc[3:, 24:] = np.nan
    found = groups(table, sheet)
    assert list(found.verdict) == ["running", "shifted", "undetermined"]
    assert list(found.samples) == [12, 12, 0]


def test_tables_and_headers_can_stand_for_the_sheet():
    table, sheet = study(DAY, WT=(0, 1), KO=(0, 0))
    table.columns = [f"ZT{time}_{number}" for number, time in enumerate(sheet.time_h)]
    tables = {"WT": table.iloc[:, :12], "KO": table.iloc[:, 12:]}
    assert list(groups(tables, None, groups=True).verdict) == ["running", "stopped"]


def test_the_command_writes_verdicts_and_leaves_each_time_alone(tmp_path):
    table, sheet = study(DAY, **FIVE)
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


def test_the_summary_warns_that_a_stopped_clocks_times_mean_nothing():
    table, sheet = study(DAY, WT=(0, 1), KO=(0, 0))
    lines = circakit.time_stamps(table, samples=sheet).summary().splitlines()
    assert lines[2] == "WT: running; the reference."
    assert lines[3].startswith("KO: stopped; against WT, strength 0.0")
    assert "'KO' mean nothing" in lines[4]


def test_a_real_knock_out_is_stopped_and_never_runs_at_one_time(public_data):
    (liver,) = load("weger2021")
    sheet = liver.samples[["sample", "time_h", "condition"]]
    assert groups(liver.values, sheet).verdict.to_dict() == {
        "CRY_WT": "running",
        "CRY_KO": "stopped",
    }
    for _, own in sheet.groupby("time_h"):
        assert groups(liver.values[own["sample"]], own).verdict["CRY_KO"] in (
            "stopped",
            "undetermined",
        )
