"""Latent factors: patterns over the samples that the noise of many rows shares."""

import numpy as np
from scipy.special import expit

from circakit.stats.arrays import Array
from circakit.stats.linear import LinearModel, orthonormal_basis, residualise
from circakit.stats.variances import fit_variance_prior

FEWEST_ROWS_FOR_FACTORS, MOST_ROWS_FOR_FACTORS, MOST_FACTORS = 500, 20_000, 16
# Rows noisier than their like say more of the factors, but only up to this ratio of variances.
LOUDEST = 10.0
# A factor that is blind to time has as much in each direction of the signal as in any other.
# One with more than this multiple is the trace of real rhythms, so its part there fades away.
MOST_OVERLAP = 2.0
# A factor this many times the noise, such as a drift, is no sign of fainter ones that go unseen.
APART = 30.0


def latent_factors(model: LinearModel, signal: Array, level: Array) -> Array:
    """Patterns over the samples that many rows share, as random terms.

    The residuals show a factor only outside `signal`. Its part within comes from a robust
    regression of the rows' signal on their loadings, as in RUV-4 and CATE.
    """
    rows, samples = model.values.shape
    nothing = model.fixed[:0]
    chosen = slice(None, None, -(-rows // MOST_ROWS_FOR_FACTORS))
    to_white = model.whitening_matrix()
    values = model.rows(chosen).impute(signal) @ to_white
    within = orthonormal_basis(residualise(signal @ to_white, model.fixed @ to_white))
    residuals = residualise(values, np.vstack([model.fixed @ to_white, within]))
    df = samples - len(orthonormal_basis(model.fixed)) - len(within)
    if df < 4:
        return nothing

    variance = (residuals**2).sum(axis=1) / df
    variance[variance < 1e-12 * (values**2).mean(axis=1)] = 0
    prior = fit_variance_prior(variance, np.full(len(values), df), level[chosen])
    if (usable := variance > 0).sum() < FEWEST_ROWS_FOR_FACTORS:
        return nothing
    sd = np.sqrt(np.maximum(prior.variance, prior.moderate(variance, df)[0] / LOUDEST))[
        usable, None
    ]
    residuals, signals = residuals[usable] / sd, values[usable] @ within.T / sd
    sizes, directions = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    sizes, directions = np.maximum(sizes[::-1][:df], 1e-6 * sizes[-1]), directions.T[::-1][:df]

    # Independent noise has no eigenvalue past the edge of the Marchenko-Pastur law.
    edge = (1 + 1.5 * np.sqrt(df / len(residuals))) ** 2 * np.median(sizes)
    count = min((sizes > edge).sum(), MOST_FACTORS)
    if not count:
        return nothing
    floor, scores = sizes[count:].mean(), residuals @ directions.T
    whole = np.where(np.arange(df) < count, sizes, floor)
    noise = ((scores**2 / whole).sum(axis=1) + prior.df[usable]) / (df + prior.df[usable])
    overlap = _overlap(signals, scores[:, :count], floor * noise)
    most = MOST_OVERLAP * np.sqrt(len(within) / df)
    overlap *= (most / np.maximum(np.linalg.norm(overlap, axis=1, keepdims=True), most)) ** 3
    factors = (directions[:count] + overlap @ within) * np.sqrt(sizes[:count, None] / floor - 1)
    # Given all the others, a direction's variance is the harmonic mean of the eigenvalues. That
    # holds for the samples' own noise: the factors explain none of the correlated part.
    own = 1.0
    if model.correlation is not None:
        left = ((signal @ to_white) ** 2).sum() / (signal**2).sum()
        own = min((1 - model.correlation.share) * left, 1)
    bulk = sizes[sizes < APART * floor]
    unseen = max((own / np.mean(1 / bulk) + (1 - own) * bulk.mean()) / floor - 1, 0)
    return np.linalg.solve(to_white.T, np.vstack([factors, np.sqrt(unseen) * within]).T).T


def _overlap(signals: Array, scores: Array, noise: Array) -> Array:
    """Regress the signals on the scores, among the rows that seem to have none of their own."""
    weights = 1 / noise
    for _ in range(15):
        weighted = scores.T * weights
        slopes = np.linalg.lstsq(weighted @ scores, weighted @ signals)[0]
        misfit = ((signals - scores @ slopes) ** 2).sum(axis=1) / noise
        weights = expit(1 + (signals.shape[1] - misfit) / 2) / noise
    return slopes
