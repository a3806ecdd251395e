"""Other ways to a trace's period, each with the settings among which its best is sought."""

from collections.abc import Callable
from functools import partial
from itertools import product
from math import tau

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from circakit.recordings.binning import without_spikes
from circakit.stats.arrays import Array

SHORTEST_H, LONGEST_H = 16, 36
Rival = Callable[[Array, Array], float]


def damped_cosine(times: Array, values: Array, degree: int) -> float:
    """Least squares on a polynomial baseline, from the best of a grid of periods."""
    times = times - times[0]
    baseline = np.linalg.qr(np.vander(2 * times / times[-1] - 1, degree + 1))[0]
    values = (values - baseline @ (values @ baseline)) / values.std()

    def residuals(parameters: Array) -> Array:
        wave = np.exp((1j * tau / parameters[0] - parameters[1]) * times)
        terms = np.stack([wave.real, wave.imag], axis=1)
        terms -= baseline @ (baseline.T @ terms)
        return values - terms @ np.linalg.solve(terms.T @ terms, values @ terms)

    grid = np.array([(period, 0.01) for period in np.geomspace(SHORTEST_H, LONGEST_H, 25)])
    start = min(grid, key=lambda each: np.sum(residuals(each) ** 2))
    bounds = [SHORTEST_H - 1e-6, -0.02], [LONGEST_H + 1e-6, 0.1]
    return float(least_squares(residuals, start, bounds=bounds, x_scale=[1, 0.01], ftol=1e-5).x[0])


def wavelet_ridge(times: Array, values: Array, cutoff: float, envelope: bool) -> float:
    """pyBOAT: sinc detrending, then the mean period along the ridge, weighted by its power."""
    import pyboat

    periods, step = np.linspace(SHORTEST_H, LONGEST_H, 81), times[1] - times[0]
    values = values - pyboat.sinc_smooth(values, cutoff, step)
    if envelope:
        values = pyboat.normalize_with_envelope(values, LONGEST_H, step)
    power, _ = pyboat.compute_spectrum(values, step, periods)
    return float(np.average(periods[pyboat.get_maxRidge_ys(power)], weights=power.max(axis=0)))


def _prepared(rival: Rival, skipped: float, logs: bool, times: Array, values: Array) -> float:
    """As a careful user would: no spikes, no gaps, and hourly means."""
    kept = ~np.isnan(values) & (times >= times[0] + skipped)
    times, values = times[kept], without_spikes(values[kept])
    step = np.median(np.diff(times))
    even = np.arange(times[0], times[-1] + step / 2, step)
    size = max(1, round(1 / step))
    times, values = (
        each[: len(even) // size * size].reshape(-1, size).mean(axis=1)
        for each in (even, np.interp(even, times, values))
    )
    return rival(times, np.log(values) if logs and values.min() > 0 else values)


def settings(method: str) -> dict[str, Rival]:
    own: dict[str, Rival] = {
        f"degree {degree}": partial(damped_cosine, degree=degree) for degree in (3, 5, 7)
    }
    if method == "pyboat":
        own = {
            f"cut-off {cutoff} h" + ", envelope removed" * envelope: partial(
                wavelet_ridge, cutoff=cutoff, envelope=envelope
            )
            for cutoff, envelope in product((40, 60), (False, True))
        }
    return {
        f"{name}, from {skipped} h" + ", logs" * logs: partial(_prepared, rival, skipped, logs)
        for (name, rival), skipped, logs in product(own.items(), (0, 12, 24), (False, True))
    }


def rival_periods(traces: pd.DataFrame, step: int) -> pd.DataFrame:
    """`traces` has `plate`, `id`, `time_h` and `value`. Every `step`th setting is tried."""
    rivals = [
        (method, name, rival)
        for method in ("pyboat", "damped_cosine")
        for name, rival in list(settings(method).items())[::step]
    ]
    rows = [
        (plate, well, method, name, rival(own.time_h.to_numpy(), own.value.to_numpy()))
        for (plate, well), own in traces.groupby(["plate", "id"])
        for method, name, rival in rivals
    ]
    return pd.DataFrame(rows, columns=["plate", "id", "method", "setting", "period_h"])
