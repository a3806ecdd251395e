"""Simulated recordings of a known network."""

from typing import NamedTuple, Self

import numpy as np

from circakit.arrays import Array
from circakit.files import PathLike


class Recording(NamedTuple):
    times: Array
    counts: Array  # Runs by frames by cells by species.
    edges: Array  # Source by target.

    @property
    def mrna(self) -> Array:
        return self.counts[..., 0].astype(float)

    @property
    def interval_min(self) -> float:
        return float(60 * (self.times[1] - self.times[0]))

    def save(self, path: PathLike) -> None:
        np.savez_compressed(path, **self._asdict())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        with np.load(path) as file:
            return cls(**file)


def frame_times(hours: float, interval_min: float) -> Array:
    return np.arange(int(hours * 60 / interval_min + 1e-9) + 1) * interval_min / 60
