"""The check of each sample against its stated time."""

import logging
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from circakit import comparison, detection, example
from circakit.research.benchmarks.rhythms.swaps import swap_trials, swapped_pairs
from circakit.research.datasets.load import load
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.qc.sample_times import (
    FITS_ANOTHER_TIME,
    FITS_NO_TIME,
    FITS_STATED_TIME,
    NOT_CHECKED,
    check_samples,
)
from circakit.rhythms.qc.table import suspects_verdict
from circakit.stats.circular import circular_distance
from made_up import time_course

DESIGNS = {
    "one day": np.arange(0, 24, 4).repeat(3),
    "duplicates": np.arange(0, 24, 4).repeat(2),
    "two days": np.arange(0, 48, 2),
    "sparse": np.arange(0, 48, 4),
}


def simulate_levels(times, seed, rows=1000, rhythmic=0.2, gaps=0.0, period=24):
    """Simulate log levels, (rows, samples), in animals that each run a little early or late."""
    rng = np.random.default_rng(seed)
    amplitude = rng.uniform(0.3, 1.5, (rows, 1)) * (rng.random((rows, 1)) < rhythmic)
    hours = times + rng.normal(0, 0.4, len(times)) - rng.uniform(0, 24, (rows, 1))
    values = amplitude * np.cos(hours * 2 * np.pi / period) + rng.normal(8, 0.3, hours.shape)
    return np.where(rng.random(values.shape) < gaps, np.nan, values)


def named_samples(values, times):
    """Return the status of each sample that the check names, by its column."""
    status = check_samples(values, times, CIRCADIAN).status
    columns = np.flatnonzero(np.isin(status, [FITS_ANOTHER_TIME, FITS_NO_TIME]))
    return {int(column): status[column] for column in columns}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    "options", [{}, {"rhythmic": 0}, {"rows": 20, "rhythmic": 1}, {"gaps": 0.1}]
)
def test_clean_studies_have_no_sample_named(design, options):
    times = DESIGNS[design]
    assert not any(
        named_samples(simulate_levels(times, seed, **options), times) for seed in range(20)
    )


@pytest.mark.parametrize("times", [np.arange(0, 25, 3), np.arange(0, 24, 6).repeat(2)])
@pytest.mark.parametrize("options", [{"rows": 12, "rhythmic": 1}, {"rows": 400, "gaps": 0.15}])
def test_the_smallest_clean_studies_seldom_have_a_sample_named(times, options):
    assert (
        sum(
            bool(named_samples(simulate_levels(times, seed, **options), times))
            for seed in range(100)
        )
        <= 3
    )


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("gap", [8, 12])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_swap_is_named(design, gap, gaps):
    times = DESIGNS[design]
    pair = [np.searchsorted(times, 4), np.searchsorted(times, 4 + gap)]
    for seed in range(5):
        values = simulate_levels(times, seed, gaps=gaps)
        values[:, pair] = values[:, pair[::-1]]
        assert named_samples(values, times) == dict.fromkeys(pair, FITS_ANOTHER_TIME)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("fault", ["noisy", "shuffled", "no rhythm"])
def test_a_sample_that_fits_no_time_is_named(design, fault):
    times = DESIGNS[design]
    rng = np.random.default_rng(0)
    means = rng.normal(0, 2, (1000, 1))
    values = simulate_levels(times, 0) + means
    values[:, 5] = {
        "noisy": values[:, 5] + rng.normal(0, 1.5, 1000),
        "shuffled": rng.permutation(values[:, 5]),
        "no rhythm": rng.normal(8 + means[:, 0], 0.3),
    }[fault]
    assert named_samples(values, times) == {5: FITS_NO_TIME}


@pytest.mark.parametrize("replicates", [1, 2, 3, 4])
@pytest.mark.parametrize("gap", [8, 12])
def test_two_whole_time_points_swapped(replicates, gap):
    times = np.arange(0, 24, 4 if replicates > 1 else 3).repeat(replicates)
    first = times == times[replicates]
    second = times == times[np.searchsorted(times, 3 + gap)]
    values = simulate_levels(times, 0)
    values[:, first], values[:, second] = values[:, second], values[:, first]
    # Of six times, swapping 4 with 12 gives the mirror image of swapping 0 with 16.
    mirrored = np.isin(times, [0, 16]) & (replicates > 1 and gap == 8)
    expected = np.flatnonzero(first | second | mirrored)
    assert named_samples(values, times) == dict.fromkeys(expected, FITS_ANOTHER_TIME)


def swap_two_pairs(values, times, seed):
    """Swap, in place, two samples 12 h apart and two 4 h apart. Return the pairs of columns."""
    pairs = swapped_pairs(times, [12, 4], np.random.default_rng(seed))
    values[:, pairs] = values[:, pairs[:, ::-1]]
    return pairs


@pytest.mark.parametrize("design", ["one day", "two days"])
def test_a_near_swap_does_not_hide_a_far_one(design):
    times = DESIGNS[design]
    for seed in range(10):
        values = simulate_levels(times, seed)
        far, near = swap_two_pairs(values, times, seed)
        assert set(far) <= set(named_samples(values, times)) <= {*far, *near}


def test_a_sample_whose_best_time_is_far_is_never_ok():
    times = DESIGNS["one day"]
    n_unchecked = 0
    for seed in range(10):
        values = simulate_levels(
            times + np.random.default_rng(seed).normal(0, 2.5, len(times)), seed
        )
        swap_two_pairs(values, times, seed)
        status, best, *_ = check_samples(values, times, CIRCADIAN)
        assert FITS_STATED_TIME not in status[circular_distance(best, times) > 6]
        n_unchecked += (status[circular_distance(best, times) > 6] == NOT_CHECKED).sum()
    assert n_unchecked > 0


@pytest.mark.parametrize("groups", [2, 3, 6])
def test_subjects_or_batches_with_their_own_levels(groups):
    times = np.arange(0, 24, 4).repeat(6)
    group = np.arange(36) % groups
    for seed in range(5):
        group_levels = np.random.default_rng(seed + 100).normal(0, 0.6, (1000, groups))
        values = simulate_levels(times, seed) + group_levels[:, group]
        assert set(check_samples(values, times, CIRCADIAN).status) == {FITS_STATED_TIME}
        values[:, [0, 19]] = values[:, [19, 0]]
        assert named_samples(values, times) == {0: FITS_ANOTHER_TIME, 19: FITS_ANOTHER_TIME}


@pytest.mark.parametrize(
    ("times", "options"),
    [
        (DESIGNS["one day"], {"rhythmic": 0, "rows": 10_000}),
        (DESIGNS["one day"], {"rhythmic": 1, "rows": 4}),
        (np.arange(0, 24, 4), {}),
        (np.arange(0, 24, 3), {}),
    ],
)
def test_few_rhythms_or_few_samples_clear_nothing(times, options):
    assert set(check_samples(simulate_levels(times, 0, **options), times, CIRCADIAN).status) == {
        NOT_CHECKED
    }


def test_a_sample_that_is_nearly_all_gaps_is_not_named():
    times = DESIGNS["two days"]
    values = simulate_levels(times, 0)
    values[3:, 5] = np.nan
    assert named_samples(values, times) == {}


def test_a_long_recording_takes_memory_in_proportion():
    times = np.arange(5000) / 20
    values = simulate_levels(times, 0, rows=30, rhythmic=1)
    values[:, [100, 340]] = values[:, [340, 100]]
    tracemalloc.start()
    verdicts = named_samples(values, times)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert verdicts == {100: FITS_ANOTHER_TIME, 340: FITS_ANOTHER_TIME}
    assert peak_bytes < 25 * values.nbytes


@pytest.mark.parametrize("period", [21, 22, 26.5])
def test_a_free_running_study(period):
    times = np.arange(0, 96, 4).repeat(2)
    values = simulate_levels(times, 0, period=period)
    assert named_samples(values, times) == {}
    values[:, [4, 10]] = values[:, [10, 4]]
    assert named_samples(values, times) == {4: FITS_ANOTHER_TIME, 10: FITS_ANOTHER_TIME}


@pytest.mark.parametrize("analyse", [detection, comparison])
def test_both_commands_name_the_samples(analyse, caplog):
    table, _ = example()
    analyse(table)
    assert "Check" not in caplog.text
    swap = {"treated_ZT4_1": "treated_ZT16_2", "treated_ZT16_2": "treated_ZT4_1"}
    checks = analyse(table.rename(columns=swap)).checks
    assert set(checks["sample"][checks.status != "ok"]) == set(swap)
    assert dict(checks[checks.status != "ok"][["sample", "swapped_with"]].to_numpy()) == swap
    assert caplog.text.count("Check") == 1
    assert "they look swapped" in caplog.text
    assert all(repr(name) in caplog.text for name in swap)


def test_the_summary_counts_both_samples_of_a_swap():
    swap = {"treated_ZT4_1": "treated_ZT16_2", "treated_ZT16_2": "treated_ZT4_1"}
    assert "Suspect: 2," in detection(example()[0].rename(columns=swap)).summary()


def test_one_wrong_label_is_not_called_a_swap(caplog):
    detection(example()[0].rename(columns={"treated_ZT16_2": "treated_ZT4_9"}))
    assert "'treated_ZT4_9': it is labelled 4 h, but fits 16 h far better" in caplog.text
    assert "swapped" not in caplog.text


@pytest.mark.parametrize("design", ["one day", "duplicates", "two days"])
def test_a_swap_four_hours_apart_is_paired(design):
    times = DESIGNS[design]
    for seed in range(10):
        values = simulate_levels(times, seed)
        (pair,) = swapped_pairs(times, [4], np.random.default_rng(seed))
        values[:, pair] = values[:, pair[::-1]]
        assert named_samples(values, times) == dict.fromkeys(pair, FITS_ANOTHER_TIME)
        assert list(check_samples(values, times, CIRCADIAN).partner[pair]) == list(pair[::-1])


@pytest.mark.parametrize("design", ["one day", "two days"])
@pytest.mark.parametrize("error_h", [8, 12])
def test_one_wrong_label_takes_no_sound_sample_with_it(design, error_h):
    times = DESIGNS[design]
    for seed in range(10):
        true_times = times + error_h * (np.arange(len(times)) == seed)
        assert named_samples(simulate_levels(true_times, seed), times) == {seed: FITS_ANOTHER_TIME}


def test_a_swap_of_the_size_said_to_be_visible_is_usually_named():
    times = np.arange(24.0)
    gaps, named = [], []
    for seed in range(30):
        rng = np.random.default_rng(seed + 100)
        values = simulate_levels(times + rng.normal(0, 1.5, 24), seed)
        visible_h = check_samples(values, times, CIRCADIAN).visible_swap_h
        if np.isnan(visible_h).all():  # No swap is said to be visible.
            continue
        gaps.append(np.ceil(np.nanmedian(visible_h)))
        (pair,) = swapped_pairs(times, gaps[-1:], rng)
        values[:, pair] = values[:, pair[::-1]]
        named.append(set(pair) <= set(named_samples(values, times)))
    assert len(gaps) >= 25
    assert 4 <= np.median(gaps) <= 6
    assert np.mean(named) >= 0.7


@pytest.mark.parametrize(
    ("swap_h", "error_h", "expected"),
    [
        (
            3.2,
            5.5,
            "4 h or more apart would probably have shown, and so would one label wrong by 6",
        ),
        (7.0, np.nan, "7 h or more apart would probably have shown, but one wrong label could be"),
        (np.nan, np.nan, "the samples scatter so widely that a wrong label could be missed"),
    ],
)
def test_no_suspect_says_what_the_least_clear_condition_would_show(swap_h, error_h, expected):
    columns = {"visible_swap_h": [3, swap_h], "visible_error_h": [3.5, error_h]}
    checks = pd.DataFrame({"condition": ["WT", "KO"], "status": "ok", **columns})
    assert expected in suspects_verdict(checks)


@pytest.mark.parametrize(
    ("times", "rows"), [(DESIGNS["one day"], 5000), (np.arange(0, 48, 4).repeat(5), 400)]
)
@pytest.mark.parametrize("kind", ["levels", "gaps", "sparse counts"])
def test_the_order_of_rows_and_samples_changes_nothing(times, rows, kind):
    rng = np.random.default_rng(0)
    values = simulate_levels(times, 0, rows=rows, gaps=0.1 * (kind == "gaps"))
    if kind == "sparse counts":
        values = np.log1p(rng.poisson(np.exp(values - rng.uniform(4, 12, (rows, 1)))))
        values = values[np.ptp(values, axis=1) > 0]
    values[:, [0, 10]] = values[:, [10, 0]]
    order = rng.permutation(len(times))
    first = check_samples(values, times, CIRCADIAN)
    second = check_samples(rng.permutation(values)[:, order], times[order], CIRCADIAN)
    assert list(second.status) == list(first.status[order])
    assert order[second.partner[order == 0]] == first.partner[0] == 10
    np.testing.assert_allclose(second.best_time_h, first.best_time_h[order], atol=1e-6)


def test_thousands_of_samples_at_six_times():
    times = np.arange(0, 24, 4).repeat(500)
    values = simulate_levels(times, 0, rows=100, rhythmic=1)
    values[:, [7, 507]] = values[:, [507, 7]]
    tracemalloc.start()
    partner = check_samples(values, times, CIRCADIAN).partner
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert {sample: partner[sample] for sample in np.flatnonzero(partner >= 0)} == {7: 507, 507: 7}
    assert peak_bytes < 25 * values.nbytes


@pytest.mark.parametrize("analyse", [detection, comparison])
def test_labels_that_cannot_be_checked_are_in_the_summary_and_not_in_the_log(analyse, caplog):
    caplog.set_level(logging.INFO, logger="circakit")
    times = DESIGNS["one day"]
    rhythmic = time_course(times, 0, 300) + simulate_levels(times, 0, rows=300) - 8
    flat = time_course(times, 0, 300, seed=1)
    analysis = analyse(rhythmic.add_prefix("WT_").join(flat.add_prefix("KO_")))
    assert set(analysis.checks.status[analysis.checks.condition == "KO"]) == {NOT_CHECKED}
    assert "18 of 36 samples could be checked" in analysis.summary()
    assert "check" not in " ".join(caplog.messages).lower()


def test_the_summary_says_when_no_label_can_be_checked(caplog):
    caplog.set_level(logging.INFO, logger="circakit")
    summary = detection(time_course(np.arange(0, 24, 4))).summary()
    assert "too few samples or rhythms to check" in summary
    assert "check" not in " ".join(caplog.messages).lower()


def test_deep_libraries_are_not_named_under_a_baseline(caplog):
    detection(example()[0], method="cosinor")
    assert "Check" not in caplog.text


def test_the_known_flaw_of_zhang2014_is_named(public_data):
    def flagged_times(tissue):
        checks = detection(load("zhang2014", tissue)[0].values, method="cosinor").checks
        return list(checks.time_h[checks.status != "ok"])

    assert (flagged_times("muscle"), flagged_times("liver")) == ([64], [])


def test_two_swaps_at_once_in_a_real_liver(public_data):
    (course,) = swap_trials(load("yang2016")[0], np.random.default_rng(0))
    assert course.found_12h_apart_beside_4h_in_6_by_3 >= 0.8
    assert course.with_a_sample_named == 0


@pytest.mark.parametrize(("rows", "noise"), [(30, 0.05), (30, 0.3), (300, 0.3)])
def test_rhythms_in_step_name_no_clean_sample_but_show_a_trough_among_peaks(rows, noise):
    times = DESIGNS["one day"]
    wave = np.cos((times - 4) * 2 * np.pi / 24)
    tables = [np.random.default_rng(seed).normal(wave, noise, (rows, 18)) for seed in range(10)]
    assert not any(named_samples(table, times) for table in tables)
    tables[0][:, 3] = tables[0][:, 12]
    assert named_samples(tables[0], times) == {3: FITS_NO_TIME}
