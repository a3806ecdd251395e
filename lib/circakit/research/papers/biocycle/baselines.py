"""The baselines as the BIO_CYCLE paper ran them, which handicaps them.

These are for the paper's tables alone. docs/methods.md gives the evidence for each convention.
"""

from dataclasses import replace

import numpy as np

from circakit.research.papers.biocycle.loess import loess_peak
from circakit.rhythms.baselines.arser import arser
from circakit.rhythms.baselines.jtk import jtk
from circakit.rhythms.baselines.lomb_scargle import lomb_scargle
from circakit.rhythms.baselines.meta2d import combine_fits
from circakit.rhythms.fits import Fits, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_means
from circakit.stats.replicates import evenly_spaced, interpolate_gaps, replicate_means

PAPER_BASELINES = ("arser", "ls", "jtk", "meta2d")
# MetaCycle fits no loess curve to fewer values.
FEWEST_FOR_LOESS = 6


def paper_baselines(values: Array, times: Array, periods: PeriodRange) -> dict[str, Fits]:
    """Run the four baselines on `values` (rows, samples). All but JTK_CYCLE get replicate means.

    A lag is as each program reports it: JTK_CYCLE's is 0 where it finds no wave, and
    Lomb-Scargle's may lie in any cycle.
    """
    means, distinct = replicate_means(values, times)
    means = interpolate_gaps(means, distinct)
    by_arser = arser(means, distinct, periods, interpolate=False)
    by_ls = _lomb_scargle_with_loess(means, distinct, periods)
    by_jtk = _jtk_on_even_steps(values, times, periods)

    if len(distinct) < FEWEST_FOR_LOESS:
        by_meta2d = by_ls
    elif evenly_spaced(distinct):
        parts = [by_arser, by_ls, _jtk_on_even_steps(means, distinct, periods)]
        by_meta2d = combine_fits(parts, means, distinct)
    else:
        by_meta2d = combine_fits([by_ls], means, distinct)
    failures_as_zero = replace(
        by_jtk, period=np.nan_to_num(by_jtk.period), peak=np.nan_to_num(by_jtk.peak)
    )
    return dict(zip(PAPER_BASELINES, [by_arser, by_ls, failures_as_zero, by_meta2d], strict=True))


def _lomb_scargle_with_loess(means: Array, times: Array, periods: PeriodRange) -> Fits:
    """Take the lag and the amplitude from the peak of a loess curve, as MetaCycle does."""
    peak, amplitude = np.full((2, len(means)), np.nan)
    if len(times) >= FEWEST_FOR_LOESS:
        peak, amplitude = loess_peak(means - row_means(means), times)
    return replace(lomb_scargle(means, times, periods), peak=peak, amplitude=amplitude)


def _jtk_on_even_steps(values: Array, times: Array, periods: PeriodRange) -> Fits:
    """Run JTK_CYCLE as if every interval were the first, and rank by its p-value capped at 1."""
    distinct, time_index = np.unique(times, return_inverse=True)
    step = distinct[1] - distinct[0]
    whole_steps = PeriodRange(periods.shortest // step * step, periods.longest // step * step)
    fits = jtk(values, times[0] + step * time_index, whole_steps)
    return replace(fits, score=neg_log10(fits.p_value))
