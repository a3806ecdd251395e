"""The data behind the paper's Figures 6 to 9 and its p-value histograms, as rows of x and y."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS
from circakit.research.benchmarks.roc import GRID, true_positive_rates
from circakit.research.benchmarks.splits import score_splits
from circakit.research.signals.signals import Signals
from circakit.rhythms.fits import Detector, Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array

CUT_OFFS = np.logspace(-4, 0, 41)
BINS = np.linspace(0, 1, 21)


def curves(signals: Signals, fits: Mapping[str, Fits], rng: np.random.Generator) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame({"curve": curve, "method": method, "x": x, "y": y, "se": se})
        for method, fit in fits.items()
        for curve, x, y, se in _curves(signals, method, fit, rng)
    )


def _curves(
    signals: Signals, method: str, fit: Fits, rng: np.random.Generator
) -> Iterator[tuple[str, Array, Array | float, Array | float]]:
    truth = signals.periodic
    yield "roc", GRID, true_positive_rates(truth, fit.score), np.nan
    accuracy = ((fit.p_value <= CUT_OFFS[:, None]) == truth).mean(axis=1)
    yield "accuracy", CUT_OFFS, accuracy, np.sqrt(accuracy * (1 - accuracy) / len(truth))
    if method in PAPER_MLPS:
        yield "binary", CUT_OFFS[[0, -1]], float(((fit.score > 0) == truth).mean()), np.nan
    for name, rows in (("p_periodic", truth), ("p_aperiodic", ~truth)):
        yield name, BINS[:-1], np.histogram(fit.p_value[rows], BINS)[0] / rows.sum(), np.nan
    levels = np.unique(signals.snr)
    if len(levels) <= 10 and not np.isnan(levels).any():
        by_snr = [_auc(truth[signals.snr == s], fit.score[signals.snr == s], rng) for s in levels]
        yield "snr", levels, np.array(by_snr)[:, 0], np.array(by_snr)[:, 1]


def missing_replicates(
    signals: Signals,
    detectors: Mapping[str, Detector],
    periods: PeriodRange,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """AUC as replicates are blanked at random, the same number at each time of each series."""
    count, replicates = len(signals.values), len(signals.times) // len(np.unique(signals.times))
    draws = rng.random(signals.values.shape).reshape(count, -1, replicates)
    turn = draws.argsort(axis=2).reshape(count, -1)
    rows = []
    for removed in range(replicates):
        values = np.where(turn < removed, np.nan, signals.values)
        for method, detector in detectors.items():
            auc, se = _auc(signals.periodic, detector(values, signals.times, periods).score, rng)
            rows.append({"curve": "missing", "method": method, "x": removed, "y": auc, "se": se})
    return pd.DataFrame(rows)


def _auc(truth: Array, scores: Array, rng: np.random.Generator) -> tuple[float, float]:
    splits = score_splits(roc_auc_score, truth, {"auc": scores}, rng).auc
    return splits.mean(), splits.sem()
