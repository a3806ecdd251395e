"""From a table of any scale to each sample's log levels of the panel genes."""

import numpy as np

from circakit.clock_genes import PANEL
from circakit.stats.arrays import Array

# No gene is put more than this many doublings below the sample's median gene.
FLOOR = 7.0


def panel_levels(values: Array, places: Array, genes: int = len(PANEL)) -> Array:
    """Samples by genes. A gene with several rows takes its brightest, since probes can be dead."""
    levels = np.full((genes, values.shape[1]), np.nan)
    np.fmax.at(levels, places[places >= 0], values[places >= 0])
    return levels.T


def log_profiles(levels: Array, linear: bool) -> Array:
    """log2 levels about the sample's median; all NaN where most genes are undetected.

    An undetected gene is put one doubling below the faintest gene that was detected.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log2(np.maximum(levels, 0)) if linear else levels
        ordered, count = np.sort(logs, axis=1), (~np.isnan(logs)).sum(axis=1, keepdims=True)
        median = np.take_along_axis(ordered, (count - 1) // 2, axis=1)
        faintest = np.where(np.isfinite(logs), logs, np.inf).min(axis=1, keepdims=True)
        floor = np.maximum(faintest - 1 - median, -FLOOR)
        return np.where(np.isfinite(median), np.maximum(logs - median, floor), np.nan)
