"""The simple rivals of the learned method: correlation, Granger causality, mutual information.

Each takes traces (frames, cells), and gives a score for every pair, as (sources, targets).
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import xlogy
from scipy.stats import rankdata

from circakit.networks.granger import Autoregression
from circakit.networks.learned.trends import remove_bleaching
from circakit.stats.arrays import Array

SMOOTHING_SDS_H = (0.5, 1, 2)
# Finer frames are averaged first, which smoothing would do at many times the cost.
FINEST_SMOOTHED_MIN = 10
# Mutual information's table of counts grows as the square of this.
MOST_QUANTILE_BINS = 12
FRAMES_PER_JOINT_BIN = 5


def correlations(traces: Array, interval_min: float) -> dict[str, Array]:
    """Correlate the cells under each of 16 settings, by the setting's name.

    The traces are raw or have their bleaching removed as the learned method removes it; are
    smoothed by one of three widths or not at all; and are taken as levels or as differences.
    """
    step = max(1, int(FINEST_SMOOTHED_MIN / interval_min))
    versions = {}
    for name, levels in (("raw", traces), ("unbleached", remove_bleaching(traces, interval_min))):
        versions[name] = levels
        whole_blocks = levels[: len(levels) // step * step]
        coarse = whole_blocks.reshape(-1, step, levels.shape[1]).mean(axis=1)
        for hours in SMOOTHING_SDS_H:
            sd_frames = hours * 60 / interval_min / step
            smooth = gaussian_filter1d(coarse, sd_frames, axis=0)
            versions[f"{name}, smoothed by {hours:g} h"] = smooth
    for name, levels in list(versions.items()):
        versions[f"{name}, differenced"] = np.diff(levels, axis=0)
    return {name: np.corrcoef(version.T) for name, version in versions.items()}


def granger(traces: Array) -> Array:
    """Give the F statistics of Granger causality in a vector autoregression of all the cells.

    It has one lag, which suits slow frames best and leaves degrees of freedom for many cells.
    """
    model = Autoregression.fit(traces, lags=1)
    return model.f_statistics(model.coefficients)


def mutual_information(traces: Array) -> Array:
    """Estimate each pair's mutual information, in nats, from the traces cut into quantile bins.

    One matrix product counts every pair, where scikit-learn's mutual_info_score takes one pair.
    """
    n_frames, n_cells = traces.shape
    n_bins = min(int(np.sqrt(n_frames / FRAMES_PER_JOINT_BIN)), MOST_QUANTILE_BINS)
    bins = ((rankdata(traces, axis=0) - 1) * n_bins / n_frames).astype(int)
    one_hot = np.eye(n_bins, dtype=np.float32)[bins].reshape(n_frames, -1)
    counts = (one_hot.T @ one_hot).astype(float).reshape(n_cells, n_bins, n_cells, n_bins)
    joint = counts / n_frames
    # Quantile bins are equally likely, so independent cells would give 1 / n_bins**2 everywhere.
    return xlogy(joint, joint * n_bins**2).sum(axis=(1, 3))
