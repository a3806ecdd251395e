"""What is not circadian is not called so, and what is circadian keeps its power."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from circakit import InputError, detect
from circakit.research.benchmarks.rhythms.nulls import null_table
from circakit.research.signals import impostors
from circakit.research.signals.sets import signal_sampler
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.model.nuisance import nuisance_models
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.model.scan import blocks_by_weights, residual_sums, scan, wave_terms
from circakit.stats.circular import circular_distance
from circakit.stats.correlation import Correlation
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import LinearModel
from made_up import time_course

ONE_DAY, TWO_DAYS = np.arange(0, 24, 4.0).repeat(3), np.arange(18, 66, 2.0)
DETECTOR = RhythmDetector.load()


@pytest.mark.parametrize("share", [0, 0.5])
def test_the_scan_equals_dense_least_squares(share):
    rng, count = np.random.default_rng(0), len(TWO_DAYS)
    values = rng.normal(size=(41, count))
    values[40, [3, 9]] = np.nan
    correlation = Correlation(TWO_DAYS, np.zeros(count, int), share, 3) if share else None
    model = replace(LinearModel.from_values(values, np.ones((1, count))), correlation=correlation)
    nuisance = nuisance_models(TWO_DAYS, CIRCADIAN)
    terms, kinds = nuisance
    noise = share * np.exp(-abs(TWO_DAYS - TWO_DAYS[:, None]) / 3) + (1 - share) * np.eye(count)
    waves = wave_terms(TWO_DAYS, np.array([24.0, 21.0]))
    blocks = list(blocks_by_weights(model, len(waves), len(terms)))
    assert [block.shape for block in blocks] == [(1, 40), (1, 1)]
    for rows in blocks:
        row = values[rows[0, 0]]
        seen = ~np.isnan(row)
        for kind, tests in zip(kinds, scan(model, rows, waves, nuisance), strict=True):
            covariance = noise + (terms[kind.terms].T * kind.variances) @ terms[kind.terms]
            design = cosine_design(TWO_DAYS, 21, intercept=True).T[seen]
            fit = sm.GLS(row[seen], design, covariance[np.ix_(seen, seen)]).fit()
            log_p = tests.likelihood_and_p(0, fit.df_resid / 2)[1][0, 1, 0]
            assert np.exp(log_p) == pytest.approx(fit.f_test(np.eye(3)[1:]).pvalue, rel=1e-3)


@pytest.mark.parametrize("share", [0, 0.5])
def test_rows_that_share_weights_get_the_sums_that_they_get_alone(share):
    rng, count = np.random.default_rng(0), len(TWO_DAYS)
    patterns = rng.uniform(0.5, 2, (4, count))
    weights = rng.permutation(patterns.repeat([400, 97, 31, 2], axis=0))
    model = LinearModel.from_values(rng.normal(size=weights.shape), np.ones((1, count)), weights)
    if share:
        model = replace(model, correlation=Correlation(TWO_DAYS, np.zeros(count, int), share, 3))
    alone = model.fit(model.fixed[:0])
    np.testing.assert_allclose(residual_sums(model)[:, 0], [alone.rss, alone.log_det], rtol=1e-7)


@pytest.mark.parametrize("times", [ONE_DAY, TWO_DAYS], ids=["one day", "two days"])
def test_no_kind_of_null_is_called(times):
    table = null_table(times, DETECTOR, 1600, np.random.default_rng(0))
    if times is ONE_DAY:  # Within one cycle, noise with a memory is a waveform.
        table = table[table.null != "AR(1)"]
    shapes = table.null.str.contains("wave|step|trend")
    assert shapes.sum() == (12 if times is TWO_DAYS else 6)
    assert table[shapes]["below_0.05"].max() <= 0.1
    assert table[~shapes]["below_0.05"].between(0.02, 0.07).all()
    assert table[~shapes]["below_0.001"].max() < 0.004


def test_a_lone_long_row_shows_its_own_correlation():
    rng, times = np.random.default_rng(0), np.arange(0, 96, 0.5)
    rows = impostors.autocorrelated_noise(times, 14, rng)
    p = np.array([DETECTOR(row[None], times, CIRCADIAN).p_value[0] for row in rows])
    assert (p < 0.05).sum() <= 2


@pytest.mark.parametrize("design", ["24_4", "48_8"])
def test_the_score_keeps_the_networks_auc_on_spiky_and_skewed_waves(design):
    signals = signal_sampler("form", design, 0, "test")(3000)
    score = DETECTOR(signals.values, signals.times, CIRCADIAN).score
    odds = DETECTOR.estimator.estimate(signals.values, signals.times, CIRCADIAN)[0]
    assert roc_auc_score(signals.periodic, score) > roc_auc_score(signals.periodic, odds) - 0.01


def test_skewed_rhythms_are_not_taken_for_shared_noise():
    table = time_course(ONE_DAY, 500, 500, noise=0.4)
    table.iloc[:500] += 0.5 * np.cos(2 * np.pi * ONE_DAY / 12)
    assert (detect(table, scale="as-is").q_value[:500] < 0.05).mean() > 0.99


def test_a_table_that_runs_free_keeps_its_rhythms():
    result = detect(time_course(TWO_DAYS, 600, 600, period=20.5, noise=0.5), scale="as-is")
    assert (result.q_value[:600] < 0.05).mean() > 0.98


@pytest.mark.parametrize(
    ("period", "note"),
    [(8, "below_range"), (12, "below_range"), (17, "below_range"), (32, "above_range")],
)
def test_a_rhythm_beyond_the_range_is_noted_with_its_own_period(period, note):
    result = detect(time_course(TWO_DAYS, 40, period=period, noise=0.1))
    assert (result.period_note == note).mean() > 0.9
    assert result.period_h.median() == pytest.approx(period, rel=0.02)
    assert (result.q_value > 0.05).all()


@pytest.mark.parametrize("period", [20, 24, 28])
def test_a_rhythm_in_the_range_is_not_noted_even_beside_a_larger_one(period):
    table = time_course(TWO_DAYS, 40, period=period)
    table += (period == 24) * 2 * np.cos(2 * np.pi * TWO_DAYS / 12)
    result = detect(table, scale="as-is")
    assert result.period_note.count() <= 1
    assert (result.q_value < 0.01).mean() > 0.95


@pytest.mark.parametrize("times", [ONE_DAY, TWO_DAYS], ids=["one day", "two days"])
@pytest.mark.parametrize("period", [(20, 24), (22, 24), (20, 30), (8, 28), (12, 36)])
def test_the_period_range_does_not_move_the_peak(times, period):
    table = pd.concat([time_course(times, 3, peak=peak) for peak in (1, 10, 17)], ignore_index=True)
    moved = circular_distance(detect(table, period=period).peak_h, detect(table).peak_h)
    assert moved.max() < 0.2


def test_a_long_series_with_gaps():
    table = time_course(np.arange(4000) / 20, 3, 3, period=23.3, noise=2)
    sheet = pd.DataFrame({"sample": table.columns, "time_h": np.arange(4000) / 20})
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.1)
    result = detect(table, sheet, scale="as-is")
    assert list(result.q_value < 0.01) == [True] * 3 + [False] * 3
    assert list(result.period_h[:3]) == pytest.approx([23.3] * 3, abs=0.25)  # The SE is 0.07.


def test_a_year_of_samples_keeps_its_amplitude_and_peak():
    result = detect(time_course(np.arange(0, 9000, 5), 2), scale="as-is")
    for row in result[["period_h", "amplitude", "peak_h"]].to_numpy():
        assert row == pytest.approx([24, 1, 7], abs=0.2)


@pytest.mark.parametrize(
    ("times", "message"),
    [(np.arange(20_001) / 100, "limit of 20,000"), (np.arange(0, 13_000, 10), "limit of 500")],
)
def test_a_series_past_the_limits_is_refused(times, message):
    table = time_course(times, 1)
    with pytest.raises(InputError, match=message):
        detect(table, pd.DataFrame({"sample": table.columns, "time_h": times}), scale="as-is")
