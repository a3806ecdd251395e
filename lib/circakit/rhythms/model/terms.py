"""What the sample sheet and the counts say of a condition's samples, as parts of its model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from circakit.rhythms.model.nuisance import trend_terms
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, LinearModel
from circakit.stats.outliers import shrink_outliers
from circakit.stats.regression import regress


@dataclass(frozen=True)
class SampleTerms:
    """What is known of a condition's samples, beyond their times."""

    covariates: Array | None = None  # (terms, samples), each centred.
    subjects: Array | None = None  # (samples,) A whole number for each subject.
    weights: Array | None = None  # (rows, samples) Each count's relative precision.
    factors: Array | None = None  # (terms, samples) Latent factors, if learnt from other rows.

    @property
    def n_covariates(self) -> int:
        """The number of terms that the covariates take."""
        return 0 if self.covariates is None else len(self.covariates)

    def rows(self, chosen: Array) -> Self:
        """Keep only the weights of these rows."""
        return self if self.weights is None else replace(self, weights=self.weights[chosen])


NO_SAMPLE_TERMS = SampleTerms()


def independent_noise_model(values: Array, terms: SampleTerms) -> LinearModel:
    """Model `values` (rows, samples), less each row's mean, by a level and the covariates."""
    fixed = np.ones((1, values.shape[1]))
    if terms.covariates is not None:
        fixed = np.vstack([fixed, terms.covariates])
    model = LinearModel.from_values(values - row_means(values), fixed, terms.weights)
    return model if terms.factors is None else replace(model, random=terms.factors)


def remove_covariate_effects(
    values: Array, times: Array, periods: PeriodRange, terms: SampleTerms
) -> Array:
    """Subtract the covariates' effects, which are fitted together with a cosine and any drift."""
    if terms.covariates is None or not terms.n_covariates:
        return values
    fit = regress(values, _cosinor_design(times, periods, terms), ridge=FIXED_TERM_RIDGE)
    return values - fit.coefficients[:, -terms.n_covariates :] @ terms.covariates


def shrink_outliers_from_cosinor(
    values: Array, times: Array, periods: PeriodRange, terms: SampleTerms
) -> Array:
    """Shrink gross outliers towards each row's fit of a cosine, any drift and the covariates."""
    # Of two outliers that tie, the first is taken first. So the values must decide which that is.
    centred = values - row_means(values)
    order = np.lexsort([np.nansum(centred**2 * centred, axis=0), times])  # `** 3` is far slower.
    shrunk = shrink_outliers(values[:, order], _cosinor_design(times, periods, terms)[:, order])
    return shrunk[:, np.argsort(order)]


def _cosinor_design(times: Array, periods: PeriodRange, terms: SampleTerms) -> Array:
    blocks = [cosine_design(times, periods.cycle), trend_terms(times, periods)[:1]]
    if terms.covariates is not None:
        blocks.append(terms.covariates)
    return np.vstack(blocks)
