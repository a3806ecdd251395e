"""BioCycle_Gauss: draws from the paper's periodic and aperiodic kernels (equations 1 and 2)."""

from dataclasses import dataclass

import numpy as np

from circakit.research.signals.signals import AMPLITUDE_RANGE, OFFSET_RANGE, Signals
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array, row_blocks


@dataclass(frozen=True)
class KernelRanges:
    """The paper gives none. These put the baselines near their AUCs in its Table 1."""

    periodic_length: tuple[float, float] = (0.5, 1.5)
    periodic_noise_sd: tuple[float, float] = (0.02, 0.2)
    trend_beta: tuple[float, float] = (0.0, 5e-5)
    aperiodic_length_h: tuple[float, float] = (0.5, 2.0)
    aperiodic_noise_sd: tuple[float, float] = (0.2, 1.0)


USUAL_RANGES = KernelRanges()


def periodic_kernel(t: Array, period: Array, length: Array, beta: Array) -> Array:
    """Equation 1 without its noise term: one matrix for each entry of the parameters."""
    lags, place = np.unique(np.abs(t[:, None] - t), return_inverse=True)
    by_lag = np.exp(-(np.sin(np.pi * lags / period[:, None]) ** 2) / (2 * length[:, None] ** 2))
    return by_lag[:, place] + beta[:, None, None] * np.outer(t, t)


def aperiodic_kernel(t: Array, length: Array) -> Array:
    """Equation 2 without its noise term."""
    lags, place = np.unique(np.abs(t[:, None] - t), return_inverse=True)
    return np.exp(-(lags**2) / (2 * length[:, None] ** 2))[:, place]


def draw_prior(
    t: Array,
    count: int,
    periodic: bool,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    ranges: KernelRanges = USUAL_RANGES,
) -> tuple[Array, Array, Array]:
    """Random kernels on the distinct times `t`, their noise SDs, and their periods (or NaN)."""
    noise_sd = rng.uniform(
        *(ranges.periodic_noise_sd if periodic else ranges.aperiodic_noise_sd), count
    )
    if not periodic:
        length = rng.uniform(*ranges.aperiodic_length_h, count)
        return aperiodic_kernel(t, length), noise_sd, np.full(count, np.nan)
    period = rng.uniform(*periods, count)
    length = rng.uniform(*ranges.periodic_length, count)
    beta = rng.uniform(*ranges.trend_beta, count)
    return periodic_kernel(t, period, length, beta), noise_sd, period


def gaussian_signals(
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    ranges: KernelRanges = USUAL_RANGES,
) -> Signals:
    """Half periodic and half not. The kernels' noise term is drawn anew for each replicate."""
    parts = [
        _sample(times, rows.stop - rows.start, periodic, rng, periods, ranges)
        for periodic, share in ((True, count // 2), (False, count - count // 2))
        for rows in row_blocks(share, len(np.unique(times)) ** 2)
    ]
    return Signals.shuffled(parts, rng)


def _sample(
    times: Array,
    count: int,
    periodic: bool,
    rng: np.random.Generator,
    periods: PeriodRange,
    ranges: KernelRanges,
) -> Signals:
    distinct, column = np.unique(times, return_inverse=True)
    kernels, noise_sd, period = draw_prior(
        distinct - distinct[0], count, periodic, rng, periods, ranges
    )
    # Smooth kernels are singular to machine precision.
    factors = np.linalg.cholesky(kernels + 1e-9 * np.eye(len(distinct)))
    smooth = (factors @ rng.standard_normal((count, len(distinct), 1)))[:, column, 0]
    noisy = smooth + noise_sd[:, None] * rng.standard_normal(smooth.shape)
    scale, offset = (
        rng.uniform(*AMPLITUDE_RANGE, (count, 1)),
        rng.uniform(*OFFSET_RANGE, (count, 1)),
    )
    kind = np.full(count, "gp_periodic" if periodic else "gp_aperiodic")
    unknown = np.full(count, np.nan)
    return Signals(times, offset + scale * noisy, kind, period, unknown, unknown, unknown)
