"""`detect --untimed`: rhythms in samples that have no times."""

import numpy as np
import pandas as pd
import pytest

import circakit
from circakit import InputError, detect, detection
from circakit.stats.circular import circular_difference, circular_distance
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress
from command_line import run, table_of
from made_up import clock_table

N_CLOCK, N_RHYTHMIC, N_FLAT = 16, 60, 540


def cohort(times, seed=0, shared=0.0, clock_strength=1.0):
    """Make clock genes, rows that peak at 7 h, and flat rows. All share three factors of noise."""
    rng = np.random.default_rng(seed)
    daily_mean = clock_table(range(24)).to_numpy().mean(axis=1, keepdims=True)
    clock = clock_table(times)
    others = np.full((N_RHYTHMIC + N_FLAT, len(times)), 8.0)
    others[:N_RHYTHMIC] += 0.6 * np.cos(2 * np.pi * (times - 7) / 24)
    values = np.vstack([daily_mean + clock_strength * (clock.to_numpy() - daily_mean), others])
    values += rng.normal(0, 0.25, values.shape)
    # Two of the factors move the clock genes as the time of day does.
    loadings = rng.normal(size=(len(values), 3))
    loadings[:N_CLOCK, :2] = clock_table([2, 8]).to_numpy() - daily_mean
    values += shared * loadings @ rng.normal(size=(3, len(times)))
    names = [*clock.index, *(f"g{row}" for row in range(len(others)))]
    return pd.DataFrame(values, names, [f"person{number}" for number in range(len(times))])


def any_times(count, seed=0):
    return np.random.default_rng(seed).uniform(0, 24, count)


TIMES = any_times(60)
TABLE = cohort(TIMES)


def test_rhythms_are_found_with_their_peaks_and_the_clock_genes_are_not_tested():
    found = detection(TABLE, untimed=True)
    clock_genes, rhythmic, flat = (
        found.results.iloc[rows] for rows in np.split(np.arange(len(TABLE)), [16, 76])
    )
    assert set(clock_genes.status) == {"used_for_timing"}
    assert clock_genes.p_value.isna().all()
    assert (rhythmic.q_value < 0.05).all()
    assert (flat.q_value < 0.05).sum() <= 6
    assert abs(circular_difference(rhythmic.peak_h, 7).mean()) < 1.5
    assert (
        (7 - rhythmic.peak_low_h) % 24 < (rhythmic.peak_high_h - rhythmic.peak_low_h) % 24
    ).all()
    assert set(rhythmic.period_h.round(6)) == {24}
    pd.testing.assert_frame_equal(found.stamps, circakit.clock(TABLE, cohort=True))
    assert "inferred from the clock genes" in found.summary()


def test_noise_that_leaks_into_the_times_is_not_called_as_it_is_by_a_cosinor():
    false_calls = {"untimed": 0, "cosinor": 0}
    true_calls = 0
    for seed in range(4):
        table = cohort(any_times(200, seed), seed, shared=0.3)
        found = detection(table, untimed=True)
        called = found.results.q_value.to_numpy()[N_CLOCK:] < 0.05
        phases = cosine_design(found.stamps.time_h.to_numpy(), 24)
        usual = q_values(regress(table.to_numpy()[N_CLOCK:], phases).p_value) < 0.05
        true_calls += called[:N_RHYTHMIC].sum()
        false_calls["untimed"] += called[N_RHYTHMIC:].sum()
        false_calls["cosinor"] += usual[N_RHYTHMIC:].sum()
    assert true_calls > 0.9 * 4 * N_RHYTHMIC
    assert false_calls["untimed"] < 0.1 * true_calls
    assert false_calls["cosinor"] > 0.5 * true_calls


def test_the_order_of_samples_and_rows_changes_nothing():
    expected = detect(TABLE, untimed=True).set_index("id").p_value
    reversed_ = detect(TABLE.iloc[::-1, ::-1], untimed=True).set_index("id").p_value
    pd.testing.assert_series_equal(reversed_[::-1], expected, rtol=1e-4)


def test_hours_through_midnight():
    times = 17 + np.random.default_rng(0).uniform(0, 15, 80)
    found = detection(cohort(times), untimed=True, hours=(17, 8))
    assert circular_distance(found.stamps.time_h, times).mean() < 1.3
    assert np.ptp(found.study.times) < 20
    assert circular_distance(found.results.peak_h[16:76], 7).mean() < 1.5


def test_each_condition_is_its_own_cohort_and_covariates_are_fitted():
    other = cohort(TIMES, seed=1).add(np.random.default_rng(0).normal(0, 1, len(TABLE)), axis=0)
    table = pd.concat([TABLE, other.add_prefix("b")], axis=1)
    sheet = pd.DataFrame(
        {"sample": table.columns, "condition": ["a"] * 60 + ["b"] * 60, "sex": ["f", "m"] * 60}
    )
    found = detection(table, sheet, untimed=True)
    assert found.covariates == ("sex",)
    assert found.rhythmic[:, 16:76].all()
    assert circular_distance(found.stamps.time_h, np.tile(TIMES, 2)).mean() < 1.3


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (cohort(np.random.default_rng(0).normal(9, 1, 60)), "one time of day"),
        (cohort(TIMES, clock_strength=0), "cannot tell these samples' times"),
        (TABLE.iloc[:, :8], "12 samples or more"),
        (TABLE.iloc[12:], "clock genes"),
        (TABLE.rename(str.upper), 'species="human"'),
    ],
)
def test_a_cohort_that_cannot_be_timed_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        detect(table, untimed=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"species": "human"}, "needs untimed=True"),
        ({"hours": (8, 20)}, "needs untimed=True"),
        ({"untimed": True, "method": "jtk"}, "cannot allow for inferred times"),
        ({"untimed": True, "period": (10, 14)}, "no period but 24 h"),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        detect(TABLE, **options)


def test_the_command_reads_human_counts_and_writes_a_report(tmp_path):
    (2**TABLE * 5).round().rename(str.upper).to_csv(tmp_path / "counts.csv")
    report = tmp_path / "report.html"
    arguments = ("--untimed", "--species", "human", "--hours", "0", "24", "--report", report)
    results = table_of(run("detect", tmp_path / "counts.csv", *arguments))
    assert (results.q_value[16:76] < 0.05).all()
    assert "inferred from the clock genes" in report.read_text(encoding="utf-8")
