"""Clocks trained on a user's own samples."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import circakit
from circakit import InputError, clock, train
from circakit.stats.circular import circular_distance, to_circle
from circakit.timing.trained import ridge
from command_line import run, table_of

STORED = Path(__file__).parents[1] / "stored/trained_clock_1.npz"


def people(count, seed, features=60, rhythmic=12, noise=0.5):
    """Make log2 levels every 4 h. Each person has a baseline, and runs a little early or late."""
    biology = np.random.default_rng(0)  # The features are the same, whatever the seed.
    level = biology.normal(8, 2, (features, 1))
    peak = biology.uniform(0, 24, (features, 1))
    rng = np.random.default_rng(seed)
    hours = np.tile(np.arange(0, 24, 4), count)
    person = np.arange(count).repeat(6)
    waves = np.cos(2 * np.pi * (hours + rng.normal(0, 0.7, count)[person] - peak) / 24)
    values = level + waves * (np.arange(features) < rhythmic)[:, None]
    values += rng.normal(0, 0.3, (features, count))[:, person] + rng.normal(0, noise, waves.shape)
    names = [f"p{p}_{h}" for p, h in zip(person, hours, strict=True)]
    sheet = pd.DataFrame({"sample": names, "time_h": hours, "donor": person})
    return pd.DataFrame(values, [f"f{n}" for n in range(features)], names), sheet


@pytest.fixture(scope="module")
def trained():
    return train(*people(12, 1))


def test_the_held_out_error_and_the_intervals_hold_for_new_people(trained):
    table, sheet = people(100, 2)
    stamps = clock(table, model=trained)
    assert trained.left_out == "donor"
    assert circular_distance(stamps.time_h, sheet.time_h).mean() == pytest.approx(
        trained.results.error_h[0], abs=3 * trained.results.error_h_se[0]
    )
    assert (stamps.status == "ok").mean() > 0.9
    # Without its allowance for a new study, the interval is the conformal one.
    conformal = replace(trained, model=replace(trained.model, study_margin_h=0))
    assert 0.83 < covered(clock(table, model=conformal), sheet.time_h).mean() < 0.97


def covered(stamps, hours):
    return (hours - stamps.low_h) % 24 <= (stamps.high_h - stamps.low_h) % 24


def test_the_intervals_allow_for_a_study_that_runs_late(trained):
    table, sheet = people(50, 2)
    stamps = clock(table, model=trained)
    assert covered(stamps, sheet.time_h + 1.5)[stamps.status == "ok"].mean() > 0.85


def test_features_chosen_among_many_that_hold_no_time_promise_nothing():
    table, sheet = people(5, 1, features=2000, rhythmic=0)
    result = train(table, sheet)
    assert result.results.error_h.min() > 4.8
    assert "little better than guessing" in result.summary()
    assert (clock(people(5, 2, 2000, 0)[0], model=result).status == "uncertain").mean() > 0.9


def test_whole_subjects_are_left_out():
    """Each person gives one time of day, so only their own samples could tell it."""
    table, sheet = people(24, 1, rhythmic=0, noise=0.05)
    sheet["time_h"] = sheet.donor % 6 * 4
    assert train(table, sheet).results.error_h[0] > 4.5
    assert train(table, sheet.drop(columns="donor")).results.error_h[0] > 4.5


def batches_by_time(donors, seed):
    """Make a table with no rhythm, in which the samples of each time share a batch."""
    table, sheet = people(donors, seed, features=300, rhythmic=0, noise=0.3)
    effects = np.random.default_rng(seed).normal(size=(300, 6))
    return table + np.tile(effects, donors), sheet


def test_replicates_that_share_a_batch_do_no_better_than_a_guess():
    results = []
    for seed in range(6):
        table, sheet = batches_by_time(4, seed)
        results.append(train(table, sheet.drop(columns="donor")))
    assert {result.left_out for result in results} == {"time"}
    assert np.mean([result.results.error_h[0] for result in results]) == pytest.approx(6, abs=1.3)


def test_batches_that_cross_the_subjects_are_left_out_too():
    # With six batches, one table's error varies by 1.4 h about chance.
    studies = [batches_by_time(6, seed) for seed in range(6)]
    results = [train(table, sheet.assign(batch=sheet.time_h // 4)) for table, sheet in studies]
    assert {result.left_out for result in results} == {"donor and batch"}
    assert np.mean([result.results.error_h[0] for result in results]) == pytest.approx(6, abs=1.3)
    table, sheet = people(12, 1)
    assert train(table, sheet.assign(batch=sheet.donor // 3)).left_out == "batch"
    assert train(table, sheet.assign(batch=np.arange(72) // 2 % 2)).results.error_h[0] < 3


@pytest.mark.parametrize("cohort", [False, True])
def test_samples_with_no_rhythm_are_uncertain(trained, cohort):
    stamps = clock(people(30, 2, rhythmic=0)[0], model=trained, cohort=cohort)
    assert (stamps.reason == "no sign of a running clock").mean() > 0.9


def test_a_cohort_loses_its_baseline_and_each_subject_theirs(trained):
    table, sheet = people(20, 2)
    rng = np.random.default_rng(5)

    def error(table, **options):
        stamps = clock(table, model=trained, **options).set_index("sample").loc[sheet["sample"]]
        return circular_distance(stamps.time_h.to_numpy(), sheet.time_h).mean()

    other_platform = table + rng.normal(0, 2, (60, 1))
    assert error(other_platform) > 2.5
    assert error(other_platform, cohort=True) < 1.2
    assert error(2**other_platform, cohort=True) < 1.2
    own_baselines = table + rng.normal(0, 2, (60, 20))[:, sheet.donor]
    assert error(own_baselines, cohort=True) > 2.5
    assert error(own_baselines, cohort=True, samples=sheet[["sample", "donor"]]) < 1.2


def test_a_cohort_of_one_time_is_uncertain(trained):
    table, sheet = people(40, 2)
    stamps = clock(table.loc[:, (sheet.time_h == 8).to_numpy()], model=trained, cohort=True)
    assert set(stamps.status) == {"uncertain"}


def test_a_trained_clock_gives_verdicts(trained):
    parts = {"control": people(6, 2), "late": people(6, 3), "flat": people(6, 4, rhythmic=0)}
    table = pd.concat([part[0].add_prefix(name) for name, part in parts.items()], axis=1)
    sheet = pd.concat([part[1].assign(condition=name) for name, part in parts.items()])
    sheet = sheet.assign(
        sample=table.columns, time_h=sheet.time_h + 4 * (sheet.condition == "late")
    )
    groups = circakit.time_stamps(table, samples=sheet, model=trained).groups
    assert list(groups.verdict) == ["running", "shifted", "stopped"]
    assert groups.shift_h[1] == pytest.approx(-4, abs=1)


@pytest.mark.parametrize("scale", ["ct", "log2"])
def test_a_stated_scale_is_obeyed_with_a_warning_if_another_fits(trained, scale, caplog):
    table = people(2, 2)[0]
    right = clock(table, model=trained)
    same = {"ct": -table, "log2": 2**table}[scale]
    assert list(clock(same, model=trained, scale=scale).time_h) == pytest.approx(list(right.time_h))
    assert "fit better" not in caplog.text
    wrong = clock(table, model=trained, scale=scale)
    assert circular_distance(wrong.time_h, right.time_h).mean() > 3
    assert 'fit better with scale="as-is"' in caplog.text


def test_an_unknown_scale_and_the_shipped_clocks_options_are_refused(trained):
    table = people(2, 2)[0]
    for options, message in [
        ({"scale": "logs"}, "unknown scale"),
        ({"hours": (8, 18), "cohort": True}, "is for the shipped clock"),
        ({"tissue": "liver"}, "is for the shipped clock"),
    ]:
        with pytest.raises(InputError, match=message):
            clock(table, model=trained, **options)


def test_a_damaged_file_is_refused(tmp_path, trained):
    trained.save(tmp_path / "whole.npz")
    whole = dict(np.load(tmp_path / "whole.npz"))
    lacking = [{key: whole[key] for key in whole if key != name} for name in ("noise", "step")]
    for arrays in (*lacking, whole | {"scale": "logs"}, whole | {"waves": whole["waves"][1:]}):
        np.savez(tmp_path / "damaged.npz", **arrays)
        with pytest.raises(InputError, match="is damaged"):
            clock(people(2, 2)[0], model=tmp_path / "damaged.npz")


def test_the_plain_ridge_is_scikit_learns_ridge():
    table, sheet = people(6, 1)
    values = table.to_numpy().T
    hours = sheet.time_h.to_numpy()
    targets = to_circle(hours)
    ours = ridge.fit_ridges(values, hours, sheet.donor.to_numpy()).plain.predict(values)
    scores = (values - values.mean(axis=0)) / ridge.add_noise_floor(values.std(axis=0))
    penalties = ridge.RIDGE_PENALTIES * (scores**2).sum() / (len(values) - 1)
    theirs = [Ridge(alpha).fit(scores, targets).predict(scores) for alpha in penalties]
    assert max(np.corrcoef(ours.ravel(), points.ravel())[0, 1] for points in theirs) > 1 - 1e-9


def test_depth_scale_order_and_neighbours_do_not_change_a_time(trained):
    table = people(2, 2)[0]
    expected = list(clock(table, model=trained).time_h)
    for same in (table + 3, 2**table * 17, table[::-1], table.T, table.assign(other=1e3)):
        assert list(clock(same, model=trained).time_h[:12]) == pytest.approx(expected)


def test_missing_or_strange_features_give_no_confident_time(trained):
    table = people(2, 2)[0]
    assert set(clock(table[10:], model=trained).status) == {"too_few_genes"}
    scrambled = table.copy()
    scrambled[:] = np.random.default_rng(0).permuted(table.to_numpy(), axis=0)
    assert set(clock(scrambled, model=trained).status) == {"uncertain"}
    with pytest.raises(InputError, match="none of the model's features"):
        clock(table.rename(str.upper), model=trained)


def test_counts_with_zeros_and_gaps():
    rng = np.random.default_rng(0)
    table, sheet = people(8, 1)
    new, truth = people(8, 2)
    counts = table.copy()
    counts[:] = rng.poisson(2 ** (table - 4))
    new[:] = rng.poisson(2 ** (new - 3))
    result = train(counts.mask(rng.random(counts.shape) < 0.05), sheet)
    assert circular_distance(clock(new, model=result).time_h, truth.time_h).mean() < 1.8


def test_the_command_writes_a_model_that_clock_uses(tmp_path, trained):
    table, sheet = people(12, 1)
    table_file = tmp_path / "t.csv"
    sheet_file = tmp_path / "s.csv"
    model_file = tmp_path / "clock.npz"
    table.to_csv(table_file)
    sheet.to_csv(sheet_file, index=False)
    errors = table_of(run("train", table_file, "--samples", sheet_file, "-o", model_file))
    assert list(errors.error_h) == pytest.approx(list(trained.results.error_h), rel=1e-4)
    times = table_of(run("clock", table_file, "--model", model_file)).time_h
    assert list(times) == pytest.approx(list(clock(table, model=trained).time_h), rel=1e-4)
    for bad, message in ((table_file, "not a circakit model"), (tmp_path / "x", "cannot be read")):
        with pytest.raises(InputError, match=message):
            clock(table, model=bad)


def test_a_stored_model_of_format_1_opens_and_tells_the_time():
    table, sheet = people(3, 2)
    stamps = circakit.clock(table, model=STORED)
    assert circular_distance(stamps.time_h, sheet.time_h).mean() < 1.5
    assert stamps.iloc[1, 1:6].tolist() == pytest.approx(
        ["ok", 2.7512, 1.1493, 4.3530, 10], abs=1e-3
    )


def test_too_few_samples_or_times_are_refused():
    table, sheet = people(4, 1)
    with pytest.raises(InputError, match="there are 8 at 2"):
        train(table, sheet[sheet.time_h < 5])
