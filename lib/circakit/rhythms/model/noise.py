"""The noise model: what the rows of a table show together about the noise of each.

It has three parts, each of which fades in with the evidence for it: a prior on each row's variance,
noise that samples share, and latent factors. `detect`, `compare` and `plan` all use it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from circakit.rhythms.model.latent_factors import latent_factors
from circakit.rhythms.model.nuisance import NuisanceModels
from circakit.rhythms.model.scan import residual_sums, rounding_error
from circakit.rhythms.model.settings import ModelSettings
from circakit.rhythms.model.shared_noise import (
    Candidates,
    SharedNoise,
    average_correlation,
    weigh_shared_noise,
    with_correlation,
)
from circakit.stats.arrays import Array
from circakit.stats.linear import LinearModel
from circakit.stats.variances import VariancePrior, fit_variance_prior


class NoiseSummary(NamedTuple):
    """The noise model that was fitted, in three numbers."""

    factors: float  # The degrees of freedom that the latent factors take.
    shared_noise: float  # The share of a typical row's variance that samples have in common.
    prior_df: float  # What the other rows add to a typical row's degrees of freedom.

    def __str__(self) -> str:
        return (
            f"{self.factors:.1f} latent factors, {self.shared_noise:.0%} of the noise shared "
            f"between samples, and {self.prior_df:.1f} prior degrees of freedom"
        )


class NoiseModel(NamedTuple):
    """A table's linear model, with all that was learnt of its noise."""

    model: LinearModel  # Its random terms are the latent factors. It has no correlation.
    prior: VariancePrior  # On each row's variance, in that model.
    shared: list[SharedNoise]
    n_factors: float

    @property
    def average_model(self) -> LinearModel:
        """The model with one correlation that stands for all the kinds of shared noise."""
        return with_correlation(self.model, average_correlation(self.shared))

    @property
    def summary(self) -> NoiseSummary:
        """What a result records of it."""
        correlation = average_correlation(self.shared)
        share = float(correlation.share) if correlation else 0.0
        return NoiseSummary(self.n_factors, share, float(np.median(self.prior.df)))


def fit_noise_model(
    model: LinearModel,
    level: Array,
    signal: Array,
    shapes: Array,
    nuisance: NuisanceModels,
    candidates: Candidates,
    settings: ModelSettings,
) -> NoiseModel:
    """Learn the noise from what `signal` (terms, samples) and the model's fixed terms leave.

    `level` (rows,) is each row's mean, and `candidates` are the kinds of shared noise.
    `shapes` (terms, samples) are what many rows may do besides, such as drift. They are kept out of
    the variances and the factors, where they would be taken for noise.
    """
    not_noise = np.vstack([signal, shapes])
    # 1. Weigh the kinds of noise that samples may share.
    variance, df = _variances_beside(model, not_noise)
    prior = variance_prior(variance, df, level, settings)
    if not settings.shared_noise:
        candidates = candidates._replace(correlations=[])
    shared = weigh_shared_noise(model, signal, variance, prior, nuisance, candidates)
    noise = NoiseModel(model, prior, shared, n_factors=0)
    if not settings.latent_factors:
        return noise
    # 2. Find the patterns over the samples that stand out from that noise.
    factors = latent_factors(
        noise.average_model, not_noise, level, blind_to_time=settings.factors_blind_to_time
    )
    # 3. Weigh again beside them: a factor that happens to follow time passes for shared noise.
    model = replace(model, random=factors.terms)
    variance, df = _variances_beside(model, not_noise)
    prior = variance_prior(variance, df, level, settings)
    shared = weigh_shared_noise(model, signal, variance, prior, nuisance, candidates)
    return NoiseModel(model, prior, shared, factors.effective_number)


def _variances_beside(model: LinearModel, terms: Array) -> tuple[Array, Array]:
    """Give each row's residual variance beside `terms`, or 0 if it has none; and its df."""
    model = replace(model, fixed=np.vstack([model.fixed, terms]))
    (rss,), _ = residual_sums(model)
    df = model.residual_df
    variance = np.where((df > 0) & (rss > 100 * rounding_error(model)), rss / np.maximum(df, 1), 0)
    return variance, np.maximum(df, 1)


def variance_prior(
    variance: Array, df: Array, level: Array, settings: ModelSettings
) -> VariancePrior:
    """Fit the prior on the rows' variances, as far as the settings allow. Arrays are (rows,)."""
    if not settings.moderate_variances:
        return VariancePrior(*np.zeros((2, len(level))))
    prior = fit_variance_prior(variance, df, level)
    return prior.weaken_for_outliers(variance, df) if settings.robust_variances else prior
