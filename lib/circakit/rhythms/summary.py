"""One detector's answers for a table, as the columns that users see."""

import numpy as np
import pandas as pd

from circakit.rhythms.fits import Detector, Fits, Periods
from circakit.rhythms.series import replicate_counts
from circakit.stats.arrays import Array
from circakit.stats.circular import signed_gap
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import posterior_probability, q_values
from circakit.stats.regression import regress

# A level, a cosine and a sine pass through any three points.
FEWEST_TIMES = 4
NUMBERS = (
    *("score", "p_value", "q_value", "probability", "period_h", "amplitude", "mesor"),
    *("peak_h", "peak_low_h", "peak_high_h", "peak_time_h"),
)


def statuses(values: Array, times: Array) -> Array:
    status = np.full(len(values), "ok", dtype=object)
    status[np.fmax.reduce(values, axis=1) == np.fmin.reduce(values, axis=1)] = "constant"
    status[(replicate_counts(values, times) > 0).sum(axis=1) < FEWEST_TIMES] = "too_few_values"
    return status


def summarise(
    detector: Detector,
    values: Array,
    times: Array,
    periods: Periods,
    status: Array,
    min_amplitude: float = 0,
) -> pd.DataFrame:
    """A row for each row of `values`, with numbers where `status` is ok.

    `peak_time_h` is `peak_h` before the modulo, which places the fitted curve.
    """
    ok = status == "ok"
    numbers = np.full((len(values), len(NUMBERS)), np.nan)
    if ok.any():
        fits = detector(values[ok], times, periods)
        columns = _columns(fits, values[ok], times, periods)
        columns["q_value"] = q_values(np.where(fits.amplitude < min_amplitude, 1, fits.p_value))
        numbers[ok] = np.column_stack([columns[name] for name in NUMBERS])
    table = pd.DataFrame(
        {"status": status.astype(str), **dict(zip(NUMBERS, numbers.T, strict=True))}
    )
    beyond = [table.period_h < periods.shortest, table.period_h > periods.longest]
    notes = pd.Series(np.select(beyond, ["below_range", "above_range"], ""))
    return table.assign(
        n_values=(~np.isnan(values)).sum(axis=1),
        period_note=notes.where(notes != ""),
    )


def _columns(fits: Fits, values: Array, times: Array, periods: Periods) -> dict[str, Array]:
    cycle, middle = periods.cycle, (times[0] + times[-1]) / 2
    period = np.nan_to_num(fits.period, nan=cycle)
    peak = middle + signed_gap(fits.peak, middle, period)
    margin = np.nan if fits.peak_margin is None else fits.peak_margin
    return {
        "score": fits.score,
        "p_value": fits.p_value,
        "probability": posterior_probability(fits.p_value),
        "period_h": fits.period,
        "amplitude": fits.amplitude,
        "mesor": regress(values, cosine_design(times, period)).intercept,
        "peak_h": peak % cycle,
        "peak_low_h": (peak - margin) % cycle,
        "peak_high_h": (peak + margin) % cycle,
        "peak_time_h": peak,
    }
