"""Shrink gross outliers towards each row's fitted curve."""

import numpy as np
from scipy.special import stdtrit

from circakit.parallel import map_blocks
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.regression import Regression, regress

# The share of rows of normal noise in which a value is moved, if only slightly.
OUTLIER_TEST_LEVEL = 0.01
# An outlier that would keep less than this share of its residual becomes a missing value.
LEAST_SHARE_KEPT = 0.25
# Each outlier sought costs a fit, and a short series cannot spare many samples.
SAMPLES_PER_OUTLIER, MOST_OUTLIERS = 16, 4


def outliers_to_seek(n_samples: int) -> int:
    """Return how many outliers to look for, one at a time, in a row of this length."""
    return min(1 + n_samples // SAMPLES_PER_OUTLIER, MOST_OUTLIERS)


def shrink_outliers(values: Array, terms: Array) -> Array:
    """Return `values` (rows, samples) with outliers shrunk towards a fit of a level and `terms`.

    `terms` is (terms, samples). Each row's largest externally studentised residual, t, is tested
    against its Bonferroni limit, L. If it is past the limit, the value is moved so that t becomes
    L * L / t, and the row is tested again. So a value just past the limit hardly moves, and the
    noise is not made to look smaller than it is. One past twice the limit becomes NaN.
    """
    values = values.copy()

    def shrink_block(block: slice) -> None:
        rows = np.arange(len(values))[block]
        for _ in range(outliers_to_seek(values.shape[1])):
            fit = regress(values[rows], terms, ridge=1e-9)
            df = np.maximum(fit.df_residual - 1, 1)
            worst, deleted_residual, t_squared = _worst_residuals(fit, df)
            limit_squared = _bonferroni_limit(fit.n_obs, df) ** 2
            is_outlier = (t_squared > limit_squared) & (df > 2)

            rows = rows[is_outlier]
            if not rows.size:
                break
            share_kept = limit_squared[is_outlier] / t_squared[is_outlier]
            shift = deleted_residual[is_outlier] * (1 - share_kept)
            shift[share_kept < LEAST_SHARE_KEPT] = np.nan
            values[rows, worst[is_outlier]] -= shift

    map_blocks(shrink_block, row_blocks(len(values), terms.size))
    return values


def _worst_residuals(fit: Regression, df: Array) -> tuple[Array, Array, Array]:
    """Find the sample that fits each row worst. `df` is that of the fit without it.

    Returns its column, its residual from the fit to the other samples, and the square of its
    externally studentised residual. Each is (rows,).
    """
    residuals = np.nan_to_num(fit.residuals)
    one_minus_leverage = np.maximum(1 - fit.leverages, 1e-3)
    rss_drops = residuals**2 / one_minus_leverage  # If each sample in turn were left out.
    worst, largest_drop = rss_drops.argmax(axis=1), rss_drops.max(axis=1)
    rss_without = np.maximum(fit.rss - largest_drop, 1e-12 * fit.tss + 1e-300)
    deleted_residual = (residuals / one_minus_leverage)[np.arange(len(worst)), worst]
    return worst, deleted_residual, largest_drop * df / rss_without


def _bonferroni_limit(n_obs: Array, df: Array) -> Array:
    """Return each row's two-sided critical |t| for the largest of its `n_obs` residuals."""
    # The quantile is slow, and rows with as many values share it.
    distinct, first_row, index = np.unique(n_obs, return_index=True, return_inverse=True)
    return -stdtrit(df[first_row], OUTLIER_TEST_LEVEL / 2 / distinct)[index]
