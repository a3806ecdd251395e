"""Marginal likelihoods of a bank of harmonic models, with the level and noise integrated out.

Every series has its own weights, so gaps and outliers are exact and cost the same in any pattern.
The models are nested, so one Gaussian elimination, done for all series at once, gives them all.
That is why this is not `regress`, which would factorise anew for each model and frequency.
"""

from typing import NamedTuple

import numpy as np

from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.stats.arrays import Array

# The prior variance of the first harmonic's coefficients, in units of the noise variance...
STRENGTHS = np.array([0.5, 4, 100])
# ...and that of each harmonic, relative to the first's.
HARMONIC_VARIANCES = np.array([1, 0.15, 0.06])
# The prior chance of each strength (rows) and number of harmonics (columns).
MODEL_PRIOR = np.outer([0.5, 0.4, 0.1], [0.5, 0.3, 0.2])
# Rows have a sum of squares of 1, so single precision leaves nothing but rounding below this.
LEAST_RSS = 1e-6
# Terms this far below the largest add nothing, and lower ones would become slow subnormals.
LOWEST_EXPONENT = -60

Triangle = list[list[Array]]  # Row i holds a symmetric matrix's entries from (i, i) rightwards.


class Evidence(NamedTuple):
    """Log marginal likelihoods. Those of rhythms are strengths by harmonics by frequencies by rows.

    The `_of_means` pair leaves out the scatter among replicates, and so asks whether the time
    points' means form a rhythm, not just whether they differ.
    """

    rhythm: Array
    null: Array
    rhythm_of_means: Array
    null_of_means: Array
    least_rss: Array  # The least sum of squares that one harmonic leaves.


def evidence(values: Array, weights: Array, design: SamplingDesign, drift: bool) -> Evidence:
    """`values` are of unit size, and 0 where missing. With `drift`, any straight line is free."""
    time_weights, sums = design.by_time(weights), design.by_time(weights * values)
    between = (sums**2 / np.maximum(time_weights, 1e-30)).sum(axis=1)
    within = np.maximum((weights * values**2).sum(axis=1) - between, 0).astype(np.float32)
    basis = design.basis if drift else np.delete(design.basis, 1, axis=0)
    matrix = _normal_equations(basis, time_weights, sums, between)
    log_det = -np.log(np.where(weights > 0, weights, 1)).sum(axis=1).astype(np.float32)
    samples, times = (
        (w > 0).sum(axis=1).astype(np.float32) - 1 - drift for w in (weights, time_weights)
    )

    def likelihoods(log_det: Array, rss: Array) -> tuple[Array, Array]:
        rss = np.maximum(rss, np.float32(LEAST_RSS))
        pooled = -(log_det + samples * np.log(rss + within)) / 2
        return pooled, (-(log_det + times * np.log(rss)) / 2 if within.any() else pooled)

    for _ in range(1 + drift):
        matrix, log_det = _eliminate(matrix, 0), log_det + np.log(matrix[0][0])
    null, null_of_means = likelihoods(log_det[0], matrix[-1][0][0])
    shape = (*MODEL_PRIOR.shape, len(design.frequencies), len(values))
    rhythm, of_means = np.empty(shape, np.float32), np.empty(shape, np.float32)
    closest = between
    for i, strength in enumerate(STRENGTHS):
        rest, determinants = matrix, log_det
        for j, variance in enumerate((strength * HARMONIC_VARIANCES).tolist()):
            for _ in ("cosine", "sine"):
                rest, determinants = (
                    _eliminate(rest, 1 / variance),
                    determinants + np.log1p(variance * np.abs(rest[0][0])),
                )
            rhythm[i, j], of_means[i, j] = likelihoods(determinants, rest[-1][0])
            if j == 0:
                closest = np.minimum(closest, rest[-1][0].min(axis=0))
    return Evidence(rhythm, null, of_means, null_of_means, np.maximum(closest + within, LEAST_RSS))


def averaged(log_likelihoods: Array, weights: Array) -> Array:
    """The log of a weighted sum over the leading axes, for each row.

    scipy's logsumexp takes five times as long on these arrays.
    """
    top = log_likelihoods.reshape(-1, log_likelihoods.shape[-1]).max(axis=0)
    scaled = np.exp(np.maximum(log_likelihoods - top, LOWEST_EXPONENT))
    return top + np.log(np.tensordot(weights.astype(np.float32), scaled, weights.ndim))


def _normal_equations(basis: Array, time_weights: Array, sums: Array, between: Array) -> Triangle:
    """Each entry is frequencies by rows, or by 1 where the rows have the same weights."""
    shared = (time_weights == time_weights[0]).all()
    weights = (time_weights[:1] if shared else time_weights).T.astype(np.float32)
    data = sums.T.astype(np.float32)
    rows = [[*((first * basis[i:]) @ weights), first @ data] for i, first in enumerate(basis)]
    return [*rows, [between.astype(np.float32)[None]]]


def _eliminate(matrix: Triangle, ridge: float) -> Triangle:
    """Integrate out the first regressor, whose prior precision is `ridge`."""
    pivot, *top = matrix[0]
    inverse = 1 / (np.abs(pivot) + ridge)
    reduced = []
    for i, row in enumerate(matrix[1:]):
        factor = top[i] * inverse
        reduced.append([entry - factor * other for entry, other in zip(row, top[i:], strict=True)])
    return reduced
