"""Wald tests between conditions whose samples are independent, and whose noise may differ.

With b for the conditions' estimates, V for their covariance and L for the contrasts, the statistic
is (Lb)' (L V L')^-1 (Lb). Each condition has its own estimated variance, so the p-value has Welch's
correction.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from circakit.rhythms.compare.cosinor_fit import WAVE, CosinorFit, Quantity
from circakit.stats.arrays import Array, row_blocks


class WaldTest(NamedTuple):
    """The outcome of a Wald test of each row. Both arrays are (rows,)."""

    statistic: Array
    p_value: Array


def reference_contrasts(n_conditions: int) -> Array:
    """Give the contrasts of each later condition with the first, (conditions - 1, conditions)."""
    identity = np.eye(n_conditions)
    return identity[1:] - identity[0]


def wave_test(fits: Sequence[CosinorFit], contrasts: Array) -> WaldTest:
    """Test against `contrasts` (contrasts, conditions) of the waves all being 0."""
    return _wald_test(
        estimates=np.array([fit.wave for fit in fits]),
        covariances=np.array([fit.wave_covariance for fit in fits]),
        shared_errors=np.array([fit.shared_errors[:, WAVE] for fit in fits]),
        df=np.array([fit.df for fit in fits]),
        contrasts=contrasts,
    )


def quantity_test(
    fits: Sequence[CosinorFit], quantities: Sequence[Quantity], contrasts: Array
) -> WaldTest:
    """Test against `contrasts` (contrasts, conditions) of the quantities all being 0."""
    return _wald_test(
        estimates=np.array([quantity.value for quantity in quantities])[:, :, None],
        covariances=residual_variances(fits, quantities)[:, :, None, None],
        shared_errors=_shared_errors(fits, quantities)[:, :, None],
        df=np.array([fit.df for fit in fits]),
        contrasts=contrasts,
    )


def difference_error(
    pair: Sequence[CosinorFit], quantities: Sequence[Quantity]
) -> tuple[Array, Array]:
    """Give the standard error of a difference, and its Welch-Satterthwaite degrees of freedom."""
    variances = residual_variances(pair, quantities)
    total = variances.sum(axis=0)
    first_errors, second_errors = _shared_errors(pair, quantities)
    shared_variance = ((second_errors - first_errors) ** 2).sum(axis=1)
    df = np.array([fit.df for fit in pair])
    return np.sqrt(total + shared_variance), 1 / ((variances / total) ** 2 / df).sum(axis=0)


def residual_variances(fits: Sequence[CosinorFit], quantities: Sequence[Quantity]) -> Array:
    """Give each quantity's variance from its condition's residual noise, (conditions, rows)."""
    return np.array(
        [fit.variance(quantity) for fit, quantity in zip(fits, quantities, strict=True)]
    )


def welch_p_values(statistic: Array, n_constraints: int, shares: Array, df: Array) -> Array:
    """Refer a Wald statistic to a scaled F with its mean and variance, to first order in 1 / df.

    This is Welch's (1951) approximation, for several terms in each condition. `shares`
    (conditions, rows, terms, terms) are each condition's part of the variance of what is tested,
    and `df` (conditions, rows) says how well that part is known.
    """
    trace_of_square = (np.einsum("crij,crji->cr", shares, shares) / df).sum(axis=0)
    square_of_trace = (np.einsum("crii->cr", shares) ** 2 / df).sum(axis=0)
    effective_df = n_constraints * (n_constraints + 2) / (square_of_trace + 2 * trace_of_square)
    scale = n_constraints + 2 * trace_of_square - 2 * n_constraints / effective_df
    return fdtrc(n_constraints, effective_df, np.maximum(statistic, 0) / scale)


def invert_symmetric(matrices: Array) -> Array:
    """Invert symmetric matrices (..., n, n), by formula if n is 1 or 2, where LAPACK is slow."""
    size = matrices.shape[-1]
    if size == 1:
        return 1 / matrices
    if size == 2:
        determinant = matrices[..., :1, :1] * matrices[..., 1:, 1:] - matrices[..., :1, 1:] ** 2
        return matrices[..., ::-1, ::-1] * [[1, -1], [-1, 1]] / determinant
    return np.linalg.inv(matrices)


def _shared_errors(fits: Sequence[CosinorFit], quantities: Sequence[Quantity]) -> Array:
    """Give each quantity's errors from the shared sources, (conditions, rows, sources)."""
    return np.array(
        [fit.shared_error(quantity) for fit, quantity in zip(fits, quantities, strict=True)]
    )


def _wald_test(
    estimates: Array, covariances: Array, shared_errors: Array, df: Array, contrasts: Array
) -> WaldTest:
    """Test against `contrasts` (contrasts, conditions) being 0, in all the terms at once.

    The first two axes of every other array are (conditions, rows). Then `estimates` has (terms),
    `covariances` has (terms, terms), and `shared_errors` has (terms, sources).
    """
    n_conditions, n_rows, n_terms = estimates.shape
    n_constraints = len(contrasts) * n_terms
    constraints = np.kron(contrasts, np.eye(n_terms))  # L: each contrast, for each term.
    # L V L' is linear in the conditions' covariances. With them flattened, one product by this
    # matrix gives it for every row, which is far faster than a small product for each row.
    blocks = constraints.reshape(n_constraints, n_conditions, n_terms)
    to_constraints = np.einsum("aci,bcj->cijab", blocks, blocks).reshape(-1, n_constraints**2)

    statistic, p_value = np.empty((2, n_rows))
    for rows in row_blocks(n_rows, n_constraints**2):
        differences = np.hstack(list(estimates[:, rows])) @ constraints.T
        size = len(differences)
        flattened = np.hstack(list(covariances[:, rows].reshape(n_conditions, size, -1)))
        covariance = (flattened @ to_constraints).reshape(size, n_constraints, n_constraints)
        precision = invert_symmetric(covariance)

        # Condition c's share of the variance is L_c' (L V L')^-1 L_c V_c.
        by_condition = precision.reshape(size, -1) @ to_constraints.T
        by_condition = by_condition.reshape(size, n_conditions, n_terms, n_terms)
        shares = by_condition.swapaxes(0, 1) @ covariances[:, rows]

        if shared_errors.size:
            root = constraints @ np.hstack(list(shared_errors[:, rows]))
            precision = invert_symmetric(covariance + root @ root.transpose(0, 2, 1))
        statistic[rows] = np.einsum("ri,rij,rj->r", differences, precision, differences)
        p_value[rows] = welch_p_values(statistic[rows], n_constraints, shares, df[:, rows])
    return WaldTest(statistic, p_value)
