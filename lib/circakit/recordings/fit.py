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
    HARMONIC_SIZES,
    INTERCEPT,
    N_FIXED,
    SLOPE,
    STEP,
    WaveCurves,
    wave_curves,
    wave_terms,
)
from circakit.stats.arrays import Array

# The variance components. The first five are the background's kernels.
SMOOTH, ROUGH, RED, QUICK, SLOW, WHITE, LOCAL_WHITE = range(7)
LATE_START, DISTURBANCE, HARMONICS, DRIFT, WANDER = range(7, 12)
# First guesses at the last five. DRIFT is in radians squared a day: this is 0.3 h after a day.
FIRST_VARIANCES = (0.1, 1e-3, 0.02, 0.006, 0.003)
# Every well has this many rounds, and one that still moves by over SETTLED_SE has more.
FEWEST_ROUNDS, MOST_ROUNDS = 6, 20
SETTLED_SE = 0.25
# The most that a round may move the phase or the log amplitude in any bin.
LARGEST_MOVE = 0.8
# SDs that keep a round's changes finite where a term is absent: INTERCEPT, SLOPE, STEP and BEND.
CHANGE_SDS = np.array([3, 2, 3, 2])
SHORTEST_HALF_LIFE_H = 8
# A bin is an outlier if it is this many standard errors from what the others predict.
OUTLYING_BIN_SD = 4
# The variance that leaves a bin out.
IGNORED = 1e6
NUGGET = 1e-8
LARGEST_LOG_VARIANCES = np.log([1e4] * 9 + [10, 1, 1])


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
    overtones: Array  # (wells, bins) The sum of the harmonics.
    baseline: Array  # (wells, bins) As is the next. Both are in the units of the readings.
    fitted: Array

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
        self.kernels = background_kernels(plate)
        self.level = plate.levels()
        white = search.variances[:, -1:] / 2
        others = np.tile(FIRST_VARIANCES, (len(white), 1))
        self.first_log_variances = np.log(
            np.hstack([search.variances[:, :-1], white, white, others])
        )
        first_guess = self.first_log_variances.mean(axis=0)
        self.prior = reml.VariancePrior(first_guess, np.full(len(first_guess), reml.WELL_SD))
        frames = np.maximum(plate.n_frames, 1)
        white_noise = plate.mean(frames) / frames
        self.diagonals = np.stack(
            [white_noise, white_noise * plate.noise_trend(self.level) ** 2], 1
        )

    def start(self, wells: Array, steps: Array, frequencies: Array, damping: Array) -> WellFits:
        """Give the wells waves of these `frequencies` (wells, 2), before and after their steps."""
        plate = self.plate.take(wells)
        terms = wave_terms(plate, steps, bends=self.bends)
        n_wells, n_terms, _ = terms.shape
        log_variances = self.first_log_variances[wells]
        fits = WellFits(
            steps=steps,
            phase=np.zeros((n_wells, n_terms)),
            size=np.zeros((n_wells, n_terms)),
            harmonics=np.zeros((n_wells, 2 * len(HARMONIC_SIZES))),
            level=self.level[wells],
            ignored=~plate.present,
            log_variances=log_variances,
            covariance=np.zeros((n_wells, 2 * N_FIXED, 2 * N_FIXED)),
            period_parts=np.zeros_like(log_variances),
            gradient=np.zeros_like(log_variances),
            information=np.zeros((*log_variances.shape, log_variances.shape[1])),
            overtones=np.zeros_like(plate.values),
            baseline=np.zeros_like(plate.values),
            fitted=np.zeros_like(plate.values),
        )
        fits.phase[:, SLOPE] = tau * DAY * frequencies[:, 0]
        fits.phase[:, BEND] = tau * DAY * (frequencies[:, 1] - frequencies[:, 0])
        fits.size[:, SLOPE] = -DAY * damping

        # With those slopes, the phase and the amplitude on each side are linear to fit.
        waves = np.exp(np.vecmat(fits.size, terms) + 1j * np.vecmat(fits.phase, terms))
        sides = np.stack([waves * (1 - terms[:, STEP]), waves * terms[:, STEP]], axis=1)
        response, white = self.whiten(wells, fits, np.hstack([sides.real, -sides.imag]))
        gram = white @ white.mT + 1e-6 * np.eye(4)
        weights = np.linalg.solve(gram, np.matvec(white, response)[..., None])[..., 0]
        logs = np.log(weights[:, :2] + 1j * weights[:, 2:] + 1e-6)
        change = np.where(np.isfinite(steps), logs[:, 1] - logs[:, 0], 0)
        fits.size[:, INTERCEPT], fits.phase[:, INTERCEPT] = logs[:, 0].real, logs[:, 0].imag
        fits.size[:, STEP], fits.phase[:, STEP] = change.real, change.imag
        return fits

    def whiten(self, wells: Array, fits: WellFits, curves: Array) -> tuple[Array, Array]:
        """Whiten the wells' responses and `curves` (wells, curves, bins) by the background alone.

        Each whitened bin depends only on those up to it.
        """
        plate = self.plate.take(wells)
        response = plate.working_response(fits.level) - fits.overtones
        stacked = np.hstack([(response - plate.mean(response))[:, None], curves])
        # The fixed effects are taken as random ones, far larger than the response.
        terms = 10 * self._fixed_background(plate)
        variances = np.exp(fits.log_variances[:, : LATE_START + 1])
        variances[:, LATE_START] = 1
        known = self._known_variances(fits)
        for batch in reml.batches(len(wells), len(plate.times) ** 2):
            components = reml.Components(
                self.kernels,
                self.diagonals[wells[batch]],
                terms[batch],
                np.ones((1, terms.shape[1])),
                known[batch],
            )
            stacked[batch] = (
                stacked[batch] @ reml.whiteners(components.covariances(variances[batch])).mT
            )
        return stacked[:, 0], stacked[:, 1:]

    def refine(self, fits: WellFits, wells: Array, fewest_rounds: int = FEWEST_ROUNDS) -> None:
        """Improve the `fits` of these wells, in place. The others still inform the plate's means."""
        terms = wave_terms(self.plate, fits.steps, bends=self.bends)
        for round_number in range(1, MOST_ROUNDS + 1):
            moves = []
            for batch in reml.batches(len(wells), len(self.plate.times) ** 2):
                some = wells[batch]
                batch_fits = fits.take(some)
                moves.append(self._improve(some, batch_fits, terms[some], round_number == 3))
                fits.put(some, batch_fits)
            if round_number >= fewest_rounds:
                wells = wells[np.concatenate(moves) > SETTLED_SE]
                if not len(wells):
                    break
            log_variances, self.prior = reml.update_log_variances(
                fits.log_variances, fits.gradient, fits.information, self.prior
            )
            fits.log_variances[wells] = np.minimum(log_variances[wells], LARGEST_LOG_VARIANCES)

    def degrees_of_freedom(self, fits: WellFits) -> Array:
        """Give the degrees of freedom (wells,) of each period's standard error."""
        return np.maximum(
            reml.degrees_of_freedom(fits.period_parts, fits.information, self.prior), 2
        )

    def _improve(self, wells: Array, fits: WellFits, terms: Array, drop_outliers: bool) -> Array:
        """Take one Gauss-Newton step, in place. Returns its size in standard errors (wells,)."""
        plate = self.plate.take(wells)
        wave = wave_curves(terms, fits.phase, fits.size, fits.harmonics)
        components = self._components(wells, plate, fits, terms, wave)
        by_wave = np.hstack(
            [wave.by_phase[:, None] * terms[:, :N_FIXED], wave.values[:, None] * terms[:, :N_FIXED]]
        )
        background = self._fixed_background(plate)
        ridge = np.concatenate(
            [CHANGE_SDS**-2.0, CHANGE_SDS**-2.0, np.full(background.shape[1], 1e-4)]
        )

        # The fixed effects are fitted as changes, but the random ones are fitted afresh.
        effects = np.hstack([fits.harmonics, fits.phase[:, N_FIXED:], fits.size[:, N_FIXED:]])
        n_effects = effects.shape[1]
        response = plate.working_response(fits.level)
        linearised = response - wave.values + np.vecmat(effects, components.terms[:, -n_effects:])
        variances = np.exp(fits.log_variances)
        fit = reml.fit_mixed_models(
            linearised, np.hstack([by_wave, background]), ridge, components, variances
        )

        fixed_changes, line = np.hsplit(fit.coefficients, [2 * N_FIXED])
        harmonic_change, walk_changes = np.hsplit(
            fit.effects[:, -n_effects:] - effects, [fits.harmonics.shape[1]]
        )
        # (wells, 2, terms) For the phase, and for the size.
        changes = np.dstack(
            [part.reshape(len(wells), 2, -1) for part in (fixed_changes, walk_changes)]
        )
        largest = np.abs(changes @ terms * plate.present[:, None]).max(axis=(1, 2))
        share = LARGEST_MOVE / np.maximum(largest, LARGEST_MOVE)[:, None]
        fits.phase += share * changes[:, 0]
        fits.size += share * changes[:, 1]
        fits.harmonics += share * harmonic_change
        fits.size[:, SLOPE] = np.maximum(fits.size[:, SLOPE], -log(2) * DAY / SHORTEST_HALF_LIFE_H)

        # The transient can take part of the first cycle, which must not be divided out.
        slow = np.vecmat(line, background) + fit.parts[:, [SMOOTH, ROUGH]].sum(axis=1)
        baseline = slow + fit.parts[:, [QUICK, SLOW, LATE_START, DISTURBANCE]].sum(axis=1)
        waves = wave_curves(terms, fits.phase, fits.size, fits.harmonics).values
        fits.overtones = np.vecmat(fits.harmonics, wave.harmonic_terms)
        fits.baseline = plate.to_readings(baseline, fits.level)
        fits.fitted = plate.to_readings(baseline + waves, fits.level)
        fits.level = np.clip(
            plate.to_readings(slow, fits.level), self.level[wells] / 3, 3 * self.level[wells]
        )
        if drop_outliers:
            fits.ignored |= _are_outliers(fit.deletion_errors)

        fits.covariance = fit.covariance[:, : 2 * N_FIXED, : 2 * N_FIXED]
        period_weights = fit.estimator[:, SLOPE] + fit.estimator[:, BEND]
        fits.period_parts = variances * np.matvec(components.times(period_weights), period_weights)
        fits.gradient, fits.information = fit.gradient, fit.information
        return np.max(
            np.abs(fixed_changes) / np.sqrt(np.einsum("wii->wi", fits.covariance)), axis=1
        )

    def _known_variances(self, fits: WellFits) -> Array:
        """Give the variances (wells, bins) that are not fitted, and that leave some bins out."""
        # A treatment lies between two bins, but a step that was found may lie in either.
        doubt = 0 if self.bends else self.plate.width
        at_step = np.abs(self.plate.times - fits.steps[:, None]) < doubt
        return NUGGET + IGNORED * (fits.ignored | at_step)

    def _fixed_background(self, plate: Plate) -> Array:
        """Give the terms (wells, terms, bins) of a straight line, and of each jump."""
        line = np.tile(line_terms(plate.times), (len(plate.values), 1, 1))
        return np.hstack([line, plate.jump_terms])

    def _components(
        self, wells: Array, plate: Plate, fits: WellFits, terms: Array, wave: WaveCurves
    ) -> reml.Components:
        """Gather the parts of the covariance, with the walks linearised about the `wave`."""
        # What moves the phase may also disturb the baseline, for a while or for good.
        since_step = plate.well_times - fits.steps[:, None]
        disturbance = np.hstack([decay_terms(since_step), terms[:, [STEP]]])
        walk = terms[:, N_FIXED:]
        random_terms = [
            late_start_terms(plate),
            disturbance,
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


def _are_outliers(deletion_errors: Array) -> Array:
    """Mark the bins that are far from what the others predict."""
    errors = np.pad(np.abs(deletion_errors), [(0, 0), (1, 1)])
    # An outlier makes its neighbours look wrong too, so it must be worse than both.
    return errors[:, 1:-1] > np.maximum(OUTLYING_BIN_SD, np.maximum(errors[:, :-2], errors[:, 2:]))
