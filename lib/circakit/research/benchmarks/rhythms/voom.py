"""The rival to `compare`: the procedure of compareRhythms (Pelikan 2022), with limma's voom.

The empirical Bayes step is limma's plain one, where compareRhythms asks for its robust one.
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
RHYTHM_Q, LEAST_SWING = 0.05, 0.5
# Those of edgeR's TMM, and of voom's lowess.
RATIO_TRIM, LEVEL_TRIM, SPAN, ROBUST_ROUNDS, KNOTS = 0.3, 0.05, 0.5, 3, 100


def compare_rhythms(counts: Array, times: Array, second: Array) -> pd.DataFrame:
    """`second` marks the samples of the second condition. q is 1 where the filter drops a gene."""
    groups, wave = 1.0 * np.array([~second, second]), cosine_design(times, DAY_H)
    design = np.vstack([*(groups[:, None] * wave), groups])
    logs, weights = _voom(counts, design)
    fit = regress(logs, design, weights=weights, intercept=False)
    variance, df = _moderated(fit.rss, len(times) - len(design))

    def p_against(null: Array) -> Array:
        gain = regress(logs, null, weights=weights, intercept=False).rss - fit.rss
        terms = len(design) - len(null)
        return fdtrc(terms, df, np.maximum(gain, 0) / terms / variance)

    p_of_rhythm, p_value = p_against(groups), p_against(np.vstack([wave, groups]))
    swing = 2 * np.hypot(fit.coefficients[:, [0, 2]], fit.coefficients[:, [1, 3]]).max(axis=1)
    kept, q_value = (q_values(p_of_rhythm) < RHYTHM_Q) & (swing > LEAST_SWING), np.ones(len(logs))
    q_value[kept] = q_values(p_value[kept])
    return pd.DataFrame(
        {"p_of_rhythm": p_of_rhythm, "p_value": p_value, "q_value": q_value, "weight": 1.0 * kept}
    )


def _voom(counts: Array, design: Array) -> tuple[Array, Array]:
    """Log counts per million, and weights from the trend of their variance with the count."""
    offsets = np.log2((counts.sum(axis=0) * _trimmed_means(counts) + 1) / 1e6)
    logs = np.log2(counts + 0.5) - offsets
    fit = regress(logs, design, intercept=False)
    knots, trend = _lowess(logs.mean(axis=1) + offsets.mean(), (fit.rss / fit.df_residual) ** 0.25)
    return logs, np.interp(fit.fitted + offsets, knots, trend) ** -4


def _trimmed_means(counts: Array) -> Array:
    """edgeR's TMM factors."""
    totals = counts.sum(axis=0)
    shares = counts / totals
    quartiles = np.quantile(shares, 0.75, axis=0)
    usual, logs = np.abs(quartiles - quartiles.mean()).argmin(), []
    for sample in range(len(totals)):
        pair = shares[:, [sample, usual]]
        pair = pair[(pair > 0).all(axis=1)]
        ratio, kept = np.log2(pair[:, 0] / pair[:, 1]), np.ones(len(pair), dtype=bool)
        for values, trim in ((ratio, RATIO_TRIM), (np.log2(pair).sum(axis=1), LEVEL_TRIM)):
            ranks, cut = rankdata(values), int(len(pair) * trim)
            kept &= (ranks >= cut + 1) & (ranks <= len(pair) - cut)
        variance = ((1 - pair) / (pair * totals[[sample, usual]])).sum(axis=1)
        logs.append(np.average(ratio[kept], weights=1 / variance[kept]))
    return np.exp2(logs - np.mean(logs))


def _lowess(x: Array, y: Array) -> tuple[Array, Array]:
    """At even knots, much as R's, which also interpolates between a hundred or so."""
    knots, nearest = np.linspace(x.min(), x.max(), KNOTS), int(SPAN * len(x)) - 1
    gaps = np.abs(x - knots[:, None])
    near = np.maximum(1 - (gaps / np.partition(gaps, nearest)[:, [nearest]]) ** 3, 0) ** 3
    trust, powers = np.ones(len(x)), np.array([x**0, x, x**2, y, x * y])
    for _ in range(ROBUST_ROUNDS + 1):
        total, *sums = (powers * trust) @ near.T
        mean_x, mean_xx, mean_y, mean_xy = sums / total
        trend = mean_y + (mean_xy - mean_x * mean_y) / (mean_xx - mean_x**2) * (knots - mean_x)
        errors = np.abs(y - np.interp(x, knots, trend))
        trust = np.maximum(1 - (errors / (6 * np.median(errors))) ** 2, 0) ** 2
    return knots, trend


def _moderated(rss: Array, df: int) -> tuple[Array, float]:
    logs = np.log(np.maximum(rss, 1e-5 * np.median(rss)) / 2) - digamma(df / 2)
    half = half_prior_df(logs.var(ddof=1), df)
    return (2 * np.exp(logs.mean() + digamma(half)) + rss) / (2 * half + df), df + 2 * half
