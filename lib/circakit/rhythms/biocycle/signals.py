"""A set of simulated series, with the truth about each."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from circakit.stats.arrays import Array

# From section 2.1.1 of the BIO_CYCLE paper (Agostinelli et al. 2016).
AMPLITUDE_RANGE = (1.0, 100.0)
OFFSET_RANGE = (-200.0, 200.0)


@dataclass(frozen=True)
class Signals:
    """Simulated series on one sampling design. A truth that is not defined is NaN."""

    times: Array  # (samples,) In hours. A time is repeated for each replicate.
    values: Array  # (rows, samples)
    kind: Array  # (rows,) The name of the formula or process behind the row.
    period: Array  # (rows,) NaN for an aperiodic row.
    peak: Array  # (rows,)
    amplitude: Array  # (rows,)
    snr: Array  # (rows,) The signal-to-noise ratio.

    @property
    def periodic(self) -> Array:
        """Say which rows have a rhythm."""
        return ~np.isnan(self.period)

    @classmethod
    def shuffled(cls, parts: Sequence[Self], rng: np.random.Generator) -> Self:
        """Join sets that share their times, and put the rows in a random order."""
        order = rng.permutation(sum(len(part.values) for part in parts))
        by_row = {
            field.name: np.concatenate([getattr(part, field.name) for part in parts])[order]
            for field in fields(cls)
            if field.name != "times"
        }
        return cls(times=parts[0].times, **by_row)
