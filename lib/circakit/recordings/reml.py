"""Linear mixed models of many wells at once, by restricted maximum likelihood (REML).

Each well's values are Normal(coefficients @ design, sum of variances * components). The wells share
what they show of the variances: the logs of each are drawn about a mean that is the plate's own.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from circakit.stats.arrays import Array

# The SD of the wells' log variances about the plate's mean: a first guess, and a lower limit.
FIRST_WELL_SD, LEAST_WELL_SD = 1.5, 1.0
# The SD of that mean about its first guess.
PLATE_SD = 2.0
LARGEST_LOG_STEP = 2.0
# Wells are taken in batches whose largest array has about this many numbers, and stays in cache.
BATCH_SIZE = 50_000


class Components(NamedTuple):
    """The parts of each well's covariance. Their variances go in this order."""

    kernels: Array  # (components, bins, bins) The same in every well.
    diagonals: Array  # (wells, components, bins)
    terms: Array  # (wells, terms, bins) Random effects.
    membership: Array  # (components, terms) 1 where a term has that component's variance.
    known: Array  # (wells, bins) Variances that are not fitted.

    def term_variances(self, variances: Array) -> Array:
        """Spread `variances` (wells, components) over the random effects, as (wells, terms)."""
        return variances[:, -len(self.membership) :] @ self.membership

    def covariances(self, variances: Array) -> Array:
        """Add up the parts, as (wells, bins, bins)."""
        n_kernels, n_diagonals = len(self.kernels), self.diagonals.shape[1]
        total = self.terms.mT @ (self.term_variances(variances)[..., None] * self.terms)
        total += (variances[:, :n_kernels] @ self.kernels.reshape(n_kernels, -1)).reshape(
            total.shape
        )
        white = np.vecmat(variances[:, n_kernels : n_kernels + n_diagonals], self.diagonals)
        np.einsum("wii->wi", total)[:] += white + self.known
        return total

    def times(self, vectors: Array) -> Array:
        """Multiply each well's vector (wells, bins) by each part, as (wells, components, bins)."""
        by_terms = (self.membership * np.matvec(self.terms, vectors)[:, None]) @ self.terms
        by_kernels = (vectors @ self.kernels).swapaxes(0, 1)
        return np.hstack([by_kernels, self.diagonals * vectors[:, None], by_terms])

    def traces(self, matrices: Array) -> Array:
        """Give the trace of each well's symmetric matrix times each part: (wells, components)."""
        return np.hstack(
            [
                matrices.reshape(len(matrices), -1) @ self.kernels.reshape(len(self.kernels), -1).T,
                np.matvec(self.diagonals, np.einsum("wii->wi", matrices)),
                np.vecdot(self.terms @ matrices, self.terms) @ self.membership.T,
            ]
        )


class MixedFit(NamedTuple):
    """A fit by generalised least squares, and how its likelihood depends on the log variances."""

    coefficients: Array  # (wells, terms)
    covariance: Array  # (wells, terms, terms)
    estimator: Array  # (wells, terms, bins) coefficients = estimator @ values.
    effects: Array  # (wells, random terms) The best linear unbiased predictions (BLUPs).
    parts: Array  # (wells, components, bins) The BLUP of each component.
    deletion_errors: Array  # (wells, bins) Of each value from what the others predict, in SEs.
    log_errors: Array  # (wells, bins) The log SD of each value, given those before it.
    gradient: Array  # (wells, components)
    information: Array  # (wells, components, components)


def fit_mixed_models(
    values: Array, design: Array, ridge: Array, components: Components, variances: Array
) -> MixedFit:
    """Fit `design` (wells, terms, bins) to `values` (wells, bins), with the variances as given.

    `ridge` (terms,) is the precision of a prior about 0. The information is the average
    information of Gilmour, Thompson and Cullis (1995).
    """
    whitener = whiteners(components.covariances(variances))
    log_errors = -np.log(np.einsum("wii->wi", whitener))
    precision = whitener.mT @ whitener
    weighted_design = design @ precision
    covariance = np.linalg.inv(weighted_design @ design.mT + np.diag(ridge))
    estimator = covariance @ weighted_design
    precision -= np.matmul(weighted_design.mT, estimator, out=whitener)  # Its memory is free now.
    residuals = np.matvec(precision, values)

    parts = variances[..., None] * components.times(residuals)
    return MixedFit(
        coefficients=np.matvec(estimator, values),
        covariance=covariance,
        estimator=estimator,
        effects=components.term_variances(variances) * np.matvec(components.terms, residuals),
        parts=parts,
        deletion_errors=residuals / np.sqrt(np.einsum("wii->wi", precision).clip(1e-12)),
        log_errors=log_errors,
        gradient=(np.matvec(parts, residuals) - variances * components.traces(precision)) / 2,
        information=parts @ precision @ parts.mT / 2,
    )


def update_log_variances(
    current: Array, gradient: Array, information: Array, first_guess: Array, sds: Array
) -> tuple[Array, Array]:
    """Take one Newton step in all the wells' log variances, and in the plate's means of them.

    `sds` (components,) is their spread about those means. Returns them, and their new spread.
    """
    # On the log scale the likelihood also bends by its own slope, which keeps the steps short.
    curvature = information + np.abs(gradient)[..., None] / 2 * np.eye(len(sds))
    posterior = np.linalg.inv(curvature + np.diag(sds**-2))
    own = np.matvec(posterior, gradient + np.matvec(curvature, current))
    # Each well's new values are own + pull @ means, and the means are the average of those.
    pull = posterior / sds**2
    guess_weight = (sds / PLATE_SD) ** 2
    means = np.linalg.solve(
        np.diag(len(current) + guess_weight) - pull.sum(axis=0),
        own.sum(axis=0) + guess_weight * first_guess,
    )
    means = _limit_step(current.mean(axis=0), means)
    updated = _limit_step(current, own + pull @ means)

    # In the spread, a well counts as far as its own values, and not the prior, have placed it.
    counts = 1 + np.sum(1 - np.einsum("wii->wi", pull), axis=0)
    squares = FIRST_WELL_SD**2 + np.sum((updated - means) ** 2, axis=0)
    return updated, np.maximum(np.sqrt(squares / counts), LEAST_WELL_SD)


def _limit_step(current: Array, proposed: Array) -> Array:
    return np.clip(proposed, current - LARGEST_LOG_STEP, current + LARGEST_LOG_STEP)


def degrees_of_freedom(variance_parts: Array, information: Array, sds: Array) -> Array:
    """Give the degrees of freedom (wells,) of a variance, from its parts (wells, components).

    This is the approximation of Satterthwaite (1946).
    """
    shares = variance_parts / variance_parts.sum(axis=1, keepdims=True)
    posterior = np.linalg.inv(information + np.diag(sds**-2))
    return 2 / np.vecdot(shares, np.matvec(posterior, shares))


def whiteners(covariances: Array) -> Array:
    """Overwrite each of `covariances` (matrices, bins, bins) with its inverse Cholesky factor."""
    # NumPy has no triangular inverse. LAPACK sees the transpose, so its upper is our lower.
    for matrix in covariances:
        factor, _ = lapack.dpotrf(matrix.T, lower=False, overwrite_a=True)
        matrix.T[:], _ = lapack.dtrtri(factor, lower=False, overwrite_c=True)
    return covariances


def batches(n_wells: int, numbers_per_well: int) -> Iterator[slice]:
    """Split the wells into batches."""
    size = max(1, BATCH_SIZE // numbers_per_well)
    return (slice(start, start + size) for start in range(0, n_wells, size))
