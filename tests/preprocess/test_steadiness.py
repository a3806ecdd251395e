"""Scaled values depend on the data alone: on no order, and on no threshold of size."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from circakit import InputError, Study, read_study
from circakit.preprocess.counts import value_of_one_count
from circakit.preprocess.mean_variance import log_odds_of_unlogged
from circakit.preprocess.scaling import scale_study
from circakit.research.datasets.load import load
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress

TIMES = np.arange(0, 24, 4.0).repeat(3)


def as_study(*conditions):
    """Make a study of one array for each condition, all sampled at TIMES."""
    names = np.repeat(["WT", "KO"][: len(conditions)], len(TIMES))
    samples = pd.DataFrame({"time_h": np.tile(TIMES, len(conditions)), "condition": names})
    features = pd.DataFrame(index=[f"gene{n}" for n in range(len(conditions[0]))])
    return Study(np.hstack(conditions), samples, features)


def draw_logs(rng, levels, rhythmic=0.3, peak=10, depth=0.3):
    """Draw log2 values. The first rows have rhythms, whose peaks cluster about `peak`."""
    rows = len(levels)
    amplitudes = rng.uniform(0.4, 1.2, (rows, 1)) * (np.arange(rows) < rhythmic * rows)[:, None]
    waves = amplitudes * np.cos(2 * np.pi * (TIMES - rng.normal(peak, 3, (rows, 1))) / 24)
    noise = rng.normal(0, 0.25, waves.shape)
    return levels[:, None] + waves + noise + rng.normal(0, depth, len(TIMES))


@pytest.mark.parametrize("rows", [15, 70, 1500])
@pytest.mark.parametrize("form", ["logs", "gaps", "counts", "FPKM"])
def test_no_order_of_rows_or_samples_changes_a_value(form, rows):
    rng = np.random.default_rng(0)
    levels = rng.normal(7, 2.5, rows)
    study = as_study(draw_logs(rng, levels), draw_logs(rng, levels, peak=2))
    counts = rng.poisson(2**study.values)
    values = {
        "logs": study.values,
        "gaps": np.where(rng.random(counts.shape) < 0.1, np.nan, study.values),
        "counts": counts,
        "FPKM": counts / rng.uniform(5, 50, (rows, 1)),
    }[form]
    expected = scale_study(replace(study, values=values), 24)
    assert (expected.size_factors != 1).all()

    by_row, by_sample = rng.permutation(rows), rng.permutation(values.shape[1])
    shuffled = Study(
        values[by_row][:, by_sample], study.samples.iloc[by_sample], study.features.iloc[by_row]
    )
    scaled = scale_study(shuffled, 24)
    np.testing.assert_allclose(scaled.values, expected.values[by_row][:, by_sample], atol=1e-9)
    assert scaled.description == expected.description


def test_no_order_changes_the_evidence_for_a_scale():
    rng = np.random.default_rng(0)
    values, conditions = 2 ** draw_logs(rng, rng.normal(2, 0.1, 4)), np.zeros(len(TIMES))
    order = rng.permutation(len(TIMES))
    shuffled = log_odds_of_unlogged(values[::-1, order], TIMES[order], conditions)
    assert shuffled == pytest.approx(log_odds_of_unlogged(values, TIMES, conditions))


@pytest.mark.parametrize("depth", [0.05, 0.1, 0.3])
def test_size_factors_fade_in_as_random_rows_are_added(depth):
    rng = np.random.default_rng(0)
    logs = rng.permutation(draw_logs(rng, rng.normal(8, 2, 110), depth=depth))
    factors = np.log2([scale_study(as_study(logs[:n]), 24).size_factors for n in range(9, 111)])
    assert not factors[0].any()
    assert factors[-1].any()
    assert np.diff(factors, axis=0).std(axis=1).max() < 0.25 / 5  # A fifth of the noise.


def test_the_value_of_one_count_fades_in_with_the_rows_that_have_zeros():
    values = np.random.default_rng(0).uniform(1, 9, (200, 12))
    estimates = []
    for row in range(25):
        values[row, :2] = 0, 0.3
        estimates.append(value_of_one_count(values))
    assert (estimates[0], estimates[-1]) == (0, 0.3)
    assert np.diff(estimates).max() < 0.03


def test_raw_counts_are_still_raw_once_their_low_rows_are_filtered_out():
    counts = np.random.default_rng(0).poisson(30, (200, 12)).astype(float)
    counts[:15, 0] = 0
    assert value_of_one_count(counts) == 1


@pytest.mark.parametrize("depth", [0, 0.4])
@pytest.mark.parametrize("seed", range(2))
def test_flat_rows_stay_flat_when_most_rows_peak_together_in_each_condition(seed, depth):
    rng = np.random.default_rng(seed)
    levels = rng.normal(8, 2, 1000)
    study = as_study(*(draw_logs(rng, levels, 0.8, peak, depth) for peak in (10, 20)))
    for flat_rows in np.hsplit(scale_study(study, 24).values[800:], 2):
        fit = regress(flat_rows, cosine_design(TIMES, 24))
        assert (fit.p_value < 0.05).mean() < 0.1
        assert np.hypot(*fit.coefficients.mean(axis=0)) < 0.05


def test_the_commonest_rhythm_of_a_real_panel_is_not_put_into_its_size_factors(public_data):
    (panel,) = load("hughes2009_panel")
    sheet = panel.samples.assign(sample=[f"s{n}" for n in range(len(panel.samples))])
    study = read_study(panel.values.set_axis(sheet["sample"], axis=1), sheet)
    assert np.abs(np.log2(scale_study(study, 24).size_factors)).max() < 0.1


def test_a_table_with_hardly_a_flat_row_is_asked_about():
    rng = np.random.default_rng(0)
    study = as_study(draw_logs(rng, rng.normal(8, 2, 500), rhythmic=0.98, depth=0))
    with pytest.raises(InputError, match=r"normalise=True.*normalise=False"):
        scale_study(study, 24)
    assert scale_study(study, 24, normalise=False).values is study.values
    assert (scale_study(study, 24, normalise=True).size_factors != 1).all()


@pytest.mark.parametrize("field", ["scale", "zeros"])
def test_a_study_with_an_unknown_scale_or_zeros_is_refused(field):
    study = replace(as_study(np.ones((3, len(TIMES)))), **{field: "typo"})
    with pytest.raises(InputError, match=f"unknown {field} 'typo'"):
        scale_study(study, 24)
