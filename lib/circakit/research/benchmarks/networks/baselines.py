"""The simple ways to score pairs of cells. Each gives [source, target]."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import xlogy
from scipy.stats import rankdata

from circakit.networks.granger import Autoregression
from circakit.networks.learned.trends import unbleached
from circakit.stats.arrays import Array

SMOOTHING_H = (0.5, 1, 2)
# Finer frames are averaged first, which smoothing would do at many times the cost.
FINEST_SMOOTHED_MIN = 10
# The table of counts grows as the square of this.
MOST_BINS = 12


def correlations(traces: Array, interval_min: float) -> dict[str, Array]:
    """Under each setting worth trying, the learned method's own removal of bleaching among them."""
    series, step = {}, max(1, int(FINEST_SMOOTHED_MIN / interval_min))
    for name, levels in (("raw", traces), ("unbleached", unbleached(traces, interval_min))):
        series[name] = levels
        coarse = (
            levels[: len(levels) // step * step].reshape(-1, step, levels.shape[1]).mean(axis=1)
        )
        for hours in SMOOTHING_H:
            smooth = gaussian_filter1d(coarse, hours * 60 / interval_min / step, axis=0)
            series[f"{name}, smoothed by {hours:g} h"] = smooth
    series |= {f"{name}, differenced": np.diff(each, axis=0) for name, each in series.items()}
    return {name: np.corrcoef(each.T) for name, each in series.items()}


def granger(traces: Array) -> Array:
    """With one lag, which suits slow frames best and leaves room for many cells."""
    model = Autoregression.fit(traces, lags=1)
    return model.f_statistics(model.coefficients)


def mutual_information(traces: Array) -> Array:
    """From a table of quantile bins, with five frames or more to a cell of it.

    One product gives every pair, where scikit-learn's mutual_info_score takes one at a time.
    """
    bins = min(int(np.sqrt(len(traces) / 5)), MOST_BINS)
    ranks = ((rankdata(traces, axis=0) - 1) * bins / len(traces)).astype(int)
    flat = np.eye(bins, dtype=np.float32)[ranks].reshape(len(traces), -1)
    joint = (flat.T @ flat).astype(float).reshape((traces.shape[1], bins) * 2) / len(traces)
    return xlogy(joint, joint * bins**2).sum(axis=(1, 3))
