"""BioCycle_Gauss: series from Gaussian processes (Agostinelli et al. 2016, section 2.1.1)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from circakit.rhythms.biocycle.signals import AMPLITUDE_RANGE, OFFSET_RANGE, Signals
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array, row_blocks


@dataclass(frozen=True)
class KernelRanges:
    """The uniform priors of the kernels' parameters, which the paper does not give.

    The defaults put the baselines near their AUCs in its Table 1.
    """

    periodic_length: tuple[float, float] = (0.5, 1.5)
    periodic_noise_sd: tuple[float, float] = (0.02, 0.2)
    trend_beta: tuple[float, float] = (0.0, 5e-5)
    aperiodic_length_h: tuple[float, float] = (0.5, 2.0)
    aperiodic_noise_sd: tuple[float, float] = (0.2, 1.0)


DEFAULT_RANGES = KernelRanges()


class PriorDraws(NamedTuple):
    """Gaussian processes whose parameters were drawn from the prior."""

    kernels: Array  # (draws, times, times) Covariances, without the noise term.
    noise_sd: Array  # (draws,)
    period: Array  # (draws,) NaN for the aperiodic kernel.


def periodic_kernel(hours: Array, period: Array, length: Array, beta: Array) -> Array:
    """Evaluate the paper's equation 1, without its noise term.

    Each parameter is (draws,), and the result is (draws, times, times).
    """
    lags, lag_index = np.unique(np.abs(hours[:, None] - hours), return_inverse=True)
    by_lag = np.exp(-(np.sin(np.pi * lags / period[:, None]) ** 2) / (2 * length[:, None] ** 2))
    return by_lag[:, lag_index] + beta[:, None, None] * np.outer(hours, hours)


def aperiodic_kernel(hours: Array, length: Array) -> Array:
    """Evaluate the paper's equation 2, without its noise term, as (draws, times, times)."""
    lags, lag_index = np.unique(np.abs(hours[:, None] - hours), return_inverse=True)
    return np.exp(-(lags**2) / (2 * length[:, None] ** 2))[:, lag_index]


def draw_prior(
    hours: Array,
    count: int,
    periodic: bool,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    ranges: KernelRanges = DEFAULT_RANGES,
) -> PriorDraws:
    """Draw `count` periodic or aperiodic processes, on distinct `hours` that start at 0."""
    if not periodic:
        noise_sd = rng.uniform(*ranges.aperiodic_noise_sd, count)
        length = rng.uniform(*ranges.aperiodic_length_h, count)
        return PriorDraws(aperiodic_kernel(hours, length), noise_sd, np.full(count, np.nan))
    noise_sd = rng.uniform(*ranges.periodic_noise_sd, count)
    period = rng.uniform(*periods, count)
    length = rng.uniform(*ranges.periodic_length, count)
    beta = rng.uniform(*ranges.trend_beta, count)
    return PriorDraws(periodic_kernel(hours, period, length, beta), noise_sd, period)


def gaussian_signals(
    times: Array,
    count: int,
    rng: np.random.Generator,
    periods: PeriodRange = CIRCADIAN,
    ranges: KernelRanges = DEFAULT_RANGES,
) -> Signals:
    """Simulate `count` series, half from the periodic kernel and half from the aperiodic one."""
    kernel_size = len(np.unique(times)) ** 2
    parts = []
    for periodic, n_rows in ((True, count // 2), (False, count - count // 2)):
        # Every row has a kernel matrix, so all of them at once would not fit in memory.
        for block in row_blocks(n_rows, kernel_size):
            size = block.stop - block.start
            parts.append(_signals_of_kernel(times, size, periodic, rng, periods, ranges))
    return Signals.shuffled(parts, rng)


def _signals_of_kernel(
    times: Array,
    count: int,
    periodic: bool,
    rng: np.random.Generator,
    periods: PeriodRange,
    ranges: KernelRanges,
) -> Signals:
    """Draw one series from each of `count` processes, with fresh noise for every replicate."""
    distinct, time_index = np.unique(times, return_inverse=True)
    prior = draw_prior(distinct - distinct[0], count, periodic, rng, periods, ranges)
    # Smooth kernels are singular to machine precision.
    factors = np.linalg.cholesky(prior.kernels + 1e-9 * np.eye(len(distinct)))
    smooth = (factors @ rng.standard_normal((count, len(distinct), 1)))[:, time_index, 0]
    noisy = smooth + prior.noise_sd[:, None] * rng.standard_normal(smooth.shape)
    scale = rng.uniform(*AMPLITUDE_RANGE, (count, 1))
    offset = rng.uniform(*OFFSET_RANGE, (count, 1))
    unknown = np.full(count, np.nan)
    return Signals(
        times=times,
        values=offset + scale * noisy,
        kind=np.full(count, "gp_periodic" if periodic else "gp_aperiodic"),
        period=prior.period,
        peak=unknown,
        amplitude=unknown,
        snr=unknown,
    )
