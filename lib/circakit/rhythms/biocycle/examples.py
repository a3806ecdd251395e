"""Training examples for BIO_CYCLE, kept as the MLPs see them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circakit.progress import track
from circakit.rhythms.biocycle.model import mlp_inputs
from circakit.rhythms.biocycle.signals import Signals
from circakit.stats.arrays import Array, row_blocks


@dataclass(frozen=True)
class BioCycleExamples:
    """Simulated series on one design, as inputs to the MLPs, with their true periods."""

    times: Array  # (times,) The distinct times.
    inputs: Array  # (rows, times)
    period: Array  # (rows,) NaN for an aperiodic example.

    @property
    def periodic(self) -> Array:
        """Say which examples have a rhythm."""
        return ~np.isnan(self.period)


def make_biocycle_examples(draw: Callable[[int], Signals], count: int) -> BioCycleExamples:
    """Make `count` examples from `draw`, which simulates a given number of series."""
    inputs, periods = [], []
    # In batches, since a million series with their replicates fill gigabytes.
    for rows in track(row_blocks(count, 1, cells=4000), "Simulating series"):
        signals = draw(rows.stop - rows.start)
        inputs.append(mlp_inputs(signals.values, signals.times))
        periods.append(signals.period)
    return BioCycleExamples(
        np.unique(signals.times), np.concatenate(inputs), np.concatenate(periods)
    )
