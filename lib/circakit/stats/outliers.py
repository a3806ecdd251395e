"""Pulling gross outliers back towards the fitted curve."""

import numpy as np
from scipy.special import stdtrit

from circakit.stats.arrays import Array, row_blocks
from circakit.stats.regression import regress

# The share of rows of normal noise in which a value is moved, if only slightly.
FALSE_ALARMS = 0.01
LEAST_KEPT = 0.25
SAMPLES_PER_OUTLIER, MOST_OUTLIERS = 16, 4


def shrink_outliers(values: Array, terms: Array) -> Array:
    """A value t standard errors from the fit to the others, past a limit L, moves to L * L / t.

    One just past the limit hardly moves, so the noise is not made to look smaller than it is.
    One past twice the limit becomes a gap.
    """
    values = values.copy()
    for block in row_blocks(len(values), terms.size):
        rows = np.arange(len(values))[block]
        for _ in range(min(1 + values.shape[1] // SAMPLES_PER_OUTLIER, MOST_OUTLIERS)):
            fit = regress(values[rows], terms, ridge=1e-9)
            residuals, free = np.nan_to_num(fit.residuals), np.maximum(1 - fit.leverages, 1e-3)
            gains, df = residuals**2 / free, np.maximum(fit.df_residual - 1, 1)
            worst, gain = gains.argmax(axis=1), gains.max(axis=1)
            t_squared = gain * df / np.maximum(fit.rss - gain, 1e-12 * fit.tss + 1e-300)
            counts, first, which = np.unique(fit.n_obs, return_index=True, return_inverse=True)
            limit = stdtrit(df[first], FALSE_ALARMS / 2 / counts)[which] ** 2
            far = (t_squared > limit) & (df > 2)
            rows, misses = rows[far], (residuals / free)[far, worst[far]]
            kept = limit[far] / t_squared[far]
            values[rows, worst[far]] -= np.where(kept < LEAST_KEPT, np.nan, misses * (1 - kept))
            if not rows.size:
                break
    return values
