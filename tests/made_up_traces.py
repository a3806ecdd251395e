"""Made-up reporter traces, for the tests of `period`."""

import numpy as np
import pandas as pd

HOURS = np.arange(0, 120.1, 0.5)


def trace(period=24.0, peak=6.0, amplitude=0.4, half_life=60.0, times=HOURS, noise=0.005, seed=0):
    """Make a damped wave on a baseline that swells and fades. `peak` may differ between frames."""
    wave = amplitude * 0.5 ** (times / half_life) * np.cos(2 * np.pi * (times - peak) / period)
    baseline = 1000 * (1 + 2 * np.exp(-(((times - 50) / 45) ** 2)))
    return baseline * (1 + wave + np.random.default_rng(seed).normal(0, noise, len(times)))


def treated(shift=0.0, period_after=24.0, hour=60, **options):
    """Make a trace of 24 h that is delayed by `shift` at an `hour`, and may change its period."""
    lag = np.where(hour > HOURS, 0, HOURS - hour - (HOURS - hour - shift) * 24 / period_after)
    return trace(peak=6 + lag, **options)


def table(*traces, times=HOURS, names=None):
    """Put traces in a table, by default as the wells A1, A2 and so on."""
    names = names or [f"A{number + 1}" for number in range(len(traces))]
    return pd.DataFrame(np.column_stack([times, *traces]), columns=["time_h", *names])
