"""Do simulated cells behave as the model should: in their period, level, noise and synchrony?

The data are the mRNA traces of the workflow's simulations of the named networks.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from circakit.networks.simulation import Simulation
from circakit.stats.arrays import Array


def describe_simulation(simulation: Simulation) -> dict[str, float]:
    """Make one network's row: its size, and each statistic's mean and SD over the runs."""
    runs, _, cells, _ = simulation.counts.shape
    row = {
        "cells": cells,
        "edges": len(simulation.edges),
        "runs": runs,
        "hours": simulation.times[-1],
    }
    for name, values in trace_statistics(simulation).items():
        row |= {name: values.mean(), f"{name}_sd": values.std()}
    return row


def trace_statistics(simulation: Simulation) -> pd.DataFrame:
    """Tabulate the statistics, with a row for each run.

    `synchrony` is the variance of the cells' mean trace over their mean variance: 1 for identical
    cells, and about 1 / cells for independent ones.
    """
    return pd.DataFrame(
        {
            "period_h": _peak_to_peak_period(traces.mean(axis=1), simulation.interval_min),
            "mean_mrna": traces.mean(),
            "step_noise": np.diff(traces, axis=0).std(),
            "synchrony": traces.mean(axis=1).var() / traces.var(axis=0).mean(),
        }
        for traces in simulation.mrna
    )


def _peak_to_peak_period(trace: Array, interval_min: float) -> float:
    """Give the mean hours between the peaks of a trace, after smoothing it over an hour."""
    smooth = gaussian_filter1d(trace, 60 / interval_min)
    peaks, _ = find_peaks(smooth, prominence=smooth.std() / 2)
    if len(peaks) < 2:
        return np.nan
    return float(np.diff(peaks).mean() * interval_min / 60)
