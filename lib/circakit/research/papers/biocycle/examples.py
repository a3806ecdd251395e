"""Training examples for BIO_CYCLE, kept as the MLPs see them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circakit.research.papers.biocycle.model import mlp_inputs
from circakit.research.signals.signals import Signals
from circakit.stats.arrays import Array, row_blocks


@dataclass(frozen=True)
class BioCycleExamples:
    times: Array
    inputs: Array
    period: Array  # NaN for an aperiodic example.

    @property
    def periodic(self) -> Array:
        return ~np.isnan(self.period)


def make_examples(draw: Callable[[int], Signals], count: int) -> BioCycleExamples:
    """Signals are drawn in batches, since a million of them with replicates fill gigabytes."""
    inputs, periods = [], []
    for rows in row_blocks(count, 1, cells=20_000):
        signals = draw(rows.stop - rows.start)
        inputs.append(mlp_inputs(signals.values, signals.times))
        periods.append(signals.period)
    return BioCycleExamples(
        np.unique(signals.times), np.concatenate(inputs), np.concatenate(periods)
    )
