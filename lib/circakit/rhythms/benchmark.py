"""Detectors against the truth of synthetic signals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.arrays import Array
from circakit.rhythms.fits import CIRCADIAN, Fits
from circakit.rhythms.synthetic.signals import Signals
from circakit.roc import GRID, true_positive_rates
from circakit.splits import contrast, score_splits

NETWORKS = ("dnn_f", "dnn_g")


def compare(signals: Signals, fits: Mapping[str, Fits], rng: np.random.Generator) -> pd.DataFrame:
    """A row for each measure that this data set has a truth for."""
    scores = {method: fit.score for method, fit in fits.items()}
    rows = {"auc": contrast(score_splits(roc_auc_score, signals.periodic, scores, rng), NETWORKS)}
    for name in ("period", "peak", "amplitude"):
        truth = getattr(signals, name)
        if (known := ~np.isnan(truth)).any():
            answers = {method: _estimate(fit, name)[known] for method, fit in fits.items()}
            rows[f"{name}_r2"] = contrast(
                score_splits(r_squared, truth[known], answers, rng), NETWORKS
            )
    return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="measure")


def roc_curves(signals: Signals, fits: Mapping[str, Fits]) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(
            {"method": method, "fpr": GRID, "tpr": true_positive_rates(signals.periodic, fit.score)}
        )
        for method, fit in fits.items()
    )


def r_squared(truth: Array, estimate: Array) -> float:
    """The squared correlation; 0 for a method that always gives the same answer."""
    return float(np.corrcoef(truth, estimate)[0, 1] ** 2) if np.ptp(estimate) > 1e-9 else 0.0


def _estimate(fit: Fits, name: str) -> Array:
    """Where a method gives no period or peak, it is credited with the middle of the range."""
    period = np.nan_to_num(fit.period, nan=CIRCADIAN.middle)
    peak = np.nan_to_num(fit.peak, nan=CIRCADIAN.middle / 2) % period
    return {"period": period, "peak": peak, "amplitude": fit.amplitude}[name]
