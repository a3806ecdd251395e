"""Decide whether to divide a study's samples by their size factors.

In a genome-wide table, what all the rows share is technical: the depth of a library, or the amount
of material. In a table of wells or animals it is their common rhythm, which must stay.
"""

import re

import numpy as np

from circakit.errors import InputError, option
from circakit.preprocess.scale_choice import ScaleChoice
from circakit.preprocess.size_factors import DETECTABLE_ERRORS, SizeFactors, estimate_size_factors
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.study import Study

# With fewer rows, their own rhythms would pass for size factors.
FEWEST_ROWS_TO_NORMALISE = 20

# Limits on the standard deviation of the rows' log2 levels. It is 1.5 to 3.7 in real genome-wide
# tables. Wells and flies are more alike, and rows that were centred are all alike.
GENOME_WIDE_SPREAD = 1.2
CENTRED_SPREAD = 0.5
# Values that spread further than this are not logs, so a shift would not normalise them.
WIDEST_SPREAD_OF_LOGS = 6

# How many rows it takes to call a rhythm that they all share technical.
GENOME_WIDE_ROWS = 100  # If their levels spread as widely as a genome's.
GENOME_WIDE_ROWS_IF_LOW_COUNTS = 200
MORE_ROWS_THAN_A_PLATE = 2000  # Otherwise.

# Size factors follow time if a wave, or the sample before, leaves less of their variance than this.
MOST_UNEXPLAINED_SHARE = 0.4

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

    Unless `normalise` says otherwise, they are wanted for stated counts, and for a genome-wide
    table whose scale was guessed.
    """
    if normalise is None and choice.guessed:
        estimate = estimate_size_factors(_unlog(values, choice.scale), one_count)
        if estimate is not None and is_genome_wide(study, estimate, period, choice.scale):
            return estimate
        return None
    if normalise or (normalise is None and choice.scale == "counts"):
        estimate = estimate_size_factors(_unlog(values, choice.scale), one_count)
        if estimate is None:
            raise InputError(
                "too few rows are measured in most samples to normalise them. Analyse them "
                "without size factors, by turning `normalise` off."
            )
        return estimate
    return None


def factors_to_apply(estimate: SizeFactors | None, n_samples: int, scale: str) -> tuple[Array, str]:
    """Return what to divide each sample by, (samples,), and a phrase that tells the user so.

    Size factors that differ only by chance would add noise, so they are left out, except in a
    large table of counts.
    """
    if estimate is None:
        return np.ones(n_samples), "not normalised between samples"
    if estimate.detectable or (scale == "counts" and estimate.n_rows >= GENOME_WIDE_ROWS):
        factors = 2**estimate.log2_factors
        return factors, f"normalised by size factors of {factors.min():.2f} to {factors.max():.2f}"
    return np.ones(n_samples), "not normalised (the size factors differ no more than by chance)"


def is_genome_wide(study: Study, estimate: SizeFactors, period: float, scale: str) -> bool:
    """Judge whether what the rows share is technical, and so should be normalised away.

    Raises an InputError, which asks the user, if it could as well be the rows' common rhythm.
    """
    if estimate.n_rows < FEWEST_ROWS_TO_NORMALISE or rows_are_wells_or_animals(study):
        return False
    if scale == "as-is" and not CENTRED_SPREAD <= estimate.level_spread <= WIDEST_SPREAD_OF_LOGS:
        return False
    if not (estimate.detectable and _follow_time(estimate, study, period)):
        return True

    # The rows rise and fall together. Only their number can tell genes from wells or animals.
    rows_needed = _rows_needed(estimate)
    # A few rhythmic rows can give a faint common wave by chance, and a faint one changes little.
    faint = max(2 * DETECTABLE_ERRORS * estimate.standard_error, estimate.noise_sd / 4)
    if np.std(estimate.log2_factors) > faint and rows_needed / 2 <= estimate.n_rows < rows_needed:
        raise InputError(
            "all the rows rise and fall together. If they are genes, the samples need size "
            f"factors: give {option('normalise', True)}, or {option('scale', 'counts')} for "
            "counts. If they are wells or animals, it is their rhythm: give "
            f"{option('scale', scale)}."
        )
    return estimate.n_rows >= rows_needed


def has_genome_wide_size_or_spread(estimate: SizeFactors) -> bool:
    """Tell whether a table has a genome's number of rows, or its wide range of levels."""
    return estimate.level_spread >= GENOME_WIDE_SPREAD or estimate.n_rows >= GENOME_WIDE_ROWS


def rows_are_wells_or_animals(study: Study) -> bool:
    """Tell whether nearly all the rows have names such as `B07`, `dish 3` or `fly12`."""
    names = study.ids[:: max(len(study.ids) // 100, 1)]
    matches = [_WELL_OR_ANIMAL.fullmatch(str(name)) is not None for name in names]
    return bool(np.mean(matches) > 0.9)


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


def _rows_needed(estimate: SizeFactors) -> float:
    """Return how many rows it takes to call a rhythm that they all share technical."""
    if estimate.level_spread >= GENOME_WIDE_SPREAD:
        return GENOME_WIDE_ROWS
    if estimate.low_counts:
        return GENOME_WIDE_ROWS_IF_LOW_COUNTS
    if estimate.level_spread >= CENTRED_SPREAD:
        return MORE_ROWS_THAN_A_PLATE
    return np.inf


def _follow_time(estimate: SizeFactors, study: Study, period: float) -> bool:
    """Tell whether size factors change smoothly with time, or only with the condition.

    Technical ones jump from sample to sample. A wave of any shape, or a drift, does not.
    """
    conditions = study.indicators
    log2_factors = estimate.log2_factors[None]
    means_fit = regress(log2_factors, conditions, intercept=False)
    total_rss, total_df = means_fit.rss[0], means_fit.df_residual[0]
    if total_rss < (DETECTABLE_ERRORS * estimate.standard_error) ** 2 * total_df / 2:
        return True  # Only the conditions differ.

    for harmonics in (1, 2, 3):
        wave = cosine_design(study.times - study.times.mean(), period, harmonics)
        wave_by_condition = conditions[:, None] * wave
        design = np.vstack([conditions, *wave_by_condition])
        rss = regress(log2_factors, design, intercept=False).rss[0]
        df = len(study.times) - np.linalg.matrix_rank(design)
        if df > 0 and rss / df < MOST_UNEXPLAINED_SHARE * total_rss / total_df:
            return True

    # Von Neumann's ratio: neighbours in time differ less than independent samples would.
    order = np.lexsort([study.times, conditions.argmax(axis=0)])
    successive_rss = (np.diff(means_fit.residuals[0, order]) ** 2).sum() / 2
    return bool(successive_rss < MOST_UNEXPLAINED_SHARE * total_rss)
