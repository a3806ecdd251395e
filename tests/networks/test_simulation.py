import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.signal import find_peaks

from circakit import simulate
from circakit.networks import gillespy
from circakit.networks.cell_model import DRIVE, REACTIONS, SPECIES, START
from circakit.networks.recording import frame_times
from circakit.networks.topologies import adjacency, named_network
from circakit.networks.trace_statistics import trace_statistics

CHANGES = np.array([reaction.change for reaction in REACTIONS])


def leloup_goldbeter(_, state):
    """The published equations, in concentrations."""
    m, pc, pn = state
    transport = 0.417 * pc - 0.5 * pn
    return [
        0.83 / (1 + pn**4) - 0.421 * m / (0.5 + m),
        0.417 * m - 1.167 * pc / (0.13 + pc) - transport,
        transport,
    ]


def test_the_propensities_are_the_published_equations_at_a_volume_of_50():
    for counts in np.random.default_rng(0).integers(1, 250, (20, 3)):
        values = dict(zip(SPECIES, counts, strict=True))
        drive = f"({DRIVE.format(coupling=100, Mbar=counts[0], **values)})"
        rates = [eval(reaction.propensity.format(drive=drive, **values)) for reaction in REACTIONS]
        assert rates @ CHANGES / 50 == pytest.approx(leloup_goldbeter(0, counts / 50))


@pytest.fixture(scope="module")
def one_pair_and_a_loner():
    edges = np.zeros((3, 3), dtype=bool)
    edges[0, 1] = True
    return gillespy.run(edges, frame_times(120, 1), 200, np.random.default_rng(0))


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
    loner = one_pair_and_a_loner._replace(counts=one_pair_and_a_loner.counts[:, :, 2:])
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
    matrix = adjacency(named_network(name, seed=0))
    assert (len(matrix), matrix.sum(), matrix.trace()) == (cells, edges, 0)


def test_the_seed_decides_the_traces():
    first, same, other = (simulate("chain3", 2, interval=30, seed=seed) for seed in (0, 0, 1))
    assert list(first.columns) == ["time_h", "m0", "m1", "m2"]
    assert list(first.time_h) == [0, 0.5, 1, 1.5, 2]
    assert first.equals(same)
    assert not first.equals(other)
