"""Do BIO_CYCLE's MLPs find and estimate rhythms better than the baselines, as its paper reports?

The data are the paper's synthetic test sets, and the measures those of its Tables 1 and 3 to 5.
The paper calls the time of the peak the lag.
"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.research.benchmarks.splits import compare_methods, score_splits
from circakit.research.standard_errors import means_with_se
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance

# The MLPs that were trained on formulas, and on Gaussian processes.
PAPER_MLPS = ("dnn_f", "dnn_g")


def scores_by_subset(
    signals: Signals, fits: Mapping[str, Fits], periods: PeriodRange, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """Compute each measure that a test set has a truth for, as a table (subsets, methods).

    A method that gives no estimate for any series has no column under that measure.
    """
    periodic = signals.periodic
    scores = {method: fit.score for method, fit in fits.items()}
    measures = {"auc": score_splits(roc_auc_score, periodic, scores, rng)}

    estimates = {method: estimates_with_defaults(fit, periods) for method, fit in fits.items()}
    fields = {"period_r2": "period", "lag_r2": "peak", "amplitude_r2": "amplitude"}
    for column, (measure, field) in enumerate(fields.items()):
        truth = getattr(signals, field)[periodic]
        answers = {
            method: estimates[method][periodic, column]
            for method, fit in fits.items()
            if not np.isnan(getattr(fit, field)).all()
        }
        if not np.isnan(truth).any():
            measures[measure] = score_splits(r_squared, truth, answers, rng)
    return measures


def paper_tables(
    signals: Signals,
    as_published: Mapping[str, Fits],
    at_best: Mapping[str, Fits],
    periods: PeriodRange,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score one test set, with a row for each measure, in two tables.

    `as_published` has the networks and the baselines as the paper ran them, and the first table has
    a column for each. The second has the better network's `lead` over the best of those baselines,
    and its `fair_lead` once the baselines `at_best`, with their best settings, join them.
    """
    everyone = {**as_published, **{f"{name}_at_best": fit for name, fit in at_best.items()}}
    rows, leads = [], []
    for measure, scores in scores_by_subset(signals, everyone, periods, rng).items():
        published = compare_methods(scores.filter(items=list(as_published)), PAPER_MLPS)
        fair = compare_methods(scores, PAPER_MLPS)
        network = scores[published["best_network"]]
        margins = {
            "lead": network - scores[published["best_baseline"]],
            "fair_lead": network - scores[fair["best_baseline"]],
        }
        fair_test = {name: fair[name] for name in ("best_baseline", "t_test_p")}
        rows.append({"measure": measure} | published)
        leads.append({"measure": measure} | means_with_se(margins) | fair_test)
    return pd.DataFrame(rows), pd.DataFrame(leads)


def lag_errors(
    signals: Signals, fits: Mapping[str, Fits], periods: PeriodRange, rng: np.random.Generator
) -> pd.DataFrame:
    """Give each method's mean circular error of the lag as one row, if the set has true lags."""
    known = ~np.isnan(signals.peak)
    if not known.any():
        return pd.DataFrame()
    estimates = {name: estimates_with_defaults(fit, periods)[known] for name, fit in fits.items()}
    errors = score_splits(_mean_lag_error, signals.peak[known], estimates, rng)
    return pd.DataFrame([compare_methods(errors, PAPER_MLPS, higher_is_better=False)])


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
    lag = np.nan_to_num(fit.peak, nan=periods.middle / 2)
    return np.column_stack([period, lag, fit.amplitude])


def _mean_lag_error(true_lag: Array, estimates: Array) -> float:
    """Average the distance between true and estimated lags, around the estimated period."""
    period, lag, _ = estimates.T
    return float(circular_distance(lag, true_lag, period).mean())
