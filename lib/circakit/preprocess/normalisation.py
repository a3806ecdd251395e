"""Decide how far to divide a study's samples by their size factors.

In a genome-wide table, what all the rows share is technical: the depth of a library, or the amount
of material. In a table of wells or animals it is their common rhythm, which must stay. A table
between the two is normalised in part if that changes little, and is otherwise asked about.
"""

import math
import re
from itertools import filterfalse, islice

import numpy as np

from circakit.errors import InputError, option
from circakit.preprocess.fading import fade_in
from circakit.preprocess.scale_choice import ScaleChoice
from circakit.preprocess.size_factors import (
    CHANCE_ERRORS,
    Schedule,
    SizeFactors,
    estimate_size_factors,
)
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.study import Study

# Each pair is a range over which a sign of a genome-wide table fades in, from no weight to full.
# With fewer rows, their own rhythms would pass for size factors.
ROWS_TO_NORMALISE = (10, 20)
# The standard deviation of the rows' log2 levels is 1.5 to 3.7 in real genome-wide tables. Wells
# and flies are more alike, and rows that were centred are all alike.
GENOME_WIDE_SPREAD = (1.1, 1.2)
UNCENTRED_SPREAD = (0.4, 0.5)
# Values that spread further than this are not logs, so a shift would not normalise them.
SPREAD_OF_LOGS = (7, 6)
LOW_MEAN_COUNT = (25, 20)
# How many rows it takes to call a rhythm that they all share technical.
GENOME_WIDE_ROWS = (50, 100)  # If their levels spread as widely as a genome's.
GENOME_WIDE_ROWS_IF_LOW_COUNTS = (100, 200)
MORE_ROWS_THAN_A_PLATE = (1000, 2000)  # Otherwise.
# Technical factors are erratic: a wave, or the sample before, leaves this share of their variance.
ERRATIC_SHARE = (0.3, 0.5)

# If fewer rows than this share the factors' wave, they may be rhythmic rows that are alike.
LEAST_FLAT_SHARE = 0.25

_WELL_OR_ANIMAL = re.compile(
    r"[A-P](0?[1-9]|1\d|2[0-4])|(?i:(well|dish|cell|roi|fly|channel|ch)[ _.-]?\d+)"
)


def choose_size_factors(
    study: Study,
    values: Array,
    period: float,
    choice: ScaleChoice,
    one_count: float,
    normalise: bool | None,
) -> SizeFactors | None:
    """Estimate the size factors of `values` (rows, samples), or return None if they are unwanted.

    Unless `normalise` says otherwise, they are wanted for stated counts and, if the scale was
    guessed, as far as the table looks genome-wide.
    """
    wanted = normalise or (normalise is None and choice.scale == "counts")
    may_be_wanted = normalise is None and choice.guessed
    if not (wanted or (may_be_wanted and not rows_are_wells_or_animals(study))):
        return None
    schedule = Schedule(study.times, study.indicators, period)
    estimate = estimate_size_factors(_unlog(values, choice.scale), one_count, schedule)
    if estimate is None and wanted:
        raise InputError(
            "too few rows are measured in most samples to normalise them. Analyse them "
            "without size factors, by turning `normalise` off."
        )
    if estimate is None or wanted:
        return estimate
    weight = _technical_weight(estimate, schedule, choice.scale)
    return estimate._replace(log2_factors=weight * estimate.log2_factors) if weight else None


def factors_to_apply(estimate: SizeFactors | None, n_samples: int) -> tuple[Array, str]:
    """Return what to divide each sample by, (samples,), and a phrase that tells the user so."""
    if estimate is None:
        return np.ones(n_samples), "not normalised between samples"
    if not estimate.log2_factors.any():
        return np.ones(n_samples), "not normalised (the size factors differ no more than by chance)"
    factors = 2**estimate.log2_factors
    return factors, f"normalised by size factors of {factors.min():.2f} to {factors.max():.2f}"


def has_genome_wide_size_or_spread(estimate: SizeFactors) -> bool:
    """Tell whether a table has a genome's number of rows, or its wide range of levels."""
    return estimate.level_spread >= GENOME_WIDE_SPREAD[1] or estimate.n_rows >= GENOME_WIDE_ROWS[1]


def rows_are_wells_or_animals(study: Study) -> bool:
    """Tell whether nearly all the rows have names such as `B07`, `dish 3` or `fly12`."""
    others = filterfalse(_WELL_OR_ANIMAL.fullmatch, map(str, study.ids))
    tenth = math.ceil(len(study.ids) / 10)
    return len(list(islice(others, tenth))) < tenth


def zeros_of_log1p(logs: Array) -> Array:
    """Mark the zeros of a table whose lowest value is 0, as that of log(x + 1) is.

    They stand for an amount of 0, which no size factor changes.
    """
    return (logs == 0) & (np.nanmin(logs, initial=0) == 0)


def _unlog(values: Array, scale: str) -> Array:
    """Return the amounts that `values` stand for, taking any logs to be of base 2."""
    if scale in ("log2", "counts"):
        return values
    logs = np.clip(-values if scale == "ct" else values, -500, 500)  # So as not to overflow.
    return np.where(zeros_of_log1p(values), 0, np.exp2(logs))


def _technical_weight(estimate: SizeFactors, schedule: Schedule, scale: str) -> float:
    """Weigh, from 0 to 1, the evidence that what the rows share should be normalised away.

    Raises an InputError, which asks the user, if it is large and could as well be their rhythm.
    """
    weight = fade_in(estimate.n_rows, ROWS_TO_NORMALISE)
    if scale == "as-is":
        weight *= fade_in(estimate.level_spread, UNCENTRED_SPREAD)
        weight *= fade_in(estimate.level_spread, SPREAD_OF_LOGS)
    erratic = _erratic_weight(estimate, schedule)
    genome = _genome_weight(estimate)

    # A few rhythmic rows can give a faint common wave by chance, and a faint one changes little.
    faint = max(3 * CHANCE_ERRORS * estimate.standard_error, estimate.noise_sd / 4)
    in_doubt = genome > 0 and (genome < 1 or estimate.flat_share < LEAST_FLAT_SHARE)
    if in_doubt and erratic < 0.5 and weight * np.std(estimate.log2_factors) > faint:
        raise InputError(
            "most of the rows rise and fall together. If that is the samples' depth or amount, "
            f"they need size factors: give {option('normalise', True)}, or "
            f"{option('scale', 'counts')} for counts. If it is the rows' rhythm, as in wells, "
            f"animals or a panel of rhythmic genes, give {option('normalise', False)} or "
            f"{option('scale', scale)}."
        )
    return weight * max(erratic, genome)


def _genome_weight(estimate: SizeFactors) -> float:
    """Weigh, from 0 to 1, whether the rows are too many and too unlike to be wells or animals."""
    n_rows, spread = estimate.n_rows, estimate.level_spread
    low_counts = fade_in(estimate.typical_count, LOW_MEAN_COUNT)
    return max(
        fade_in(n_rows, GENOME_WIDE_ROWS) * fade_in(spread, GENOME_WIDE_SPREAD),
        fade_in(n_rows, GENOME_WIDE_ROWS_IF_LOW_COUNTS) * low_counts,
        fade_in(n_rows, MORE_ROWS_THAN_A_PLATE) * fade_in(spread, UNCENTRED_SPREAD),
    )


def _erratic_weight(estimate: SizeFactors, schedule: Schedule) -> float:
    """Weigh, from 0 to 1, whether size factors jump from sample to sample, as technical ones do.

    A wave of any shape, a drift, or a difference between conditions alone, does not.
    """
    times, conditions, period = schedule
    log2_factors = estimate.raw_log2_factors[None]
    means_fit = regress(log2_factors, conditions, intercept=False)
    total_rss, total_df = means_fit.rss[0], means_fit.df_residual[0]
    if total_df < 1 or total_rss < 1e-18:
        return 0.0

    # Von Neumann's ratio: neighbours in time differ less than independent samples would.
    successive_rss = sum(
        _successive_rss(log2_factors[0, in_condition], times[in_condition])
        for in_condition in conditions > 0
    )
    shares = [successive_rss / total_rss]
    for harmonics in (1, 2, 3):
        wave = cosine_design(times - times.mean(), period, harmonics)
        wave_by_condition = conditions[:, None] * wave
        design = np.vstack([conditions, *wave_by_condition])
        rss = regress(log2_factors, design, intercept=False).rss[0]
        df = len(times) - np.linalg.matrix_rank(design)
        if df > 0:
            shares.append(rss / df / (total_rss / total_df))
    weight = fade_in(min(shares), ERRATIC_SHARE)

    # Factors that differ only between conditions look erratic within them, by their errors alone.
    chance_rss = (CHANCE_ERRORS * estimate.standard_error) ** 2 * total_df
    between_rss = (log2_factors**2).sum() - total_rss
    within_conditions = fade_in(total_rss / chance_rss, (1, 2))
    return weight * max(within_conditions, 1 - fade_in(between_rss / chance_rss, (0.5, 1)))


def _successive_rss(values: Array, times: Array) -> float:
    """Sum half the squared differences of `values` in order of time, both (samples,).

    Replicates have no order, so this is the mean over all their orders.
    """
    _, time_index, n_replicates = np.unique(times, return_inverse=True, return_counts=True)
    means = np.bincount(time_index, values) / n_replicates
    within_rss = np.bincount(time_index, (values - means[time_index]) ** 2)
    variances = within_rss / n_replicates
    between_times = np.diff(means) ** 2 + variances[1:] + variances[:-1]
    return float(within_rss.sum() + between_times.sum() / 2)
