"""Each condition against a reference, with the well as the unit.

Wells differ by far more than one well's interval allows, so only their spread is used.
"""

from math import log, tau

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from circakit.recordings.estimates import COVERAGE
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference
from circakit.stats.multiple_testing import q_values


def compare_groups(traces: pd.DataFrame, order: list[str]) -> pd.DataFrame:
    """Compare the rhythmic traces of each condition in `order` with those of the first.

    `traces` is the table that `period` gives. The result has a row for each condition.
    """
    rhythmic = traces[traces.status == "ok"]
    groups = [rhythmic[rhythmic.condition == name] for name in order]
    periods = _period_columns(groups)
    # Amplitudes in different units cannot be compared, so only those in the commonest are.
    amplitude_unit = rhythmic.amplitude_unit.mode()[0] if len(rhythmic) else ""
    return pd.DataFrame(
        {
            "condition": order,
            "traces": traces.condition.value_counts()[order].to_numpy(),
            "rhythmic": [len(group) for group in groups],
            **periods,
            **_first_peak_columns(groups, periods["period_h"]),
            **_amplitude_columns(groups, amplitude_unit),
            **_damping_columns(groups),
        }
    )


def half_life(damping: Array) -> Array:
    """Convert rates of damping to half-lives, which are infinite for a wave that does not fade."""
    with np.errstate(divide="ignore"):
        return log(2) / np.where(damping <= 0, 0.0, damping)


def _period_columns(groups: list[pd.DataFrame]) -> dict[str, pd.Series]:
    tests = _welch_tests([group.period_h.to_numpy() for group in groups])
    p_values = tests.p_value.dropna()
    adjusted = pd.Series(q_values(p_values.to_numpy()), p_values.index)
    return {
        "period_h": tests.average,
        "period_sd_h": tests.sd,
        "period_change_h": tests.change,
        "period_change_low_h": tests.low,
        "period_change_high_h": tests.high,
        "p_value": tests.p_value,
        "q_value": adjusted.reindex(tests.index),
    }


def _first_peak_columns(groups: list[pd.DataFrame], periods: pd.Series) -> dict[str, pd.Series]:
    peaks = [_unwrap_first_peaks(group) for group in groups]
    unshifted = _welch_tests(peaks)
    # A peak just before time 0 is reported a cycle later. So shift each group by whole cycles, to
    # lie nearest to the reference.
    shifts = (circular_difference(unshifted.change, 0, periods) - unshifted.change).fillna(0)
    tests = _welch_tests([peak + shift for peak, shift in zip(peaks, shifts, strict=True)])
    return {
        "first_peak_h": unshifted.average % periods,
        "first_peak_change_h": tests.change,
        "first_peak_change_low_h": tests.low,
        "first_peak_change_high_h": tests.high,
        "first_peak_p_value": tests.p_value,
    }


def _amplitude_columns(groups: list[pd.DataFrame], unit: str) -> dict[str, pd.Series]:
    amplitudes = [group.amplitude[group.amplitude_unit == unit].to_numpy() for group in groups]
    tests = _welch_tests([np.log2(values) for values in amplitudes])
    return {
        "amplitude": 2**tests.average,
        "amplitude_log2_change": tests.change,
        "amplitude_log2_change_low": tests.low,
        "amplitude_log2_change_high": tests.high,
        "amplitude_p_value": tests.p_value,
    }


def _damping_columns(groups: list[pd.DataFrame]) -> dict[str, pd.Series]:
    tests = _welch_tests([group.damping_per_day.to_numpy() for group in groups])
    return {
        "half_life_h": pd.Series(half_life(tests.average / 24)),
        "damping_per_day": tests.average,
        "damping_change": tests.change,
        "damping_change_low": tests.low,
        "damping_change_high": tests.high,
        "damping_p_value": tests.p_value,
    }


def _unwrap_first_peaks(group: pd.DataFrame) -> Array:
    """Move each trace's first peak by whole periods, to lie near the group's circular mean."""
    peaks = group.first_peak_h.to_numpy()
    periods = group.period_h.to_numpy()
    centre = np.angle(np.exp(1j * tau * peaks / periods).sum()) / tau * periods
    return centre + circular_difference(peaks, centre, periods)


def _welch_tests(groups: list[Array]) -> pd.DataFrame:
    """Test the mean of each group's values against that of the first, by Welch's t test (1947).

    Where either has a lone well, the test uses the pooled variance of all the groups. The result
    has a row for each group: its `average` and `sd`, its `change` with an interval from `low` to
    `high`, and a `p_value`. What cannot be computed is NaN.
    """
    n = pd.Series([len(values) for values in groups], dtype=float)
    mean = pd.Series([pd.Series(values).mean() for values in groups], dtype=float)
    sd = pd.Series([pd.Series(values).std() for values in groups], dtype=float)

    mean_variance = sd**2 / n
    change_variance = mean_variance + mean_variance[0]
    df = change_variance**2 / (mean_variance**2 / (n - 1) + mean_variance[0] ** 2 / (n[0] - 1))
    pooled_df = (n - 1).clip(lower=0).sum()
    if pooled_df:
        pooled_variance = (sd**2 * (n - 1)).sum() / pooled_df
        inverse_n = 1 / n.mask(n == 0)  # A group may have no rhythmic trace.
        change_variance = change_variance.fillna(pooled_variance * (inverse_n + inverse_n[0]))
        df = df.fillna(pooled_df)

    change = mean - mean[0]
    change[0] = np.nan  # The reference is not compared with itself.
    standard_error = np.sqrt(change_variance.mask(change_variance == 0))
    margin_of_error = stdtrit(df, (1 + COVERAGE) / 2) * standard_error
    return pd.DataFrame(
        {
            "average": mean,
            "sd": sd,
            "change": change,
            "low": change - margin_of_error,
            "high": change + margin_of_error,
            "p_value": 2 * stdtr(df, -(change / standard_error).abs()),
        }
    )
