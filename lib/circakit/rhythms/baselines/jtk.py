"""JTK_CYCLE (Hughes et al. 2010), as MetaCycle computes it."""

from dataclasses import dataclass

import numpy as np

from circakit.errors import InputError
from circakit.rhythms.baselines.jonckheere import jonckheere_p_values
from circakit.rhythms.fits import Fits, fit_in_blocks, neg_log10
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.replicates import replicate_counts

# JTK_CYCLE's own value. It breaks the cosine's ties, so the true one gives other p-values.
ROUNDED_PI = 3.1416
# Enough for a week of samples, every 30 min.
MOST_JTK_COMPARISONS = 120_000_000


@dataclass(frozen=True)
class ReferenceCosines:
    """Cosines of every period and half-step shift, on the even grid that holds all the times."""

    step_h: float
    slots: Array  # (samples,) Each sample's index on the grid.
    period: Array  # (references,) In steps.
    shift: Array  # (references,) In half steps.
    values: Array  # (references, samples)

    def in_whole_cycles(self, period: int) -> Array:
        """Mark the samples that are left when an incomplete last cycle is dropped."""
        return self.slots < (self.slots[-1] + 1) // period * period


def jtk(values: Array, times: Array, periods: PeriodRange) -> Fits:
    """Test each row of `values` (rows, samples) by its rank correlation with reference cosines.

    The p-value is that of the largest Kendall's S, times the number of references (Bonferroni).
    Uneven times are placed on their common grid, with the other slots left empty.
    """
    references = _reference_cosines(times, periods)
    n_references = len(references.period)
    earlier, later = np.nonzero(times[:, None] < times)  # Every pair of samples at different times.
    reference_signs = np.vstack(
        [
            _pair_signs(references.values[block], earlier, later)
            for block in row_blocks(n_references, len(earlier))
        ]
    )

    def fit_block(block: Array) -> Fits:
        kendall_s = _pair_signs(block, earlier, later) @ reference_signs.T  # (rows, references)
        largest_s = np.abs(kendall_s).max(axis=1)
        bonferroni_p = _p_values(largest_s, replicate_counts(block, times)) * n_references

        # Of the references that tie for the best p-value, take the one of largest amplitude.
        tied = (np.abs(kendall_s) == largest_s[:, None]) | (bonferroni_p >= 1)[:, None]
        direction = np.where(kendall_s < 0, -1, 1)
        amplitudes = _amplitudes(block, references, tied) * direction
        best = amplitudes.argmax(axis=1)
        rows = np.arange(len(block))
        amplitude = amplitudes[rows, best]
        period = references.period[best]
        # A row that runs against its reference peaks half a period later.
        lag = ((1 - direction[rows, best]) * period / 4 - references.shift[best] / 2) % period
        step_h = np.where(amplitude > 0, references.step_h, np.nan)  # No amplitude, no period.
        return Fits(
            score=neg_log10(bonferroni_p),
            p_value=np.minimum(bonferroni_p, 1),
            period=period * step_h,
            peak=times[0] + lag * step_h,
            amplitude=np.maximum(amplitude, 0),
        )

    return fit_in_blocks(fit_block, values, cells_per_row=len(earlier) + n_references)


def _reference_cosines(times: Array, periods: PeriodRange) -> ReferenceCosines:
    """Build the references, or refuse times that allow none or too many."""
    minutes = np.round((times - times[0]) * 60).astype(int)
    step_min = max(1, int(np.gcd.reduce(minutes)))
    step_h = step_min / 60
    slots = minutes // step_min
    shortest = max(2, round(periods.shortest / step_h))
    longest = min(round(periods.longest / step_h), slots[-1] + 1)
    if longest < shortest:
        raise InputError(
            f"JTK_CYCLE needs samples across a whole period of {periods.shortest:g} h or more, "
            "with at least two time points in each period. Use the method 'cosinor'."
        )
    if (longest - shortest + 1) * longest * len(times) ** 2 > MOST_JTK_COMPARISONS:
        raise InputError(
            f"{len(times)} samples on a grid of {step_min} min are too many for JTK_CYCLE. "
            "Round the times, narrow the period range, or use the method 'ls'."
        )
    # A period of n steps has n shifts, which cover half a cycle. A negative S covers the rest.
    distinct_periods = np.arange(shortest, longest + 1)
    period = np.repeat(distinct_periods, distinct_periods)
    shift = np.concatenate([np.arange(n_steps) for n_steps in distinct_periods])
    angle_per_step = 2 * ROUNDED_PI / period[:, None]
    cosines = np.cos(angle_per_step * slots + shift[:, None] * angle_per_step / 2)
    return ReferenceCosines(step_h, slots, period, shift, cosines)


def _pair_signs(values: Array, earlier: Array, later: Array) -> Array:
    """Return, as (rows, pairs), 1 where a pair rises, -1 where it falls, and 0 for a tie or NaN."""
    before, after = values[:, earlier], values[:, later]
    return (after > before).astype(np.float32) - (after < before)


def _p_values(kendall_s: Array, replicates: Array) -> Array:
    """Return each row's p-value, given its S and its `replicates` (rows, distinct times)."""
    # Rows with the same numbers of replicates, in any order, share a null distribution.
    patterns, pattern_index = np.unique(np.sort(replicates, axis=1), axis=0, return_inverse=True)
    p_values = np.empty(len(kendall_s))
    for index, pattern in enumerate(patterns):
        rows = pattern_index == index
        sizes = tuple(pattern[pattern > 0].tolist())
        p_values[rows] = jonckheere_p_values(kendall_s[rows].astype(float), sizes)
    return p_values


def _amplitudes(values: Array, references: ReferenceCosines, wanted: Array) -> Array:
    """Estimate the signed amplitude along each `wanted` reference, (rows, references), or else 0.

    It is the Hodges-Lehmann mean of the centred values times the reference's signs, times root 2.
    """
    amplitudes = np.zeros(wanted.shape)
    for period in np.unique(references.period):
        of_period = references.period == period
        columns = references.in_whole_cycles(period)
        # Neighbouring shifts often have the same pattern of signs, which is then worked out once.
        signs = np.sign(references.values[of_period][:, columns])
        patterns, pattern_index = np.unique(signs, axis=0, return_inverse=True)
        has_pattern = np.eye(len(patterns), dtype=np.float32)[pattern_index]
        needed = wanted[:, of_period] @ has_pattern > 0  # (rows, patterns)

        rows = np.flatnonzero(needed.any(axis=1))
        whole_cycles = values[rows][:, columns]
        centred = (whole_cycles - _hodges_lehmann(whole_cycles)[:, None]) * np.sqrt(2)
        row, pattern = np.nonzero(needed[rows])
        by_pattern = np.zeros(needed.shape)
        by_pattern[rows[row], pattern] = _hodges_lehmann(centred[row] * patterns[pattern])
        amplitudes[:, of_period] = by_pattern[:, pattern_index] * wanted[:, of_period]
    return np.nan_to_num(amplitudes)


def _hodges_lehmann(values: Array) -> Array:
    """Return each row's median of pairwise means, self-pairs included; NaN for an empty row."""
    n_samples = values.shape[1]
    first, second = np.triu_indices(n_samples)
    # For short rows, a matrix product is the quickest way to add every pair.
    pair_adder = None
    if n_samples <= 64:
        identity = np.eye(n_samples)
        pair_adder = identity[:, first] + identity[:, second]

    estimates = np.empty(len(values))
    for rows in row_blocks(len(values), len(first), cells=100_000):
        block = values[rows]
        missing = np.isnan(block)
        if pair_adder is None or missing.any():  # The product would spread a NaN to every pair.
            sums = block[:, first] + block[:, second]
        else:
            sums = block @ pair_adder
        sums.sort(axis=1)  # NaN goes last.
        n_values = (~missing).sum(axis=1)
        n_pairs = n_values * (n_values + 1) // 2
        index = np.arange(len(block))
        estimates[rows] = (sums[index, (n_pairs - 1) // 2] + sums[index, n_pairs // 2]) / 4
    return estimates
