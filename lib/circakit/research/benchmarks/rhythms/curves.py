"""How do the detectors fare as the threshold, the noise and the number of replicates vary?

The data are the BIO_CYCLE paper's synthetic test sets, and the tables are those behind its
Figures 6 to 9.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS
from circakit.research.benchmarks.roc import FALSE_POSITIVE_RATES, true_positive_rates
from circakit.research.benchmarks.splits import score_splits
from circakit.research.standard_errors import means_with_se
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.fits import Fits
from circakit.stats.arrays import Array

P_CUT_OFFS = np.logspace(-4, 0, 41)
P_BIN_EDGES = np.linspace(0, 1, 21)
# A test set with more signal-to-noise ratios than this drew them from a continuous range.
MOST_SNR_LEVELS = 10


def curve_table(
    signals: Signals, fits: Mapping[str, Fits], rng: np.random.Generator
) -> pd.DataFrame:
    """Tabulate every method's curves on one test set.

    A row is one point: `x`, `y`, and `y`'s standard error `se`. The column `curve` is one of:

    - roc: the true-positive rate against the false-positive rate.
    - accuracy: the share of signals classed rightly, against the cut-off for the p-value.
    - binary: the same share for an MLP's own yes or no, as a level line.
    - p_periodic, p_aperiodic: histograms of the p-values, by each bin's lower edge.
    - snr: the AUC against the signal-to-noise ratio.
    """
    tables = []
    for method, fit in fits.items():
        for curve, x, y, se in _method_curves(signals, method, fit, rng):
            points = {"curve": curve, "method": method, "x": x, "y": y, "se": se}
            tables.append(pd.DataFrame(points))
    return pd.concat(tables)


def missing_replicate_table(
    signals: Signals, detect: Callable[[Array], Mapping[str, Fits]], rng: np.random.Generator
) -> pd.DataFrame:
    """Make the table behind Figure 9, with a row for each method that `detect` runs on some values.

    It has the AUC as 0, 1 and 2 of 3 replicates are removed at random at each time of each signal,
    and the `loss` of AUC from the first of those to the last.
    """
    n_signals = len(signals.values)
    n_replicates = len(signals.times) // len(np.unique(signals.times))
    draws = rng.random(signals.values.shape).reshape(n_signals, -1, n_replicates)
    removal_order = draws.argsort(axis=2).reshape(n_signals, -1)
    subset_seed = rng.integers(2**32)  # The same subsets each time, so that the loss is paired.
    aucs = {}
    for n_removed in range(n_replicates):
        fits = detect(np.where(removal_order < n_removed, np.nan, signals.values))
        scores = {method: fit.score for method, fit in fits.items()}
        subsets = np.random.default_rng(subset_seed)
        aucs[f"missing_{n_removed}"] = score_splits(
            roc_auc_score, signals.periodic, scores, subsets
        )
    aucs["loss"] = aucs["missing_0"] - aucs[f"missing_{n_replicates - 1}"]
    return pd.DataFrame(
        {"method": method} | means_with_se({name: table[method] for name, table in aucs.items()})
        for method in fits
    )


def _method_curves(
    signals: Signals, method: str, fit: Fits, rng: np.random.Generator
) -> Iterator[tuple[str, Array, Array | float, Array | float]]:
    """Yield the name, x, y and standard error of each of one method's curves."""
    truth = signals.periodic
    yield "roc", FALSE_POSITIVE_RATES, true_positive_rates(truth, fit.score), np.nan

    accuracy = ((fit.p_value <= P_CUT_OFFS[:, None]) == truth).mean(axis=1)
    yield "accuracy", P_CUT_OFFS, accuracy, np.sqrt(accuracy * (1 - accuracy) / len(truth))
    if method in PAPER_MLPS:
        yield "binary", P_CUT_OFFS[[0, -1]], float(((fit.score > 0) == truth).mean()), np.nan

    for name, rows in (("p_periodic", truth), ("p_aperiodic", ~truth)):
        counts, _ = np.histogram(fit.p_value[rows], P_BIN_EDGES)
        yield name, P_BIN_EDGES[:-1], counts / rows.sum(), np.nan

    levels = np.unique(signals.snr)
    if len(levels) <= MOST_SNR_LEVELS and not np.isnan(levels).any():
        aucs, errors = np.empty(len(levels)), np.empty(len(levels))
        for index, level in enumerate(levels):
            rows = signals.snr == level
            aucs[index], errors[index] = _auc_with_se(truth[rows], fit.score[rows], rng)
        yield "snr", levels, aucs, errors


def _auc_with_se(truth: Array, scores: Array, rng: np.random.Generator) -> tuple[float, float]:
    aucs = score_splits(roc_auc_score, truth, {"auc": scores}, rng).auc
    return aucs.mean(), aucs.sem()
