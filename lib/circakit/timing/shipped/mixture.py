"""The likelihood of a sample's profile at each time of day.

A profile is modelled as baseline + rhythm(t) + noise + a free overall level. The baseline, the
rhythm and the noise depend on a context: a tissue on a kind of platform, or a tissue never seen.
The context is unknown, so the likelihood is a mixture over them all. The noise is multivariate
Student t, whose marginals are Student t too, so that missing genes drop out exactly.
"""

from collections.abc import Sequence
from math import lgamma
from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array, row_blocks
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.timing.shipped.log_space import log_sum, probabilities

# The times that are tried. The step is finer than any prediction's error.
HOUR_GRID = np.arange(0, DAY_H, 0.5)
# The second lets a gene rise faster than it falls. Few courses have the times to fit a third.
CLOCK_HARMONICS = 2
# (hours, terms): the cosine and sine of each harmonic, at each time of the grid.
HOURLY_DESIGN = cosine_design(HOUR_GRID, DAY_H, CLOCK_HARMONICS).T
# Fewer would forgive an odd sample more, and sharpen the posterior of a usual one less.
NOISE_DF = 20
# Added to every covariance entry, and so wide that a sample's overall log level says nothing.
FREE_LEVEL_VARIANCE = 1000
# Log likelihoods are divided by this, since covariances learnt from a few dozen courses make the
# posterior too sure of itself.
TEMPERATURE = 2.0
UNKNOWN_TISSUE = "other"
# The fields of a Mixture that have an entry for each context.
CONTEXT_FIELDS = ("tissue", "prior", "baseline", "rhythm", "background", "scatter")


class LogLikelihoods(NamedTuple):
    """How well the model explains each sample, with and without a running clock."""

    by_hour: Array  # (samples, hours), at each time of HOUR_GRID.
    without_clock: Array  # (samples,), with every gene at its daily mean or with no pattern at all.
    misfit: Array  # (samples,): the least squared Mahalanobis distance, per gene.

    @property
    def evidence(self) -> Array:
        """The log marginal likelihood of a running clock, with all times equally likely."""
        return log_sum(self.by_hour) - np.log(len(HOUR_GRID))

    @property
    def posterior(self) -> Array:
        """The tempered posterior probability of each time, as (samples, hours)."""
        return probabilities(self.by_hour / TEMPERATURE)


class Mixture(NamedTuple):
    """The parameters of every context. The fields' names are keys in model files."""

    tissue: Array  # (contexts,)
    prior: Array  # (contexts,): the mixing weights, which need not sum to 1.
    baseline: Array  # (contexts, genes): the daily means, in log2.
    rhythm: Array  # (contexts, terms, genes): the coefficients of HOURLY_DESIGN.
    background: Array  # (contexts,): the log2 level that an array adds to every gene, or -inf.
    scatter: Array  # (contexts,): the index of the context's matrix in `covariances`.
    covariances: Array  # (matrices, genes, genes): the scale matrices of the noise.
    genes: Array  # (genes,): whether the mixture uses each gene of the panel.

    def of_tissue(self, tissue: str) -> "Mixture":
        """Keep one tissue's contexts. A tissue that training never saw is `UNKNOWN_TISSUE`."""
        kept = self.tissue == (tissue if tissue in self.tissue else UNKNOWN_TISSUE)
        return self._replace(**{name: getattr(self, name)[kept] for name in CONTEXT_FIELDS})

    def log_likelihoods(self, profiles: Array) -> LogLikelihoods:
        """Score `profiles` (samples, genes) at every time of day, and without a clock."""
        # One more state follows the hours: every gene at its daily mean.
        design = np.vstack([HOURLY_DESIGN, np.zeros(2 * CLOCK_HARMONICS)])
        by_state, misfit = self.log_densities(profiles, design @ self.rhythm)
        patternless = _patternless_log_likelihood(profiles[:, self.genes])
        return LogLikelihoods(by_state[:, :-1], np.logaddexp(by_state[:, -1], patternless), misfit)

    def log_densities(self, profiles: Array, states: Array) -> tuple[Array, Array]:
        """Return the mixture's log density as (samples, states), and each sample's misfit.

        A state is a departure of every gene from its baseline, such as the rhythm at one hour.
        `states` is (states, genes), or (contexts, states, genes).
        """
        means = self._means(states)
        densities = np.empty((len(profiles), means.shape[1]))
        misfit = np.empty(len(profiles))
        # Samples that have the same genes share their Cholesky factors.
        gene_sets, set_of_sample = np.unique(
            ~np.isnan(profiles) & self.genes, axis=0, return_inverse=True
        )
        for index, genes in enumerate(gene_sets):
            samples = np.flatnonzero(set_of_sample == index)
            for block in row_blocks(len(samples), means[..., 0].size):
                rows = samples[block]
                densities[rows], misfit[rows] = self._sum_over_contexts(
                    profiles[rows][:, genes], means, genes
                )
        return densities, misfit

    def likeliest_context(self, profiles: Array) -> tuple[str, Array]:
        """Find the one context that best explains all these samples, whatever their times.

        Returns its tissue, and its rhythm (terms, genes) as damped by any background.
        """
        means = self._means(HOURLY_DESIGN @ self.rhythm)
        genes = self.genes & ~np.isnan(profiles).all(axis=0)
        levels = profiles[:, genes]
        filled = np.where(np.isnan(levels), np.nanmean(levels, axis=0), levels)
        densities, _ = self._context_densities(filled, means, genes)
        by_context = log_sum(densities).sum(axis=0)
        best = np.argsort(self.scatter, kind="stable")[by_context.argmax()]
        fourier_coefficients = 2 * HOURLY_DESIGN.T @ means[best] / len(HOUR_GRID)
        return str(self.tissue[best]), fourier_coefficients

    def _means(self, states: Array) -> Array:
        """Return the expected profiles, background included, as (contexts, states, genes)."""
        means = self.baseline[:, None] + states
        has_background = np.isfinite(self.background)
        background = np.exp2(self.background[has_background, None, None])
        # logaddexp2 takes three times as long, and these levels cannot overflow.
        means[has_background] = np.log2(np.exp2(means[has_background]) + background)
        return means

    def _sum_over_contexts(self, levels: Array, means: Array, genes: Array) -> tuple[Array, Array]:
        """Do the work of `log_densities` for samples that all have just these `genes`."""
        densities, misfit = self._context_densities(levels, means, genes)
        total = log_sum(densities, axis=1)
        n_genes = genes.sum()
        student_constant = (
            lgamma((NOISE_DF + n_genes) / 2)
            - lgamma(NOISE_DF / 2)
            - n_genes / 2 * np.log(np.pi * NOISE_DF)
        )
        return student_constant - np.log(self.prior.sum()) + total, misfit

    def _context_densities(self, levels: Array, means: Array, genes: Array) -> tuple[Array, Array]:
        """Return log prior + log Student density, up to a constant, and each sample's misfit.

        `levels` holds only `genes`, without gaps. The first result is (samples, contexts, states),
        with the contexts sorted by `scatter`.
        """
        n_genes = genes.sum()
        least_distance = np.inf
        parts = []
        for index in np.unique(self.scatter):
            contexts = self.scatter == index
            covariance = self.covariances[index][np.ix_(genes, genes)] + FREE_LEVEL_VARIANCE
            cholesky = np.linalg.cholesky(covariance)
            whiten = np.linalg.inv(cholesky).T
            points = levels @ whiten
            centres = means[contexts][..., genes].reshape(-1, n_genes) @ whiten
            # Squared Mahalanobis distances, as (samples, contexts * states).
            distances = (
                (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
            )
            least_distance = np.minimum(least_distance, distances.min(axis=1))

            kernel = -(NOISE_DF + n_genes) / 2 * np.log1p(distances / NOISE_DF)
            kernel = kernel.reshape(len(points), contexts.sum(), -1)
            half_log_determinant = np.log(np.diag(cholesky)).sum()
            parts.append(kernel + np.log(self.prior[contexts, None]) - half_log_determinant)
        return np.concatenate(parts, axis=1), least_distance / n_genes


def merge_mixtures(mixtures: Sequence[Mixture]) -> Mixture:
    """Join the contexts of several mixtures, which must use the same genes."""
    renumbered = []
    n_matrices = 0
    for mixture in mixtures:
        renumbered.append(mixture._replace(scatter=mixture.scatter + n_matrices))
        n_matrices += len(mixture.covariances)
    joined = {
        name: np.concatenate([getattr(mixture, name) for mixture in renumbered])
        for name in (*CONTEXT_FIELDS, "covariances")
    }
    return Mixture(**joined, genes=mixtures[0].genes)


def _patternless_log_likelihood(profiles: Array) -> Array:
    """Score each sample as if its genes came from one normal, as they seem to under wrong names."""
    n_genes = (~np.isnan(profiles)).sum(axis=1)
    variance = np.nanvar(profiles, axis=1, ddof=1) + 1e-6
    deviance = (n_genes - 1) * (np.log(2 * np.pi * variance) + 1)
    cost_of_level = np.log(2 * np.pi * FREE_LEVEL_VARIANCE * n_genes)
    cost_of_variance = np.log(n_genes)  # BIC's penalty for one fitted parameter.
    return -(deviance + cost_of_level + cost_of_variance) / 2
