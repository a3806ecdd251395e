"""Do BIO_CYCLE's MLPs find and estimate rhythms better than the baselines, as its paper reports?

The data are the paper's synthetic test sets, and the measures those of its Tables 1 and 3 to 5.
The paper calls the time of the peak the lag.
"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.research.benchmarks.splits import compare_methods, score_splits
from circakit.research.signals.signals import Signals
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance

# The MLPs that were trained on formulas, and on Gaussian processes.
PAPER_MLPS = ("dnn_f", "dnn_g")


def paper_measure_table(
    signals: Signals, fits: Mapping[str, Fits], periods: PeriodRange, rng: np.random.Generator
) -> pd.DataFrame:
    """Score one test set: a row for each measure that it has a truth for, a column per method."""
    periodic = signals.periodic
    scores = {method: fit.score for method, fit in fits.items()}
    rows = {"auc": compare_aucs(periodic, scores, PAPER_MLPS, rng)}

    truths = np.column_stack([signals.period, signals.peak, signals.amplitude])[periodic]
    estimates = {
        method: estimates_with_defaults(fit, periods)[periodic] for method, fit in fits.items()
    }
    for column, measure in enumerate(["period_r2", "lag_r2", "amplitude_r2"]):
        truth = truths[:, column]
        if not np.isnan(truth).any():
            answers = {method: estimate[:, column] for method, estimate in estimates.items()}
            subset_scores = score_splits(r_squared, truth, answers, rng)
            rows[measure] = compare_methods(subset_scores, PAPER_MLPS)
    if "lag_r2" in rows:
        errors = score_splits(_mean_lag_error, truths, estimates, rng)
        rows["lag_error_h"] = compare_methods(errors, PAPER_MLPS, higher_is_better=False)
    return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="measure")


def compare_aucs(
    truth: Array, scores: Mapping[str, Array], ours: Collection[str], rng: np.random.Generator
) -> dict[str, float | str]:
    """Make a row of each method's AUC, with the t-test of `compare_methods`."""
    return compare_methods(score_splits(roc_auc_score, truth, scores, rng), ours)


def r_squared(truth: Array, estimate: Array) -> float:
    """Give the squared correlation, or 0 for a method that always gives the same answer."""
    return float(np.corrcoef(truth, estimate)[0, 1] ** 2) if np.ptp(estimate) > 1e-9 else 0.0


def estimates_with_defaults(fit: Fits, periods: PeriodRange) -> Array:
    """Give each signal's period, lag and amplitude, as (signals, 3).

    Where a method gives no period or lag, it is credited with the middle of that one's range.
    """
    period = np.nan_to_num(fit.period, nan=periods.middle)
    lag = np.nan_to_num(fit.peak, nan=periods.middle / 2) % period
    return np.column_stack([period, lag, fit.amplitude])


def _mean_lag_error(truths: Array, estimates: Array) -> float:
    """Average the distance between true and estimated lags, around the estimated period."""
    period, lag, _ = estimates.T
    _, true_lag, _ = truths.T
    return float(circular_distance(lag, true_lag, period).mean())
