"""Each condition against a reference, with the well as the unit.

Wells differ by far more than one well's interval allows, so it is their spread that is used.
"""

from math import log, tau

import numpy as np
import pandas as pd
from scipy.special import gammaln, ndtri, softmax, stdtr, stdtrit

from circakit.recordings.conditions import Comparisons
from circakit.recordings.estimates import COVERAGE
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference
from circakit.stats.multiple_testing import q_values


def compare_groups(traces: pd.DataFrame, comparisons: Comparisons) -> pd.DataFrame:
    """Compare each group of `traces`, the table that `period` gives, with its reference.

    The result has a row for each group. Its means are those of the rhythmic traces.
    """
    groups = _Groups(comparisons, tested=traces.status != "too_short")
    rhythmic = groups.count(traces.status == "ok")
    treated = "period_before_h" in traces
    # Amplitudes in different units cannot be compared, so only those in the commonest are.
    units = traces.amplitude_unit[traces.status == "ok"].mode()
    amplitudes = np.log2(
        traces[["amplitude", "amplitude_low", "amplitude_high"]].clip(lower=1e-300)
    )
    amplitudes = amplitudes.where(traces.amplitude_unit.isin(units[:1]), axis=0)

    period = groups.summarise(traces.period_h, traces.period_high_h - traces.period_low_h)
    period_tests = _welch_tests(period, groups.of_references(period))
    p_values = period_tests.p_value.dropna()
    amplitude = groups.summarise(
        amplitudes.amplitude, amplitudes.amplitude_high - amplitudes.amplitude_low
    )
    damping = groups.summarise(traces.damping_per_day)
    return comparisons.groups.assign(
        traces=np.bincount(comparisons.membership),
        rhythmic=rhythmic,
        period_h=period.average,
        period_sd_h=period.sd,
        **_change_columns(period_tests, "period_change", "_h", "p_value"),
        q_value=pd.Series(q_values(p_values.to_numpy()), p_values.index),
        **_first_peak_columns(
            groups, traces, traces.period_before_h if treated else traces.period_h
        ),
        amplitude=2**amplitude.average,
        **_change_columns(
            _welch_tests(amplitude, groups.of_references(amplitude)),
            "amplitude_log2_change",
            "",
            "amplitude_p_value",
        ),
        half_life_h=half_life(damping.average / 24),
        damping_per_day=damping.average,
        **_change_columns(
            _welch_tests(damping, groups.of_references(damping)),
            "damping_change",
            "",
            "damping_p_value",
        ),
        # Steps that were only found are the large ones, so their mean would mislead.
        **_phase_shift_columns(groups, traces if treated else traces.assign(phase_shift_h=np.nan)),
        rhythmic_p_value=_rhythmic_p_values(groups, rhythmic),
    )


def half_life(damping: Array) -> Array:
    """Convert rates of damping to half-lives, which are infinite for a wave that does not fade."""
    with np.errstate(divide="ignore"):
        return log(2) / np.where(damping <= 0, 0.0, damping)


class _Groups:
    """Sums over the traces of each group. Values are NaN for a trace that has no estimate."""

    def __init__(self, comparisons: Comparisons, tested: pd.Series) -> None:
        self.membership = comparisons.membership
        self.references = comparisons.references
        self.is_reference = comparisons.is_reference
        self.tested = self.count(tested)

    def count(self, marks: pd.Series) -> Array:
        """Count the marked traces of each group."""
        return np.bincount(self.membership, marks).astype(int)

    def summarise(self, values: pd.Series, widths: pd.Series | None = None) -> pd.DataFrame:
        """Give each group's `n`, `average` and `sd`, and what its test needs besides.

        `widths` are those of the traces' own intervals.
        """
        by_group = values.groupby(self.membership)
        summary = pd.DataFrame(
            {"n": by_group.count(), "average": by_group.mean(), "sd": by_group.std()}
        )
        df = (summary.n - 1).clip(lower=0)
        summary["pooled_df"] = df.sum() or np.nan
        # A lone well scatters as the others do, or by its own error if it is faint.
        pooled_variance = (df * summary.sd**2).sum() / summary.pooled_df
        own_variance = 0.0
        if widths is not None:
            own_errors = widths / (2 * ndtri((1 + COVERAGE) / 2))
            own_variance = (own_errors**2).groupby(self.membership).mean().where(summary.n == 1, 0)
        summary["pooled_variance"] = np.maximum(pooled_variance, own_variance)
        # The one survivor of several wells is as likely to be a false call as to speak for them.
        summary["testable"] = (summary.n > 1) | ((summary.n == 1) & (self.tested == 1))
        return summary

    def of_references(self, summary: pd.DataFrame) -> pd.DataFrame:
        """Give each group its reference's row of a `summary`. None is compared with itself."""
        rows = summary.iloc[self.references].reset_index(drop=True)
        return rows.assign(testable=rows.testable & ~self.is_reference)

    def unwrap(self, hours: pd.Series, periods: pd.Series, earliest: float) -> pd.Series:
        """Move each trace's `hours` by whole periods, to lie near its group's circular mean.

        That mean is taken in the cycle that starts at `earliest`, which is in cycles.
        """
        turns = pd.Series(np.exp(1j * tau * (hours / periods).to_numpy()))
        centres = np.angle(turns.groupby(self.membership).transform("sum")) / tau
        centres = ((centres - earliest) % 1 + earliest) * periods
        return centres + circular_difference(hours, centres, periods)


def _first_peak_columns(
    groups: _Groups, traces: pd.DataFrame, periods: pd.Series
) -> dict[str, pd.Series]:
    """Compare the first peaks, or the nearest two peaks if time 0 falls between those."""
    # A group that peaks at time 0 must not be put a cycle later by its noise.
    peaks = groups.unwrap(traces.first_peak_h, periods, -1 / 24)
    widths = traces.first_peak_high_h - traces.first_peak_low_h
    first = groups.summarise(peaks, widths)
    # Each trace goes back by its own period. One period for both groups would add their difference.
    previous = groups.summarise(peaks - periods, widths)
    options = [
        _welch_tests(first, groups.of_references(first)),
        _welch_tests(previous, groups.of_references(first)),
        _welch_tests(first, groups.of_references(previous)),
    ]
    tests = options[0]
    for option in options[1:]:
        tests = tests.mask(option.change.abs() < tests.change.abs(), option, axis=0)
    return {
        "first_peak_h": first.average % (first.average - previous.average),
        **_change_columns(tests, "first_peak_change", "_h", "first_peak_p_value"),
    }


def _phase_shift_columns(groups: _Groups, traces: pd.DataFrame) -> dict[str, pd.Series]:
    """Compare the steps of phase at a treatment, the short way round."""
    shifts = groups.unwrap(traces.phase_shift_h, traces.period_h, -1 / 2)
    summary = groups.summarise(shifts, traces.phase_shift_high_h - traces.phase_shift_low_h)
    references = groups.of_references(summary)
    periods = traces.period_h.groupby(groups.membership).mean()
    nearest = references.average + circular_difference(summary.average, references.average, periods)
    tests = _welch_tests(summary.assign(average=nearest), references)
    return {
        "phase_shift_h": summary.average,
        **_change_columns(tests, "phase_shift_change", "_h", "phase_shift_p_value"),
    }


def _change_columns(tests: pd.DataFrame, name: str, unit: str, p_name: str) -> dict[str, pd.Series]:
    return {
        f"{name}{unit}": tests.change,
        f"{name}_low{unit}": tests.low,
        f"{name}_high{unit}": tests.high,
        p_name: tests.p_value,
    }


def _welch_tests(groups: pd.DataFrame, references: pd.DataFrame) -> pd.DataFrame:
    """Test each group's mean against its reference's, by Welch's t test (1947).

    Both are from `_Groups.summarise`. Where either has a lone well, the test uses the pooled
    variance of all the groups. What cannot be computed is NaN.
    """
    both = groups, references
    variances = [side.sd**2 / side.n for side in both]
    variance = variances[0] + variances[1]
    df = variance**2 / sum(
        part**2 / (side.n - 1) for part, side in zip(variances, both, strict=True)
    )
    variance = variance.fillna(sum(side.pooled_variance / side.n for side in both))
    df = df.fillna(groups.pooled_df)

    change = (groups.average - references.average).where(groups.testable & references.testable)
    standard_error = np.sqrt(variance.mask(variance == 0))
    margin_of_error = stdtrit(df, (1 + COVERAGE) / 2) * standard_error
    return pd.DataFrame(
        {
            "change": change,
            "low": change - margin_of_error,
            "high": change + margin_of_error,
            "p_value": 2 * stdtr(df, -(change / standard_error).abs()),
        }
    )


def _rhythmic_p_values(groups: _Groups, rhythmic: Array) -> Array:
    """Test each group's share of rhythmic traces against its reference's."""
    p_values = np.full(len(rhythmic), np.nan)
    for group, reference in enumerate(groups.references):
        if group != reference and groups.tested[group] and groups.tested[reference]:
            p_values[group] = _fisher_exact(
                rhythmic[[group, reference]], groups.tested[[group, reference]]
            )
    return p_values


def _fisher_exact(successes: Array, totals: Array) -> float:
    """Give the two-sided p-value of Fisher's exact test of two shares.

    scipy.stats has this too, but importing it would take longer than fitting a plate.
    """
    total = successes.sum()
    first = np.arange(max(0, total - totals[1]), min(total, totals[0]) + 1)
    tables = np.array([first, total - first, totals[0] - first, totals[1] - total + first])
    chances = softmax(-gammaln(tables + 1).sum(axis=0))
    observed = chances[successes[0] - first[0]]
    return min(float(chances[chances <= observed * (1 + 1e-7)].sum()), 1.0)
