"""What is simulated, and what comes of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from circakit.networks.cell_model import COUPLING, VOLUME
from circakit.stats.arrays import Array


class Tissue(NamedTuple):
    """Cells and their links. Only the numba engine takes the last three away from the paper's."""

    cells: int
    edges: Array  # Rows of (source, target).
    coupling: float = COUPLING
    volume: float = VOLUME
    form: str = "mean"
    light: float = 0.0  # The share by which transcription rises by day and falls by night.
    inhibitory: Array | None = None  # Whether each edge lowers transcription instead.

    @property
    def adjacency(self) -> Array:
        """[source, target] is true where there is an edge."""
        matrix = np.zeros((self.cells, self.cells), dtype=bool)
        matrix[tuple(self.edges.T)] = True
        return matrix


@dataclass(frozen=True)
class Simulation:
    times: Array
    counts: Array  # Runs by frames by cells by species.
    edges: Array

    @property
    def mrna(self) -> Array:
        return self.counts[..., 0].astype(float)

    @property
    def adjacency(self) -> Array:
        return Tissue(self.counts.shape[2], self.edges).adjacency

    @property
    def interval_min(self) -> float:
        return float(60 * (self.times[1] - self.times[0]))


def frame_times(hours: float, interval_min: float) -> Array:
    return np.arange(int(hours * 60 / interval_min + 1e-9) + 1) * interval_min / 60


def hours_for_rises(hours_of_rises: float) -> float:
    """Each cycle, of 26 h at most, gives 5 h of rise; the first and last may be cut."""
    return float(26 * (np.ceil(hours_of_rises / 5) + 2))
