"""Many small regressions at once: one for each target cell, on that cell's candidate sources.

They do not use `stats.regression`, since several share each set of cross-products, and some are
non-negative.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from circakit.stats.arrays import Array

# The ridge, in units of the Gram matrix's least eigenvalue: cells in phase are nearly collinear.
RIDGE_PER_EIGENVALUE = 0.5
# Added to the diagonal, this keeps a fit defined where a phase has fewer frames than regressors.
GRAM_JITTER = 1e-8


class CandidateRegression(NamedTuple):
    """Each target's regression on its candidates, with the nuisance terms projected out.

    `factor` is the lower Cholesky factor of the cross-products of the candidates and, last, the
    response. Its rows have the same cross-products as they do, and so can stand in for the data.
    """

    factor: Array  # (targets, candidates + 1, candidates + 1)
    n_frames: Array  # (targets,), or one number for all.

    def ridge_t(self) -> Array:
        """Give the t values (targets, candidates) of a ridge regression."""
        n_targets, n_rows, _ = self.factor.shape
        return self._t_values(np.ones((n_targets, n_rows - 1), bool), RIDGE_PER_EIGENVALUE)

    def non_negative_t(self) -> Array:
        """Give the t values of the candidates that non-negative least squares keeps, and else 0."""
        coefficients = [
            nnls(factor[:-1, :-1].T, factor[-1, :-1], maxiter=1000)[0] for factor in self.factor
        ]
        return self._t_values(np.array(coefficients) > 0, ridge=0)

    def _t_values(self, kept: Array, ridge: float) -> Array:
        """Regress on the `kept` (targets, candidates) alone, with or without a ridge."""
        x = self.factor[:, :-1] * kept[..., None]
        y = self.factor[:, -1]
        gram = x @ x.mT
        # Without a ridge, a candidate that is left out still needs a 1 on the diagonal.
        diagonal = ridge * np.linalg.eigvalsh(gram)[:, :1].clip(0) if ridge else ~kept
        inverse = np.linalg.inv(gram + diagonal[..., None] * np.eye(kept.shape[1]))
        coefficients = inverse @ (x @ y[..., None])
        rss = ((y - (coefficients.mT @ x)[:, 0]) ** 2).sum(axis=1)
        variance = rss / np.maximum(self.n_frames - kept.sum(axis=1), 1)
        standard_errors = np.sqrt(inverse.diagonal(axis1=1, axis2=2) * variance[:, None] + 1e-12)
        return coefficients[..., 0] / standard_errors


class TermProducts:
    """The cross-products of named groups of terms, from which several regressions can be had.

    Each group is (targets, terms, frames), and one is the `response`. Only the frames in `where`
    (targets, 1, frames) count.
    """

    def __init__(self, where: Array | None = None, **groups: Array) -> None:
        terms = np.concatenate(list(groups.values()), axis=1)
        if where is None:
            self.n_frames = np.array(terms.shape[2])
        else:
            self.n_frames = where.sum(axis=(1, 2))
            terms *= where
        self.gram = terms @ terms.mT
        # Rounding error grows with the products, and must not outweigh the jitter.
        jitter = max(GRAM_JITTER, 1e-13 * self.gram.trace(axis1=1, axis2=2).max())
        self.gram += jitter * np.eye(terms.shape[1])

        self.indices: dict[str, Array] = {}
        first = 0
        for name, group in groups.items():
            self.indices[name] = first + np.arange(group.shape[1])
            first += group.shape[1]

    def regression(
        self, on: str = "sources", given: tuple[str, ...] = ("nuisance",)
    ) -> CandidateRegression:
        """Regress the response `on` one group, adjusting for the groups in `given`."""
        order = np.concatenate([self.indices[name] for name in (*given, on, "response")])
        factor = np.linalg.cholesky(self.gram[:, order[:, None], order])
        # The last rows and columns are the factor of what the earlier terms leave unexplained.
        last = slice(-len(self.indices[on]) - 1, None)
        return CandidateRegression(factor[:, last, last], self.n_frames)
