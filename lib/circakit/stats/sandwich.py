"""The cluster-robust (sandwich) variance of least-squares estimates, for many rows at once.

A cluster is a set of samples, such as one subject's. Clusters are independent of each other, and
the noise within one may be correlated in any way. Each cluster's part of the variance is scaled to
be unbiased in independent noise, in the manner of Bell and McCaffrey (2002).
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from circakit.stats.arrays import Array
from circakit.stats.linear import FIXED_TERM_RIDGE, orthonormal_basis
from circakit.stats.regression import Regression, regress

# A cluster counts as fitted exactly if its residuals keep less than this share of its variance.
EXACT_FIT_SHARE = 0.01


class Clusters(NamedTuple):
    """The cluster that each sample belongs to."""

    labels: Array  # (samples,) Whole numbers from 0.
    n_clusters: int  # Some may have no sample here, so that several groups can share the labels.

    def sums(self, values: Array) -> Array:
        """Sum `values` (..., samples) within each cluster, to give (..., clusters)."""
        n_samples = len(self.labels)
        membership = csr_array(
            (np.ones(n_samples), (self.labels, np.arange(n_samples))), (self.n_clusters, n_samples)
        )
        sums = (membership @ values.reshape(-1, n_samples).T).T
        return sums.reshape(*values.shape[:-1], self.n_clusters)

    def centre(self, values: Array, weights: Array) -> Array:
        """Subtract each cluster's weighted mean from its `values` (..., samples)."""
        means = self.sums(values * weights) / np.maximum(self.sums(weights), 1e-300)
        return values - means[..., self.labels]


class ClusterInfluence(NamedTuple):
    """Each cluster's part in the error of each estimate.

    The arrays are (rows, terms, clusters), or (rows, clusters) after `project`. The last two depend
    on the design alone: they hold in independent noise of variance 1.
    """

    errors: Array  # How far the cluster's residuals move the estimate.
    variances: Array  # What the cluster adds to the estimate's variance.
    expected_squares: Array  # Of `errors`. Under `variances`, since the fit follows the cluster.

    def project(self, gradient: Array) -> Self:
        """Give the influence on one combination of the first terms, `gradient` (rows, terms).

        The covariances between the terms are left out of the two arrays of variances.
        """
        n_terms = gradient.shape[1]
        return type(self)(
            np.einsum("rt,rtc->rc", gradient, self.errors[:, :n_terms]),
            np.einsum("rt,rtc->rc", gradient**2, self.variances[:, :n_terms]),
            np.einsum("rt,rtc->rc", gradient**2, self.expected_squares[:, :n_terms]),
        )

    def times(self, factor: float) -> Self:
        """Give the influence on a multiple of the estimate."""
        return type(self)(
            factor * self.errors, factor**2 * self.variances, factor**2 * self.expected_squares
        )

    @property
    def variance_shares(self) -> Array:
        """Each cluster's share of the variance, which sum to 1.

        A cluster that is fitted exactly shows no error, so the others take its share.
        """
        has_residuals = self.expected_squares > EXACT_FIT_SHARE * self.variances
        variances = np.where(has_residuals, self.variances, 0)
        return variances / (variances.sum(axis=-1, keepdims=True) + 1e-300)

    @property
    def unbiased_errors(self) -> Array:
        """The errors, scaled so that the sum of their squares estimates the variance unbiasedly."""
        target = self.variance_shares * self.variances.sum(axis=-1, keepdims=True)
        return self.errors * np.sqrt(target / np.maximum(self.expected_squares, 1e-300))


def fit_with_influence(
    values: Array, design: Array, weights: Array, clusters: Clusters, n_terms: int
) -> tuple[Regression, ClusterInfluence]:
    """Fit by weighted least squares, and find each cluster's influence on the first `n_terms`.

    `values` is (rows, samples), `weights` is (1 or rows, samples), and `design` is
    (1 or rows, terms, samples).
    """
    fit = regress(values, design, weights=weights, ridge=FIXED_TERM_RIDGE, intercept=False)
    # An estimate is a sum over the samples: their values times their entries of (X'WX)^-1 X'W.
    unweighted = fit.unscaled_covariance[:, :n_terms] @ design
    multipliers = unweighted * fit.weights[:, None]
    errors = clusters.sums(multipliers * np.nan_to_num(fit.residuals)[:, None])
    variances = clusters.sums(multipliers * unweighted)
    # The fit absorbs a part of each cluster's noise, which its residuals therefore lack.
    on_design = clusters.sums(multipliers[:, :, None] * design[:, None])
    absorbed = (on_design * (fit.unscaled_covariance[:, None] @ on_design)).sum(axis=2)
    return fit, ClusterInfluence(*np.broadcast_arrays(errors, variances, variances - absorbed))


class ClusterVariance(NamedTuple):
    """The cluster-robust variance of orthonormal contrasts between groups' estimates."""

    errors: Array  # (rows, contrasts, clusters) Each cluster's part in each contrast's error.
    df: Array  # (rows,) The degrees of freedom of `variance`.

    @property
    def variance(self) -> Array:
        """The sum of the contrasts' variances, (rows,)."""
        return (self.errors**2).sum(axis=(1, 2))

    @property
    def effective_contrasts(self) -> Array:
        """The number of independent contrasts that these are worth (Box 1954), (rows,)."""
        covariance = self.errors @ self.errors.transpose(0, 2, 1)
        return np.maximum(self.variance**2 / ((covariance**2).sum(axis=(1, 2)) + 1e-300), 1)


def cluster_robust_variance(groups: list[ClusterInfluence], contrasts: Array) -> ClusterVariance:
    """Estimate the variance of an orthonormal basis of `contrasts` (contrasts, groups).

    Each group has one estimate for each row, so its arrays are (rows, clusters). A cluster may be
    in any number of the groups. The degrees of freedom are Satterthwaite's (1946): they come to
    Welch's if no cluster is in two groups, and to those of a paired test if each is in all.
    """
    basis = orthonormal_basis(contrasts)
    errors = np.stack([group.unbiased_errors for group in groups], axis=1)

    # `overlap` (rows, groups, groups) is how much two groups' estimated variances move together.
    cluster_weights = np.stack([_weights_in_variance(group) for group in groups], axis=1)
    projection = basis.T @ basis
    overlap = cluster_weights @ cluster_weights.transpose(0, 2, 1) * projection**2

    def satterthwaite_df(variances: Array) -> Array:
        spread = np.einsum("ri,rij,rj->r", variances, overlap, variances)
        return (variances @ np.diag(projection)) ** 2 / (spread + 1e-300)

    # A small group's variance is often too low by chance, which would raise the degrees of freedom.
    # So they are never taken to be more than equal noise would give.
    in_equal_noise = np.column_stack([group.variances.sum(axis=1) for group in groups])
    observed = (errors**2).sum(axis=2)
    df = np.minimum(satterthwaite_df(in_equal_noise), satterthwaite_df(observed))
    return ClusterVariance(basis @ errors, np.maximum(df, 1))


def _weights_in_variance(group: ClusterInfluence) -> Array:
    """Give each cluster's share of the variance, raised for the freedom that the fit took."""
    inflation = np.sqrt(group.variances / np.maximum(group.expected_squares, 1e-100))
    return group.variance_shares * inflation
