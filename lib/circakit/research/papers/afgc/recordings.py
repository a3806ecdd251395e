"""Each of the AFGC paper's networks, simulated and recorded as its authors did.

The paper says that every network has a frame each minute, and that a cell follows the mean of its
drivers and itself. The first author's script for the two 100-cell networks says otherwise
(johnabel/circadian_tools, arya_network_topology.py), and is followed here.
"""

import numpy as np

from circakit.networks import direct
from circakit.networks.rises import difference_windows, differenced_rises, rise_windows
from circakit.networks.simulation import Simulation, Tissue, frame_times, hours_for_rises
from circakit.networks.topologies import named_tissue
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H

LARGE_NETWORKS = ("scale-free", "small-world")
LARGE_INTERVAL_MIN = 3
# The script's runs last 200 h, from which the paper takes 60 h of rises.
LARGE_RUN_H, LARGE_RISES_H = 200, 60


def paper_recording(
    name: str, hours_of_rises: float, runs: int, seed: int, rng: np.random.Generator
) -> Simulation:
    """Simulate a named network for long enough to hold so many hours of rising mRNA."""
    tissue = named_tissue(name, seed)
    if name == "small-world":
        tissue = leave_cell_out_of_mean(tissue)
    times = frame_times(hours_for_rises(hours_of_rises), 1)
    if name in LARGE_NETWORKS:
        hours = LARGE_RUN_H * max(1, hours_of_rises / LARGE_RISES_H)
        times = frame_times(hours, LARGE_INTERVAL_MIN)
    return direct.run(tissue, times, runs, rng)


def paper_rises(name: str, traces: Array, interval_min: float) -> Array:
    """Give the changes (changes, cells) that AFGC tests, in one run of the network `name`.

    The large networks' runs are too short for 5 h a day to add up to 60 h, so whole rises are used.
    """
    if name in LARGE_NETWORKS:
        return difference_windows(traces, rise_windows(traces, interval_min, longest_h=DAY_H))
    return differenced_rises(traces, interval_min)


def leave_cell_out_of_mean(tissue: Tissue) -> Tissue:
    """Raise the coupling, so that a cell follows the mean of its drivers without itself.

    This is exact where all driven cells have equally many drivers, as in the small world.
    """
    drivers = tissue.adjacency.sum(axis=0).max()
    return tissue._replace(coupling=tissue.coupling * (drivers + 1) / drivers)
