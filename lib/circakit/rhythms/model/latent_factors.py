"""Latent factors: patterns over the samples that the noise of many rows shares.

A batch, a tissue's make-up or one animal's health moves many genes at once. The residuals show such
a pattern only outside the signal that is being tested. Its part inside is found by regressing the
rows' signals on their loadings, as in RUV-4 (Gagnon-Bartsch et al. 2013) and CATE (Wang et al.
2017). No number of factors is chosen: each fades in as its eigenvalue rises above the noise.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from circakit.stats.arrays import Array
from circakit.stats.correlation import whiten
from circakit.stats.linear import LinearModel, orthonormal_basis, residualise
from circakit.stats.variances import fit_variance_prior

MOST_FACTORS = 16
# A factor that is blind to time has as much in each direction of the signal as in any other.
# One with more than this multiple is the trace of real rhythms, so its part there fades away.
MOST_OVERLAP = 2.0
ROBUST_ROUNDS = 15


class LatentFactors(NamedTuple):
    """The factors, as random terms for a `LinearModel`."""

    terms: Array  # (terms, samples) The factors, then the signal, for what they leave unknown.
    effective_number: float  # The degrees of freedom that they take: a faint one takes under 1.


def latent_factors(
    model: LinearModel, signal: Array, level: Array, *, blind_to_time: bool = True
) -> LatentFactors:
    """Estimate the factors from what `signal` (terms, samples) and the fixed terms leave.

    `level` (rows,) is each row's mean, for the prior on its variance. Without `blind_to_time`, a
    factor may have any part in the signal, as where the times were inferred from noisy rows.
    """
    none = LatentFactors(model.fixed[:0], 0.0)
    # 1. Fit the signal to every row, in noise made white for a typical row.
    fixed = orthonormal_basis(model.fixed)
    signal = _orthonormal_signal(model, signal, fixed)
    design = np.vstack([signal, fixed])
    df = design.shape[1] - len(design)
    values = model.impute(signal)
    coefficients = _whiten(model, values) @ np.linalg.pinv(_whiten(model, design))
    residuals = values - coefficients @ design
    white = _whiten(model, residuals)

    # 2. Scale each row by its moderated standard deviation, so that no loud row is a factor alone.
    variance = (white**2).sum(axis=1) / max(df, 1)
    noisy = variance > 1e-12 * (values**2).mean(axis=1)
    n_rows = noisy.sum()
    if min(n_rows, df) < 2:
        return none
    prior = fit_variance_prior(variance[noisy], np.full(n_rows, df), level[noisy])
    sd = np.sqrt(np.maximum(prior.variance, prior.moderate(variance[noisy], df)[0]))[:, None]
    residuals, white = residuals[noisy] / sd, white[noisy] / sd
    signals = coefficients[noisy, : len(signal)] / sd

    # 3. Take the principal components, as far as they rise above those of independent noise.
    eigenvalues, row_weights = _principal_components(white, df)
    variances, noise_floor = _factor_variances(eigenvalues, n_rows, df)
    if not len(variances):
        return none
    patterns = row_weights[: len(variances)] @ residuals
    loadings = white @ _whiten(model, patterns).T
    shares_fitted = variances / (1 + variances)

    # 4. Find each factor's part inside the signal.
    rss = (white**2).sum(axis=1) - loadings**2 @ shares_fitted
    noise = (rss + noise_floor * prior.df) / (df + prior.df)
    overlaps, overlap_variances = _overlaps(signals, loadings, noise, df)
    if blind_to_time:
        limit = MOST_OVERLAP * np.sqrt(len(signal) / df)
        lengths = np.linalg.norm(overlaps, axis=1, keepdims=True)
        overlaps = overlaps * (limit / np.maximum(lengths, limit)) ** 3
    factors = (patterns + overlaps @ signal) * np.sqrt(variances)[:, None]

    # 5. Allow for what stays unknown. Fitting k factors takes the residuals' loudest directions.
    # That leaves the signal df / (df - k) times their variance, of which the overlaps account for a
    # part. Each row has also helped to make the factors, and the overlaps have errors.
    count = shares_fitted.sum()
    unknown = max(count / (df - count) - shares_fitted @ (overlaps**2).mean(axis=1), 0)
    unknown += count / (n_rows - count) + variances @ overlap_variances
    return LatentFactors(np.vstack([factors, np.sqrt(unknown) * signal]), float(count))


def _whiten(model: LinearModel, terms: Array) -> Array:
    """Whiten (terms, samples) for a complete row that has each sample's mean weight."""
    n_present = (model.weights > 0).sum(axis=0)
    weights = np.where(n_present, model.weights.sum(axis=0) / np.maximum(n_present, 1), 1)
    return whiten(terms[None], weights[None], model.correlation)[0][0]


def _orthonormal_signal(model: LinearModel, signal: Array, fixed: Array) -> Array:
    """Recombine the signal's terms so that their coefficients have independent errors of size 1."""
    white = residualise(_whiten(model, signal), _whiten(model, fixed))
    combinations, sizes, _ = np.linalg.svd(white, full_matrices=False)
    estimable = sizes > 1e-6 * np.linalg.norm(signal)
    return (combinations[:, estimable] / sizes[estimable]).T @ signal


def _principal_components(white: Array, df: int) -> tuple[Array, Array]:
    """Give the eigenvalues of the residuals' (rows, samples) cross products, the largest first.

    Also gives the weights (components, rows) that combine the rows into the leading components,
    each of length 1. The work is done on the shorter side of the table.
    """
    wide = len(white) < white.shape[1]
    eigenvalues, vectors = np.linalg.eigh(white @ white.T if wide else white.T @ white)
    eigenvalues = np.maximum(eigenvalues[::-1][:df], 1e-12 * eigenvalues[-1])
    leading = eigenvalues[:MOST_FACTORS, None]
    vectors = vectors.T[::-1][: len(leading)]
    return eigenvalues, vectors / np.sqrt(leading) if wide else vectors @ white.T / leading


def _factor_variances(eigenvalues: Array, n_rows: int, df: int) -> tuple[Array, float]:
    """Give each factor's variance in units of the independent noise's, and that noise's variance.

    The eigenvalues of independent noise lie between two edges (Marchenko and Pastur 1967). A
    factor's variance rises from 0 at the upper edge, and tends to its eigenvalue's excess.
    """
    shorter, longer = sorted((n_rows, df))
    root = np.sqrt(shorter / longer)
    # Factors hardly move the lower quartile, which that law puts near 1 - 0.82 * root.
    floor = np.quantile(eigenvalues, 0.25) / (1 - 0.82 * root) + 1e-6 * eigenvalues[0]
    lower_edge, upper_edge = (1 - root) ** 2, (1 + root) ** 2
    leading = eigenvalues[:MOST_FACTORS] / floor
    leading = leading[leading > upper_edge]
    excess = (leading - upper_edge) * (leading - lower_edge) / (leading - 1)
    return excess * longer / n_rows, floor / longer


def _overlaps(signals: Array, loadings: Array, noise: Array, df: int) -> tuple[Array, Array]:
    """Regress the rows' signals (rows, terms) on their loadings (rows, factors), robustly.

    A row counts in so far as it seems to have no signal of its own. Returns the slopes, (factors,
    terms), and each factor's variance of them. The ridge is the prior of a factor blind to time.
    """
    n_terms = signals.shape[1]
    # Start from slopes of 0. Least squares would follow the real rhythms where many rows have one,
    # and the rounds would then keep the rows that agree with it.
    slopes = np.zeros((loadings.shape[1], n_terms))
    for _ in range(ROBUST_ROUNDS):
        chi_squares = ((signals - loadings @ slopes) ** 2).sum(axis=1) / noise
        weighted = loadings.T * expit(1 + (n_terms - chi_squares) / 2) / noise
        covariance = np.linalg.inv(weighted @ loadings + df * np.eye(len(weighted)))
        slopes = covariance @ (weighted @ signals)
    return slopes, np.diag(covariance)
