"""Fitting the waves of a plate's rhythmic wells, as a nonlinear mixed model.

Each round linearises every wave about its present fit, solves that linear mixed model, and takes a
Newton step in the variances (Lindstrom and Bates 1990). docs/methods-period.md has the model.
"""

from dataclasses import dataclass, fields
from math import log, tau
from typing import Self

import numpy as np

from circakit.recordings import reml
from circakit.recordings.background import (
    background_kernels,
    decay_terms,
    late_start_terms,
    line_terms,
)
from circakit.recordings.binning import Plate
from circakit.recordings.search import Search
from circakit.recordings.wave import (
    BEND,
    DAY,
    HIGHER_HARMONICS,
    INTERCEPT,
    N_FIXED,
    SLOPE,
    STEP,
    WaveCurves,
    wave_curves,
    wave_terms,
)
from circakit.stats.arrays import Array

# The variance components: the background's kernels, two white noises, and five of random effects.
SMOOTH, ROUGH, RED, QUICK, SLOW, WHITE, LOCAL_WHITE = range(7)
LATE_START, DISTURBANCE, HARMONICS, DRIFT, WANDER = range(7, 12)
# First guesses at the last five. DRIFT is in radians squared a day: this is 0.3 h after a day.
FIRST_VARIANCES = (0.1, 1e-3, 0.02, 0.006, 0.003)
# Past these, the departures from a damped cosine could stand in for the wave itself.
LARGEST_VARIANCES = (1e4,) * HARMONICS + (10, 1, 1)
FEWEST_ROUNDS, MOST_ROUNDS = 3, 20
# A well has settled when its wave moves by under this many standard errors in a round, and the
# standard error of its period by under this share.
SETTLED_SE, SETTLED_SHARE = 0.25, 0.1
# The most that a round may move the phase or the log amplitude in any bin.
LARGEST_MOVE = 0.8
# SDs that keep a round's changes finite where a term is absent: of the wave's, and of the rest.
WAVE_CHANGE_SD, BACKGROUND_SD = 3.0, 100.0
SHORTEST_HALF_LIFE_H = 8
# A bin is an outlier if it is this many standard errors from what the others predict.
OUTLYING_BIN_SD = 4
# Variances that keep a curve without noise invertible, and that leave a bin out.
NUGGET, IGNORED = 1e-8, 1e6


@dataclass
class WellFits:
    """The fit of each well. Every array has the wells along its first axis."""

    steps: Array  # The time of a step, or infinity.
    phase: Array  # The coefficients of `wave_terms`, in radians.
    size: Array  # The same for the log of the amplitude.
    harmonics: Array
    level: Array  # (wells, bins) What the readings are divided by, or NaN.
    ignored: Array  # (wells, bins)
    log_variances: Array
    # What the latest round found.
    covariance: Array  # Of the fixed coefficients: those of the phase, and then of the size.
    period_parts: Array  # Each component's part in the variance of the period.
    gradient: Array  # Of the likelihood, by the log variances.
    information: Array
    log_errors: Array  # (wells, bins) As in `MixedFit`; NaN where a bin was left out.
    overtones: Array  # (wells, bins) The sum of the harmonics.
    baseline: Array  # (wells, bins) With the transients, in the units of the readings.

    def take(self, wells: Array | slice) -> Self:
        """Give the fits of some wells."""
        return type(self)(*(getattr(self, field.name)[wells] for field in fields(self)))

    def put(self, wells: Array | slice, fits: Self) -> None:
        """Replace the fits of some wells."""
        for field in fields(self):
            getattr(self, field.name)[wells] = getattr(fits, field.name)


class PlateModel:
    """The model of a plate's wells. If it `bends`, a well's period may change at its step."""

    def __init__(self, plate: Plate, search: Search, *, bends: bool) -> None:
        self.plate = plate
        self.bends = bends
        self.first_level = plate.levels()
        self.kernels = background_kernels(plate)
        # Photon noise grows as a well dims, so one white noise follows the trend of the scatter.
        frames = np.maximum(plate.n_frames, 1)
        white = plate.mean(frames) / frames
        self.diagonals = np.stack([white, white * plate.noise_trend(self.first_level) ** 2], axis=1)
        self.late_starts = late_start_terms(plate)
        # The background's fixed effects: a straight line, and a step at each jump.
        lines = np.tile(line_terms(plate.times), (len(white), 1, 1))
        self.background = np.hstack([lines, plate.jump_terms])

        kernels, half_white = search.variances[:, :-1], search.variances[:, -1:] / 2
        others = np.tile(FIRST_VARIANCES, (len(white), 1))
        self.first_log_variances = np.log(np.hstack([kernels, half_white, half_white, others]))
        self.sds = np.full(self.first_log_variances.shape[1], reml.FIRST_WELL_SD)
        # Wells are alike in the hours that they drift, which are more radians in a short period.
        self.offsets = np.zeros_like(self.first_log_variances)
        self.offsets[:, DRIFT] = 2 * np.log(DAY * search.frequency)

    def start(self, wells: Array, steps: Array, frequencies: Array, damping: Array) -> WellFits:
        """Give the wells waves of these `frequencies` (wells, 2), before and after their steps."""
        plate = self.plate.take(wells)
        terms = wave_terms(plate, steps, bends=self.bends)
        log_variances = self.first_log_variances[wells]
        n_wells, n_components = log_variances.shape
        fits = WellFits(
            steps=steps,
            phase=np.zeros(terms.shape[:2]),
            size=np.zeros(terms.shape[:2]),
            harmonics=np.zeros((n_wells, 2 * len(HIGHER_HARMONICS))),
            level=self.first_level[wells],
            ignored=~plate.present,
            log_variances=log_variances,
            covariance=np.zeros((n_wells, 2 * N_FIXED, 2 * N_FIXED)),
            period_parts=np.zeros_like(log_variances),
            gradient=np.zeros_like(log_variances),
            information=np.zeros((n_wells, n_components, n_components)),
            log_errors=np.zeros_like(plate.values),
            overtones=np.zeros_like(plate.values),
            baseline=np.zeros_like(plate.values),
        )
        fits.phase[:, SLOPE] = tau * DAY * frequencies[:, 0]
        fits.phase[:, BEND] = tau * DAY * (frequencies[:, 1] - frequencies[:, 0])
        fits.size[:, SLOPE] = -DAY * damping

        # Given those slopes, the phase and the amplitude on each side are a linear regression.
        waves = np.exp(np.vecmat(fits.size, terms) + 1j * np.vecmat(fits.phase, terms))
        sides = np.stack([waves * (1 - terms[:, STEP]), waves * terms[:, STEP]], axis=1)
        response, design = self.whiten(wells, fits, np.hstack([sides.real, -sides.imag]))
        gram = design @ design.mT + 1e-6 * np.eye(4)
        weights = np.linalg.solve(gram, design @ response[..., None])[..., 0]
        before, after = np.log(weights[:, :2] + 1j * weights[:, 2:] + 1e-6).T
        change = np.where(np.isfinite(steps), after - before, 0)
        fits.size[:, INTERCEPT], fits.phase[:, INTERCEPT] = before.real, before.imag
        fits.size[:, STEP], fits.phase[:, STEP] = change.real, change.imag
        return fits

    def refine(self, fits: WellFits, wells: Array) -> None:
        """Improve the `fits` of these wells, in place. The rest still inform the plate's means."""
        terms = wave_terms(self.plate, fits.steps, bends=self.bends)
        first_guess = self.first_log_variances.mean(axis=0)
        for round_number in range(1, MOST_ROUNDS + 1):
            if not len(wells):
                break
            settled = []
            for batch in reml.batches(len(wells), len(self.plate.times) ** 2):
                some = wells[batch]
                own_fits = fits.take(some)
                drop_outliers = round_number == FEWEST_ROUNDS
                settled.append(self._improve(some, own_fits, terms[some], drop_outliers))
                fits.put(some, own_fits)
            if round_number >= FEWEST_ROUNDS:
                wells = wells[~np.concatenate(settled)]
            # A well that has settled keeps its variances, but they are part of the plate's.
            updated, self.sds = reml.update_log_variances(
                fits.log_variances - self.offsets,
                fits.gradient,
                fits.information,
                first_guess,
                self.sds,
            )
            updated = np.minimum(updated + self.offsets, np.log(LARGEST_VARIANCES))
            fits.log_variances[wells] = updated[wells]

    def whiten(self, wells: Array, fits: WellFits, curves: Array) -> tuple[Array, Array]:
        """Whiten the wells' responses and `curves` (wells, curves, bins) by the background alone.

        The responses lose their fitted harmonics. Each whitened bin depends only on those up to it.
        """
        plate = self.plate.take(wells)
        response = plate.working_response(fits.level) - fits.overtones
        stacked = np.hstack([(response - plate.mean(response))[:, None], curves])
        # The fixed effects are taken as random ones, far larger than the response.
        terms = np.hstack([self.background[wells], self.late_starts[wells]])
        variances = np.c_[np.exp(fits.log_variances[:, :LATE_START]), np.full(len(wells), 100)]
        diagonals, known = self.diagonals[wells], self._known_variances(fits)
        membership = np.ones((1, terms.shape[1]))
        for batch in reml.batches(len(wells), len(plate.times) ** 2):
            parts = reml.Components(
                self.kernels, diagonals[batch], terms[batch], membership, known[batch]
            )
            stacked[batch] @= reml.whiteners(parts.covariances(variances[batch])).mT
        return stacked[:, 0], stacked[:, 1:]

    def degrees_of_freedom(self, fits: WellFits) -> Array:
        """Give the degrees of freedom (wells,) of each period's standard error."""
        return reml.degrees_of_freedom(fits.period_parts, fits.information, self.sds)

    def waves(self, fits: WellFits) -> Array:
        """Give every well's fitted wave (wells, bins), on the scale of its working response."""
        terms = wave_terms(self.plate, fits.steps, bends=self.bends)
        return wave_curves(terms, fits.phase, fits.size, fits.harmonics).values

    def _improve(self, wells: Array, fits: WellFits, terms: Array, drop_outliers: bool) -> Array:
        """Take one Gauss-Newton step, in place. Returns a mark for each well that has settled."""
        plate, background = self.plate.take(wells), self.background[wells]
        wave = wave_curves(terms, fits.phase, fits.size, fits.harmonics)
        fixed = terms[:, :N_FIXED]
        design = np.hstack(
            [wave.by_phase[:, None] * fixed, wave.values[:, None] * fixed, background]
        )
        prior_sds = np.repeat([WAVE_CHANGE_SD, BACKGROUND_SD], [2 * N_FIXED, background.shape[1]])
        components = self._components(wells, fits, terms, wave)
        variances = np.exp(fits.log_variances)

        # The wave's fixed effects are fitted as changes, but its random ones are fitted afresh.
        effects = np.hstack([fits.harmonics, fits.phase[:, N_FIXED:], fits.size[:, N_FIXED:]])
        own = slice(-effects.shape[1], None)
        response = plate.working_response(fits.level) - wave.values
        response += np.vecmat(effects, components.terms[:, own])
        fit = reml.fit_mixed_models(response, design, prior_sds**-2, components, variances)
        changes, background_coefficients = np.hsplit(fit.coefficients, [2 * N_FIXED])
        _move_waves(fits, terms * plate.present[:, None], changes, fit.effects[:, own] - effects)
        fits.overtones = np.vecmat(fits.harmonics, wave.harmonic_terms)

        slow = np.vecmat(background_coefficients, background) + fit.parts[:, [SMOOTH, ROUGH]].sum(1)
        transients = fit.parts[:, [QUICK, SLOW, LATE_START, DISTURBANCE]].sum(axis=1)
        fits.baseline = plate.to_readings(slow + transients, fits.level)
        # A transient can take part of the first cycle, so only the slow baseline is divided out.
        first_level = self.first_level[wells]
        fits.level = np.clip(plate.to_readings(slow, fits.level), first_level / 3, 3 * first_level)
        outliers = _are_outliers(fit.deletion_errors) & drop_outliers
        fits.ignored |= outliers

        period_weights = fit.estimator[:, SLOPE] + fit.estimator[:, BEND]
        fits.period_parts = variances * np.matvec(components.times(period_weights), period_weights)
        previous_se = np.sqrt(fits.covariance[:, SLOPE, SLOPE])
        fits.covariance = fit.covariance[:, : 2 * N_FIXED, : 2 * N_FIXED]
        fits.log_errors = np.where(components.known < IGNORED, fit.log_errors, np.nan)
        fits.gradient, fits.information = fit.gradient, fit.information
        errors = np.sqrt(np.einsum("wii->wi", fits.covariance))
        steady = np.abs(previous_se / errors[:, SLOPE] - 1) < SETTLED_SHARE
        return steady & ~outliers.any(axis=1) & (np.abs(changes) < SETTLED_SE * errors).all(axis=1)

    def _components(
        self, wells: Array, fits: WellFits, terms: Array, wave: WaveCurves
    ) -> reml.Components:
        """Gather the parts of the covariance, with the walks linearised about the `wave`."""
        # What moves the phase may also disturb the baseline, for a while or for good.
        since_step = self.plate.well_times[wells] - fits.steps[:, None]
        disturbance = np.hstack([decay_terms(since_step), terms[:, [STEP]]])
        walk = terms[:, N_FIXED:]
        random_terms = [
            # Most plates have neither of these two, and are quicker without them.
            *(part[:, part.any(axis=(0, 2))] for part in (self.late_starts[wells], disturbance)),
            wave.harmonic_terms,
            wave.by_phase[:, None] * walk,
            wave.values[:, None] * walk,
        ]
        counts = [part.shape[1] for part in random_terms]
        return reml.Components(
            kernels=self.kernels,
            diagonals=self.diagonals[wells],
            terms=np.hstack(random_terms),
            membership=np.repeat(np.eye(len(counts)), counts, axis=1),
            known=self._known_variances(fits),
        )

    def _known_variances(self, fits: WellFits) -> Array:
        """Give the variances (wells, bins) that are not fitted, and that leave some bins out."""
        # A treatment lies between two bins, but a step that was found may lie in either.
        doubt = 0 if self.bends else self.plate.width
        at_step = np.abs(self.plate.times - fits.steps[:, None]) < doubt
        return NUGGET + IGNORED * (fits.ignored | at_step)


def _move_waves(fits: WellFits, terms: Array, fixed: Array, random: Array) -> None:
    """Add changes to the waves' `fixed` and `random` effects, as far as they stay nearly linear."""
    harmonics, walks = np.hsplit(random, [fits.harmonics.shape[1]])
    # (wells, 2, terms) For the phase, and for the size.
    changes = np.dstack([part.reshape(len(part), 2, -1) for part in (fixed, walks)])
    largest = np.abs(changes @ terms).max(axis=(1, 2))
    share = LARGEST_MOVE / np.maximum(largest, LARGEST_MOVE)[:, None]
    fits.phase += share * changes[:, 0]
    fits.size += share * changes[:, 1]
    fits.harmonics += share * harmonics
    fits.size[:, SLOPE] = np.maximum(fits.size[:, SLOPE], -log(2) * DAY / SHORTEST_HALF_LIFE_H)


def _are_outliers(deletion_errors: Array) -> Array:
    """Mark the bins that are far from what the others predict."""
    errors = np.pad(np.abs(deletion_errors), [(0, 0), (1, 1)])
    # An outlier makes its neighbours look wrong too, so it must be worse than both.
    return errors[:, 1:-1] > np.maximum(OUTLYING_BIN_SD, np.maximum(errors[:, :-2], errors[:, 2:]))
