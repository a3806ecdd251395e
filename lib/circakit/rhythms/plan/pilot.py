"""The amplitudes and the noise that a pilot study shows.

Its fitted amplitudes would promise too much, since noise adds to every one. So the true amplitudes
are drawn by empirical Bayes, from the distribution that best explains the fitted ones.
"""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from circakit.errors import InputError, format_names
from circakit.rhythms.compare.condition_model import condition_models
from circakit.rhythms.compare.cosinor_fit import CosinorFit
from circakit.rhythms.compare.design import comparison_statuses, take_rows
from circakit.rhythms.compare.pooled import pool_waves
from circakit.rhythms.detect.detector import run_rhythm_test
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.prepare import prepare
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.mixtures import component_posteriors
from circakit.study import Study

log = logging.getLogger(__name__)

# The amplitudes that a row may have, as multiples of its noise. A fainter one counts as no rhythm.
AMPLITUDE_GRID = np.append(0, np.geomspace(0.5, 32, 19))
PILOT_EM_ROUNDS = 300


class Pilot(NamedTuple):
    """A cosine of 24 h, fitted to each row of a pilot's first condition."""

    fit: CosinorFit
    n_samples: int

    @property
    def n_rows(self) -> int:
        """The number of rows that could be fitted."""
        return len(self.fit.df)

    def draw_amplitudes_and_noise(
        self, count: int, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Draw `count` rows, each with its noise's SD and an amplitude from its posterior."""
        fit = self.fit.rows(np.resize(rng.permutation(self.n_rows), count))
        # The noise that would give this precision, were it independent and the times even: the
        # cosine and the sine would then each have 2 / n of its variance.
        noise = np.sqrt(np.trace(fit.wave_covariance, axis1=1, axis2=2) * self.n_samples / 4)

        likelihoods = _amplitude_likelihoods(fit, self.n_samples)
        posteriors = component_posteriors(np.log(likelihoods), _fit_prior(likelihoods))
        grid_index = (posteriors.cumsum(axis=0)[:-1] < rng.random(count)).sum(axis=0)
        return AMPLITUDE_GRID[grid_index] * noise, noise


def fit_pilot(study: Study, scale: str) -> Pilot:
    """Fit the first condition of a pilot, in the noise that `detect` would find in it."""
    first, *others = study.condition_order
    if others:
        log.info("The pilot is %s, the first condition.", format_names([first]))
        study = study.take(study.conditions == first)
    (condition,) = prepare(study, CIRCADIAN, PrepareOptions(scale)).conditions
    testable = comparison_statuses([condition], [None], DAY_H) == "ok"
    if not testable.any():
        raise InputError("every row of the pilot is constant, or has too few values to fit.")
    (model,) = condition_models([take_rows(condition, testable)], [None], DAY_H)
    terms = condition.sample_terms.rows(testable)
    noise = run_rhythm_test(condition.values[testable], model.times, CIRCADIAN, terms).noise
    return Pilot(replace(model, linear=noise.average_model).fit(), len(model.times))


def _amplitude_likelihoods(fit: CosinorFit, n_samples: int) -> Array:
    """Give the noncentral F density of each row's test at each amplitude, (amplitudes, rows)."""
    from scipy.stats import ncf  # Slow to load, and only a pilot needs it.

    noncentralities = AMPLITUDE_GRID[:, None] ** 2 * n_samples / 2
    f_statistics = np.clip(pool_waves([fit]).statistic / 2, 1e-6, noncentralities.max() / 2)
    return ncf.pdf(f_statistics, 2, fit.df, noncentralities + 1e-9) + 1e-300


def _fit_prior(likelihoods: Array) -> Array:
    """Find the share of the rows at each amplitude by EM, starting with half of them at 0."""
    n_amplitudes, n_rows = likelihoods.shape
    shares = np.append(0.5, np.full(n_amplitudes - 1, 0.5 / (n_amplitudes - 1)))
    for _ in range(PILOT_EM_ROUNDS):
        shares = shares * (likelihoods @ (1 / (shares @ likelihoods))) / n_rows
    return shares
