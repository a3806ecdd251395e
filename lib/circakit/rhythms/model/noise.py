"""One condition's linear model, with all that its table shows of the noise."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from circakit.rhythms.model.latent_factors import FEWEST_ROWS_FOR_FACTORS, latent_factors
from circakit.rhythms.model.nuisance import (
    excerpt_of_long_series,
    harmonic_terms,
    rhythm_basis,
    trend_terms,
)
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.shared_noise import Layout, fit_correlation
from circakit.stats.arrays import Array, row_means
from circakit.stats.correlation import Correlation
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, LinearModel, orthonormal_basis, residualise
from circakit.stats.outliers import shrink_outliers
from circakit.stats.regression import regress

# Fewer rows or times than this cannot tell correlated noise from the shapes of a few rhythms.
FEWEST_ROWS, FEWEST_TIMES = 50, 16
SPARE_TIMES, CLEAR_P = 4, 0.001
# The factors cost the square of the samples.
MOST_SAMPLES_FOR_FACTORS = 1000
# A table is entrained if the cycle's wave holds so much of the rhythm in so many of its rows.
HELD, CLEAREST = 0.9, 0.03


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


class NoiseModel(NamedTuple):
    """The model's values are less their row's `level`."""

    model: LinearModel
    level: Array
    correlated: float  # The share of the rows whose noise has the model's correlation.

    @property
    def typical(self) -> LinearModel:
        """The model that suits most rows."""
        return self.model if self.correlated > 0.5 else replace(self.model, correlation=None)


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
    model: LinearModel, level: Array, times: Array, periods: PeriodRange, subjects: Array | None
) -> NoiseModel:
    """Add the correlation and the latent factors, where the table is large enough to show them."""
    correlation, correlated = _correlation(model, times, periods, subjects)
    if len(level) >= FEWEST_ROWS_FOR_FACTORS and len(times) <= MOST_SAMPLES_FOR_FACTORS:
        signal, wave = rhythm_basis(times, periods), cosine_design(times, periods.cycle)
        signal = wave if _entrained(model, signal, wave) else signal
        average = correlation and replace(correlation, share=correlation.share * correlated)
        factors = latent_factors(replace(model, correlation=average), signal, level)
        model = replace(model, random=factors)
    return NoiseModel(replace(model, correlation=correlation), level, correlated)


def _correlation(
    model: LinearModel, times: Array, periods: PeriodRange, subjects: Array | None
) -> tuple[Correlation | None, float]:
    """Outside the waves and any drift; and outside the harmonics, if there are times to spare."""
    early = excerpt_of_long_series(times, periods)
    own, distinct = times[early], len(np.unique(times[early]))
    if distinct < (4 if len(model.values) >= FEWEST_ROWS else FEWEST_TIMES):
        return None, 0.0
    shapes = np.vstack([rhythm_basis(own, periods), trend_terms(own, periods)[:1]])
    richer = np.vstack([shapes, harmonic_terms(own, periods)])
    if distinct - len(orthonormal_basis(richer)) > SPARE_TIMES:
        shapes = richer
    else:
        # The harmonics of clear rhythms would pass for shared noise.
        flat, waved = model.fit(shapes[:0]), model.fit(cosine_design(times, periods.cycle))
        unclear = waved.rss > flat.rss * CLEAR_P ** (2 / np.maximum(waved.df, 1))
        if unclear.sum() < FEWEST_ROWS:
            return None, 0.0
        model = model.rows(unclear)
    return fit_correlation(model, early, shapes, layouts_of(times, subjects))


def _entrained(model: LinearModel, signal: Array, wave: Array) -> bool:
    """Whether a wave of the cycle holds nearly all of the table's clearest rhythms."""
    whole, own = (
        ((model.values @ orthonormal_basis(residualise(terms, model.fixed)).T) ** 2).sum(axis=1)
        + 1e-300
        for terms in (signal, wave)
    )
    clarity = whole / ((model.values**2).sum(axis=1) + 1e-300)
    return bool(np.median((own / whole)[clarity >= np.quantile(clarity, 1 - CLEAREST)]) > HELD)


def layouts_of(times: Array, subjects: Array | None) -> list[Layout]:
    """Noise may follow the hour, each subject or replicate, or the order of the samples."""
    order = np.arange(len(times))
    together, replicates = np.zeros_like(order), order - np.searchsorted(times, times)
    layouts = [Layout(times, together)]
    if replicates.any():
        layouts.append(Layout(times, replicates if subjects is None else subjects))
        layouts.append(Layout(order * np.ptp(times) / len(times), together))
    return layouts
