"""Each condition against a reference, with the well as the unit.

Wells differ by far more than one well's interval allows, so it is their spread that is used.
"""

from math import log, tau

import numpy as np
import pandas as pd
from scipy.special import ndtri

from circakit.recordings.conditions import Comparisons
from circakit.recordings.estimates import COVERAGE
from circakit.recordings.two_samples import Means, fisher_exact, welch_tests
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference
from circakit.stats.multiple_testing import q_values

# In cycles. A group that peaks at time 0 must not be put a whole cycle later by its noise.
EARLIEST_FIRST_PEAK = -1 / 24

Columns = dict[str, Array]


def compare_groups(traces: pd.DataFrame, comparisons: Comparisons) -> pd.DataFrame:
    """Compare each group of `traces`, the table that `period` gives, with its reference.

    The result has a row for each group. Its means are those of the rhythmic traces.
    """
    groups = _Groups(traces, comparisons)
    columns = {
        "traces": np.bincount(comparisons.membership),
        "rhythmic": groups.rhythmic,
        **_period_columns(groups),
        **_first_peak_columns(groups),
        **_amplitude_columns(groups),
        **_damping_columns(groups),
        **_phase_shift_columns(groups),
        "rhythmic_p_value": _rhythmic_p_values(groups),
    }
    return comparisons.groups.join(pd.DataFrame(columns))


def half_life(damping: Array) -> Array:
    """Convert rates of damping to half-lives, which are infinite for a wave that does not fade."""
    with np.errstate(divide="ignore"):
        return log(2) / np.where(damping <= 0, 0.0, damping)


class _Groups:
    """The traces of each group. Their values are (traces,), and NaN where there is no estimate."""

    def __init__(self, traces: pd.DataFrame, comparisons: Comparisons) -> None:
        self.traces = traces
        self.comparisons = comparisons
        self.treated = "period_before_h" in traces
        self.tested = self._sums(traces.status != "too_short").astype(int)
        self.rhythmic = self._sums(traces.status == "ok").astype(int)

    def estimates(self, name: str, unit: str = "_h") -> Array:
        """Give the traces' estimates, and the low and high ends of their intervals."""
        return np.array([self.traces[f"{name}{end}{unit}"] for end in ("", "_low", "_high")])

    @np.errstate(divide="ignore", invalid="ignore")
    def means(self, values: Array, widths: Array | float = 0) -> Means:
        """Sum up each group's `values`. `widths` are those of the traces' own intervals."""
        known = ~np.isnan(values)
        n = self._sums(known)
        average = self._sums(values) / n
        squares = self._sums((values - average[self.comparisons.membership]) ** 2)
        df = np.maximum(n - 1, 0)
        # A lone well scatters as the others do, or by its own error if it is faint.
        own_variances = known * (widths / (2 * ndtri((1 + COVERAGE) / 2))) ** 2
        pooled = np.maximum(
            squares.sum() / df.sum(), np.where(n == 1, self._sums(own_variances), 0)
        )
        # The one survivor of several wells is as likely to be a false call as to speak for them.
        testable = (n > 1) | ((n == 1) & (self.tested == 1))
        return Means(n, average, np.sqrt(squares / df), pooled, np.full(len(n), df.sum()), testable)

    def test(self, means: Means, references: Means | None = None) -> Array:
        """Test each group's `means` against its reference's row of these, or of `references`."""
        rows = (references or means).take(self.comparisons.references)
        return np.where(self.comparisons.is_reference, np.nan, welch_tests(means, rows))

    def unwrap(self, hours: Array, periods: Array, earliest: float) -> Array:
        """Move each trace's `hours` by whole periods, to lie near its group's circular mean.

        That mean is taken in the cycle that starts at `earliest`, which is in cycles.
        """
        angles = tau * hours / periods
        cycles = np.arctan2(self._sums(np.sin(angles)), self._sums(np.cos(angles))) / tau
        centres = ((cycles - earliest) % 1 + earliest)[self.comparisons.membership] * periods
        return centres + circular_difference(hours, centres, periods)

    def _sums(self, values: Array) -> Array:
        return np.bincount(self.comparisons.membership, np.where(np.isnan(values), 0, values))


def _period_columns(groups: _Groups) -> Columns:
    periods, low, high = groups.estimates("period")
    means = groups.means(periods, high - low)
    tests = _name_tests(groups.test(means), "period_change", "_h", "p_value")
    q = tests["p_value"].copy()
    q[~np.isnan(q)] = q_values(q[~np.isnan(q)])
    return {"period_h": means.average, "period_sd_h": means.sd, **tests, "q_value": q}


def _first_peak_columns(groups: _Groups) -> Columns:
    """Compare the first peaks, or the nearest two peaks if time 0 falls between those."""
    peaks, low, high = groups.estimates("first_peak")
    periods, _, _ = groups.estimates("period_before" if groups.treated else "period")
    peaks = groups.unwrap(peaks, periods, EARLIEST_FIRST_PEAK)
    first = groups.means(peaks, high - low)
    # Only the later of two groups may go back a cycle, and each trace by its own period. Sending
    # both back would add the difference of their periods.
    previous = groups.means(peaks - periods, high - low)
    options = np.array(
        [groups.test(first), groups.test(previous, first), groups.test(first, previous)]
    )
    nearest = np.take_along_axis(options, np.abs(options[:, :1]).argmin(axis=0)[None], axis=0)[0]
    return {
        "first_peak_h": first.average % (first.average - previous.average),
        **_name_tests(nearest, "first_peak_change", "_h", "first_peak_p_value"),
    }


def _amplitude_columns(groups: _Groups) -> Columns:
    # Amplitudes in different units cannot be compared, so only those in the commonest are.
    units = groups.traces.amplitude_unit
    commonest = max(("baseline", "signal"), key=lambda unit: np.sum(units == unit))
    amplitudes = np.where(units == commonest, groups.estimates("amplitude", ""), np.nan)
    logs, high = np.log2(amplitudes[[0, 2]])  # The low end may be 0.
    means = groups.means(logs, 2 * (high - logs))
    tests = _name_tests(groups.test(means), "amplitude_log2_change", "", "amplitude_p_value")
    return {"amplitude": 2**means.average, **tests}


def _damping_columns(groups: _Groups) -> Columns:
    means = groups.means(groups.traces.damping_per_day.to_numpy())
    return {
        "half_life_h": half_life(means.average / 24),
        "damping_per_day": means.average,
        **_name_tests(groups.test(means), "damping_change", "", "damping_p_value"),
    }


def _phase_shift_columns(groups: _Groups) -> Columns:
    """Compare the steps of phase at a treatment, the short way round."""
    # Without a treatment only the large steps are known, and their mean would mislead.
    shifts, low, high = np.where(groups.treated, groups.estimates("phase_shift"), np.nan)
    periods, _, _ = groups.estimates("period")
    means = groups.means(groups.unwrap(shifts, periods, -1 / 2), high - low)
    references = means.average[groups.comparisons.references]
    changes = circular_difference(means.average, references, groups.means(periods).average)
    tests = groups.test(means._replace(average=references + changes), means)
    return {
        "phase_shift_h": means.average,
        **_name_tests(tests, "phase_shift_change", "_h", "phase_shift_p_value"),
    }


def _rhythmic_p_values(groups: _Groups) -> Array:
    """Test each group's share of rhythmic traces against its reference's."""
    p_values = np.full(len(groups.tested), np.nan)
    for group, reference in enumerate(groups.comparisons.references):
        pair = [group, reference]
        if group != reference and groups.tested[pair].all():
            p_values[group] = fisher_exact(groups.rhythmic[pair], groups.tested[pair])
    return p_values


def _name_tests(tests: Array, name: str, unit: str, p_name: str) -> Columns:
    names = [f"{name}{unit}", f"{name}_low{unit}", f"{name}_high{unit}", p_name]
    return dict(zip(names, tests, strict=True))
