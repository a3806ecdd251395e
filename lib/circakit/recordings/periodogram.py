"""F tests of every well for every damped wave, under each of a grid of backgrounds.

The wells share their times, so each background's covariance is factorised once, and all the tests
are matrix products.
"""

from itertools import product
from math import log, tau
from typing import NamedTuple

import numpy as np

from circakit.recordings.background import background_kernels, line_terms, model_error
from circakit.recordings.binning import Plate
from circakit.recordings.reml import whiteners
from circakit.stats.arrays import Array

# The backgrounds' variances, relative to that of the white noise.
BASELINE_RATIOS = 10.0 ** np.arange(1, 8)
RED_NOISE_RATIOS = (0.7, 7, 70)
# The transient's, relative to the rest: one that is mild, and one that dwarfs all else.
TRANSIENT_RATIOS = ((300, 1), (1e5, 1e5))
SMOOTH_BASELINE_RATIO = 100
DAMPINGS = log(2) / np.array([np.inf, 36])


class WaveTests(NamedTuple):
    """The tests of some wells."""

    explained: Array  # (wells, backgrounds, dampings, frequencies) Each wave's R².
    powers: Array  # (wells, dampings) The F test of a cosine and a sine has p = (1 - R²)^power.
    log_weights: Array  # (wells, backgrounds) Each one's posterior probability, with no wave.
    white_variances: Array  # (wells, backgrounds) With no wave.


class Periodogram:
    """What the wells of a plate share: the backgrounds' precisions, and the waves under each."""

    def __init__(self, plate: Plate, frequencies: Array) -> None:
        times = plate.times - plate.times[0]
        self.ratios, self.precisions, self.log_determinants = _factorise_backgrounds(plate)
        self.envelopes = np.exp(-np.outer(DAMPINGS, times))

        angles = tau * np.outer(frequencies, times)
        cos = (self.envelopes[:, None] * np.cos(angles)).reshape(-1, len(times))
        sin = (self.envelopes[:, None] * np.sin(angles)).reshape(-1, len(times))
        cos_cos, cos_sin, sin_sin = np.empty((3, len(self.ratios), len(cos)))
        for index, precision in enumerate(self.precisions):
            weighted_cos = cos @ precision
            cos_cos[index] = np.vecdot(weighted_cos, cos)
            cos_sin[index] = np.vecdot(weighted_cos, sin)
            sin_sin[index] = np.vecdot(sin @ precision, sin)
        # Single precision is enough from here on, and twice as fast.
        self.cos, self.sin = cos.T.astype(np.float32), sin.T.astype(np.float32)
        # These make each sine orthogonal to its cosine, and give both unit length.
        self.overlap = (cos_sin / cos_cos).astype(np.float32)
        self.cos_weight = (1 / cos_cos).astype(np.float32)
        sin_length = sin_sin - cos_sin**2 / cos_cos + 1e-6 * cos_cos
        self.sin_weight = (1 / sin_length).astype(np.float32)

    def test(self, plate: Plate, response: Array, nuisance: Array) -> WaveTests:
        """Test each well's `response`, beside its `nuisance` terms (wells, terms, bins)."""
        residuals, log_determinants, df = self._fit_backgrounds(plate, response, nuisance)
        sums_of_squares = np.matvec(residuals, response).clip(0)
        # This is what white noise of that variance would add.
        sums_of_squares += model_error(plate, response) * np.einsum("gii->g", self.precisions)
        log_likelihoods = -(log_determinants + df[:, None] * np.log(sums_of_squares)) / 2
        log_weights = log_likelihoods - np.logaddexp.reduce(log_likelihoods, axis=1)[:, None]

        shape = residuals.shape[:2]
        residuals = (residuals / np.sqrt(sums_of_squares)[..., None]).astype(np.float32)
        residuals = residuals.reshape(-1, len(plate.times))
        along_cos = (residuals @ self.cos).reshape(*shape, -1)
        along_sin = (residuals @ self.sin).reshape(*shape, -1)
        along_sin -= self.overlap * along_cos
        explained = along_cos * along_cos * self.cos_weight
        explained += along_sin * along_sin * self.sin_weight
        # The waves' lengths took no account of a well's gaps, which hide their share of each wave.
        observed = plate.present @ self.envelopes.T**2 / np.sum(self.envelopes**2, axis=1)
        # A late start hides less than it seems to, since the transient had taken that part.
        observed = np.maximum(observed, observed[:, :1])
        powers = (df[:, None] - 2).clip(0) / 2 / observed
        return WaveTests(
            explained=np.minimum(explained, 0.999).reshape(*shape, len(DAMPINGS), -1),
            powers=powers.astype(np.float32),
            log_weights=log_weights.astype(np.float32),
            white_variances=sums_of_squares / df[:, None],
        )

    def _fit_backgrounds(
        self, plate: Plate, response: Array, nuisance: Array
    ) -> tuple[Array, Array, Array]:
        """Fit each background to each well. A missing bin is one more nuisance term.

        Returns the weighted residuals (wells, backgrounds, bins), the restricted likelihood's log
        determinants (wells, backgrounds), and the degrees of freedom (wells,).
        """
        residuals = (response @ self.precisions).swapaxes(0, 1)
        log_determinants = np.tile(self.log_determinants, (len(response), 1))
        df = np.full(len(response), len(plate.times) - 2.0)
        for well in np.flatnonzero(~plate.present.all(axis=1) | nuisance.any(axis=(1, 2))):
            present = plate.present[well]
            varies = np.ptp(nuisance[well][:, present], axis=1) > 0
            terms = np.vstack([np.eye(len(present))[~present], nuisance[well][varies]])
            weighted = terms @ self.precisions
            information = weighted @ terms.T
            np.einsum("gii->gi", information)[:] *= 1 + 1e-9  # Two jumps may share a bin.
            effects = np.linalg.solve(information, (residuals[well] @ terms.T)[..., None])
            residuals[well] -= (effects.mT @ weighted)[:, 0]
            log_determinants[well] += np.linalg.slogdet(information)[1]
            df[well] -= len(terms)
        return residuals, log_determinants, np.maximum(df, 1)


def _factorise_backgrounds(plate: Plate) -> tuple[Array, Array, Array]:
    """Build the grid of backgrounds, each beside a straight line.

    Returns their variances (backgrounds, 6), of the five kernels and the white noise; their
    precisions, with the line projected out; and their log determinants.
    """
    grid = product(BASELINE_RATIOS, RED_NOISE_RATIOS, TRANSIENT_RATIOS)
    baseline, red, quick, slow = np.array([(base, red, *pair) for base, red, pair in grid]).T
    smooth, noise = SMOOTH_BASELINE_RATIO * baseline, 1 + red
    ratios = np.c_[smooth, baseline, red, quick * noise, slow * noise, np.ones(len(red))]
    kernels = [*background_kernels(plate), np.eye(len(plate.times))]
    matrices = whiteners(np.tensordot(ratios, kernels, 1))
    line, triangle = np.linalg.qr(matrices @ line_terms(plate.times).T)
    log_roots = np.linalg.slogdet(triangle)[1] - np.log(np.einsum("gii->gi", matrices)).sum(axis=1)
    # Each whitener becomes a precision in place, since those of a long recording are large.
    for matrix, basis in zip(matrices, line, strict=True):
        projected = matrix - basis @ (basis.T @ matrix)
        matrix[:] = projected.T @ projected
    return ratios, matrices, 2 * log_roots
