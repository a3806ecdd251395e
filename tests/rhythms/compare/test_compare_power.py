from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from circakit import comparison
from circakit.research.benchmarks.rhythms.planted_changes import control_counts, planted_trials
from circakit.research.benchmarks.rhythms.voom import compare_rhythms
from circakit.rhythms.compare.analysis import compare_study
from circakit.rhythms.model.settings import ModelSettings
from circakit.rhythms.options import PrepareOptions
from circakit.stats.multiple_testing import q_values
from circakit.stats.weighting import MOST_HYPOTHESIS_WEIGHT, hypothesis_weights, weighted_q_values
from made_up import time_course


def test_the_rival_gives_the_p_values_of_limma():
    table = pd.read_csv(Path(__file__).parents[2] / "research/limma/voom.tsv", sep="\t")
    ours = compare_rhythms(
        table.iloc[:, 2:].to_numpy(), np.arange(0, 48, 4) % 24, np.arange(12) >= 6
    )
    # limma's F tests take the correlation of the coefficients from the unweighted design.
    for name in ("p_of_rhythm", "p_value"):
        ratio = np.log(ours[name]) / np.log(table[name])
        assert np.median(np.abs(ratio - 1)) < 0.02
        assert np.corrcoef(np.log(ours[name]), np.log(table[name]))[0, 1] > 0.99


def test_planted_changes_are_found_more_often_than_by_the_rival(public_data):
    outcomes = planted_trials(control_counts("yang2016", 4), 8, np.random.default_rng(0))
    by_method = outcomes.groupby("method").mean()
    ours, rival = by_method.loc["circakit"], by_method.loc["voom"]
    assert ours.true_calls_at_realised_rate > 1.2 * rival.true_calls_at_realised_rate
    assert ours.false_discovery_rate < 0.07
    assert ours.planted_called_same < 0.1
    assert ours["weighted_below_0.05"] < 0.07


def test_the_weights_do_not_favour_nulls_that_are_small_by_chance():
    times, rng = np.arange(0, 24, 4), np.random.default_rng(0)
    amplitudes, noise = rng.exponential(0.5, (2, 12_000, 1))
    conditions = []
    for prefix, hours in (("a_", times), ("b_", times.repeat(2))):
        table = time_course(hours, 0, 12_000, noise=1, seed=rng) * (0.1 + noise) - 8 * noise
        conditions.append((table + amplitudes * np.cos(hours * np.pi / 12)).add_prefix(prefix))
    analysis = comparison(pd.concat(conditions, axis=1), scale="as-is")
    small = analysis.results.p_value < 0.05
    assert analysis.weights.max() > 3
    assert np.average(small, weights=analysis.weights) == pytest.approx(small.mean(), abs=0.012)


def test_weights_gain_power_at_the_same_rate_whatever_the_order_of_the_rows():
    rng = np.random.default_rng(0)
    covariate = rng.normal(size=(1, 20_000))
    real = (covariate[0] > 1.3) & (rng.random(20_000) < 0.5)
    p = np.where(real, rng.beta(0.2, 1, 20_000), rng.random(20_000))
    weights = hypothesis_weights(p, covariate)
    called = weighted_q_values(p, weights) < 0.05
    assert (called & real).sum() > 1.3 * ((q_values(p) < 0.05) & real).sum()
    assert (~real)[called].mean() < 0.06
    assert hypothesis_weights(p[::-1], covariate[:, ::-1])[::-1] == pytest.approx(weights, rel=1e-6)


def test_a_high_covariate_never_costs_a_row_weight():
    rng = np.random.default_rng(0)
    covariate = rng.normal(size=4000)
    p_values = rng.random(4000) ** np.where(covariate < -1, 4, 1)
    weights = hypothesis_weights(p_values, covariate[None])
    assert weights[covariate > 1].mean() >= 0.99 * weights[covariate < -1].mean()


def p_values_and_covariates(rows, seed=0):
    """Draw p-values with effects where the first of two covariates, which has ties, is high."""
    rng = np.random.default_rng(seed)
    covariates = rng.normal(size=(2, rows)).round(1)
    real = (covariates[0] > 1) & (rng.random(rows) < 0.5)
    return np.where(real, rng.beta(0.2, 1, rows), rng.random(rows)), covariates


@pytest.mark.parametrize("rows", [1, 2, 12, 199, 2000])
def test_the_weights_ignore_order_and_barely_move_with_one_more_row(rows):
    p_values, covariates = p_values_and_covariates(rows + 1)
    weights = hypothesis_weights(p_values, covariates)
    order = np.random.default_rng(1).permutation(rows + 1)
    shuffled = hypothesis_weights(p_values[order], covariates[:, order])
    assert shuffled == pytest.approx(weights[order], rel=1e-6)
    assert weights.mean() == pytest.approx(1)
    without_last = hypothesis_weights(p_values[:-1], covariates[:, :-1])
    assert without_last == pytest.approx(weights[:-1], rel=0.1)


@pytest.mark.parametrize("rows", [12, 200, 2000])
def test_a_small_p_value_does_not_raise_its_own_weight(rows):
    p_values, covariates = p_values_and_covariates(rows)
    for row in np.argsort(covariates.sum(axis=0))[[0, rows // 2, -1]]:
        weights = []
        for p_values[row] in (0.5, 1e-10):
            weights.append(hypothesis_weights(p_values, covariates)[row])
        assert weights[1] < 1.02 * weights[0]


def test_a_row_with_an_extreme_covariate_does_not_take_all_the_weight():
    rng = np.random.default_rng(0)
    covariates = rng.normal(size=(2, 5000))
    covariates[:, :5] = 12
    p_values = rng.random(5000)
    p_values[:5] = 1e-8
    assert 10 < hypothesis_weights(p_values, covariates).max() < MOST_HYPOTHESIS_WEIGHT


def test_the_weights_can_be_turned_off():
    times = np.arange(0, 24, 4).repeat(2)
    table = time_course(times, 30, 100).add_prefix("a_")
    table = table.join(time_course(times, 20, 110, seed=1).add_prefix("b_"))
    weighted = comparison(table, scale="as-is")
    settings = ModelSettings(hypothesis_weights=False)
    plain = compare_study(weighted.study, 24.0, PrepareOptions(scale="as-is"), settings=settings)
    assert weighted.weights.max() > 2
    assert (plain.weights == 1).all()
    assert list(plain.results.q_value) == pytest.approx(q_values(plain.results.p_value.to_numpy()))
