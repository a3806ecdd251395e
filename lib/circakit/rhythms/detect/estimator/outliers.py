"""Weights that discount a row's outliers, and the prior odds of its having them."""

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.outliers import outliers_to_seek
from circakit.stats.regression import regress

# The prior odds that a row has an outlier, of a size that is uniform on a log scale.
OUTLIER_PRIOR_ODDS = 0.06
# A studentised residual that normal noise seldom reaches, so that good samples keep their weight.
FURTHER_OUTLIER_T = 4.0
# Above 0, which would mean a missing value.
LOWEST_OUTLIER_WEIGHT = 1e-4
# A sample that the fit passes through has a residual of rounding error, which must not be inflated.
LEAST_ONE_MINUS_LEVERAGE = 0.05
# Missing values can leave the cosine collinear with the line. This keeps the leverages accurate.
LEVERAGE_RIDGE = 1e-10


def downweight_outliers(values: Array, present: Array, terms: Array) -> tuple[Array, Array]:
    """Weight each row's worst samples by 1 / t^2, where t is the externally studentised residual.

    `values` and `present` are (rows, samples), and `terms` (terms, samples) include the level. The
    worst sample is discounted if t is over 1, and further ones only if they stand far out. Returns
    the weights (rows, samples), and the log prior odds of that many outliers (rows,).
    """
    weights = present.astype(float)
    n_values = present.sum(axis=1)
    df = n_values - len(terms) - 1
    rows = np.arange(len(values))  # Those still being searched.
    for n_found in range(outliers_to_seek(values.shape[1])):
        row_weights = weights[rows]
        fit = regress(
            values[rows], terms, weights=row_weights, ridge=LEVERAGE_RIDGE, intercept=False
        )
        # How far the sum of squares would drop without each sample that still has full weight.
        rss_drops = np.where(row_weights == 1, fit.residuals**2, 0)
        rss_drops /= np.maximum(1 - fit.leverages, LEAST_ONE_MINUS_LEVERAGE)
        worst, largest_drop = rss_drops.argmax(axis=1), rss_drops.max(axis=1)
        variance_without = (fit.rss - largest_drop) / np.maximum(df[rows], 1)
        t_squared = largest_drop / np.maximum(variance_without, 1e-12)

        limit = FURTHER_OUTLIER_T if n_found else 1
        is_outlier = (df[rows] > 2) & (t_squared > limit**2)
        rows = rows[is_outlier]
        if not rows.size:
            break
        outlier_weights = np.maximum(1 / t_squared[is_outlier], LOWEST_OUTLIER_WEIGHT)
        weights[rows, worst[is_outlier]] = outlier_weights
    n_outliers = np.maximum((present & (weights < 1)).sum(axis=1), 1)
    return weights, (n_outliers * np.log(OUTLIER_PRIOR_ODDS / n_values)).astype(np.float32)
