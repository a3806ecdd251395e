"""Weighted least squares for many rows at once, each with its own missing values and design."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from circakit.stats.arrays import Array

# A sine sampled only at its zeros is a term of zeros. This ridge gives it a coefficient of 0.
LEAST_RIDGE = 1e-12


@dataclass(frozen=True)
class Regression:
    """The result of `regress`: a least-squares fit for each row.

    An array that is the same for all rows may have a first axis of 1, which broadcasts. Statistics
    are worked out when first asked for, so a caller pays only for those it uses.
    """

    coefficients: Array  # (rows, terms) The intercept is not among them.
    intercept: Array  # (rows,) 0 if none was fitted.
    has_intercept: bool
    values: Array  # (rows, samples), centred if there is an intercept.
    design: Array  # (1 or rows, terms, samples), centred likewise.
    design_means: Array  # (1 or rows, terms) What centring took from the design.
    weights: Array  # (1 or rows, samples), with 0 where a value is missing.
    missing: Array  # (rows, samples)
    gram: Array  # (1 or rows, terms, terms) X'WX plus the ridge.

    @cached_property
    def fitted(self) -> Array:
        """The fitted values, (rows, samples), even where a value is missing."""
        level = self.intercept + (self.coefficients * self.design_means).sum(axis=1)
        return self._centred_fit + level[:, None]

    @cached_property
    def residuals(self) -> Array:
        """The residuals, (rows, samples), with NaN where a value is missing."""
        return np.where(self.missing, np.nan, self.values - self._centred_fit)

    @cached_property
    def rss(self) -> Array:
        """The weighted residual sum of squares, (rows,)."""
        return (self.weights * (self.values - self._centred_fit) ** 2).sum(axis=1)

    @cached_property
    def tss(self) -> Array:
        """The weighted total sum of squares, (rows,), about the mean if there is an intercept."""
        return (self.weights * self.values**2).sum(axis=1)

    @cached_property
    def n_obs(self) -> Array:
        """The number of values that have any weight, (rows,)."""
        return np.broadcast_to((self.weights > 0).sum(axis=1), len(self.values))

    @property
    def df_residual(self) -> Array:
        """The residual degrees of freedom, (rows,). Every term counts as 1, whatever its ridge."""
        return self.n_obs - self.coefficients.shape[1] - int(self.has_intercept)

    @cached_property
    def unscaled_covariance(self) -> Array:
        """The coefficients' covariance over the noise variance, (1 or rows, terms, terms).

        With a ridge, it is their posterior covariance.
        """
        return np.linalg.inv(self.gram)

    @cached_property
    def leverages(self) -> Array:
        """The diagonal of the hat matrix, (1 or rows, samples)."""
        unweighted = (self.unscaled_covariance @ self.design * self.design).sum(axis=1)
        if self.has_intercept:
            unweighted += 1 / self.weights.sum(axis=1, keepdims=True)
        return self.weights * unweighted

    @property
    def log_det(self) -> Array:
        """The determinants in a restricted likelihood, log |X'WX| - log |W|, (1 or rows,)."""
        log_weights = np.log(np.where(self.weights > 0, self.weights, 1)).sum(axis=1)
        log_det = np.linalg.slogdet(self.gram).logabsdet - log_weights
        if self.has_intercept:
            return log_det + np.log(self.weights.sum(axis=1))
        return log_det

    @property
    def p_value(self) -> Array:
        """The p-value of the F test of all the terms but the intercept, (rows,)."""
        n_terms = self.coefficients.shape[1]
        explained = np.maximum(self.tss - self.rss, 0)
        rss = np.maximum(
            self.rss, 1e-30 * self.tss + 1e-300
        )  # So that an exact fit has a finite F.
        return fdtrc(n_terms, self.df_residual, explained / rss * self.df_residual / n_terms)

    @cached_property
    def _centred_fit(self) -> Array:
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
    """Fit each row of `values` (rows, samples) by weighted least squares, skipping any NaN.

    `design` is (terms, samples) or (rows, terms, samples), `weights` is (samples,) or
    (rows, samples), and `ridge` is a number, (terms,) or (rows, terms). The intercept is fitted by
    centring, so it bears no ridge, and a large level costs no precision.
    """
    if design.ndim == 2:
        design = design[None]
    weights = np.atleast_2d(np.ones(values.shape[1]) if weights is None else weights)
    missing = np.isnan(values)
    if missing.any():
        values = np.where(missing, 0, values)
        weights = np.where(missing, 0, weights)
    if (weights == weights[:1]).all():
        weights = weights[:1]  # With a shared design, the rows then share one X'WX.

    value_means = np.zeros(len(values))
    design_means = np.zeros(design.shape[:2])
    if intercept:
        total_weight = weights.sum(axis=1)
        value_means = (weights * values).sum(axis=1) / total_weight
        design_means = _cross_products(design, weights) / total_weight[:, None]
        values = values - value_means[:, None]
        design = design - design_means[:, :, None]

    # Solve the normal equations, (X'WX + ridge) b = X'Wy.
    gram = _gram(design, weights) + np.asarray(ridge)[..., None] * np.eye(design.shape[1])
    cross_products = _cross_products(design, weights * values)
    if len(gram) == 1:
        coefficients = np.linalg.solve(gram[0], cross_products.T).T
    else:
        coefficients = np.linalg.solve(gram, cross_products[:, :, None])[:, :, 0]
    return Regression(
        coefficients=coefficients,
        intercept=value_means - (coefficients * design_means).sum(axis=1),
        has_intercept=intercept,
        values=values,
        design=design,
        design_means=design_means,
        weights=weights,
        missing=missing,
        gram=gram,
    )


def detrend(values: Array, times: Array) -> Array:
    """Subtract from each row of `values` (rows, samples) its least-squares line in time."""
    return regress(values, times[None, :]).residuals


def _cross_products(design: Array, values: Array) -> Array:
    """Return X'y for each row: (rows, terms)."""
    if len(design) == 1:
        return values @ design[0].T
    return (design @ values[:, :, None])[:, :, 0]


def _gram(design: Array, weights: Array) -> Array:
    """Return X'WX for each row: (1 or rows, terms, terms)."""
    if len(design) == 1 and len(weights) > 1:
        # With a shared design, one matrix product serves all the rows' weights.
        n_terms = design.shape[1]
        term_products = (design[0, :, None] * design[0]).reshape(n_terms**2, -1)
        return (weights @ term_products.T).reshape(-1, n_terms, n_terms)
    return (design * weights[:, None]) @ design.transpose(0, 2, 1)
