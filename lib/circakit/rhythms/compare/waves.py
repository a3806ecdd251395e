"""A cosine for each condition, from the linear model that `detect` uses."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from circakit.rhythms.model.noise import SampleTerms, independent_noise_model
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, LinearFit, LinearModel, orthonormal_basis
from circakit.stats.sandwich import ClusterInfluence, Clusters, fit_with_influence
from circakit.stats.variances import variance_prior

# The places of a wave's coefficients. Only one whose period is free has the last.
MESOR, WAVE, FREQUENCY = 0, slice(1, 3), 3
# Subjects get levels of their own only if they then still show this much of a wave.
LEAST_WITHIN_SUBJECTS = 0.3


class CosinorFit(NamedTuple):
    """One condition's rows. The mesor is the level at the middle of its span."""

    coefficients: Array
    covariance: Array  # From its own noise: no differences between subjects' rhythms are in it.
    shared: Array  # Rows by terms by sources of error, of variance 1, that other conditions share.
    noise: Array  # The variance.
    df: Array
    slope: Array
    pulls: ClusterInfluence | None  # The subjects'.

    @property
    def wave(self) -> Array:
        return self.coefficients[:, WAVE]

    @property
    def wave_covariance(self) -> Array:
        return self.covariance[:, WAVE, WAVE]

    @property
    def amplitude(self) -> Array:
        return np.hypot(*self.wave.T)

    @property
    def angle(self) -> Array:
        return np.arctan2(*self.wave.T[::-1])

    def variance(self, gradient: Array) -> Array:
        terms = gradient.shape[1]
        return np.einsum("ri,rij,rj->r", gradient, self.covariance[:, :terms, :terms], gradient)

    def rows(self, chosen: Array) -> Self:
        pulls = self.pulls and ClusterInfluence(*(own[chosen] for own in self.pulls))
        return type(self)._make([*(own[chosen] for own in self[:-1]), pulls])

    def with_sources(self, start: int, total: int) -> Self:
        """With its shared errors placed from `start`, among so many sources."""
        padding = [(0, 0), (0, 0), (start, total - start - self.shared.shape[2])]
        return self._replace(shared=np.pad(self.shared, padding))

    def with_rows(self, chosen: Array, other: Self) -> Self:
        """These rows taken from `other`, less any terms that this wave lacks."""
        sources = max(self.shared.shape[2], other.shared.shape[2])
        first, other = (own.with_sources(0, sources) for own in (self, other))

        def merged(own: Array, new: Array) -> Array:
            own = own.copy()
            own[chosen] = new[(slice(None), *map(slice, own.shape[1:]))]
            return own

        pulls = (
            self.pulls and other.pulls and ClusterInfluence(*map(merged, self.pulls, other.pulls))
        )
        return type(self)._make([*map(merged, first[:-1], other[:-1]), pulls])


@dataclass(frozen=True)
class ConditionModel:
    """One condition's rows, ready to be fitted. The model's values are less their `level`."""

    model: LinearModel
    level: Array
    times: Array
    period: float
    subjects: Clusters | None
    floor: Array  # Rounding error about an exact fit, such as a knocked-out gene's, is not noise.
    conditions: int

    def rows(self, chosen: Array) -> Self:
        model, level, floor = self.model.rows(chosen), self.level[chosen], self.floor[chosen]
        return replace(self, model=model, level=level, floor=floor)

    def fit(self, waves: Array | None = None, units: Clusters | None = None) -> CosinorFit:
        """`waves` has each row's own terms. Given `units`, the fit is plain, with their pulls."""
        return self.steadied(*self.fitted(waves, units))

    def fitted(
        self, waves: Array | None = None, units: Clusters | None = None
    ) -> tuple[LinearFit, ClusterInfluence | None]:
        """The last coefficient is the drift's, which is 0 if there can be none."""
        waves = cosine_design(self.times, self.period)[None] if waves is None else waves
        level, rest = self.model.fixed[:1], self.model.fixed[1:]
        drift = drift_terms(self.times, self.period).sum(axis=0)
        terms = _stacked(level[None], waves, drift[None, None])
        if units := units or self.subjects:
            fit, pulls = self._by_units(_stacked(terms, rest[None]), 1 + waves.shape[1], units)
            return fit._replace(coefficients=fit.coefficients[:, : terms.shape[1]]), pulls
        return replace(self.model, fixed=rest).fit(terms[0] if len(terms) == 1 else terms), None

    def steadied(self, fit: LinearFit, pulls: ClusterInfluence | None = None) -> CosinorFit:
        """With each row's variance drawn towards those of rows at a like level."""
        df = np.maximum(fit.df, 0.5)
        own = np.where(fit.rss < self.floor * df, 0, fit.rss / df)
        prior = variance_prior(own, df, self.level).robust(own, df)
        # A gene is noisy in every condition or in none, so the conditions share the prior's weight.
        noise, df = prior._replace(df=prior.df / self.conditions).moderate(own, df)
        noise, coefficients = np.maximum(noise, self.floor), fit.coefficients[:, :-1].copy()
        coefficients[:, MESOR] += self.level
        count = coefficients.shape[1]
        covariance = fit.unscaled_covariance[:, :count, :count] * noise[:, None, None]
        shared = np.zeros((*coefficients.shape, 0))
        return CosinorFit(
            coefficients, covariance, shared, noise, df, fit.coefficients[:, -1], pulls
        )

    def _by_units(
        self, design: Array, count: int, units: Clusters
    ) -> tuple[LinearFit, ClusterInfluence]:
        parts, within = [], shows_waves_within(units, self.times, self.period)
        for rows in row_blocks(len(self.level), count * design[0].size):
            own = design if len(design) == 1 else design[rows]
            parts.append(_unit_fit(self.model.rows(rows), own, count, units, within))
        fits, pulls = (
            map(np.concatenate, zip(*own, strict=True)) for own in zip(*parts, strict=True)
        )
        return LinearFit(*fits), ClusterInfluence(*pulls)


def series_of(
    conditions: list[tuple[Array, Array, SampleTerms, Clusters | None]], period: float
) -> list[ConditionModel]:
    """From each condition's values, times, what is known of its samples, and its subjects."""
    floor = 1e-8 * np.max([np.nanvar(own[0], axis=1) for own in conditions], axis=0) + 1e-100
    return [
        ConditionModel(
            independent_noise_model(values, known),
            np.nanmean(values, axis=1),
            times,
            period,
            subjects,
            floor,
            len(conditions),
        )
        for values, times, known, subjects in conditions
    ]


def drift_terms(times: Array, period: float) -> Array:
    """A straight drift, if the times span a cycle."""
    line = (times - (times[0] + times[-1]) / 2)[None]
    return line[: int(PeriodRange(period, period).can_tell_drift(times))]


def shows_waves_within(units: Clusters, times: Array, period: float) -> bool:
    wave = cosine_design(times, period)
    wave = orthonormal_basis(wave - wave.mean(axis=1, keepdims=True))
    left = np.linalg.svd(units.centred(wave, np.ones(len(times))), compute_uv=False)
    return bool(left.min() ** 2 > LEAST_WITHIN_SUBJECTS)


def _unit_fit(
    model: LinearModel, design: Array, count: int, units: Clusters, within: bool
) -> tuple[LinearFit, ClusterInfluence]:
    """The mesor is compared between units; the wave, if it can be, within them."""
    values, weights = model.values, model.weights
    weights = weights[:1] if (weights == weights[:1]).all() else weights
    fit, pulls = fit_with_influence(values, design, weights, units, count)
    coefficients, covariance, taken = fit.coefficients, fit.unscaled_covariance, np.zeros(1)
    if within:
        values, design = units.centred(values, weights), units.centred(design, weights[:, None])
        fit, inner = fit_with_influence(values, design[:, 1:], weights, units, count - 1)
        coefficients = np.hstack([coefficients[:, :1], fit.coefficients])
        pulls = ClusterInfluence(
            *(np.hstack([a[:, :1], b]) for a, b in zip(pulls, inner, strict=True))
        )
        level = covariance[:, 0, 0]
        covariance = np.pad(fit.unscaled_covariance, [(0, 0), (1, 0), (1, 0)])
        covariance[:, 0, 0], taken = level, (units.sums(weights) > 0).sum(axis=1)
    rank = (
        (1 - FIXED_TERM_RIDGE * np.diagonal(fit.unscaled_covariance, 0, 1, 2)).sum(axis=1).round()
    )
    covariance = np.broadcast_to(covariance, (len(values), *covariance.shape[1:]))
    return LinearFit(
        coefficients, covariance, fit.rss, fit.n_obs - rank - taken, 0 * fit.rss
    ), pulls


def _stacked(*terms: Array) -> Array:
    rows = max(map(len, terms))
    return np.hstack([np.broadcast_to(own, (rows, *own.shape[1:])) for own in terms])
