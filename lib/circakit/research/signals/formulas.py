"""BioCycle_Form. Each shape has a half swing of 1, and a periodic one peaks where x = 0."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circakit.research.signals.signals import AMPLITUDE_RANGE, OFFSET_RANGE, Signals
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array

SNR_CHOICES = (1, 2, 3, 4, 5)  # Amplitude over the noise's SD.
LONGEST_TREND_H = 48
OUTLIER_SDS = 20
AR1_COEFFICIENT = 0.5


@dataclass(frozen=True)
class FormulaSettings:
    """What the paper does not state. These put the baselines near their AUCs in its Table 1."""

    steepest_per_h: float = 0.05
    outlier_sds: float = OUTLIER_SDS
    snr_exponent: float = 1  # A half if the ratio is of squares.


USUAL_FORMULAS = FormulaSettings()


@dataclass(frozen=True)
class Draw:
    """The random ingredients of a batch of series, as columns or as series by time."""

    x: Array  # 2 pi (t - peak) / period
    t: Array
    slope: Array
    snr: Array
    innovations: Array


def ar1(innovations: Array) -> Array:
    """A stationary AR(1) process, from one time point to the next."""
    series = innovations.copy()
    series[:, 0] /= np.sqrt(1 - AR1_COEFFICIENT**2)
    for column in range(1, series.shape[1]):
        series[:, column] += AR1_COEFFICIENT * series[:, column - 1]
    return series


Shape = Callable[[Draw], Array]

PERIODIC: dict[str, Shape] = {
    "cosine": lambda d: np.cos(d.x),
    "cosine_outlier": lambda d: np.cos(d.x),
    "cosine_damped": lambda d: np.exp(-0.01 * d.t) * (5 / d.snr + np.cos(d.x)),
    "cosine2": lambda d: (np.cos(d.x) + np.cos(3 * d.x) / 2) / 1.5,
    "cosine_peaked": lambda d: 2 * np.cos(d.x / 2) ** 10 - 1,
    "square": lambda d: np.sign(np.cos(d.x)),
    "triangle": lambda d: 1 - 2 * np.arccos(np.cos(d.x)) / np.pi,
    "cosine_plus_line": lambda d: np.cos(d.x) + d.slope * d.t,
    "cosine_plus_exponential": lambda d: np.cos(d.x) + np.exp(d.slope * d.t),
    "cosine_times_exponential": lambda d: np.cos(d.x) * np.exp(d.slope * d.t),
}
APERIODIC: dict[str, Shape] = {
    "flat": lambda d: np.zeros_like(d.x),
    "linear": lambda d: d.slope * d.t,
    "white_noise": lambda d: d.innovations,
    "ar1": lambda d: ar1(d.innovations),
}


def formula_signals(
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    settings: FormulaSettings = USUAL_FORMULAS,
) -> Signals:
    """Half periodic and half not, with each kind equally common within its half."""
    nulls = [kind for kind in APERIODIC if kind != "linear" or periods.can_tell_drift(times)]
    counts = _shares(count // 2, list(PERIODIC)) | _shares(count - count // 2, nulls)
    parts = [of_kind(kind, times, n, rng, periods, settings) for kind, n in counts.items()]
    return Signals.shuffled(parts, rng)


def _shares(count: int, kinds: list[str]) -> dict[str, int]:
    return {kind: (count + index) // len(kinds) for index, kind in enumerate(kinds)}


def of_kind(
    kind: str,
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    settings: FormulaSettings = USUAL_FORMULAS,
) -> Signals:
    """Replicates, which are repeated entries of `times`, share the signal but not the noise."""
    distinct, column = np.unique(times, return_inverse=True)
    period = rng.uniform(*periods, (count, 1))
    peak = rng.uniform(0, period)
    amplitude = rng.uniform(*AMPLITUDE_RANGE, (count, 1))
    snr = rng.choice(SNR_CHOICES, (count, 1))
    # Longer designs get gentler slopes, or an exponential would hide every cycle but the last.
    steepest = settings.steepest_per_h * min(1, LONGEST_TREND_H / np.ptp(distinct))
    draw = Draw(
        x=2 * np.pi * (distinct - peak) / period,
        t=distinct - distinct[0],
        slope=rng.uniform(-steepest, steepest, (count, 1)),
        snr=snr,
        innovations=rng.standard_normal((count, len(distinct))),
    )
    noise = rng.standard_normal((count, len(times)))
    if kind == "cosine_outlier":
        add_outliers(noise, np.arange(count), rng, settings.outlier_sds)
    shape = (PERIODIC | APERIODIC)[kind](draw)[:, column]
    values = rng.uniform(*OFFSET_RANGE, (count, 1)) + amplitude * (
        shape + noise / snr**settings.snr_exponent
    )
    truth = np.hstack([period, peak, amplitude]).T
    if kind in APERIODIC:
        truth[:] = np.nan
    return Signals(times, values, np.full(count, kind), truth[0], truth[1], truth[2], snr[:, 0])


def add_outliers(
    noise: Array, rows: Array, rng: np.random.Generator, sds: float = OUTLIER_SDS
) -> None:
    columns = rng.integers(noise.shape[1], size=len(rows))
    noise[rows, columns] += sds * rng.choice([-1, 1], len(rows))
