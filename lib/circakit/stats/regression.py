"""Least squares for many series at once, each with its own gaps and its own regressors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from circakit.stats.arrays import Array, row_means


@dataclass(frozen=True)
class Regression:
    coefficients: Array  # Series by regressors; the intercept is not among them.
    intercept: Array
    residuals: Array
    total: Array
    unexplained: Array
    count: Array
    gram: Array  # Its inverse, times the noise variance, is the coefficients' covariance.
    centres: Array  # The regressors' means.

    @property
    def freedom(self) -> Array:
        return self.count - self.coefficients.shape[1] - 1

    @property
    def p_value(self) -> Array:
        """The F test against a constant."""
        terms = self.coefficients.shape[1]
        explained = np.maximum(self.total - self.unexplained, 0)
        ratio = explained / np.maximum(self.unexplained, 1e-30 * self.total + 1e-300)
        return fdtrc(terms, self.freedom, ratio * self.freedom / terms)


def regress(values: Array, regressors: Array) -> Regression:
    """Fit an intercept and `regressors`: (terms, samples), or (series, terms, samples)."""
    present = ~np.isnan(values)
    count = present.sum(axis=1)
    level = row_means(values)
    centred = np.where(present, values - level, 0)
    masked = regressors * present[:, None, :]
    centres = masked.sum(axis=2) / count[:, None]
    masked -= centres[:, :, None] * present[:, None, :]
    gram = masked @ masked.transpose(0, 2, 1)
    # A sine sampled only at its zeros is a column of zeros; this gives it no weight.
    gram += 1e-12 * np.eye(gram.shape[1])
    coefficients = np.linalg.solve(gram, masked @ centred[:, :, None])[:, :, 0]
    residuals = centred - (coefficients[:, None, :] @ masked)[:, 0]
    return Regression(
        coefficients=coefficients,
        intercept=level[:, 0] - (coefficients * centres).sum(axis=1),
        residuals=np.where(present, residuals, np.nan),
        total=(centred**2).sum(axis=1),
        unexplained=(residuals**2).sum(axis=1),
        count=count,
        gram=gram,
        centres=centres,
    )


def detrend(values: Array, times: Array) -> Array:
    return regress(values, times[None, :]).residuals


def waves(times: Array, period: Array) -> Array:
    """A cosine and a sine for each series' period: (series, 2, samples)."""
    distinct, which = np.unique(period, return_inverse=True)
    angle = 2 * np.pi * times / distinct[:, None]
    return np.stack([np.cos(angle), np.sin(angle)], axis=1)[which]


def peak_and_amplitude(coefficients: Array, period: Array) -> tuple[Array, Array]:
    """Of the waves whose cosine and sine coefficients lie along the last axis."""
    cosine, sine = coefficients[..., 0], coefficients[..., 1]
    return np.arctan2(sine, cosine) / (2 * np.pi) % 1 * period, np.hypot(cosine, sine)
