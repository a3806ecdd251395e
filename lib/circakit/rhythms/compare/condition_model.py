"""The linear model of one condition, and its fit:

    value = mesor + a cos(2 pi t / period) + b sin(2 pi t / period) + drift + covariates + noise

It is the `LinearModel` that `detect` uses, with the same weights for counts.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from circakit.rhythms.compare.cosinor_fit import MESOR, CosinorFit
from circakit.rhythms.compare.subjects import rhythm_shows_within
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.noise import variance_prior
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.rhythms.model.terms import independent_noise_model
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, LinearFit, LinearModel
from circakit.stats.sandwich import ClusterInfluence, Clusters, fit_with_influence


@dataclass(frozen=True)
class ConditionModel:
    """One condition's rows, ready to be fitted."""

    linear: (
        LinearModel  # Its values are less `row_means`. Its fixed terms are 1, then the covariates.
    )
    row_means: Array  # (rows,)
    times: Array  # (samples,) In hours, in order.
    period: float
    subjects: Clusters | None
    # (rows,) Less than this is rounding error about an exact fit, such as a knocked-out gene's.
    least_variance: Array
    n_conditions: int  # In the comparison, since they share the weight of the variances' prior.
    settings: ModelSettings

    def rows(self, chosen: Array) -> Self:
        """Keep only these rows, given as positions or as a mask."""
        return replace(
            self,
            linear=self.linear.rows(chosen),
            row_means=self.row_means[chosen],
            least_variance=self.least_variance[chosen],
        )

    def fit(self, rhythm_terms: Array | None = None) -> CosinorFit:
        """Fit each row by least squares, and moderate its variance.

        `rhythm_terms` (rows, terms, samples) replaces the stated period's cosine and sine.
        """
        return self.moderate_variance(*self.least_squares(rhythm_terms))

    def least_squares(
        self, rhythm_terms: Array | None = None
    ) -> tuple[LinearFit, ClusterInfluence | None]:
        """Fit the mesor, the rhythm's terms and the drift, whose coefficients come in that order.

        With subjects, their influence is returned too, and no correlation of the noise is modelled.
        """
        if rhythm_terms is None:
            rhythm_terms = cosine_design(self.times, self.period)[None]
        intercept, covariates = self.linear.fixed[:1], self.linear.fixed[1:]
        # With no drift to fit, the sum is a term of zeros, which gets a coefficient of 0.
        drift = drift_terms(self.times, self.period).sum(axis=0)
        terms = _stack_terms(intercept[None], rhythm_terms, drift[None, None])
        if self.subjects is None:
            same_for_all_rows = len(terms) == 1
            model = replace(self.linear, fixed=covariates)
            return model.fit(terms[0] if same_for_all_rows else terms), None

        design = _stack_terms(terms, covariates[None])
        fit, influence = self._fit_in_blocks(design, 1 + rhythm_terms.shape[1], self.subjects)
        return fit._replace(coefficients=fit.coefficients[:, : terms.shape[1]]), influence

    def moderate_variance(
        self, fit: LinearFit, influence: ClusterInfluence | None = None
    ) -> CosinorFit:
        """Shrink each row's variance towards those of rows at a like level (Smyth 2004).

        `fit` is from `least_squares`.
        """
        df = np.maximum(fit.df, 0.5)
        variance = np.where(fit.rss < self.least_variance * df, 0, fit.rss / df)
        prior = variance_prior(variance, df, self.row_means, self.settings)
        # A gene is noisy in every condition or in none, so the conditions share the prior's weight.
        prior = prior._replace(df=prior.df / self.n_conditions)
        variance, df = prior.moderate(variance, df)
        variance = np.maximum(variance, self.least_variance)

        coefficients = fit.coefficients[:, :-1].copy()
        coefficients[:, MESOR] += self.row_means
        n_terms = coefficients.shape[1]
        return CosinorFit(
            coefficients=coefficients,
            covariance=fit.unscaled_covariance[:, :n_terms, :n_terms] * variance[:, None, None],
            shared_errors=np.zeros((*coefficients.shape, 0)),
            noise_variance=variance,
            df=df,
            slope=fit.coefficients[:, -1],
            influence=influence,
        )

    def _fit_in_blocks(
        self, design: Array, n_terms: int, subjects: Clusters
    ) -> tuple[LinearFit, ClusterInfluence]:
        """Run `_fit_with_subjects` on a block of rows at a time, to bound the memory."""
        within = rhythm_shows_within(subjects, self.times, self.period)
        fits, influences = [], []
        for rows in row_blocks(len(self.row_means), n_terms * design[0].size):
            block_design = design if len(design) == 1 else design[rows]
            fit, influence = _fit_with_subjects(
                self.linear.rows(rows), block_design, n_terms, subjects, within
            )
            fits.append(fit)
            influences.append(influence)
        return (
            LinearFit(*map(np.concatenate, zip(*fits, strict=True))),
            ClusterInfluence(*map(np.concatenate, zip(*influences, strict=True))),
        )


def condition_models(
    conditions: list[Condition],
    subjects: list[Clusters | None],
    period: float,
    settings: ModelSettings = FULL_MODEL,
) -> list[ConditionModel]:
    """Make each condition's model, in independent noise. Every row must be testable."""
    variances = [np.nanvar(condition.values, axis=1) for condition in conditions]
    least_variance = 1e-8 * np.max(variances, axis=0) + 1e-100
    return [
        ConditionModel(
            linear=independent_noise_model(condition.values, condition.sample_terms),
            row_means=np.nanmean(condition.values, axis=1),
            times=condition.times,
            period=period,
            subjects=clusters,
            least_variance=least_variance,
            n_conditions=len(conditions),
            settings=settings,
        )
        for condition, clusters in zip(conditions, subjects, strict=True)
    ]


def drift_terms(times: Array, period: float) -> Array:
    """Give a straight line through the middle of the span, (1, samples).

    Within less than a cycle a drift cannot be told from a rhythm, so there is none: (0, samples).
    """
    if not PeriodRange(period, period).can_tell_drift(times):
        return np.empty((0, len(times)))
    return (times - (times[0] + times[-1]) / 2)[None]


def _fit_with_subjects(
    model: LinearModel, design: Array, n_terms: int, subjects: Clusters, within: bool
) -> tuple[LinearFit, ClusterInfluence]:
    """Fit `design` (1 or rows, terms, samples), with the subjects' influence on `n_terms`.

    The mesor, which is the first term, is estimated between subjects. If `within`, the other terms
    are estimated again with a level for each subject, so that those levels add nothing to their
    errors.
    """
    values, weights = model.values, model.weights
    if (weights == weights[:1]).all():
        weights = weights[:1]  # Then all the rows can share one inverse.
    fit, influence = fit_with_influence(values, design, weights, subjects, n_terms)
    coefficients, covariance = fit.coefficients, fit.unscaled_covariance
    n_subject_levels = np.zeros(1)

    if within:
        mesor_variance = covariance[:, MESOR, MESOR]
        values = subjects.centre(values, weights)
        design = subjects.centre(design, weights[:, None])[:, 1:]
        fit, within_influence = fit_with_influence(values, design, weights, subjects, n_terms - 1)
        coefficients = np.hstack([coefficients[:, :1], fit.coefficients])
        covariance = np.pad(fit.unscaled_covariance, [(0, 0), (1, 0), (1, 0)])
        covariance[:, MESOR, MESOR] = mesor_variance
        pairs = zip(influence, within_influence, strict=True)
        influence = ClusterInfluence(*(np.hstack([first[:, :1], rest]) for first, rest in pairs))
        n_subject_levels = (subjects.sums(weights) > 0).sum(axis=1)

    # A term that the data say nothing of has the variance 1 / ridge, and so adds 0 to the rank.
    variances = np.diagonal(fit.unscaled_covariance, axis1=1, axis2=2)
    rank = (1 - FIXED_TERM_RIDGE * variances).sum(axis=1).round()
    linear_fit = LinearFit(
        coefficients=coefficients,
        unscaled_covariance=np.broadcast_to(covariance, (len(values), *covariance.shape[1:])),
        rss=fit.rss,
        df=fit.n_obs - rank - n_subject_levels,
        log_det=np.zeros(len(values)),  # No likelihood is taken from this fit.
    )
    return linear_fit, influence


def _stack_terms(*designs: Array) -> Array:
    """Join designs of shape (1 or rows, terms, samples) along their terms."""
    n_rows = max(map(len, designs))
    return np.hstack([np.broadcast_to(design, (n_rows, *design.shape[1:])) for design in designs])
