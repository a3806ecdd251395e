"""AFGC and the group LASSO, against statsmodels and against networks of known edges."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from statsmodels.api import OLS
from statsmodels.tsa.api import VAR

from circakit import InputError, network, simulate
from circakit.networks.afgc import granger_tests
from circakit.networks.granger import Autoregression
from circakit.networks.group_lasso import group_lasso, penalties
from circakit.networks.rises import rise_windows


def chain(frames=600):
    """Make four cells' changes, in which fluctuations pass from cell 0 to 1, and from 1 to 2."""
    changes = np.random.default_rng(0).normal(size=(frames, 4))
    changes[1:, 1] += 0.4 * changes[:-1, 0]
    changes[2:, 2] += 0.4 * changes[:-2, 1]
    return changes * [1, 10, 0.1, 1] + 3


def recording(hours=72):
    """Lay the `chain`'s fluctuations on a daily wave, with a frame every minute."""
    times = np.arange(hours * 60) / 60
    levels = (chain(len(times)) - 3).cumsum(axis=0) / [1, 10, 0.1, 1]
    traces = pd.DataFrame(
        levels - 300 * np.cos(2 * np.pi * times / 24)[:, None], columns=list("abcd")
    )
    return traces.assign(time_h=times)


def called(result):
    """Name the called pairs, as "ab" for an edge from a to b."""
    return list((result.source + result.target)[result.called])


def test_the_f_tests_equal_statsmodels():
    statistics, p_values = granger_tests(chain(), "afgc")
    var = VAR(chain()).fit(5)
    for source, target in permutations(range(4), 2):
        theirs = var.test_causality(target, source, kind="f")
        assert statistics[source, target] == pytest.approx(theirs.test_statistic, rel=1e-8)
        past = var.endog_lagged
        now = chain()[5:, target]
        nested = OLS(now, np.delete(past, np.s_[1 + source :: 4], axis=1)).fit()
        assert p_values[source, target] == pytest.approx(
            OLS(now, past).fit().compare_f_test(nested)[1], rel=1e-8
        )


def test_the_group_lasso_meets_its_optimality_conditions():
    model = Autoregression.fit(chain())
    model = replace(model, noise_variance=4 * model.noise_variance)
    solution = group_lasso(model)
    descent = (model.products - model.gram @ solution).reshape(4, 5, 4).transpose(0, 2, 1)
    groups = solution.reshape(4, 5, 4).transpose(0, 2, 1)
    penalty = penalties(model)
    norms = np.linalg.norm(groups, axis=2)
    active = norms > 0
    assert 0 < active.sum() < active.size
    direction = groups[active] / norms[active, None]
    assert descent[active] == pytest.approx(penalty[active, None] * direction, abs=1e-4)
    assert (np.linalg.norm(descent[~active], axis=1) <= penalty[~active]).all()


def test_the_windows_are_the_middle_five_hours_of_each_rise():
    wave = -np.cos(2 * np.pi * np.arange(72 * 60) / 60 / 24)
    hours = [(w.start / 60, (w.stop - 1) / 60) for w in rise_windows(wave[:, None], 1)]
    assert np.array(hours) == pytest.approx(
        np.array([3.5, 8.5]) + np.array([[0], [24], [48]]), abs=0.05
    )


@pytest.mark.parametrize("method", ["afgc", "lasso-afgc"])
def test_direct_edges_are_called_and_indirect_ones_are_not(method):
    result = network(recording(), method=method, fdr=0.01)
    assert len(result) == 12
    assert called(result) == ["ab", "bc"]


@pytest.mark.parametrize("header", [False, True])
def test_a_bare_matrix_keeps_every_frame(tmp_path, header):
    traces = recording()
    pd.DataFrame(traces[list("abcd")].to_numpy()).to_csv(
        tmp_path / "t.csv", index=False, header=header
    )
    result = network(tmp_path / "t.csv", interval=1)
    assert list(result.source.unique()) == list("0123" if header else "1234")
    assert list(result.score) == pytest.approx(list(network(traces).score))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t[::30], "every 30 min"),
        (lambda t: t[:200], "Record for longer"),
        (lambda t: t.assign(time_h=t.time_h.shift(fill_value=0)), "two frames have the time"),
        (lambda t: t.assign(time_h=t.time_h**1.2), "evenly spaced"),
        (lambda t: t.drop(columns="time_h"), "interval="),
        (lambda t: t.assign(d=t.a), "copies"),
        (lambda t: t[["time_h", "a"]], "two cells"),
    ],
)
def test_a_recording_that_afgc_cannot_use_is_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        network(spoil(recording()), method="afgc")


def test_gaps_dropped_frames_rounded_times_and_a_dead_cell():
    traces = recording().assign(d=7).round({"time_h": 2})
    traces.loc[300:320, "b"] = np.nan
    result = network(traces.drop(index=range(1800, 1810)), method="afgc", fdr=0.01)
    assert called(result) == ["ab", "bc"]
    dead = (result.source == "d") | (result.target == "d")
    assert set(result.status[dead]) == {"dead_cell"}
    assert result.score[dead].isna().all()


@pytest.mark.parametrize(("late_h", "untested"), [(6, 0), (12, 18)])
def test_cells_out_of_phase_use_overlaps_or_groups(late_h, untested):
    traces = recording(100)
    late = traces[list("abc")][60 * late_h :].set_axis(list("xyz"), axis=1).reset_index(drop=True)
    result = network(traces.drop(columns="d").join(late, how="inner"), method="afgc", fdr=0.001)
    assert called(result) == ["ab", "bc", "xy", "yz"]
    assert (result.status == "out_of_phase").sum() == untested


def test_gaps_do_not_link_uncoupled_cells():
    traces = simulate(pd.DataFrame({"source": [1, 2, 3, 4], "target": [1.0, 2, 3, 4]}), 240)
    holes = np.random.default_rng(0).random(traces.shape) < [0, 0.1, 0.1, 0.1, 0.1]
    result = network(traces.mask(holes).drop(index=range(1500, 2940)), method="afgc")
    assert (len(result), result.called.sum()) == (12, 0)
