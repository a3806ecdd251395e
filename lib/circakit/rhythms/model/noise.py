"""The noise model: what the rows of a table show together about the noise of each.

It has three parts, each of which fades in with the evidence for it: a prior on each row's variance,
noise that samples share, and latent factors. `detect`, `compare` and `plan` all use it.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from circakit.rhythms.model.latent_factors import latent_factors
from circakit.rhythms.model.nuisance import NuisanceModels, trend_terms
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.scan import residual_sums, rounding_error
from circakit.rhythms.model.settings import ModelSettings
from circakit.rhythms.model.shared_noise import (
    SharedNoise,
    average_correlation,
    weigh_shared_noise,
    with_correlation,
)
from circakit.stats.arrays import Array, row_means
from circakit.stats.correlation import Correlation
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, LinearModel
from circakit.stats.outliers import shrink_outliers
from circakit.stats.regression import regress
from circakit.stats.variances import VariancePrior, fit_variance_prior


@dataclass(frozen=True)
class SampleTerms:
    """What the sheet and the scale say of the samples, beyond their times."""

    covariates: Array | None = None  # Terms by samples, each centred.
    subjects: Array | None = None  # A whole number for each sample.
    weights: Array | None = None  # Rows by samples.

    @property
    def n_covariates(self) -> int:
        return 0 if self.covariates is None else len(self.covariates)

    def rows(self, chosen: Array) -> Self:
        return self if self.weights is None else replace(self, weights=self.weights[chosen])


NO_SAMPLE_TERMS = SampleTerms()


class NoiseSummary(NamedTuple):
    """The noise model that was fitted, in three numbers."""

    factors: float  # The degrees of freedom that the latent factors take.
    shared_noise: float  # The share of a typical row's variance that samples have in common.
    prior_df: float  # What the other rows add to a typical row's degrees of freedom.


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


def independent_noise_model(values: Array, known: SampleTerms) -> LinearModel:
    """A level and the covariates, in independent noise. The values lose their row's mean."""
    fixed = np.ones((1, values.shape[1]))
    if known.covariates is not None:
        fixed = np.vstack([fixed, known.covariates])
    return LinearModel.from_values(values - row_means(values), fixed, known.weights)


def remove_covariate_effects(
    values: Array, times: Array, periods: PeriodRange, known: SampleTerms
) -> Array:
    """Less the covariates' effects, which are fitted together with a wave and any drift."""
    if known.covariates is None or not known.n_covariates:
        return values
    effects = regress(
        values, _usual_terms(times, periods, known), ridge=FIXED_TERM_RIDGE
    ).coefficients
    return values - effects[:, -known.n_covariates :] @ known.covariates


def shrink_outliers_from_cosinor(
    values: Array, times: Array, periods: PeriodRange, known: SampleTerms
) -> Array:
    return shrink_outliers(values, _usual_terms(times, periods, known))


def _usual_terms(times: Array, periods: PeriodRange, known: SampleTerms) -> Array:
    terms = [cosine_design(times, periods.cycle), trend_terms(times, periods)[:1]]
    return np.vstack(terms if known.covariates is None else [*terms, known.covariates])


def fit_noise_model(
    model: LinearModel,
    level: Array,
    signal: Array,
    nuisance: NuisanceModels,
    correlations: list[Correlation],
    settings: ModelSettings,
) -> NoiseModel:
    """Learn the noise from what `signal` (terms, samples) and the model's fixed terms leave.

    `level` (rows,) is each row's mean, and `correlations` are the candidates for shared noise.
    """
    # 1. Weigh the kinds of noise that samples may share.
    prior = _variance_prior(model, level, signal, settings)
    candidates = correlations if settings.shared_noise else []
    shared = weigh_shared_noise(model, signal, prior, nuisance, candidates)
    noise = NoiseModel(model, prior, shared, n_factors=0)
    if not settings.latent_factors:
        return noise
    # 2. Find the patterns over the samples that stand out from that noise.
    factors = latent_factors(noise.average_model, signal, level)
    # 3. Weigh again beside them, since a factor that happens to follow time passes for shared noise.
    model = replace(model, random=factors.terms)
    prior = _variance_prior(model, level, signal, settings)
    shared = weigh_shared_noise(model, signal, prior, nuisance, candidates)
    return NoiseModel(model, prior, shared, factors.count)


def _variance_prior(
    model: LinearModel, level: Array, signal: Array, settings: ModelSettings
) -> VariancePrior:
    if not settings.moderate_variances:
        return VariancePrior(*np.zeros((2, len(level))))
    model = replace(model, fixed=np.vstack([model.fixed, signal]))
    (rss,), _ = residual_sums(model)
    df = model.residual_df
    variance = np.where((df > 0) & (rss > 100 * rounding_error(model)), rss / np.maximum(df, 1), 0)
    df = np.maximum(df, 1)
    prior = fit_variance_prior(variance, df, level)
    return prior.weaken_for_outliers(variance, df) if settings.robust_variances else prior
