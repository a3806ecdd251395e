"""Training examples for BIO_CYCLE, kept as the networks see them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circakit.research.papers.biocycle.model import network_inputs
from circakit.research.signals.signals import Signals
from circakit.stats.arrays import Array, Stored, row_blocks


@dataclass(frozen=True)
class Examples(Stored):
    times: Array
    inputs: Array
    period: Array  # NaN for an aperiodic example.

    @property
    def periodic(self) -> Array:
        return ~np.isnan(self.period)


def make_examples(draw: Callable[[int], Signals], count: int) -> Examples:
    """Signals are drawn in batches, since a million of them with replicates fill gigabytes."""
    inputs, periods = [], []
    for rows in row_blocks(count, 1, cells=20_000):
        signals = draw(rows.stop - rows.start)
        inputs.append(network_inputs(signals.values, signals.times))
        periods.append(signals.period)
    return Examples(np.unique(signals.times), np.concatenate(inputs), np.concatenate(periods))
