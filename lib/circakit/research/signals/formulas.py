"""BioCycle_Form: series made from formulas (Agostinelli et al. 2016, section 2.1.1, Figure 2)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circakit.research.signals.signals import AMPLITUDE_RANGE, OFFSET_RANGE, Signals
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array

SNR_CHOICES = (1, 2, 3, 4, 5)  # Amplitude over the noise's SD.
LONGEST_TREND_H = 48
OUTLIER_SIZE_SDS = 20
AR1_COEFFICIENT = 0.5


@dataclass(frozen=True)
class FormulaSettings:
    """The choices that the paper does not state.

    The defaults put the baselines near their AUCs in its Table 1.
    """

    steepest_per_h: float = 0.05  # The largest slope of a trend.
    outlier_sds: float = OUTLIER_SIZE_SDS
    snr_exponent: float = 1  # 0.5 reads the signal-to-noise ratio as a ratio of squares.


DEFAULT_SETTINGS = FormulaSettings()


@dataclass(frozen=True)
class FormulaInputs:
    """The variables that a formula may use, for a batch of rows at the distinct times."""

    angle: Array  # (rows, times) 2 pi (time - peak) / period.
    hours: Array  # (times,) Since the first sample.
    slope: Array  # (rows, 1)
    snr: Array  # (rows, 1)
    innovations: Array  # (rows, times) Standard normal, and shared by replicates.


def ar1(innovations: Array) -> Array:
    """Turn independent `innovations` (rows, times) into stationary AR(1) series."""
    series = innovations.copy()
    series[:, 0] /= np.sqrt(1 - AR1_COEFFICIENT**2)
    for column in range(1, series.shape[1]):
        series[:, column] += AR1_COEFFICIENT * series[:, column - 1]
    return series


Formula = Callable[[FormulaInputs], Array]

# Before any trend or damping, each wave swings from -1 to 1, and peaks where the angle is 0.
PERIODIC: dict[str, Formula] = {
    "cosine": lambda x: np.cos(x.angle),
    "cosine_outlier": lambda x: np.cos(x.angle),  # The outlier is added with the noise.
    "cosine_damped": lambda x: np.exp(-0.01 * x.hours) * (5 / x.snr + np.cos(x.angle)),
    "cosine2": lambda x: (np.cos(x.angle) + np.cos(3 * x.angle) / 2) / 1.5,
    "cosine_peaked": lambda x: 2 * np.cos(x.angle / 2) ** 10 - 1,
    "square": lambda x: np.sign(np.cos(x.angle)),
    "triangle": lambda x: 1 - 2 * np.arccos(np.cos(x.angle)) / np.pi,
    "cosine_plus_line": lambda x: np.cos(x.angle) + x.slope * x.hours,
    "cosine_plus_exponential": lambda x: np.cos(x.angle) + np.exp(x.slope * x.hours),
    "cosine_times_exponential": lambda x: np.cos(x.angle) * np.exp(x.slope * x.hours),
}
APERIODIC: dict[str, Formula] = {
    "flat": lambda x: np.zeros_like(x.angle),
    "linear": lambda x: x.slope * x.hours,
    "white_noise": lambda x: x.innovations,
    "ar1": lambda x: ar1(x.innovations),
}


def formula_signals(
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    settings: FormulaSettings = DEFAULT_SETTINGS,
) -> Signals:
    """Simulate `count` series, half of them periodic, with equal shares of each half's kinds."""
    null_kinds = [kind for kind in APERIODIC if kind != "linear" or periods.can_tell_drift(times)]
    n_periodic = count // 2
    counts = _share_out(n_periodic, list(PERIODIC)) | _share_out(count - n_periodic, null_kinds)
    parts = [signals_of_kind(kind, times, n, rng, periods, settings) for kind, n in counts.items()]
    return Signals.shuffled(parts, rng)


def _share_out(count: int, kinds: list[str]) -> dict[str, int]:
    """Divide `count` among the kinds as evenly as whole numbers allow."""
    return {kind: (count + index) // len(kinds) for index, kind in enumerate(kinds)}


def signals_of_kind(
    kind: str,
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    settings: FormulaSettings = DEFAULT_SETTINGS,
) -> Signals:
    """Simulate `count` series from one formula, each with random parameters and normal noise.

    Replicates, which are repeated entries of `times`, share the signal but not the noise.
    """
    distinct, time_index = np.unique(times, return_inverse=True)
    period = rng.uniform(*periods, (count, 1))
    peak = rng.uniform(0, period)
    amplitude = rng.uniform(*AMPLITUDE_RANGE, (count, 1))
    snr = rng.choice(SNR_CHOICES, (count, 1))
    # Longer designs get gentler slopes, or an exponential would hide every cycle but the last.
    steepest = settings.steepest_per_h * min(1, LONGEST_TREND_H / np.ptp(distinct))
    inputs = FormulaInputs(
        angle=2 * np.pi * (distinct - peak) / period,
        hours=distinct - distinct[0],
        slope=rng.uniform(-steepest, steepest, (count, 1)),
        snr=snr,
        innovations=rng.standard_normal((count, len(distinct))),
    )
    shape = (PERIODIC | APERIODIC)[kind](inputs)[:, time_index]

    noise = rng.standard_normal((count, len(times)))
    if kind == "cosine_outlier":
        add_outliers(noise, np.arange(count), rng, settings.outlier_sds)
    offset = rng.uniform(*OFFSET_RANGE, (count, 1))
    values = offset + amplitude * (shape + noise / snr**settings.snr_exponent)

    if kind in APERIODIC:
        period = peak = amplitude = np.full((count, 1), np.nan)
    kinds = np.full(count, kind)
    return Signals(times, values, kinds, period[:, 0], peak[:, 0], amplitude[:, 0], snr[:, 0])


def add_outliers(
    noise: Array, rows: Array, rng: np.random.Generator, sds: float = OUTLIER_SIZE_SDS
) -> None:
    """Move one random sample in each of these rows of `noise` up or down by `sds`, in place."""
    columns = rng.integers(noise.shape[1], size=len(rows))
    noise[rows, columns] += sds * rng.choice([-1, 1], len(rows))
