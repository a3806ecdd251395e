"""Clocks trained on a user's own samples."""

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
    covered = (sheet.time_h - stamps.low_h) % 24 <= (stamps.high_h - stamps.low_h) % 24
    assert 0.83 < covered.mean() < 0.97
    assert (stamps.status == "ok").mean() > 0.9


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
    assert stamps.iloc[1, 1:].tolist() == pytest.approx(
        ["ok", 2.7512, 1.1493, 4.3530, 10], abs=1e-3
    )


def test_too_few_samples_or_times_are_refused():
    table, sheet = people(4, 1)
    with pytest.raises(InputError, match="there are 8 at 2"):
        train(table, sheet[sheet.time_h < 5])
