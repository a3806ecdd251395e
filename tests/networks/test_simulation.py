"""The two engines, against each other and against the published equations."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp
from scipy.signal import find_peaks
from scipy.stats import ks_2samp

from circakit import InputError, simulate
from circakit.networks import direct, gillespy
from circakit.networks.cell_model import REACTIONS, initial_counts, propensity_function
from circakit.networks.simulation import Tissue, frame_times
from circakit.networks.topologies import named_tissue
from circakit.research.benchmarks.networks.trace_statistics import trace_statistics

START = initial_counts(50)
PAIR_AND_LONER = Tissue(3, np.array([[0, 1]]))
CHANGES = np.array([reaction.change for reaction in REACTIONS])


def leloup_goldbeter(_, state):
    """Give the rates of change in the published equations, in concentrations."""
    m, pc, pn = state
    transport = 0.417 * pc - 0.5 * pn
    return [
        0.83 / (1 + pn**4) - 0.421 * m / (0.5 + m),
        0.417 * m - 1.167 * pc / (0.13 + pc) - transport,
        transport,
    ]


def test_the_propensities_are_the_published_equations_at_a_volume_of_50():
    for counts in np.random.default_rng(0).integers(1, 250, (20, 3)):
        rates = propensity_function()(*counts, gap=0, light=1, coupling=100, V=50)
        assert rates @ CHANGES / 50 == pytest.approx(leloup_goldbeter(0, counts / 50))


@pytest.fixture(scope="module")
def by_engine():
    times = frame_times(120, 1)
    rng = np.random.default_rng(0)
    return {engine: engine.run(PAIR_AND_LONER, times, 150, rng) for engine in (direct, gillespy)}


@pytest.fixture(params=[direct, gillespy], ids=["numba", "gillespy2"])
def one_pair_and_a_loner(request, by_engine):
    return by_engine[request.param]


@pytest.mark.parametrize(
    "statistic",
    [
        lambda c: c[:, 600, 0, 0],
        lambda c: c[:, -1, 1, 2],
        lambda c: c[..., 1, 1].mean(axis=1),
        lambda c: np.diff(c[..., 1, 0]).std(axis=1),
        lambda c: np.abs(c[..., 0, 0] - c[..., 1, 0]).mean(axis=1),
    ],
)
def test_the_engines_agree_in_distribution(by_engine, statistic):
    ours = statistic(by_engine[direct].counts)
    reference = statistic(by_engine[gillespy].counts)
    assert ks_2samp(ours, reference).pvalue > 0.002


@pytest.mark.parametrize("engine", [direct, gillespy])
def test_a_large_volume_follows_the_ode(engine):
    times = frame_times(24, 30)
    ode = solve_ivp(leloup_goldbeter, (0, 24), np.array(START) / 50, t_eval=times, rtol=1e-8)
    counts = engine.run(
        PAIR_AND_LONER._replace(volume=50_000), times, 1, np.random.default_rng(0)
    ).counts
    assert counts[0, :, 1] / 50_000 == pytest.approx(ode.y.T, abs=0.15)


def test_frames_do_not_disturb_the_process():
    rng = np.random.default_rng(0)
    fine = direct.run(PAIR_AND_LONER, frame_times(10, 0.05), 400, rng)
    coarse = direct.run(PAIR_AND_LONER, frame_times(10, 600), 400, rng)
    assert ks_2samp(fine.mrna[:, -1, 1], coarse.mrna[:, -1, 1]).pvalue > 0.002


def test_a_light_cycle_entrains_uncoupled_cells():
    rng = np.random.default_rng(0)
    uncoupled = Tissue(30, np.empty((0, 2), int))
    dark = direct.run(uncoupled, frame_times(480, 30), 1, rng)
    lit = direct.run(uncoupled._replace(light=0.2), frame_times(480, 30), 1, rng)
    assert trace_statistics(dark).synchrony[0] < 0.4 < 0.6 < trace_statistics(lit).synchrony[0]
    assert trace_statistics(lit).period_h[0] == pytest.approx(24, abs=0.2)


def test_the_mean_of_many_runs_follows_the_ode_at_first(one_pair_and_a_loner):
    times = one_pair_and_a_loner.times[:360]
    ode = solve_ivp(leloup_goldbeter, (0, 6), np.array(START) / 50, t_eval=times, rtol=1e-8)
    mean = one_pair_and_a_loner.counts[:, :360, 2].mean(axis=0)
    assert mean == pytest.approx(50 * ode.y.T, rel=0.06, abs=2)


def test_the_period_is_near_the_odes(one_pair_and_a_loner):
    times = np.arange(100, 300, 0.01)
    ode = solve_ivp(leloup_goldbeter, (0, 300), np.array(START) / 50, t_eval=times, rtol=1e-8)
    period = np.diff(times[find_peaks(ode.y[0])[0]]).mean()
    assert period == pytest.approx(22.5, abs=0.1)
    loner = replace(one_pair_and_a_loner, counts=one_pair_and_a_loner.counts[:, :, 2:])
    assert trace_statistics(loner).period_h.median() == pytest.approx(period, abs=1)


def test_only_a_driven_cell_follows_its_driver(one_pair_and_a_loner):
    driver, driven, loner = one_pair_and_a_loner.mrna.transpose(2, 0, 1)
    assert np.abs(driver - driven).mean() < 5 < 30 < np.abs(driver - loner).mean()
    assert driver.mean() == pytest.approx(loner.mean(), rel=0.03)


@pytest.mark.parametrize(
    ("name", "cells", "edges"),
    [
        ("chain3", 3, 2),
        ("bypass4", 4, 4),
        ("dual-chain", 10, 26),
        ("scn20", 20, 184),
        ("scale-free", 100, 99),
        ("small-world", 100, 200),
    ],
)
def test_the_papers_networks(name, cells, edges):
    matrix = named_tissue(name, seed=0).adjacency
    assert (len(matrix), matrix.sum(), matrix.trace()) == (cells, edges, 0)


def test_the_seed_decides_the_traces():
    first, same, other = (simulate("chain3", 2, interval=30, seed=seed) for seed in (0, 0, 1))
    assert list(first.columns) == ["time_h", "m0", "m1", "m2"]
    assert list(first.time_h) == [0, 0.5, 1, 1.5, 2]
    assert first.equals(same)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("cells", "engine", "message"),
    [
        ([], "numba", "the edge list is empty"),
        (["a", "time_h"], "numba", "a cell is named time_h"),
        (range(301), "gillespy2", "301 cells, but the engine gillespy2 takes at most 300"),
    ],
)
def test_an_edge_list_that_cannot_be_simulated_is_refused(cells, engine, message):
    with pytest.raises(InputError, match=message):
        simulate(pd.DataFrame({"source": cells, "target": cells}), 1, engine=engine)


def test_an_inhibitory_link_follows_its_own_ode():
    def pair(t, state):
        driver, target = state[:3], state[3:]
        rates = np.array([*leloup_goldbeter(t, driver), *leloup_goldbeter(t, target)])
        rates[3] -= direct.INHIBITION * driver[0] / (1 + target[2] ** 4)
        return rates

    times = frame_times(12, 30)
    tissue = PAIR_AND_LONER._replace(inhibitory=np.array([True]), volume=50_000)
    ode = solve_ivp(pair, (0, 12), np.tile(START, 2) / 50, t_eval=times, rtol=1e-8).y
    mrna = direct.run(tissue, times, 1, np.random.default_rng(0)).mrna[0] / 50_000
    assert mrna == pytest.approx(ode[[0, 3, 0]].T, abs=0.1)
    assert np.abs(ode[0] - ode[3]).max() > 0.5


def test_the_compiled_engine_is_kept_until_the_model_changes(tmp_path):
    shutil.copytree(
        Path(direct.__file__).parents[1],
        tmp_path / "circakit",
        ignore=shutil.ignore_patterns("__pycache__", "research"),
    )
    program = (
        "import circakit; from circakit.networks.direct import _compiled;"
        "total = circakit.simulate('chain3', 10).m0.sum();"
        "print(total, len(_compiled.stats.cache_hits))"
    )

    def run():
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).split()

    (first, hits), (again, later_hits) = run(), run()
    assert (again, hits, later_hits) == (first, b"0", b"1")
    model = tmp_path / "circakit/networks/cell_model.py"
    model.write_text(model.read_text().replace("0.83 * {V}", "0.5 * {V}"))
    assert int(run()[0]) < int(first)
