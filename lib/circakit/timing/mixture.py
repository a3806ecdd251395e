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
from circakit.stats.cosine import cosine_design

# Finer than the error of any prediction; each further point costs a density.
HOURS = np.arange(0, DAY_H, 0.5)
# The second lets a gene rise faster than it falls. Few courses have the times to fit a third.
HARMONICS = 2
HOURLY_DESIGN = cosine_design(HOURS, DAY_H, HARMONICS).T
# Fewer would forgive an odd sample more, and sharpen the posterior of a usual one less.
NOISE_DF = 20
# Added to every covariance entry, and so wide that a sample's overall log level says nothing.
FREE_LEVEL_VARIANCE = 1000
# Covariances learnt from a few dozen courses make the posterior too sure of itself.
TEMPERATURE = 2.0
UNKNOWN_TISSUE = "other"
BY_CONTEXT = ("tissue", "prior", "baseline", "rhythm", "background", "scatter")


class LogLikelihoods(NamedTuple):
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

    def log_likelihoods(self, profiles: Array) -> LogLikelihoods:
        waves = np.vstack([HOURLY_DESIGN, np.zeros(2 * HARMONICS)]) @ self.rhythm
        likelihood, misfit = self.densities(profiles, waves)
        no_clock = np.logaddexp(likelihood[:, -1], _patternless(profiles[:, self.genes]))
        return LogLikelihoods(likelihood[:, :-1], no_clock, misfit)

    def likeliest_context(self, profiles: Array) -> tuple[str, Array]:
        """The tissue that best explains all these samples, and its rhythm on their platform."""
        means = self._means(HOURLY_DESIGN @ self.rhythm)
        genes = self.genes & ~np.isnan(profiles).all(axis=0)
        usual = np.nanmean(profiles[:, genes], axis=0)
        filled = np.where(np.isnan(profiles[:, genes]), usual, profiles[:, genes])
        by_context = logsumexp(self._by_context(filled, means, genes)[0], axis=2)
        best = np.argsort(self.scatter, kind="stable")[by_context.sum(axis=0).argmax()]
        return str(self.tissue[best]), 2 * HOURLY_DESIGN.T @ means[best] / len(HOURS)

    def densities(self, profiles: Array, states: Array) -> tuple[Array, Array]:
        """The log likelihood of each state, given as gaps from the baseline, and the misfit."""
        means = self._means(states)
        likelihood, misfit = np.empty((len(profiles), means.shape[1])), np.empty(len(profiles))
        patterns, which = np.unique(~np.isnan(profiles) & self.genes, axis=0, return_inverse=True)
        for index, genes in enumerate(patterns):
            own = np.flatnonzero(which == index)
            for block in row_blocks(len(own), means[..., 0].size):
                rows = own[block]
                likelihood[rows], misfit[rows] = self._with_genes(
                    profiles[rows][:, genes], means, genes
                )
        return likelihood, misfit

    def _means(self, states: Array) -> Array:
        means, added = self.baseline[:, None] + states, np.isfinite(self.background)
        # logaddexp2 takes three times as long, and these levels cannot overflow.
        means[added] = np.log2(np.exp2(means[added]) + np.exp2(self.background[added, None, None]))
        return means

    def _by_context(self, profiles: Array, means: Array, genes: Array) -> tuple[Array, Array]:
        """Samples by contexts by states, up to a constant, with contexts in order of scatter."""
        count, least, parts = genes.sum(), np.inf, []
        for index in np.unique(self.scatter):
            own = self.scatter == index
            factor = np.linalg.cholesky(
                self.covariances[index][np.ix_(genes, genes)] + FREE_LEVEL_VARIANCE
            )
            whiten = np.linalg.inv(factor).T
            x, centres = profiles @ whiten, means[own][..., genes].reshape(-1, count) @ whiten
            distances = (x**2).sum(axis=1)[:, None] - 2 * x @ centres.T + (centres**2).sum(axis=1)
            least = np.minimum(least, distances.min(axis=1))
            density = (
                -(NOISE_DF + count)
                / 2
                * np.log1p(distances / NOISE_DF).reshape(len(x), own.sum(), -1)
            )
            parts.append(density + np.log(self.prior[own, None]) - np.log(np.diag(factor)).sum())
        return np.concatenate(parts, axis=1), least / count

    def _with_genes(self, profiles: Array, means: Array, genes: Array) -> tuple[Array, Array]:
        (every, misfit), count = self._by_context(profiles, means, genes), genes.sum()
        # scipy's logsumexp takes twice as long on this array.
        top = every.max(axis=1)
        constant = (
            gammaln((NOISE_DF + count) / 2)
            - gammaln(NOISE_DF / 2)
            - count / 2 * np.log(np.pi * NOISE_DF)
        )
        total = top + np.log(np.exp(every - top[:, None]).sum(axis=1))
        return constant - np.log(self.prior.sum()) + total, misfit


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
