"""Weights that discount a series' outliers, and the prior cost of assuming them."""

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.regression import regress

# The prior odds that a series has an outlier, of a size that is uniform on a log scale.
ODDS = 0.06
# Each outlier sought costs a fit, and a short series cannot spare many samples.
SAMPLES_PER_OUTLIER, MOST_OUTLIERS = 16, 4
# A studentised residual that normal noise seldom reaches, so that honest samples keep their weight.
FURTHER_OUTLIER_T = 4.0
# Above 0, which would mean a gap.
LOWEST_WEIGHT = 1e-4
# A sample that the fit passes through has a residual of rounding error, which must not be inflated.
LEAST_RESIDUAL_SHARE = 0.05
# Gaps can leave the wave collinear with the background; this keeps the leverages accurate then.
RIDGE = 1e-10


def discount(values: Array, present: Array, regressors: Array) -> tuple[Array, Array]:
    """Weights that bring the worst samples in line with the rest, and their log prior odds.

    The worst sample is always discounted, and the others only if they stand far out.
    """
    weights, rows = present.astype(float), np.arange(len(values))
    count = present.sum(axis=1)
    df = count - len(regressors) - 1
    for turn in range(min(1 + values.shape[1] // SAMPLES_PER_OUTLIER, MOST_OUTLIERS)):
        own = weights[rows]
        fit = regress(values[rows], regressors, weights=own, ridge=RIDGE, intercept=False)
        gains = np.where(own == 1, fit.residuals**2, 0)
        gains /= np.maximum(1 - fit.leverages, LEAST_RESIDUAL_SHARE)
        worst, gain = gains.argmax(axis=1), gains.max(axis=1)
        rest = (fit.rss - gain) / np.maximum(df[rows], 1)
        t_squared = gain / np.maximum(rest, 1e-12)
        chosen = (df[rows] > 2) & (t_squared > (FURTHER_OUTLIER_T**2 if turn else 1))
        rows = rows[chosen]
        weights[rows, worst[chosen]] = np.maximum(1 / t_squared[chosen], LOWEST_WEIGHT)
        if not rows.size:
            break
    outliers = np.maximum((present & (weights < 1)).sum(axis=1), 1)
    return weights, (outliers * np.log(ODDS / count)).astype(np.float32)
