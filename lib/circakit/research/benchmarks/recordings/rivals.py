"""The rivals of `period`: pyBOAT's wavelets and a plain damped cosine, each at many settings."""

from collections.abc import Callable
from functools import partial
from itertools import product
from math import tau

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from circakit.recordings.cleaning import remove_spikes
from circakit.stats.arrays import Array

RIVAL_SHORTEST_H = 16
RIVAL_LONGEST_H = 36

# Takes one trace's times and values, both (frames,), and gives its period in hours.
Rival = Callable[[Array, Array], float]


def rival_periods(traces: pd.DataFrame, setting_step: int) -> pd.DataFrame:
    """Fit every well at every `setting_step`th setting: a row for each well, method and setting.

    `traces` has the columns `plate`, `id`, `time_h` and `value`.
    """
    rivals = [
        (method, setting, rival)
        for method in ("pyboat", "damped_cosine")
        for setting, rival in list(rival_settings(method).items())[::setting_step]
    ]
    rows = []
    for (plate, well), trace in traces.groupby(["plate", "id"]):
        times, values = trace.time_h.to_numpy(), trace.value.to_numpy()
        for method, setting, rival in rivals:
            rows.append((plate, well, method, setting, rival(times, values)))
    return pd.DataFrame(rows, columns=["plate", "id", "method", "setting", "period_h"])


def rival_settings(method: str) -> dict[str, Rival]:
    """Give "pyboat" or "damped_cosine" at each setting, by the setting's name.

    A setting is the method's own options, the hours skipped at the start, and whether to take logs.
    """
    variants: dict[str, Rival] = {}
    if method == "pyboat":
        for cutoff_h, remove_envelope in product((40, 60), (False, True)):
            name = f"cut-off {cutoff_h} h" + (", envelope removed" if remove_envelope else "")
            variants[name] = partial(
                wavelet_ridge, cutoff_h=cutoff_h, remove_envelope=remove_envelope
            )
    else:
        for degree in (3, 5, 7):
            variants[f"degree {degree}"] = partial(damped_cosine, degree=degree)

    settings: dict[str, Rival] = {}
    for (name, rival), skip_h, take_logs in product(variants.items(), (0, 12, 24), (False, True)):
        setting = f"{name}, from {skip_h} h" + (", logs" if take_logs else "")
        settings[setting] = partial(_clean_and_fit, rival=rival, skip_h=skip_h, take_logs=take_logs)
    return settings


def damped_cosine(times: Array, values: Array, degree: int) -> float:
    """Give the period of a least-squares damped cosine on a polynomial baseline of `degree`.

    Only the period and the damping rate are searched for. The rest of the model is linear, and is
    solved exactly at each step (variable projection).
    """
    times = times - times[0]
    baseline, _ = np.linalg.qr(np.vander(2 * times / times[-1] - 1, degree + 1))
    values = (values - baseline @ (values @ baseline)) / values.std()

    def residuals(parameters: Array) -> Array:
        period, damping = parameters
        wave = np.exp((1j * tau / period - damping) * times)
        terms = np.stack([wave.real, wave.imag], axis=1)
        terms -= baseline @ (baseline.T @ terms)
        return values - terms @ np.linalg.solve(terms.T @ terms, values @ terms)

    periods = np.geomspace(RIVAL_SHORTEST_H, RIVAL_LONGEST_H, 25)
    grid = np.array([(period, 0.01) for period in periods])
    start = min(grid, key=lambda parameters: np.sum(residuals(parameters) ** 2))
    lower = [RIVAL_SHORTEST_H - 1e-6, -0.02]
    upper = [RIVAL_LONGEST_H + 1e-6, 0.1]
    fit = least_squares(residuals, start, bounds=(lower, upper), x_scale=[1, 0.01], ftol=1e-5)
    return float(fit.x[0])


def wavelet_ridge(times: Array, values: Array, cutoff_h: float, remove_envelope: bool) -> float:
    """Give pyBOAT's period: the mean along the wavelet spectrum's ridge, weighted by its power.

    The trace is first detrended by a sinc filter, which removes periods longer than `cutoff_h`.
    The ends of the ridge, which lie in the cone of influence, are left out.
    """
    import pyboat  # Only one of the workflow's environments has it.

    periods = np.linspace(RIVAL_SHORTEST_H, RIVAL_LONGEST_H, 81)
    step = times[1] - times[0]
    values = values - pyboat.sinc_smooth(values, cutoff_h, step)
    if remove_envelope:
        values = pyboat.normalize_with_envelope(values, RIVAL_LONGEST_H, step)
    power, _ = pyboat.compute_spectrum(values, step, periods)
    ridge_periods = periods[pyboat.get_maxRidge_ys(power)]
    # This is the test of pyBOAT's `find_COI_crossing`, without the cost of the table that it takes.
    longest_trusted, _ = pyboat.core.get_COI_branches(step * np.arange(len(values)))
    trusted = np.flatnonzero(longest_trusted > ridge_periods)
    kept = slice(trusted[0], trusted[-1] + 1) if len(trusted) else slice(None)
    return float(np.average(ridge_periods[kept], weights=power.max(axis=0)[kept]))


def _clean_and_fit(
    times: Array, values: Array, *, rival: Rival, skip_h: float, take_logs: bool
) -> float:
    """Run a rival as a careful user would: with no spikes or gaps, and on hourly means."""
    keep = ~np.isnan(values) & (times >= times[0] + skip_h)
    times, values = times[keep], remove_spikes(times[keep], values[keep])

    step = np.median(np.diff(times))
    even_times = np.arange(times[0], times[-1] + step / 2, step)
    even_values = np.interp(even_times, times, values)

    frames_per_hour = max(1, round(1 / step))
    hourly_times = _block_means(even_times, frames_per_hour)
    hourly_values = _block_means(even_values, frames_per_hour)
    if take_logs and hourly_values.min() > 0:
        hourly_values = np.log(hourly_values)
    return rival(hourly_times, hourly_values)


def _block_means(values: Array, size: int) -> Array:
    """Average each run of `size` values, and drop any that are left over at the end."""
    return values[: len(values) // size * size].reshape(-1, size).mean(axis=1)
