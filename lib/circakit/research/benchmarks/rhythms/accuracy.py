"""How well does our detector find rhythms, and estimate them, beside every other method?

The data are the BIO_CYCLE paper's synthetic test sets, where the truth is known.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.synthetic import compare_aucs, estimates_with_defaults
from circakit.research.benchmarks.splits import compare_methods, mean_errors_by_split
from circakit.research.standard_errors import share_with_se
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference, circular_distance


def accuracy_table(
    signals: Signals, fits: Mapping[str, Fits], periods: PeriodRange, rng: np.random.Generator
) -> pd.DataFrame:
    """Score one test set, with a row for each measure and a column for each method.

    The measures are the AUC and, where the set has true peaks, the mean absolute errors and the
    coverage of our 90% intervals for the peak.
    """
    scores = {method: fit.score for method, fit in fits.items()}
    rows: dict[str, Mapping[str, float | str]] = {
        "auc": compare_aucs(signals.periodic, scores, [OURS], rng)
    }
    has_peak = ~np.isnan(signals.peak)
    if has_peak.any():
        errors = {method: _absolute_errors(signals, fit, periods) for method, fit in fits.items()}
        for measure in errors[OURS]:
            by_method = {method: errors[method][measure][has_peak] for method in fits}
            means = mean_errors_by_split(by_method, rng)
            rows[measure] = compare_methods(means, [OURS], higher_is_better=False)
        covered = errors[OURS]["peak_error_h"] <= fits[OURS].peak_margin
        rows["peak_coverage_cosines"] = share_with_se(OURS, covered[signals.kind == "cosine"])
        rows["peak_coverage_all"] = share_with_se(OURS, covered[has_peak])
    return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="measure")


def _absolute_errors(signals: Signals, fit: Fits, periods: PeriodRange) -> dict[str, Array]:
    """Give one method's errors (signals,) in each estimate.

    Peaks are compared as users see them: the one nearest the middle of the times, modulo a cycle.
    """
    period, peak, amplitude = estimates_with_defaults(fit, periods).T
    middle = (signals.times[0] + signals.times[-1]) / 2
    estimated_peak = circular_difference(peak, middle, period)
    true_peak = circular_difference(signals.peak, middle, signals.period)
    return {
        "period_error_h": np.abs(period - signals.period),
        "peak_error_h": circular_distance(estimated_peak, true_peak, periods.middle),
        "amplitude_error": np.abs(amplitude - signals.amplitude),
    }
