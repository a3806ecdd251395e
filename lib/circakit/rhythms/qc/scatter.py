"""Measure how far samples stray from their labels, as the yardstick for a wrong label.

Genes are not independent witnesses, since a whole animal can run early or late. Distances are
chords of a clock face of radius 1, so 4 h in 24 is a distance of 1, and 12 h is 2.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from circakit.rhythms.qc.placement import Placement
from circakit.stats.arrays import Array

# A test's level over all samples or pairs: half of 5%, as a scatter without suspects runs low.
SAMPLE_TEST_LEVEL = 0.025
# In cycles. Healthy animals stray by up to 3 h in 24, however well the others agree.
HEALTHY_SHIFT = 1 / 8
HEALTHY_DISTANCE = 2 * np.sin(np.pi * HEALTHY_SHIFT)  # The chord of that arc.


class Scatter(NamedTuple):
    """The samples' positions on a clock face of radius 1, and how uncertain they are."""

    position: Array  # (samples,) Complex.
    variance: Array  # (samples,) Of either coordinate.
    df: int  # Of the variances.

    @property
    def outlier_limit(self) -> Array:
        """How far each sample may lie from its label by Bonferroni's outlier test, (samples,)."""
        critical_f = fdtri(2, self.df, 1 - SAMPLE_TEST_LEVEL / len(self.position))
        return np.sqrt(2 * self.variance * critical_f)


def measure_scatter(placement: Placement, cycles: Array) -> Scatter:
    """Scale the positions to radius 1, and take the scatter about `cycles` of all but outliers."""
    scatter = _scatter_of(~placement.suspect, placement, cycles)
    # Where animals stray widely, suspects are only the tail, and the scatter is low without it.
    within_limit = np.abs(scatter.position - clock_position(cycles)) < scatter.outlier_limit
    return _scatter_of(~placement.suspect | within_limit, placement, cycles)


def _scatter_of(trusted: Array, placement: Placement, cycles: Array) -> Scatter:
    """Return the scatter as the `trusted` samples show it."""
    # Predictions shrink towards the centre, so the radius is that of a typical sample.
    relative = (placement.position / clock_position(cycles))[trusted]
    radius = max(np.median(relative.real), 1e-9)
    variance = np.mean(np.abs(relative / radius - 1) ** 2) / 2
    # A sample that fits its rows worse than most, or lacks many of them, is placed less surely.
    inflation = np.maximum(placement.misfit / (np.median(placement.misfit) + 1e-12), 1)
    return Scatter(
        # A rhythm stronger than usual is no fault, so a sample outside the circle is put on it.
        position=placement.position / np.maximum(np.abs(placement.position), radius),
        variance=np.maximum(variance * inflation, placement.variance),
        df=2 * (trusted.sum() - 3),  # The fit took three terms from each of two coordinates.
    )


def clock_position(cycles: Array) -> Array:
    """Return where these times lie on the clock face, as complex numbers."""
    return np.exp(2j * np.pi * cycles)


def cycles_apart(distance: Array) -> Array:
    """Return the time between two points this far apart, or NaN if no two are so far apart."""
    return np.arcsin(np.where(distance < 2, distance / 2, np.nan)) / np.pi
