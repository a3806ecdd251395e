"""Conditions against a reference, with the well as the unit.

Wells differ by far more than one well's interval allows, so only their spread is used.
"""

from math import log, tau

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from circakit.recordings.estimates import LEVEL
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference
from circakit.stats.multiple_testing import q_values


def compare_groups(traces: pd.DataFrame, order: list[str]) -> pd.DataFrame:
    """`traces` is the table of `period`. The first of `order` is the reference."""
    ok = traces[traces.status == "ok"]
    groups = [ok[ok.condition == name] for name in order]
    table = pd.DataFrame({"condition": order})
    table["traces"] = traces.condition.value_counts()[order].to_numpy()
    table["rhythmic"] = list(map(len, groups))

    periods = _contrasts([own.period_h.to_numpy() for own in groups])
    table["period_h"], table["period_sd_h"] = periods["mean"], periods.sd
    _add(table, periods, "period_change", "_h", "p_value")
    tested = table.p_value.notna()
    table["q_value"] = pd.Series(q_values(table.p_value[tested].to_numpy()), table.index[tested])

    peaks = _contrasts([_unwrapped(own) for own in groups])
    table["first_peak_h"] = peaks["mean"] % periods["mean"]
    # A peak just before time 0 is reported a cycle later: take the one nearest the reference's.
    turns = circular_difference(peaks.change, 0, periods["mean"]) - peaks.change
    peaks = _contrasts(
        [_unwrapped(g) + turn for g, turn in zip(groups, turns.fillna(0), strict=True)]
    )
    _add(table, peaks, "first_peak_change", "_h", "first_peak_p_value")

    unit = next(iter(ok.amplitude_unit.mode()), "")
    amplitudes = _contrasts(
        [np.log2(g.amplitude[g.amplitude_unit == unit].to_numpy()) for g in groups]
    )
    table["amplitude"] = 2 ** amplitudes["mean"]
    _add(table, amplitudes, "amplitude_log2_change", "", "amplitude_p_value")

    damping = _contrasts([own.damping_per_day.to_numpy() for own in groups])
    table["half_life_h"], table["damping_per_day"] = (
        half_life(damping["mean"] / 24),
        damping["mean"],
    )
    _add(table, damping, "damping_change", "", "damping_p_value")
    return table


def half_life(damping: Array) -> Array:
    """Infinite for a wave that does not fade."""
    with np.errstate(divide="ignore"):
        return log(2) / np.where(damping <= 0, 0.0, damping)


def _unwrapped(group: pd.DataFrame) -> Array:
    """First peaks, each moved by its own period to lie near the group's circular mean."""
    peaks, periods = group.first_peak_h.to_numpy(), group.period_h.to_numpy()
    centre = np.angle(np.exp(1j * tau * peaks / periods).sum()) / tau * periods
    return centre + circular_difference(peaks, centre, periods)


def _contrasts(groups: list[Array]) -> pd.DataFrame:
    """Welch's test of each group against the first. A lone well borrows the others' variance."""
    own = pd.DataFrame([(len(g), g.mean(), g.std()) for g in map(pd.Series, groups)])
    n, mean, sd = (own[column].astype(float) for column in own)
    shares = sd**2 / n
    variance = shares + shares[0]
    df = variance**2 / (shares**2 / (n - 1) + shares[0] ** 2 / (n[0] - 1))
    if pooled_df := (n - 1).clip(lower=0).sum():
        pooled = (sd**2 * (n - 1)).sum() / pooled_df * (1 / n + 1 / n[0])
        variance, df = variance.fillna(pooled), df.fillna(pooled_df)
    change, error = (mean - mean[0]).mask(mean.index == 0), np.sqrt(variance.mask(variance == 0))
    reach = stdtrit(df, (1 + LEVEL) / 2) * error
    p = 2 * stdtr(df, -(change / error).abs())
    return pd.DataFrame(
        {
            "mean": mean,
            "sd": sd,
            "change": change,
            "low": change - reach,
            "high": change + reach,
            "p": p,
        }
    )


def _add(table: pd.DataFrame, contrasts: pd.DataFrame, name: str, unit: str, p_name: str) -> None:
    names = [f"{name}{unit}", f"{name}_low{unit}", f"{name}_high{unit}", p_name]
    table[names] = contrasts[["change", "low", "high", "p"]].to_numpy()
