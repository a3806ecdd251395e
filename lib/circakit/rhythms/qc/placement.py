"""Place each sample on a clock face, by cross-validation against the other samples' rhythms.

`values` (rows, samples) are z-scores. `cycles` (samples,) are times, in cycles from the middle of
the study. With `drift`, each row has a straight line beside its cosine. In every design, the last
two terms are the cosine and the sine.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import LEAST_RIDGE, Regression, regress

# Added to each row's residual variance, so that no row dominates by fitting exactly.
ADDED_RESIDUAL_VARIANCE = 0.01
# A tissue has a few dozen clear rhythms, and more add noise. Each fold picks from a shortlist.
TIMING_ROWS, SHORTLISTED_ROWS = 60, 300
# A row's weight falls to nothing as its F test's p-value rises to this.
WEAKEST_TIMING_P = 0.005
# Principal components of the residuals, which take up subjects, batches and tissue make-up.
RESIDUAL_COMPONENTS = 8
# Leave-one-out in most studies, and still linear in the number of samples in long ones.
PLACEMENT_FOLDS = 24
# A sample is a suspect if its position, projected on its label's, is under this: 4 h off in 24.
LEAST_AGREEMENT = 0.5
# Suspects are moved in this many rounds, worst first, as a bad sample drags good ones with it.
SUSPECT_ROUNDS = 3


class Placement(NamedTuple):
    """Where the samples lie on the clock face. Each array is (samples,)."""

    position: Array  # Complex: near exp(2 pi i t) for a sample taken at time t.
    variance: Array  # Of either coordinate, were the rows' noise independent.
    misfit: Array  # The weighted mean square of the sample's residuals at that position.
    suspect: Array  # Whether the position disagrees with the label.


def place_samples(values: Array, cycles: Array, drift: bool) -> Placement:
    """Predict each sample's position from the others, and mark up to a third as suspects.

    The rhythms are refitted with the suspects at their predicted times, until these stay the same.
    """
    design = cosine_design(cycles, 1, drift=drift)
    labelled_position = design[-2:].copy()
    suspect = np.zeros(len(cycles), dtype=bool)
    for round_number in range(1, SUSPECT_ROUNDS + 2):
        position, variance, misfit = _cross_validate(values, design)
        agreement = (position * labelled_position).sum(axis=0)
        rounds_counted = min(round_number, SUSPECT_ROUNDS)
        most_suspects = math.ceil(len(cycles) // 3 * rounds_counted / SUSPECT_ROUNDS)
        previous_suspect = suspect
        suspect = agreement < min(LEAST_AGREEMENT, np.sort(agreement)[most_suspects])
        if (suspect == previous_suspect).all():
            break
        angle = np.arctan2(position[1], position[0])
        design[-2:] = np.where(suspect, cosine_design(angle, 2 * np.pi), labelled_position)
    return Placement(position[0] + 1j * position[1], variance, misfit, suspect)


def explained_ratios(values: Array, designs: Array) -> Array:
    """Return what the cosine explains of each row, over what is left, (designs, rows).

    `values` are centred, with 0 in the gaps, and `designs` is (designs, terms, samples). This ranks
    a whole table far faster than a regression does.
    """
    n_designs, n_terms, n_samples = designs.shape
    basis, triangle = np.linalg.qr((designs - designs.mean(axis=2, keepdims=True)).mT)
    # A sine sampled only at its zeros explains nothing.
    basis *= np.diagonal(triangle, axis1=1, axis2=2)[:, None] ** 2 > LEAST_RIDGE
    squares = (basis.mT.reshape(-1, n_samples) @ values.T).reshape(n_designs, n_terms, -1) ** 2
    added_squares = ADDED_RESIDUAL_VARIANCE * (n_samples - n_terms - 1)
    total_squares = np.einsum("rs,rs->r", values, values) + added_squares
    return squares[:, -2:].sum(axis=1) / (total_squares - squares.sum(axis=1))


def clearest_rows(clarity: Array, count: int) -> Array:
    """Return the numbers of the `count` rows of greatest `clarity`. In a tie, the first wins."""
    # Sparse counts tie often, and single precision keeps rounding error from deciding among them.
    clarity = clarity.astype(np.float32)
    rows = np.flatnonzero(clarity >= np.sort(clarity)[-count:][0])
    return rows[np.argsort(-clarity[rows], kind="stable")[:count]]


def fill_gaps(values: Array) -> Array:
    """Return the values with 0 for each missing one, which for z-scores is the row's mean."""
    missing = np.isnan(values)
    return np.where(missing, 0, values) if missing.any() else values


def _cosine_f_statistics(fit: Regression) -> Array:
    """Return each row's F statistic for the cosine and the sine together, beyond any drift."""
    waves = fit.coefficients[:, -2:]
    precision = np.linalg.inv(fit.unscaled_covariance[:, -2:, -2:])
    explained = ((waves[:, None] @ precision)[:, 0] * waves).sum(axis=1)
    return explained / 2 / _residual_variances(fit)


def _cross_validate(values: Array, design: Array) -> tuple[Array, Array, Array]:
    """Return each held-out sample's position (2, samples), with its variance and its misfit."""
    (clarity,) = explained_ratios(fill_gaps(values), design[None])
    values = values[clearest_rows(clarity, SHORTLISTED_ROWS)]
    n_samples = values.shape[1]
    position = np.empty((2, n_samples))
    variance = np.empty(n_samples)
    misfit = np.empty(n_samples)
    for fold in range(min(n_samples, PLACEMENT_FOLDS)):
        held_out = np.arange(n_samples) % PLACEMENT_FOLDS == fold
        rhythms = regress(values[:, ~held_out], design[:, ~held_out])
        trend = rhythms.intercept[:, None] + rhythms.coefficients[:, :-2] @ design[:-2, held_out]
        fit = _inverse_regression(values[:, held_out] - trend, rhythms)
        position[:, held_out] = fit.coefficients[:, :2].T
        variance[held_out] = np.trace(fit.unscaled_covariance[:, :2, :2], axis1=1, axis2=2) / 2
        misfit[held_out] = fit.rss / np.maximum(fit.weights.sum(axis=1), 1e-9)
    return position, variance, misfit


def _inverse_regression(values: Array, rhythms: Regression) -> Regression:
    """Regress each held-out sample, across the clearest rows, on those rows' fitted `rhythms`.

    The terms are the rows' cosine and sine coefficients, and then their loadings on the residuals'
    principal components. So a sample's first two coefficients are its position.
    """
    f_statistics = _cosine_f_statistics(rhythms)
    rows = clearest_rows(f_statistics, TIMING_ROWS)
    critical_f = fdtri(2, rhythms.df_residual[rows], 1 - WEAKEST_TIMING_P)
    # The 1e-3 leaves a direction to go by when a swap has spoilt every row.
    reliability = 1 - critical_f / np.maximum(f_statistics[rows], critical_f) + 1e-3
    weights = reliability / _residual_variances(rhythms)[rows]

    residuals = fill_gaps(rhythms.residuals[rows]) * np.sqrt(weights)[:, None]
    components = _principal_components(residuals) / np.sqrt(weights)
    design = np.vstack([rhythms.coefficients[rows, -2:].T, components])
    # Coordinates and component scores are all about 1 in size, which a ridge of 1 says.
    return regress(values[rows].T, design, weights=weights, ridge=1, intercept=False)


def _principal_components(residuals: Array) -> Array:
    """Return the leading components' loadings, (components, rows), for scores of variance 1."""
    n_rows, n_samples = residuals.shape
    # Either cross-product gives the same components, and the smaller gives them sooner.
    if n_samples < n_rows:
        loadings = residuals @ np.linalg.eigh(residuals.T @ residuals).eigenvectors
    else:
        eigenvalues, eigenvectors = np.linalg.eigh(residuals @ residuals.T)
        loadings = eigenvectors * np.sqrt(np.abs(eigenvalues))
    return loadings.T[-RESIDUAL_COMPONENTS:] / np.sqrt(n_samples)


def _residual_variances(fit: Regression) -> Array:
    return fit.rss / fit.df_residual + ADDED_RESIDUAL_VARIANCE
