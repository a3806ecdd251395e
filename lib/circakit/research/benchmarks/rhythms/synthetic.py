"""Detectors against the truth of synthetic signals (Tables 1 and 3 to 5)."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.research.benchmarks.splits import contrast, score_splits
from circakit.research.signals.signals import Signals
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance

PAPER_MLPS = ("dnn_f", "dnn_g")


def compare(
    signals: Signals, fits: Mapping[str, Fits], periods: PeriodRange, rng: np.random.Generator
) -> pd.DataFrame:
    """A row for each measure that this data set has a truth for."""
    scores = {method: fit.score for method, fit in fits.items()}
    rows = {"auc": auc_contrast(signals.periodic, scores, PAPER_MLPS, rng)}
    known = signals.periodic
    estimates = {method: completed(fit, periods)[known] for method, fit in fits.items()}
    truths = np.column_stack([signals.period, signals.peak, signals.amplitude])[known]
    for place, name in enumerate(["period_r2", "lag_r2", "amplitude_r2"]):
        if not np.isnan(truths[:, place]).any():
            answers = {method: own[:, place] for method, own in estimates.items()}
            rows[name] = contrast(
                score_splits(r_squared, truths[:, place], answers, rng), PAPER_MLPS
            )
    if "lag_r2" in rows:
        errors = score_splits(_lag_error, truths, estimates, rng)
        rows["lag_error_h"] = contrast(errors, PAPER_MLPS, higher_is_better=False)
    return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="measure")


def auc_contrast(
    truth: Array, scores: Mapping[str, Array], ours: Collection[str], rng: np.random.Generator
) -> dict[str, float | str]:
    return contrast(score_splits(roc_auc_score, truth, scores, rng), ours)


def r_squared(truth: Array, estimate: Array) -> float:
    """The squared correlation; 0 for a method that always gives the same answer."""
    return float(np.corrcoef(truth, estimate)[0, 1] ** 2) if np.ptp(estimate) > 1e-9 else 0.0


def completed(fit: Fits, periods: PeriodRange) -> Array:
    """Period, lag and amplitude. A method that gives none is credited with the range's middle."""
    period = np.nan_to_num(fit.period, nan=periods.middle)
    lag = np.nan_to_num(fit.peak, nan=periods.middle / 2) % period
    return np.column_stack([period, lag, fit.amplitude])


def _lag_error(truth: Array, estimate: Array) -> float:
    return float(circular_distance(estimate[:, 1], truth[:, 1], estimate[:, 0]).mean())
