"""Marginal likelihoods of a bank of harmonic models, with the level and noise integrated out.

Each model is a Bayesian linear regression with normal priors on its cosines and sines. There is
one for each strength of that prior, number of harmonics, and frequency.

Every row has its own weights, so missing values and outliers are exact and cost the same in any
pattern. The models are nested, so one Gaussian elimination, done for all rows at once, gives them
all. That is why this is not `regress`, which would factorise anew for each model and frequency.
"""

from typing import NamedTuple

import numpy as np

from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.stats.arrays import Array

# The prior variance of the first harmonic's coefficients, in units of the noise variance.
RHYTHM_STRENGTHS = np.array([0.5, 4, 100])
# The prior variance of each harmonic's coefficients, relative to the first's.
HARMONIC_VARIANCES = np.array([1, 0.15, 0.06])
# The prior probability of each model: (strengths, harmonics).
MODEL_PRIOR = np.outer([0.5, 0.4, 0.1], [0.5, 0.3, 0.2])
# Rows have a sum of squares of 1, so single precision leaves nothing but rounding below this.
LEAST_RSS = 1e-6
# Terms this far below the largest add nothing, and lower ones would become slow subnormals.
LOWEST_EXPONENT = -60

# A symmetric matrix, whose list i holds the entries from (i, i) rightwards. An entry is an array
# that broadcasts to (frequencies, rows).
UpperTriangle = list[list[Array]]


class BankLikelihoods(NamedTuple):
    """The log marginal likelihoods of the bank's models, and of the null of no rhythm.

    The `_of_means` pair leaves out the scatter among replicates, and so asks whether the time
    points' means form a rhythm, not just whether they differ.
    """

    rhythm: Array  # (strengths, harmonics, frequencies, rows)
    null: Array  # (rows,)
    rhythm_of_means: Array
    null_of_means: Array
    least_rss: Array  # (rows,) The least sum of squares that a model of one harmonic leaves.


def bank_likelihoods(
    values: Array, weights: Array, design: SamplingDesign, drift: bool
) -> BankLikelihoods:
    """Compute every model's marginal likelihood for each row.

    `values` and `weights` are (rows, samples), and 0 where a value is missing. A row of values has
    a sum of squares of about 1. With `drift`, every model includes a free straight line.
    """
    # The models differ only in the time points' means, so split the sum of squares as ANOVA does.
    time_weights = design.sum_replicates(weights)
    time_sums = design.sum_replicates(weights * values)
    ss_between = (time_sums**2 / np.maximum(time_weights, 1e-30)).sum(axis=1)
    ss_within = np.maximum((weights * values**2).sum(axis=1) - ss_between, 0).astype(np.float32)
    n_free_terms = 2 if drift else 1
    df_samples = (weights > 0).sum(axis=1).astype(np.float32) - n_free_terms
    df_times = (time_weights > 0).sum(axis=1).astype(np.float32) - n_free_terms

    def log_likelihoods(log_det: Array, rss: Array) -> tuple[Array, Array]:
        """Return those of all the samples, and of the time points' means alone."""
        rss = np.maximum(rss, np.float32(LEAST_RSS))
        of_samples = -(log_det + df_samples * np.log(rss + ss_within)) / 2
        if not ss_within.any():
            return of_samples, of_samples
        return of_samples, -(log_det + df_times * np.log(rss)) / 2

    # The null: integrate out the level and any line, under flat priors. After each elimination,
    # the matrix's last entry is the residual sum of squares.
    regressors = design.grid_regressors if drift else np.delete(design.grid_regressors, 1, axis=0)
    null_matrix = _normal_equations(regressors, time_weights, time_sums, ss_between)
    null_log_det = -np.log(np.where(weights > 0, weights, 1)).sum(axis=1).astype(np.float32)
    for _ in range(n_free_terms):
        null_log_det = null_log_det + np.log(null_matrix[0][0])
        null_matrix = _eliminate_first(null_matrix, ridge=0)
    null, null_of_means = log_likelihoods(null_log_det[0], null_matrix[-1][0][0])

    # The rhythms: at each strength, integrate out one more harmonic at a time.
    shape = (*MODEL_PRIOR.shape, len(design.frequencies), len(values))
    rhythm = np.empty(shape, np.float32)
    rhythm_of_means = np.empty(shape, np.float32)
    least_rss = ss_between
    for strength_index, strength in enumerate(RHYTHM_STRENGTHS):
        matrix, log_det = null_matrix, null_log_det
        for harmonic_index, variance in enumerate((strength * HARMONIC_VARIANCES).tolist()):
            for _ in ("cosine", "sine"):
                log_det = log_det + np.log1p(variance * np.abs(matrix[0][0]))
                matrix = _eliminate_first(matrix, ridge=1 / variance)
            rss = matrix[-1][0]
            model = (strength_index, harmonic_index)
            rhythm[model], rhythm_of_means[model] = log_likelihoods(log_det, rss)
            if harmonic_index == 0:
                least_rss = np.minimum(least_rss, rss.min(axis=0))
    least_rss = np.maximum(least_rss + ss_within, LEAST_RSS)
    return BankLikelihoods(rhythm, null, rhythm_of_means, null_of_means, least_rss)


def average_models(log_likelihoods: Array, prior: Array) -> Array:
    """Average likelihoods (..., rows) over the axes of `prior`, and return the log: (rows,).

    scipy's logsumexp takes five times as long on these arrays.
    """
    largest = log_likelihoods.reshape(-1, log_likelihoods.shape[-1]).max(axis=0)
    relative = np.exp(np.maximum(log_likelihoods - largest, LOWEST_EXPONENT))
    return largest + np.log(np.tensordot(prior.astype(np.float32), relative, prior.ndim))


def _normal_equations(
    regressors: Array, time_weights: Array, time_sums: Array, ss_between: Array
) -> UpperTriangle:
    """Build [X y]' W [X y], where X holds the regressors and y the time points' means."""
    if (time_weights == time_weights[0]).all():
        time_weights = time_weights[:1]  # The rows then share X'WX.
    weights = time_weights.T.astype(np.float32)
    sums = time_sums.T.astype(np.float32)
    matrix = []
    for index, regressor in enumerate(regressors):
        with_later_regressors = (regressor * regressors[index:]) @ weights
        matrix.append([*with_later_regressors, regressor @ sums])
    matrix.append([ss_between.astype(np.float32)[None]])
    return matrix


def _eliminate_first(matrix: UpperTriangle, ridge: float) -> UpperTriangle:
    """Integrate out the first regressor, whose prior precision is `ridge`: a Schur complement."""
    pivot, *first_row = matrix[0]
    inverse_pivot = 1 / (np.abs(pivot) + ridge)
    reduced = []
    for index, row in enumerate(matrix[1:]):
        factor = first_row[index] * inverse_pivot
        pairs = zip(row, first_row[index:], strict=True)
        reduced.append([entry - factor * above for entry, above in pairs])
    return reduced
