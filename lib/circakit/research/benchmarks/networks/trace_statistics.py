"""Numbers that show whether a simulation behaves as the cell model should."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from circakit.networks.simulation import Simulation
from circakit.stats.arrays import Array


def summary(recording: Simulation) -> dict[str, float]:
    """The size of the simulation, and each statistic's mean and spread over the runs."""
    runs, _, cells, _ = recording.counts.shape
    row = {
        "cells": cells,
        "edges": len(recording.edges),
        "runs": runs,
        "hours": recording.times[-1],
    }
    for name, values in trace_statistics(recording).items():
        row |= {name: values.mean(), f"{name}_sd": values.std()}
    return row


def trace_statistics(recording: Simulation) -> pd.DataFrame:
    """A row for each run."""
    interval = recording.interval_min
    return pd.DataFrame(
        {
            "period_h": _period(traces.mean(axis=1), interval),
            "mean_mrna": traces.mean(),
            "step_noise": np.diff(traces, axis=0).std(),
            "synchrony": traces.mean(axis=1).var() / traces.var(axis=0).mean(),
        }
        for traces in recording.mrna
    )


def _period(trace: Array, interval_min: float) -> float:
    smooth = gaussian_filter1d(trace, 60 / interval_min)
    peaks = find_peaks(smooth, prominence=smooth.std() / 2)[0]
    return float(np.diff(peaks).mean() * interval_min / 60) if len(peaks) > 1 else np.nan
