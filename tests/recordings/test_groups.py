"""Conditions against their references: phases, the loss of rhythm, and several plates."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import circakit
from circakit import InputError
from circakit.recordings.two_samples import fisher_exact
from made_up_traces import table, trace, treated


def test_an_earlier_first_peak_is_negative_whatever_the_periods():
    waves = {"WT": (24, 13), "short": (19, 11.5), "long": (28, 14)}
    names = [name for name in waves for _ in range(3)]
    traces = [trace(*waves[name], seed=seed) for seed, name in enumerate(names)]
    groups = circakit.periodicity(table(*traces, names=names)).groups
    assert list(groups.first_peak_change_h[1:]) == pytest.approx([-1.5, 1], abs=0.2)


def test_shifts_are_compared_with_the_vehicles_the_short_way_round():
    effects = {"vehicle": (2, 24), "delay": (5, 24), "slow": (2, 26), "far": (-11, 24)}
    names = [name for name in effects for _ in range(3)]
    traces = [treated(*effects[name], seed=seed) for seed, name in enumerate(names)]
    groups = circakit.periodicity(table(*traces, names=names), treatment=60).groups
    assert list(groups.phase_shift_change_h[1:]) == pytest.approx([3, 0, 11], abs=0.3)
    assert groups.phase_shift_p_value[1] < 0.001


def test_one_survivor_is_no_hit_and_the_loss_of_rhythm_is_tested():
    controls = [trace(seed=seed) for seed in range(6)]
    flat = [trace(amplitude=0, seed=seed) for seed in range(6, 13)]
    names = ["control"] * 6 + ["knock-down"] * 8
    result = circakit.periodicity(table(*controls, trace(28, amplitude=0.1), *flat, names=names))
    group = result.groups.iloc[1]
    assert group.rhythmic == 1
    assert np.isnan([group.p_value, group.first_peak_p_value, group.amplitude_p_value]).all()
    assert group.rhythmic_p_value == pytest.approx(stats.fisher_exact([[6, 0], [1, 7]]).pvalue)
    assert "1 of 8 rhythmic (unlike the reference" in result.summary()


@pytest.mark.parametrize("counts", [[[3, 0], [0, 3]], [[5, 11], [9, 2]], [[4, 0], [7, 0]]])
def test_fishers_test_is_scipys(counts):
    counts = np.array(counts)
    p_value = fisher_exact(counts[:, 0], counts.sum(axis=1))
    assert p_value == pytest.approx(stats.fisher_exact(counts).pvalue)


@pytest.fixture(scope="module")
def two_plates():
    """Make two plates that differ by 2 h, on each of which a drug adds 1 h."""
    periods = np.repeat([23, 24, 25, 26], 3)
    traces = table(*(trace(period, seed=seed) for seed, period in enumerate(periods)))
    conditions = np.repeat(["DMSO", "drug"] * 2, 3)
    plates = np.repeat(["one", "two"], 6)
    sheet = pd.DataFrame({"well": traces.columns[1:], "condition": conditions, "plate": plates})
    return traces, sheet


def test_each_plate_has_its_own_reference(two_plates):
    result = circakit.periodicity(*two_plates, within="plate")
    assert list(result.groups.plate) == ["one", "one", "two", "two"]
    changes = list(result.groups.period_change_h)
    assert changes == pytest.approx([np.nan, 1, np.nan, 1], abs=0.1, nan_ok=True)
    assert "the reference of their own plate" in result.made.methods


def test_a_plate_with_no_reference_is_refused(two_plates):
    traces, sheet = two_plates
    sheet = sheet.assign(condition=["DMSO"] * 3 + ["drug"] * 9)
    with pytest.raises(InputError, match="'two' has no trace of 'DMSO'"):
        circakit.periodicity(traces, sheet, within="plate")
