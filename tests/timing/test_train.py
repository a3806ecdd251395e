"""Clocks trained on a user's own samples."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import circakit
from circakit import InputError, clock, train
from circakit.stats.circular import circular_distance, to_circle
from circakit.timing import ridge
from command_line import run, table_of

STORED = Path(__file__).with_name("stored") / "trained_clock_1.npz"


def people(count, seed, features=60, rhythmic=12, noise=0.5):
    """log2 levels every 4 h. Each person has a baseline, and runs a little early or late."""
    biology, rng = np.random.default_rng(0), np.random.default_rng(seed)
    level, peak = biology.normal(8, 2, (features, 1)), biology.uniform(0, 24, (features, 1))
    hours, person = np.tile(np.arange(0, 24, 4), count), np.arange(count).repeat(6)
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
    told = clock(table, model=trained)
    assert trained.left_out == "donor"
    assert circular_distance(told.time_h, sheet.time_h).mean() == pytest.approx(
        trained.results.error_h[0], abs=3 * trained.results.error_h_se[0]
    )
    covered = (sheet.time_h - told.low_h) % 24 <= (told.high_h - told.low_h) % 24
    assert 0.83 < covered.mean() < 0.97
    assert (told.status == "ok").mean() > 0.9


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
    assert train(table, sheet.drop(columns="donor")).results.error_h[0] < 2


def test_the_rival_is_scikit_learns_ridge():
    table, sheet = people(6, 1)
    values, targets = table.to_numpy().T, to_circle(sheet.time_h.to_numpy())
    ours = ridge.fit(values, sheet.time_h.to_numpy(), sheet.donor.to_numpy()).plain(values)
    scores = (values - values.mean(axis=0)) / ridge.steadied(values.std(axis=0))
    penalties = ridge.PENALTIES * (scores**2).sum() / (len(values) - 1)
    theirs = [Ridge(alpha).fit(scores, targets).predict(scores) for alpha in penalties]
    assert max(np.corrcoef(ours.ravel(), each.ravel())[0, 1] for each in theirs) > 1 - 1e-9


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
    rng, (table, sheet), (new, truth) = np.random.default_rng(0), people(8, 1), people(8, 2)
    counts = table.copy()
    counts[:] = rng.poisson(2 ** (table - 4))
    new[:] = rng.poisson(2 ** (new - 3))
    result = train(counts.mask(rng.random(counts.shape) < 0.05), sheet)
    assert circular_distance(clock(new, model=result).time_h, truth.time_h).mean() < 1.8


def test_the_command_writes_a_model_that_clock_uses(tmp_path, trained):
    table, sheet = people(12, 1)
    files = [tmp_path / name for name in ("t.csv", "s.csv", "clock.npz")]
    table.to_csv(files[0])
    sheet.to_csv(files[1], index=False)
    errors = table_of(run("train", files[0], "--samples", files[1], "-o", files[2]))
    assert list(errors.error_h) == pytest.approx(list(trained.results.error_h), rel=1e-4)
    times = table_of(run("clock", files[0], "--model", files[2])).time_h
    assert list(times) == pytest.approx(list(clock(table, model=trained).time_h), rel=1e-4)
    for bad, message in ((files[0], "not a circakit model"), (tmp_path / "x", "cannot be read")):
        with pytest.raises(InputError, match=message):
            clock(table, model=bad)


def test_a_stored_model_of_format_1_opens_and_tells_the_time():
    table, sheet = people(3, 2)
    told = circakit.clock(table, model=STORED)
    assert circular_distance(told.time_h, sheet.time_h).mean() < 1.5
    assert told.iloc[1, 1:].tolist() == pytest.approx(["ok", 2.7512, 1.1493, 4.3530, 10], abs=1e-3)


def test_too_few_samples_or_times_are_refused():
    table, sheet = people(4, 1)
    with pytest.raises(InputError, match="there are 8 at 2"):
        train(table, sheet[sheet.time_h < 5])
