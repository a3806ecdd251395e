"""Least squares for many series at once, each with its own gaps, weights and design."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from circakit.stats.arrays import Array

# A sine sampled only at its zeros is a column of zeros; this ridge gives it no weight.
LEAST_RIDGE = 1e-12


@dataclass(frozen=True)
class Regression:
    """A row for each series. What all the series share may have just one row, which broadcasts.

    Statistics are worked out when first asked for, so a caller pays only for those it uses.
    """

    coefficients: Array  # Series by terms; the intercept is not among them.
    intercept: Array
    has_intercept: bool
    values: Array  # Less their mean if there is an intercept, and so is `design`.
    design: Array
    design_means: Array
    weights: Array  # 0 at a gap.
    missing: Array
    gram: Array  # X'WX plus the ridge.

    @cached_property
    def fitted(self) -> Array:
        """At every sample, gaps included."""
        level = self.intercept + (self.coefficients * self.design_means).sum(axis=1)
        return self._explained + level[:, None]

    @cached_property
    def residuals(self) -> Array:
        """NaN at a gap."""
        return np.where(self.missing, np.nan, self.values - self._explained)

    @cached_property
    def rss(self) -> Array:
        return (self.weights * (self.values - self._explained) ** 2).sum(axis=1)

    @cached_property
    def tss(self) -> Array:
        return (self.weights * self.values**2).sum(axis=1)

    @cached_property
    def n_obs(self) -> Array:
        return np.broadcast_to((self.weights > 0).sum(axis=1), len(self.values))

    @property
    def df_residual(self) -> Array:
        """Every term counts in full, whatever the ridge."""
        return self.n_obs - self.coefficients.shape[1] - self.has_intercept

    @cached_property
    def unscaled_covariance(self) -> Array:
        """Times the noise variance: the coefficients' covariance (posterior, with a ridge)."""
        return np.linalg.inv(self.gram)

    @cached_property
    def leverages(self) -> Array:
        """The diagonal of the hat matrix."""
        hat = (self.unscaled_covariance @ self.design * self.design).sum(axis=1)
        if self.has_intercept:
            hat += 1 / self.weights.sum(axis=1, keepdims=True)
        return self.weights * hat

    @property
    def log_det(self) -> Array:
        """The determinants of a restricted likelihood: log |X'WX| - log |W|."""
        log_weights = np.log(np.where(self.weights > 0, self.weights, 1)).sum(axis=1)
        log_det = np.linalg.slogdet(self.gram)[1] - log_weights
        return log_det + np.log(self.weights.sum(axis=1)) if self.has_intercept else log_det

    @property
    def p_value(self) -> Array:
        """The F test of all the terms, which stays finite for an exact fit."""
        terms = self.coefficients.shape[1]
        explained = np.maximum(self.tss - self.rss, 0)
        ratio = explained / np.maximum(self.rss, 1e-30 * self.tss + 1e-300)
        return fdtrc(terms, self.df_residual, ratio * self.df_residual / terms)

    @cached_property
    def _explained(self) -> Array:
        if len(self.design) == 1:
            return self.coefficients @ self.design[0]
        return (self.coefficients[:, None] @ self.design)[:, 0]


def regress(
    values: Array,
    design: Array,
    *,
    weights: Array | None = None,
    ridge: Array | float = LEAST_RIDGE,
    intercept: bool = True,
) -> Regression:
    """Fit each row of `values` (series by samples, NaN at a gap).

    `design` is (terms, samples) or (series, terms, samples), `weights` is (samples) or
    (series, samples), and `ridge` is a number, (terms) or (series, terms). The intercept is fitted
    by centring, so it bears no ridge, and a large level costs no precision.
    """
    design = design if design.ndim == 3 else design[None]
    weights = np.atleast_2d(np.ones(values.shape[1]) if weights is None else weights)
    if (missing := np.isnan(values)).any():
        values, weights = np.where(missing, 0, values), np.where(missing, 0, weights)
    if (weights == weights[:1]).all():
        weights = weights[:1]
    level, means = np.zeros(len(values)), np.zeros(design.shape[:2])
    if intercept:
        total = weights.sum(axis=1)
        level = (weights * values).sum(axis=1) / total
        means = _products(design, weights) / total[:, None]
        values, design = values - level[:, None], design - means[:, :, None]
    gram = _gram(design, weights) + np.asarray(ridge)[..., None] * np.eye(design.shape[1])
    products = _products(design, weights * values)
    if len(gram) == 1:
        coefficients = np.linalg.solve(gram[0], products.T).T
    else:
        coefficients = np.linalg.solve(gram, products[:, :, None])[:, :, 0]
    return Regression(
        coefficients=coefficients,
        intercept=level - (coefficients * means).sum(axis=1),
        has_intercept=intercept,
        values=values,
        design=design,
        design_means=means,
        weights=weights,
        missing=missing,
        gram=gram,
    )


def detrend(values: Array, times: Array) -> Array:
    return regress(values, times[None, :]).residuals


def _products(design: Array, values: Array) -> Array:
    """X'y for each row. A shared design makes it one matrix product."""
    return values @ design[0].T if len(design) == 1 else (design @ values[:, :, None])[:, :, 0]


def _gram(design: Array, weights: Array) -> Array:
    if len(design) == 1 < len(weights):
        terms = design.shape[1]
        pairs = (design[0, :, None] * design[0]).reshape(terms**2, -1)
        return (weights @ pairs.T).reshape(-1, terms, terms)
    return (design * weights[:, None]) @ design.transpose(0, 2, 1)
