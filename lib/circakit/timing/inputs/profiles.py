"""Each sample's profile: its log2 levels of the panel's genes, less their median."""

import numpy as np

from circakit.clock_genes import PANEL
from circakit.stats.arrays import Array

# No gene is put more than this many doublings below the sample's median gene.
DEEPEST_BELOW_MEDIAN = 7.0


def panel_levels(values: Array, gene_indices: Array, n_genes: int = len(PANEL)) -> Array:
    """Pick the panel's genes from `values` (rows, samples), and return (samples, genes).

    `gene_indices` has each row's index in the panel, or -1. A gene without a row is NaN. One with
    several rows takes the highest, since some probes are dead.
    """
    in_panel = gene_indices >= 0
    levels = np.full((n_genes, values.shape[1]), np.nan)
    np.fmax.at(levels, gene_indices[in_panel], values[in_panel])
    return levels.T


def log_profiles(levels: Array, linear: bool) -> Array:
    """Centre each sample's log2 levels on its median gene. Both arrays are (samples, genes).

    With `linear`, logs are taken first, and a gene at zero is put one doubling below the faintest
    gene that was detected. A sample in which most genes are undetected becomes all NaN.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log2(np.maximum(levels, 0)) if linear else levels
        n_measured = (~np.isnan(logs)).sum(axis=1, keepdims=True)
        # Sorting puts NaN last, so this is the lower median of the measured genes.
        median = np.take_along_axis(np.sort(logs, axis=1), (n_measured - 1) // 2, axis=1)
        faintest = np.where(np.isfinite(logs), logs, np.inf).min(axis=1, keepdims=True)
        floor = np.maximum(faintest - 1 - median, -DEEPEST_BELOW_MEDIAN)
        return np.where(np.isfinite(median), np.maximum(logs - median, floor), np.nan)
