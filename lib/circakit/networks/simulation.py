"""What an engine takes, a Tissue and its times, and what it gives, a Simulation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from circakit.networks.cell_model import COUPLING, VOLUME
from circakit.stats.arrays import Array


class Tissue(NamedTuple):
    """A number of clock cells, and the links between them.

    The defaults are the paper's. Only the numba engine takes another `form`, `light` or
    `inhibitory`.
    """

    cells: int
    edges: Array  # (edges, 2) The indices of each source and its target.
    coupling: float = COUPLING
    volume: float = VOLUME
    form: str = "mean"  # One of `direct.COUPLING_FORMS`.
    light: float = 0.0  # The share by which transcription rises by day and falls by night.
    inhibitory: Array | None = (
        None  # (edges,) Whether the source lowers its target's transcription.
    )

    @property
    def adjacency(self) -> Array:
        """Whether there is an edge, as (sources, targets)."""
        matrix = np.zeros((self.cells, self.cells), dtype=bool)
        matrix[tuple(self.edges.T)] = True
        return matrix


@dataclass(frozen=True)
class Simulation:
    """The molecules in a tissue's cells over one or more runs, with the tissue's true edges."""

    times: Array  # (frames,) In hours.
    counts: Array  # (runs, frames, cells, species)
    edges: Array

    @property
    def mrna(self) -> Array:
        """The counts of mRNA, as (runs, frames, cells)."""
        return self.counts[..., 0].astype(float)

    @property
    def adjacency(self) -> Array:
        """Whether there is an edge, as (sources, targets)."""
        return Tissue(self.counts.shape[2], self.edges).adjacency

    @property
    def interval_min(self) -> float:
        """The minutes between frames."""
        return float(60 * (self.times[1] - self.times[0]))


def frame_times(hours: float, interval_min: float) -> Array:
    """Give evenly spaced times from 0 to `hours`, in hours."""
    n_intervals = int(hours * 60 / interval_min + 1e-9)  # Rounding must not cost the last frame.
    return np.arange(n_intervals + 1) * interval_min / 60


def hours_for_rises(hours_of_rises: float) -> float:
    """Say how long to simulate, for AFGC to find `hours_of_rises` of rising mRNA.

    Each cycle, of 26 h at most, gives 5 h of rise. The first and the last may be cut short.
    """
    return float(26 * (np.ceil(hours_of_rises / 5) + 2))
