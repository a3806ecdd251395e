"""Find the wave that a table's flat rows share, which is the size factors' and no rhythm.

Rhythmic rows differ in their amplitude and peak, while flat rows all have the same cosine and sine
coefficients. So those are the mode of the rows' coefficients, even if most rows are rhythmic.
"""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress

# The mode is sought on a square grid with this many points a side, and then on a finer one.
GRID_POINTS = 25
# The kernels of this many rows fit in the processor's cache.
ROWS_AT_ONCE = 1000
# The kernel's variance is twice a row's, so a flat row lies under it at this height on average.
FLAT_ROW_HEIGHT = 2 / 3


class FlatWave(NamedTuple):
    """The wave of the flat rows in one condition."""

    coefficients: Array  # (2,) On the basis given.
    variance: float  # Of each coefficient. It is large if no mode stands out.
    flat_share: float  # About what share of the rows have this wave.


def wave_basis(times: Array, period: float) -> Array | None:
    """Return a centred, orthonormal cosine and sine, (2, samples), or None if none fits."""
    if len(times) < 4 or not np.isfinite(times).all():
        return None
    wave = cosine_design(times - times.min(), period)
    wave -= wave.mean(axis=1, keepdims=True)
    eigenvalues, vectors = np.linalg.eigh(wave @ wave.T)
    if eigenvalues[0] < 1e-6:
        return None
    # Of all the orthonormal bases, the symmetric root's does not depend on the samples' order.
    return (vectors / np.sqrt(eigenvalues)) @ vectors.T @ wave


def find_flat_wave(logs: Array, basis: Array) -> FlatWave | None:
    """Find the commonest wave in `logs` (rows, samples), or None if no row can be fitted.

    The highest point of a density would jump between two modes of like height, so the points are
    averaged, each weighed by its density to the power of the number of rows at the mode.
    """
    n_measured = (~np.isnan(logs)).sum(axis=1)
    fitted = (n_measured > 3) & (2 * n_measured > logs.shape[1])
    if not fitted.any():
        return None
    fit = regress(logs[fitted], basis)
    coefficients = fit.coefficients
    variances = fit.rss / fit.df_residual * logs.shape[1] / n_measured[fitted]
    # A row's few residuals can be small by chance, and it would then be a mode by itself.
    variances = (variances + np.median(variances)) / 2 + 1e-12

    centre = np.median(coefficients, axis=0)
    reach = np.quantile(np.abs(coefficients - centre), 0.98) + np.sqrt(np.median(variances))
    for _ in range(2):
        offsets, step = np.linspace(-reach, reach, GRID_POINTS, retstep=True)
        points = centre[:, None] + offsets
        # The kernels are widened, so that no mode falls between the points.
        kernel_variances = 2 * variances + step**2 / 4
        density = _density(coefficients, kernel_variances, points)
        rows_at_mode = density.max() / np.mean(1 / kernel_variances)
        weights = (density / density.max()) ** rows_at_mode
        margins = np.array([weights.sum(axis=1), weights.sum(axis=0)]) / weights.sum()
        centre = (margins * points).sum(axis=1)
        variance = (margins * (points - centre[:, None]) ** 2).sum() / 2 + step**2 / 12
        reach = 4 * np.sqrt(variance)

    # Flat rows are not quite alike: on arrays, dim and bright ones differ by about a row's error,
    # and the mode is that of the steadiest. So a wave well within that error is no evidence.
    row_f_statistic = centre @ centre / 2 / np.median(variances)
    evidence = 1 - np.exp(-(row_f_statistic**2))
    flat_share = rows_at_mode / FLAT_ROW_HEIGHT / len(coefficients)
    return FlatWave(evidence * centre, variance, flat_share)


def _density(coefficients: Array, kernel_variances: Array, points: Array) -> Array:
    """Sum a normal kernel about each row's `coefficients` (rows, 2), on a square grid.

    `points` (2, points) are the grid's two sides, and the result is (points, points).
    """
    density = np.zeros((GRID_POINTS, GRID_POINTS))
    for start in range(0, len(coefficients), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        variances = kernel_variances[rows]
        distances = np.ascontiguousarray(coefficients[rows].T)[:, None] - points[:, :, None]
        # The floor is for speed: products that underflow are slow.
        along_cosine, along_sine = np.exp(np.maximum(distances**2 * (-0.5 / variances), -100))
        density += (along_cosine / variances) @ along_sine.T
    return density
