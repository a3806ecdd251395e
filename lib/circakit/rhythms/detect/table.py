"""One detector's answers for one condition, as the columns that users see."""

import numpy as np
import pandas as pd

from circakit.parallel import map_blocks
from circakit.rhythms.conditions import Condition
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.circular import circular_difference
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import posterior_probability, q_values
from circakit.stats.regression import regress

NUMERIC_COLUMNS = (
    *("score", "p_value", "q_value", "probability", "period_h", "amplitude", "mesor"),
    *("peak_h", "peak_low_h", "peak_high_h", "peak_time_h"),
)


def tabulate_condition(
    fits: Fits | None, condition: Condition, periods: PeriodRange, min_amplitude: float
) -> pd.DataFrame:
    """Lay out the `fits` of a condition's testable rows, if any, with a row for every row.

    `peak_time_h` is `peak_h` before it is taken modulo the cycle. It places the fitted curve.
    """
    testable = condition.status == "ok"
    numbers = np.full((len(testable), len(NUMERIC_COLUMNS)), np.nan)
    if fits is not None:
        values = condition.values[testable]
        columns = _numeric_columns(fits, values, condition.times, periods, min_amplitude)
        numbers[testable] = np.column_stack([columns[name] for name in NUMERIC_COLUMNS])
    table = pd.DataFrame(numbers, columns=NUMERIC_COLUMNS)
    table.insert(0, "status", condition.status.astype(str))
    outside = [table.period_h < periods.shortest, table.period_h > periods.longest]
    notes = pd.Series(np.select(outside, ["below_range", "above_range"], ""))
    return table.assign(
        n_values=(~np.isnan(condition.values)).sum(axis=1),
        period_note=notes.where(notes != ""),
    )


def _numeric_columns(
    fits: Fits, values: Array, times: Array, periods: PeriodRange, min_amplitude: float
) -> dict[str, Array]:
    cycle, middle = periods.cycle, (times[0] + times[-1]) / 2
    period = np.nan_to_num(fits.period, nan=cycle)
    # Of a row's peaks, the one nearest the middle of the study depends least on its period.
    peak = middle + circular_difference(fits.peak, middle, period)
    margin = np.nan if fits.peak_margin is None else fits.peak_margin
    return {
        "score": fits.score,
        "p_value": fits.p_value,
        "q_value": q_values(np.where(fits.amplitude < min_amplitude, 1, fits.p_value)),
        "probability": posterior_probability(fits.p_value),
        "period_h": fits.period,
        "amplitude": fits.amplitude,
        "mesor": _mesors(values, times, period),
        "peak_h": peak % cycle,
        "peak_low_h": (peak - margin) % cycle,
        "peak_high_h": (peak + margin) % cycle,
        "peak_time_h": peak,
    }


def _mesors(values: Array, times: Array, period: Array) -> Array:
    """Give the level about which each row's cosine, of its own `period` (rows,), swings."""

    def fit_block(rows: slice) -> Array:
        return regress(values[rows], cosine_design(times, period[rows])).intercept

    return np.concatenate(map_blocks(fit_block, row_blocks(len(values), 10 * len(times))))
