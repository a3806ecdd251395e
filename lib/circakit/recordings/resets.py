"""Finding a step of phase that the user did not state, as from a change of medium.

A quick scan picks the wells in which a step is promising. Those are fitted again with the step, and
keep it if it is more than their drift of phase could explain.
"""

from math import tau

import numpy as np
from scipy.special import ndtr

from circakit.recordings.binning import Plate
from circakit.recordings.fit import PlateModel, WellFits
from circakit.recordings.reml import batches
from circakit.recordings.wave import DAY, SLOPE, STEP, wave_curves, wave_terms
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance

# A step needs this many cycles on each side of it, and this size in radians: an hour in 24.
FEWEST_CYCLES_BESIDE = 1.25
SMALLEST_STEP = tau / 24
# A step bends the fitted frequency, by up to one cycle over the trace. These undo that.
EXTRA_CYCLES = np.linspace(-1, 1, 13)
# The chi-square, of two degrees of freedom, from which a step is worth a fit.
PROMISING_CHI_SQUARE = 10
# The chance of finding a step in a well with none. Steps within NEAR_H count as one test.
RESET_P = 0.01
NEAR_H = 10
# A step has an hour, and a change of phase and of amplitude.
STEP_PARAMETERS = 3
# Steps in a smaller share of the wells than this say little about the others.
TELLING_SHARE = 0.05


def fit_resets(model: PlateModel, fits: WellFits) -> None:
    """Give a step to each of the `fits` that needs one, in place."""
    # The steps that one pass finds tell the next where to look, and no longer pass for drift.
    for _ in range(2):
        if _add_steps(model, fits) < TELLING_SHARE * len(fits.steps):
            break
        model.refine(fits, np.arange(len(fits.steps)))


def _add_steps(model: PlateModel, fits: WellFits) -> int:
    """Try a step in each promising well that has none, and count those that were kept."""
    times = model.plate.times
    places = (times[:-1] + times[1:]) / 2
    # A change of medium comes to the whole plate, so a step is likelier near those of other wells.
    nearness = np.maximum(1 - np.abs(places[:, None] - fits.steps) / NEAR_H, 0)
    odds = 1 + nearness.mean(axis=1) * np.ptp(times) / NEAR_H
    wells, place, frequencies = _propose_steps(model, fits, odds)
    if not len(wells):
        return 0
    trial = fits.take(np.arange(len(fits.steps)))
    damping = -fits.size[wells, SLOPE] / DAY
    trial.put(wells, model.start(wells, places[place], np.c_[frequencies, frequencies], damping))
    model.refine(trial, wells)
    trial.steps[wells] = _time_steps(model.plate.take(wells), trial.take(wells))
    model.refine(trial, wells)

    size = circular_distance(trial.phase[wells, STEP], 0, tau)
    z = size / np.sqrt(trial.covariance[wells, STEP, STEP])
    p_value = 2 * ndtr(-z)
    # This is Bonferroni's correction, weighted by the odds.
    weights = odds[place] / odds.mean() * NEAR_H / np.ptp(times)
    # A fit that leaves the frequencies scanned has traded its period for the step.
    extra_cycles = (trial.phase - fits.phase)[wells, SLOPE] / tau * np.ptp(times) / DAY
    on_course = np.abs(extra_cycles) <= EXTRA_CYCLES.max()
    clear = wells[(p_value < RESET_P * weights) & (size > SMALLEST_STEP) & on_course]
    kept = clear[_predicts_better(model, fits, trial, clear)]
    fits.put(kept, trial.take(kept))
    return len(kept)


def _predicts_better(model: PlateModel, fits: WellFits, trial: WellFits, wells: Array) -> Array:
    """Mark the `wells` whose step raises the likelihood as the Bayesian information criterion asks.

    A fit that has gone astray can have a clear step, but it predicts the readings no better.
    """
    # The trial has had more rounds, in which its variances alone may have gained that much.
    stepless = fits.take(np.arange(len(fits.steps)))
    model.refine(stepless, wells)
    gains = stepless.log_errors[wells] - trial.log_errors[wells]
    return np.nansum(gains, axis=1) > STEP_PARAMETERS / 2 * np.log(np.isfinite(gains).sum(axis=1))


def _propose_steps(model: PlateModel, fits: WellFits, odds: Array) -> tuple[Array, Array, Array]:
    """Give the wells in which a step is promising, the bin before it, and the wave's frequency."""
    extra = EXTRA_CYCLES / np.ptp(model.plate.times)
    turns = np.exp(1j * tau * np.outer(extra, model.plate.times))
    candidates = np.flatnonzero(np.isinf(fits.steps))
    promising, places = np.zeros(len(fits.steps), bool), np.zeros(len(fits.steps), int)
    frequencies = fits.phase[:, SLOPE] / DAY / tau
    for batch in batches(len(candidates), 5 * turns.size):
        wells = candidates[batch]
        plate, own_fits = model.plate.take(wells), fits.take(wells)
        waves = _plain_waves(plate, own_fits, frequencies[wells])[:, None] * turns
        response, whitened = model.whiten(wells, own_fits, np.hstack([waves.real, waves.imag]))

        # Whitened bins are independent, so running sums give the fit on each side of every step.
        cos, sin = np.hsplit(whitened, 2)
        response = response[:, None]
        sums = np.cumsum([cos * cos, cos * sin, sin * sin, cos * response, sin * response], axis=-1)
        before, after = sums[..., :-1], sums[..., -1:] - sums[..., :-1]
        whole = _explained(sums[..., -1]).max(axis=1)[:, None, None]
        gains = _explained(before) + _explained(after) - whole + 2 * np.log(odds)
        gains *= _has_room(plate, frequencies[wells])[:, None]

        turn, places[wells] = np.divmod(gains.reshape(len(wells), -1).argmax(axis=1), len(odds))
        best = np.arange(len(wells)), turn, places[wells]
        size = circular_distance(_phase(after[:, *best]), _phase(before[:, *best]), tau)
        promising[wells] = (gains[best] > PROMISING_CHI_SQUARE) & (size > SMALLEST_STEP)
        frequencies[wells] += extra[turn]
    return np.flatnonzero(promising), places[promising], frequencies[promising]


def _time_steps(plate: Plate, fits: WellFits) -> Array:
    """Move each step to where the readings pass from the wave before it to the wave after it."""
    terms = wave_terms(plate, fits.steps, bends=False)
    sides = []
    for is_after in (0, 1):
        terms[:, STEP] = is_after
        sides.append(wave_curves(terms, fits.phase, fits.size, fits.harmonics).values[:, None])
    before, after = sides
    seen = plate.working_response(fits.level) - plate.working_response(fits.level, fits.baseline)

    steps = fits.steps[:, None] + plate.width * np.linspace(-2.5, 2.5, 21)
    # (wells, steps, bins) How much of each bin comes after the step.
    shares = np.clip((plate.well_times[:, None] - steps[..., None]) / plate.width + 0.5, 0, 1)
    errors = (seen[:, None] - before - shares * (after - before)) * plate.present[:, None]
    return steps[np.arange(len(steps)), np.sum(errors**2, axis=2).argmin(axis=1)]


def _plain_waves(plate: Plate, fits: WellFits, frequencies: Array) -> Array:
    """Give complex waves (wells, bins) of these `frequencies`, damped as in the `fits`."""
    rates = fits.size[:, SLOPE] / DAY + 1j * tau * frequencies
    return np.exp(rates[:, None] * (plate.well_times - plate.starts[:, None])) * plate.present


def _has_room(plate: Plate, frequencies: Array) -> Array:
    """Mark the places (wells, bins - 1) between bins that have enough cycles on each side."""
    cycles = np.cumsum(plate.present, axis=1) * plate.width * frequencies[:, None]
    return np.minimum(cycles, cycles[:, -1:] - cycles)[:, :-1] >= FEWEST_CYCLES_BESIDE


def _explained(sums: Array) -> Array:
    """Give the sum of squares that a cosine and a sine explain, from their five running `sums`."""
    cos_cos, cos_sin, sin_sin, cos_y, sin_y = sums
    determinant = cos_cos * sin_sin * (1 + 1e-9) - cos_sin**2 + 1e-9
    return (cos_y**2 * sin_sin - 2 * cos_y * sin_y * cos_sin + sin_y**2 * cos_cos) / determinant


def _phase(sums: Array) -> Array:
    """Give the phase of that fit, in radians."""
    cos_cos, cos_sin, sin_sin, cos_y, sin_y = sums
    return np.arctan2(sin_y * cos_cos - cos_y * cos_sin, cos_y * sin_sin - sin_y * cos_sin)
