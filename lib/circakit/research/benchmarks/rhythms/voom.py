"""`compare`'s rival: the procedure of compareRhythms (Pelikan 2022), with voom (Law et al. 2014).

The empirical Bayes step is limma's plain one, where compareRhythms asks for its robust one. The
tests hold the p-values to stored results from R.
"""

import numpy as np
import pandas as pd
from scipy.special import digamma, fdtrc
from scipy.stats import rankdata

from circakit.research.benchmarks.rhythms.moderated_cosinor import half_prior_df
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress

# compareRhythms' defaults: only genes with such a rhythm, in either condition, are compared.
FILTER_Q = 0.05
FILTER_PEAK_TO_TROUGH = 0.5
# edgeR's defaults for TMM: the shares cut from each end of the log ratios, and of the log levels.
TMM_RATIO_TRIM = 0.3
TMM_LEVEL_TRIM = 0.05
# The settings of voom's lowess.
LOWESS_SPAN = 0.5
LOWESS_ROBUST_ROUNDS = 3
LOWESS_KNOTS = 100


def compare_rhythms(counts: Array, times: Array, in_second: Array) -> pd.DataFrame:
    """Test each gene of `counts` (genes, samples) for a change of rhythm between two conditions.

    `in_second` marks the samples of the second condition. A gene that the filter drops has a
    `weight` of 0 and a q-value of 1.
    """
    levels = np.array([~in_second, in_second], dtype=float)
    cosine = cosine_design(times, DAY_H)
    # The terms are the first condition's cosine and sine, the second's, and each one's level.
    design = np.vstack([levels[0] * cosine, levels[1] * cosine, levels])
    logs, weights = _voom(counts, design)
    fit = regress(logs, design, weights=weights, intercept=False)
    variance, df = _moderate_variance(fit.rss, len(times) - len(design))

    def f_test(null_design: Array) -> Array:
        explained = regress(logs, null_design, weights=weights, intercept=False).rss - fit.rss
        n_tested = len(design) - len(null_design)
        return fdtrc(n_tested, df, np.maximum(explained, 0) / n_tested / variance)

    p_of_rhythm = f_test(levels)
    p_of_change = f_test(np.vstack([cosine, levels]))

    amplitudes = np.hypot(fit.coefficients[:, [0, 2]], fit.coefficients[:, [1, 3]])
    peak_to_trough = 2 * amplitudes.max(axis=1)
    kept = (q_values(p_of_rhythm) < FILTER_Q) & (peak_to_trough > FILTER_PEAK_TO_TROUGH)
    q_value = np.ones(len(logs))
    q_value[kept] = q_values(p_of_change[kept])
    return pd.DataFrame(
        {
            "p_of_rhythm": p_of_rhythm,
            "p_value": p_of_change,
            "q_value": q_value,
            "weight": kept.astype(float),
        }
    )


def _voom(counts: Array, design: Array) -> tuple[Array, Array]:
    """Give log2 counts per million and their precision weights, both (genes, samples).

    The weights come from the trend, over genes, of the root of the residual SD with the log count.
    """
    log_depths = np.log2((counts.sum(axis=0) * _tmm_factors(counts) + 1) / 1e6)
    logs = np.log2(counts + 0.5) - log_depths
    fit = regress(logs, design, intercept=False)
    mean_log_count = logs.mean(axis=1) + log_depths.mean()
    root_sd = (fit.rss / fit.df_residual) ** 0.25
    knots, trend = _lowess(mean_log_count, root_sd)
    return logs, np.interp(fit.fitted + log_depths, knots, trend) ** -4


def _tmm_factors(counts: Array) -> Array:
    """Give edgeR's factors (samples,) by trimmed mean of M values (Robinson and Oshlack 2010)."""
    totals = counts.sum(axis=0)
    proportions = counts / totals
    upper_quartiles = np.quantile(proportions, 0.75, axis=0)
    reference = np.abs(upper_quartiles - upper_quartiles.mean()).argmin()
    log_factors = []
    for sample in range(len(totals)):
        pair = proportions[:, [sample, reference]]
        pair = pair[(pair > 0).all(axis=1)]
        log_ratio = np.log2(pair[:, 0] / pair[:, 1])
        log_level = np.log2(pair).sum(axis=1)
        kept = _is_central(log_ratio, TMM_RATIO_TRIM) & _is_central(log_level, TMM_LEVEL_TRIM)
        variance = ((1 - pair) / (pair * totals[[sample, reference]])).sum(axis=1)
        log_factors.append(np.average(log_ratio[kept], weights=1 / variance[kept]))
    return np.exp2(log_factors - np.mean(log_factors))


def _is_central(values: Array, trim: float) -> Array:
    """Mark the values that are left once the share `trim` is cut from each end."""
    ranks = rankdata(values)
    n_cut = int(len(values) * trim)
    return (ranks >= n_cut + 1) & (ranks <= len(values) - n_cut)


def _lowess(x: Array, y: Array) -> tuple[Array, Array]:
    """Fit a robust local line (Cleveland 1979) at evenly spaced knots. Give the knots and the fit.

    R's `lowess` also interpolates between a hundred points or so.
    """
    knots = np.linspace(x.min(), x.max(), LOWESS_KNOTS)
    distances = np.abs(x - knots[:, None])  # (knots, genes)
    farthest = int(LOWESS_SPAN * len(x)) - 1
    bandwidths = np.partition(distances, farthest)[:, [farthest]]
    tricube = np.maximum(1 - (distances / bandwidths) ** 3, 0) ** 3
    moments = np.array([np.ones(len(x)), x, x**2, y, x * y])
    robustness = np.ones(len(x))
    for _ in range(LOWESS_ROBUST_ROUNDS + 1):
        sums = (moments * robustness) @ tricube.T
        mean_x, mean_xx, mean_y, mean_xy = sums[1:] / sums[0]
        slope = (mean_xy - mean_x * mean_y) / (mean_xx - mean_x**2)
        trend = mean_y + slope * (knots - mean_x)
        errors = np.abs(y - np.interp(x, knots, trend))
        robustness = np.maximum(1 - (errors / (6 * np.median(errors))) ** 2, 0) ** 2
    return knots, trend


def _moderate_variance(rss: Array, df: int) -> tuple[Array, float]:
    """Shrink each gene's variance towards a common prior (Smyth 2004). Give it, and its df."""
    unbiased_logs = np.log(np.maximum(rss, 1e-5 * np.median(rss)) / 2) - digamma(df / 2)
    half_df = half_prior_df(unbiased_logs.var(ddof=1), df)
    prior_rss = 2 * np.exp(unbiased_logs.mean() + digamma(half_df))
    total_df = 2 * half_df + df
    return (prior_rss + rss) / total_df, total_df
