"""BioCycle_Form: series made from formulas (Agostinelli et al. 2016, section 2.1.1, Figure 2).

The paper names the formulas without giving them. docs/methods.md says which of the choices here
are from the authors' later program, and which were fitted to the paper's tables.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from circakit.rhythms.biocycle.signals import AMPLITUDE_RANGE, OFFSET_RANGE, Signals
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array

SNR_CHOICES = (1, 2, 3, 4, 5)
LONGEST_TREND_H = 48


@dataclass(frozen=True)
class FormulaInputs:
    """The variables that a formula may use, for a batch of rows at the distinct times."""

    angle: Array  # (rows, times) 2 pi (time - peak) / period.
    hours: Array  # (times,) Since the first sample.
    slope: Array  # (rows, 1) Per hour.
    snr: Array  # (rows, 1) The signal-to-noise ratio.
    innovations: Array  # (rows, times) Standard normal, and shared by replicates.


Formula = Callable[[FormulaInputs], Array]


@dataclass(frozen=True)
class FormulaSet:
    """The kinds of series in a data set, with the sizes of its trends, noise and outliers.

    Formulas are in units of the amplitude. The kind `cosine_outlier` gets one outlier.
    """

    periodic: Mapping[str, Formula]
    aperiodic: Mapping[str, Formula]
    steepest_per_h: float  # The largest `slope`.
    noise_sd: float  # A replicate's, in amplitudes, where the signal-to-noise ratio is 1.
    # Draws an outlier for each row, in SDs of its noise, given those SDs.
    outlier_sds: Callable[[Array, np.random.Generator], Array]
    # The SD of more noise, which some kinds have in each replicate whatever their SNR.
    extra_noise_sd: Mapping[str, float]


def _odd_harmonics(angle: Array, third: float, fifth: float) -> Array:
    return np.cos(angle) + third * np.cos(3 * angle) + fifth * np.cos(5 * angle)


def _combined_cosines(angle: Array) -> Array:
    """Add half a third harmonic, and shift and scale the sum to peak at 1 where the angle is 0."""
    shifted = angle + 0.43
    return (np.cos(shifted) + np.sin(3 * shifted) / 2) / 1.39


def _estimated_ar1(innovations: Array) -> Array:
    """Make AR(1) series whose coefficient is the lag-one autocorrelation of white noise.

    The authors draw it so, and it is near 0. Each row takes it from another row's `innovations`.
    """
    others = np.roll(innovations, 1, axis=0)
    coefficient = (others[:, 1:] * others[:, :-1]).sum(axis=1) / (others**2).sum(axis=1)
    series = innovations.copy()
    for column in range(1, series.shape[1]):
        series[:, column] += coefficient * series[:, column - 1]
    return series


BIOCYCLE_FORM = FormulaSet(
    periodic={
        "cosine": lambda x: np.cos(x.angle),
        "cosine_outlier": lambda x: np.cos(x.angle),
        "cosine_damped": lambda x: np.exp(-0.01 * x.hours) * (5 / x.snr + np.cos(x.angle)),
        "cosine2": lambda x: _combined_cosines(x.angle),
        "cosine_peaked": lambda x: 2 * np.cos(x.angle / 2) ** 10 - 1,
        # These two are the first three terms of the waves' Fourier series.
        "square": lambda x: 4 / np.pi * _odd_harmonics(x.angle, -1 / 3, 1 / 5),
        "triangle": lambda x: 8 / np.pi**2 * _odd_harmonics(x.angle, 1 / 9, 1 / 25),
        "cosine_plus_line": lambda x: np.cos(x.angle) + x.slope * x.hours,
        "cosine_plus_exponential": lambda x: (
            np.cos(x.angle) + np.sign(x.slope) * np.exp(0.35 * np.abs(x.slope) * x.hours)
        ),
        "cosine_times_exponential": lambda x: np.cos(x.angle) * np.exp(0.1 * x.slope * x.hours),
    },
    aperiodic={
        "flat": lambda x: np.zeros_like(x.angle),
        "linear": lambda x: x.slope * x.hours,
        "white_noise": lambda x: np.zeros_like(x.angle),
        "ar1": lambda x: _estimated_ar1(x.innovations),
    },
    steepest_per_h=0.1,
    noise_sd=np.sqrt(2),
    outlier_sds=lambda noise_sd, rng: rng.uniform(-7, 7, len(noise_sd)) / noise_sd,
    extra_noise_sd={"white_noise": 1},
)


def formula_signals(
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    formulas: FormulaSet = BIOCYCLE_FORM,
) -> Signals:
    """Simulate `count` series, half of them periodic, with equal shares of each half's kinds."""
    null_kinds = [
        kind for kind in formulas.aperiodic if kind != "linear" or periods.can_tell_drift(times)
    ]
    n_periodic = count // 2
    counts = _share_out(n_periodic, list(formulas.periodic))
    counts |= _share_out(count - n_periodic, null_kinds)
    parts = [signals_of_kind(kind, times, n, rng, periods, formulas) for kind, n in counts.items()]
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
    formulas: FormulaSet = BIOCYCLE_FORM,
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
    steepest = formulas.steepest_per_h * min(1, LONGEST_TREND_H / np.ptp(distinct))
    inputs = FormulaInputs(
        angle=2 * np.pi * (distinct - peak) / period,
        hours=distinct - distinct[0],
        slope=rng.uniform(-steepest, steepest, (count, 1)),
        snr=snr,
        innovations=rng.standard_normal((count, len(distinct))),
    )
    shape = {**formulas.periodic, **formulas.aperiodic}[kind](inputs)[:, time_index]
    if kind in formulas.extra_noise_sd:
        shape = shape + rng.normal(0, formulas.extra_noise_sd[kind], shape.shape)

    noise = rng.standard_normal((count, len(times)))
    if kind == "cosine_outlier":
        columns = rng.integers(len(times), size=count)
        noise[np.arange(count), columns] += formulas.outlier_sds(formulas.noise_sd / snr[:, 0], rng)
    offset = rng.uniform(*OFFSET_RANGE, (count, 1))
    values = offset + amplitude * (shape + noise * formulas.noise_sd / snr)

    if kind in formulas.aperiodic:
        period = peak = amplitude = np.full((count, 1), np.nan)
    kinds = np.full(count, kind)
    return Signals(times, values, kinds, period[:, 0], peak[:, 0], amplitude[:, 0], snr[:, 0])
