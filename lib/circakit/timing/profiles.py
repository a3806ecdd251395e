"""From a table of any scale to each sample's log levels of the panel genes."""

import numpy as np

from circakit.arrays import Array
from circakit.timing.genes import PANEL

# A gene that is not detected is put this many doublings below the sample's median gene.
FLOOR = 7.0


def panel_levels(values: Array, places: Array) -> Array:
    """Samples by genes. A gene with several rows takes its brightest, since probes can be dead."""
    levels = np.full((len(PANEL), values.shape[1]), np.nan)
    np.fmax.at(levels, places[places >= 0], values[places >= 0])
    return levels.T


def log_profiles(levels: Array, linear: Array | bool) -> Array:
    """log2 levels about the sample's median; all NaN where most genes are undetected."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.where(np.reshape(linear, (-1, 1)), np.log2(np.maximum(levels, 0)), levels)
        ordered, count = np.sort(logs, axis=1), (~np.isnan(logs)).sum(axis=1, keepdims=True)
        median = np.take_along_axis(ordered, (count - 1) // 2, axis=1)
        return np.where(np.isfinite(median), np.maximum(logs - median, -FLOOR), np.nan)
