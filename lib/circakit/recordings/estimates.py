"""Each rhythm's period, first peak, amplitude, damping and step of phase, with 90% intervals."""

from collections.abc import Mapping
from math import tau
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from circakit.recordings.fit import PlateModel, WellFits
from circakit.recordings.wave import BEND, DAY, INTERCEPT, N_FIXED, SLOPE, STEP
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference

COVERAGE = 0.9  # The share of the time that an interval should cover the truth.


class Estimates(NamedTuple):
    """Each is (wells, 3), in hours where it has a unit: an estimate, and its interval's ends."""

    period: Array  # After any treatment, as are the amplitude and the damping.
    period_before: Array
    first_peak: Array
    phase_shift: Array  # Positive is later.
    amplitude: Array
    damping: Array  # Per hour.


def estimate_rhythms(
    model: PlateModel, fits: WellFits, origin_h: float, time_scale: float
) -> Estimates:
    """Read the rhythms off the `fits`, with intervals by the delta method.

    The plate's time t is the hour `origin_h + time_scale * t`. All the intervals use the t quantile
    at the degrees of freedom of the period.
    """
    plate, treated = model.plate, model.bends
    quantile = stdtrit(model.degrees_of_freedom(fits), (1 + COVERAGE) / 2)
    day_h = DAY * time_scale
    start_h = origin_h + time_scale * plate.starts

    def with_interval(value: Array, gradient: Mapping[int, Array | float]) -> Array:
        """Add an interval, given the derivatives by the fixed coefficients."""
        weights = np.zeros((len(value), 2 * N_FIXED))
        for term, derivative in gradient.items():
            weights[:, term] = derivative
        margin = quantile * np.sqrt(np.vecdot(weights, np.matvec(fits.covariance, weights)))
        return value[:, None] + np.outer(margin, [0, -1, 1])

    # In radians an hour.
    speed_before = fits.phase[:, SLOPE] / day_h
    speed = speed_before + fits.phase[:, BEND] / day_h
    period_before, period = tau / speed_before, tau / speed
    by_speed = -period / speed / day_h

    peak = (start_h - fits.phase[:, INTERCEPT] / speed_before) % period_before
    peak_gradient = {INTERCEPT: -1 / speed_before, SLOPE: (start_h - peak) / speed_before / day_h}
    shift = circular_difference(-fits.phase[:, STEP], 0, tau) / speed

    # The amplitude is that at the start, or just after a treatment.
    days = (fits.steps - plate.starts) / DAY if treated else 0
    amplitude_weights = {INTERCEPT: 1, SLOPE: days, STEP: treated}
    log_amplitude = fits.size[:, INTERCEPT] + days * fits.size[:, SLOPE]
    log_amplitude += treated * fits.size[:, STEP]
    log_amplitudes = with_interval(
        log_amplitude, {N_FIXED + term: weight for term, weight in amplitude_weights.items()}
    )
    # A mean over a bin's frames flattens the wave.
    frames = plate.mean(plate.n_frames)
    cycles = plate.width * time_scale / period[:, None]
    flattening = np.sinc(cycles) / np.sinc(cycles / frames)
    unit = np.where(np.isnan(fits.level[:, :1]), plate.sd, 1)

    damping = -(fits.size[:, SLOPE] + fits.size[:, BEND]) / day_h
    return Estimates(
        period=with_interval(period, {SLOPE: by_speed, BEND: treated * by_speed}),
        period_before=with_interval(period_before, {SLOPE: -period_before / speed_before / day_h}),
        first_peak=with_interval(peak, peak_gradient),
        phase_shift=with_interval(shift, {STEP: -1 / speed}),
        amplitude=np.exp(np.minimum(log_amplitudes, 700)) * unit / flattening,
        damping=with_interval(
            damping, {N_FIXED + SLOPE: 1 / day_h, N_FIXED + BEND: treated / day_h}
        ),
    )
