"""A labelled set of synthetic series."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from circakit.stats.arrays import Array

AMPLITUDE_RANGE = (1.0, 100.0)
OFFSET_RANGE = (-200.0, 200.0)


@dataclass(frozen=True)
class Signals:
    """`times` has an entry for each column of `values`; the rest, one for each row (or NaN)."""

    times: Array
    values: Array
    kind: Array
    period: Array
    peak: Array
    amplitude: Array
    snr: Array

    @property
    def periodic(self) -> Array:
        return ~np.isnan(self.period)

    @classmethod
    def shuffled(cls, parts: Sequence[Self], rng: np.random.Generator) -> Self:
        order = rng.permutation(sum(len(part.values) for part in parts))
        by_row = (np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)[1:])
        return cls(parts[0].times, *(column[order] for column in by_row))
