"""JTK_CYCLE (Hughes et al. 2010), as MetaCycle computes it."""

from dataclasses import dataclass

import numpy as np

from circakit.errors import InputError
from circakit.rhythms.baselines.jonckheere import two_sided_p
from circakit.rhythms.fits import Fits, in_blocks, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.replicates import replicate_counts

# JTK_CYCLE's own value. It breaks the cosine's ties, so the true one gives other p-values.
ROUNDED_PI = 3.1416
MOST_COMPARISONS = 120_000_000  # A week, every 30 min.


@dataclass(frozen=True)
class References:
    """Cosines of every period and half-step shift, on the grid that holds all the times."""

    step_h: float
    slots: Array  # Each sample's place on the grid.
    period: Array  # In steps.
    shift: Array  # In half steps.
    values: Array  # References by samples.

    def whole_cycles(self, period: int) -> Array:
        return self.slots < (self.slots[-1] + 1) // period * period


def jtk(values: Array, times: Array, periods: PeriodRange) -> Fits:
    """Uneven times are placed on their common grid, with the other slots left empty."""
    references = _references(times, periods)
    first, second = np.nonzero(times[:, None] < times)
    blocks = row_blocks(len(references.values), len(first))
    expected = np.vstack([_signs(references.values[rows], first, second) for rows in blocks]).T

    def fit(block: Array) -> Fits:
        s = _signs(block, first, second) @ expected
        strongest = np.abs(s).max(axis=1)
        bonferroni = _p_values(strongest, replicate_counts(block, times)) * s.shape[1]
        tied = (np.abs(s) == strongest[:, None]) | (bonferroni >= 1)[:, None]
        direction = np.where(s < 0, -1, 1)
        amplitudes = _amplitudes(block, references, tied) * direction
        best = amplitudes.argmax(axis=1)
        rows = np.arange(len(block))
        amplitude, period = amplitudes[rows, best], references.period[best]
        lag = ((1 - direction[rows, best]) * period / 4 - references.shift[best] / 2) % period
        hours = np.where(amplitude > 0, references.step_h, np.nan)
        return Fits(
            score=neg_log10(bonferroni),
            p_value=np.minimum(bonferroni, 1),
            period=period * hours,
            peak=times[0] + lag * hours,
            amplitude=np.maximum(amplitude, 0),
        )

    return in_blocks(fit, values, len(first) + len(references.period))


def _references(times: Array, periods: PeriodRange) -> References:
    minutes = np.round((times - times[0]) * 60).astype(int)
    step = max(1, int(np.gcd.reduce(minutes)))
    slots, step_h = minutes // step, step / 60
    shortest = max(2, round(periods.shortest / step_h))
    longest = min(round(periods.longest / step_h), slots[-1] + 1)
    if longest < shortest:
        raise InputError(
            f"JTK_CYCLE needs samples across a whole period of {periods.shortest:g} h or more, "
            "at two steps or more to the period. Use the method 'cosinor'."
        )
    if (longest - shortest + 1) * longest * len(times) ** 2 > MOST_COMPARISONS:
        raise InputError(
            f"{len(times)} samples on a grid of {step} min are too many for JTK_CYCLE. "
            "Round the times, narrow the period range, or use the method 'ls'."
        )
    lengths = np.arange(shortest, longest + 1)
    period = np.repeat(lengths, lengths)
    shift = np.concatenate([np.arange(length) for length in lengths])
    turn = 2 * ROUNDED_PI / period[:, None]
    return References(
        step_h, slots, period, shift, np.cos(turn * slots + shift[:, None] * turn / 2)
    )


def _signs(values: Array, first: Array, second: Array) -> Array:
    """+1 where a pair of samples rises, -1 where it falls, 0 for a tie or a missing value."""
    a, b = values[:, first], values[:, second]
    return (b > a).astype(np.float32) - (b < a)


def _p_values(s: Array, counts: Array) -> Array:
    patterns, which = np.unique(np.sort(counts, axis=1), axis=0, return_inverse=True)
    p = np.empty(len(s))
    for index, sizes in enumerate(patterns):
        rows = which == index
        p[rows] = two_sided_p(s[rows].astype(float), tuple(sizes[sizes > 0].tolist()))
    return p


def _amplitudes(values: Array, references: References, wanted: Array) -> Array:
    """The signed amplitude along each wanted reference, and 0 along the others."""
    amplitudes = np.zeros(wanted.shape)
    for period in np.unique(references.period):
        own, columns = references.period == period, references.whole_cycles(period)
        # Neighbouring shifts often put the same samples above and below the mean.
        signs, which = np.unique(
            np.sign(references.values[own][:, columns]), axis=0, return_inverse=True
        )
        needed = wanted[:, own] @ np.eye(len(signs), dtype=np.float32)[which] > 0
        used = np.flatnonzero(needed.any(axis=1))
        cycles = values[used][:, columns]
        centred = (cycles - _hodges_lehmann(cycles)[:, None]) * np.sqrt(2)
        rows, patterns = np.nonzero(needed[used])
        by_pattern = np.zeros(needed.shape)
        by_pattern[used[rows], patterns] = _hodges_lehmann(centred[rows] * signs[patterns])
        amplitudes[:, own] = by_pattern[:, which] * wanted[:, own]
    return np.nan_to_num(amplitudes)


def _hodges_lehmann(values: Array) -> Array:
    """Each row's median of pair averages, self-pairs included; NaN for an empty row."""
    first, second = np.triu_indices(values.shape[1])
    unit = np.eye(values.shape[1])
    adder = unit[:, first] + unit[:, second] if len(unit) <= 64 else unit[:0]
    estimates = np.empty(len(values))
    for rows in row_blocks(len(values), len(first), cells=100_000):
        block = values[rows]
        # A product is the quickest way to add pairs, but would spread a NaN to all of them.
        quick = len(adder) and not np.isnan(block).any()
        sums = block @ adder if quick else block[:, first] + block[:, second]
        sums.sort(axis=1)
        count = (~np.isnan(block)).sum(axis=1)
        pairs, each = count * (count + 1) // 2, np.arange(len(block))
        estimates[rows] = (sums[each, (pairs - 1) // 2] + sums[each, pairs // 2]) / 4
    return estimates
