"""A log sample as baseline + rhythm(t) + noise + a free overall level, over many contexts.

A context is a tissue on a kind of platform, or a tissue never seen. The rest of a study's
difference from its context is Student-t noise, so that missing genes drop out exactly.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp

from circakit.stats.arrays import Array, row_blocks
from circakit.stats.circular import DAY_H

HOURS = np.arange(0, DAY_H, 0.5)
FREEDOM = 20
FREE_LEVEL_VARIANCE = 1000
UNKNOWN_TISSUE = "other"
BY_CONTEXT = ("tissue", "prior", "baseline", "rhythm", "background", "scatter")


def harmonics(hours: Array) -> Array:
    angle = 2 * np.pi * hours / DAY_H
    return np.column_stack([f(k * angle) for k in (1, 2) for f in (np.cos, np.sin)])


class Reading(NamedTuple):
    """A row for each sample."""

    by_hour: Array  # The log likelihood at each of HOURS.
    without_clock: Array  # The same with every gene at its daily mean, or with no pattern at all.
    misfit: Array  # The least squared Mahalanobis distance, per gene.

    @property
    def evidence(self) -> Array:
        return logsumexp(self.by_hour, axis=1) - np.log(len(HOURS))


class Mixture(NamedTuple):
    """An entry for each context; `scatter` indexes `covariances`."""

    tissue: Array
    prior: Array
    baseline: Array
    rhythm: Array
    background: Array  # The log level that an array adds to every gene; -inf for none.
    scatter: Array
    covariances: Array
    genes: Array  # Whether each panel gene is used.

    def of_tissue(self, tissue: str) -> "Mixture":
        """A tissue that training never saw is `UNKNOWN_TISSUE`."""
        kept = self.tissue == (tissue if tissue in self.tissue else UNKNOWN_TISSUE)
        return self._replace(**{name: getattr(self, name)[kept] for name in BY_CONTEXT})

    def read(self, profiles: Array) -> Reading:
        waves = np.vstack([harmonics(HOURS), np.zeros(4)]) @ self.rhythm
        means = np.logaddexp2(self.baseline[:, None] + waves, self.background[:, None, None])
        likelihood, misfit = np.empty((len(profiles), len(HOURS) + 1)), np.empty(len(profiles))
        patterns, which = np.unique(~np.isnan(profiles) & self.genes, axis=0, return_inverse=True)
        for index, genes in enumerate(patterns):
            own = np.flatnonzero(which == index)
            for block in row_blocks(len(own), means[..., 0].size):
                rows = own[block]
                likelihood[rows], misfit[rows] = self._read(profiles[rows][:, genes], means, genes)
        no_clock = np.logaddexp(likelihood[:, -1], _patternless(profiles[:, self.genes]))
        return Reading(likelihood[:, :-1], no_clock, misfit)

    def _read(self, profiles: Array, means: Array, genes: Array) -> tuple[Array, Array]:
        count, least, parts = genes.sum(), np.inf, []
        for index in np.unique(self.scatter):
            own = self.scatter == index
            factor = np.linalg.cholesky(
                self.covariances[index][np.ix_(genes, genes)] + FREE_LEVEL_VARIANCE
            )
            whiten = np.linalg.inv(factor).T
            x, centres = profiles @ whiten, means[own][..., genes].reshape(-1, count) @ whiten
            squares = (x**2).sum(axis=1)[:, None] - 2 * x @ centres.T + (centres**2).sum(axis=1)
            least = np.minimum(least, squares.min(axis=1))
            density = (
                -(FREEDOM + count) / 2 * np.log1p(squares / FREEDOM).reshape(len(x), own.sum(), -1)
            )
            parts.append(density + np.log(self.prior[own, None]) - np.log(np.diag(factor)).sum())
        every = np.concatenate(parts, axis=1)
        top = every.max(axis=1)
        constant = (
            gammaln((FREEDOM + count) / 2)
            - gammaln(FREEDOM / 2)
            - count / 2 * np.log(np.pi * FREEDOM)
        )
        return constant - np.log(self.prior.sum()) + top + np.log(
            np.exp(every - top[:, None]).sum(axis=1)
        ), least / count


def _patternless(profiles: Array) -> Array:
    """The log likelihood if the genes were drawn alike, as they seem to be under wrong names."""
    count, variance = (~np.isnan(profiles)).sum(axis=1), np.nanvar(profiles, axis=1, ddof=1) + 1e-6
    level = np.log(2 * np.pi * FREE_LEVEL_VARIANCE * count)
    # The last term is the price of fitting the variance.
    return -((count - 1) * (np.log(2 * np.pi * variance) + 1) + level + np.log(count)) / 2


def merged(mixtures: Sequence[Mixture]) -> Mixture:
    """All their contexts as one mixture. They must use the same genes."""
    starts = np.cumsum([0, *(len(mixture.covariances) for mixture in mixtures)])
    moved = [
        each._replace(scatter=each.scatter + start)
        for each, start in zip(mixtures, starts, strict=False)
    ]
    joined = {
        name: np.concatenate([getattr(each, name) for each in moved])
        for name in (*BY_CONTEXT, "covariances")
    }
    return Mixture(**joined, genes=mixtures[0].genes)
