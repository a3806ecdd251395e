"""Many small regressions at once: one for each target cell, on that cell's candidate sources.

These are not `regress`, since several share each set of products, and some are non-negative.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from circakit.stats.arrays import Array

# In units of the Gram matrix's least eigenvalue, since cells in phase are nearly collinear.
RIDGE = 0.5
# Keeps a fit defined where a phase has fewer frames than regressors.
LEAST_RIDGE = 1e-8


class Regression(NamedTuple):
    """For each target, the Cholesky factor of what free terms leave of the sources and of it."""

    factor: Array
    frames: Array

    def ridge(self) -> Array:
        """A t value for each target and source."""
        every = np.ones(self.factor[:, -1, :-1].shape, bool)
        return self._t_values(every, RIDGE)

    def non_negative(self) -> Array:
        """The t of each source that a non-negative fit keeps, and 0 for the others."""
        fits = [nnls(each[:-1, :-1].T, each[-1, :-1], maxiter=1000)[0] for each in self.factor]
        return self._t_values(np.array(fits) > 0, 0)

    def _t_values(self, kept: Array, ridge: float) -> Array:
        x, y = self.factor[:, :-1] * kept[..., None], self.factor[:, -1]
        gram = x @ x.mT
        penalty = ridge * np.linalg.eigvalsh(gram)[:, :1].clip(0) if ridge else ~kept
        inverse = np.linalg.inv(gram + penalty[..., None] * np.eye(kept.shape[1]))
        coefficients = inverse @ (x @ y[..., None])
        rss = ((y - (coefficients.mT @ x)[:, 0]) ** 2).sum(axis=1)
        variance = rss / np.maximum(self.frames - kept.sum(axis=1), 1)
        errors = np.sqrt(inverse.diagonal(axis1=1, axis2=2) * variance[:, None] + 1e-12)
        return coefficients[..., 0] / errors


class Products:
    """Of named groups of terms, each as targets by terms by frames, over the frames in `where`."""

    def __init__(self, where: Array | None = None, **terms: Array) -> None:
        joined = np.concatenate(list(terms.values()), axis=1)
        self.frames = np.array(joined.shape[2]) if where is None else where.sum(axis=(1, 2))
        if where is not None:
            joined *= where
        self.gram = joined @ joined.mT
        # Rounding grows with the products, and must not outweigh the ridge.
        ridge = max(LEAST_RIDGE, 1e-13 * self.gram.trace(axis1=1, axis2=2).max())
        self.gram += ridge * np.eye(joined.shape[1])
        ends = np.cumsum([each.shape[1] for each in terms.values()])
        self.places = dict(zip(terms, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))

    def fit(self, sources: str = "sources", given: tuple[str, ...] = ("free",)) -> Regression:
        """The term `own` on `sources`, with the terms in `given` free."""
        order = np.concatenate([self.places[name] for name in (*given, sources, "own")])
        last = slice(-len(self.places[sources]) - 1, None)
        factor = np.linalg.cholesky(self.gram[:, order[:, None], order])
        return Regression(factor[:, last, last], self.frames)
