"""Put a study's values on the scale to analyse, and describe what was done to them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from circakit.errors import InputError, check_choice, format_names, option, wrong_type
from circakit.preprocess.counts import value_of_one_count, zeros_are_missing
from circakit.preprocess.normalisation import (
    GENOME_WIDE_ROWS,
    choose_size_factors,
    factors_to_apply,
    has_genome_wide_size_or_spread,
    rows_are_wells_or_animals,
    zeros_of_log1p,
)
from circakit.preprocess.references import find_references, reference_levels
from circakit.preprocess.scale_choice import ScaleChoice, choose_scale
from circakit.preprocess.scales import SCALES, ZEROS
from circakit.preprocess.size_factors import estimate_size_factors
from circakit.stats.arrays import Array
from circakit.study import Study

# A row of counts with a lower mean than this, once normalised, is unexpressed and is not tested.
LOWEST_MEAN_COUNT = 5
# In a table of up to this many rows, a column of zeros need not be a failed sample.
TINY_TABLE_ROWS = 10


class ScaledValues(NamedTuple):
    """A study's values on the scale analysed, and a record of how they got there.

    If nothing had to change, `values` is the study's own array, which callers test with `is`.
    """

    values: Array  # (rows, samples), with NaN where a value is missing.
    expressed: Array  # (rows,) False for a row of counts that is too low to test.
    description: str  # For the user. It completes the sentence "Values were ...".
    scale: str  # "as-is", "log2", "counts" or "ct".
    size_factors: Array  # (samples,) Their geometric mean is 1. All 1 if not normalised.
    pseudocount: float = 0.0  # Counts are analysed as log2(x / size factor + pseudocount).
    references: tuple[int, ...] = ()  # The rows that were normalised to. Their values are NaN.


def scale_study(
    study: Study,
    period: float,
    scale: str = "auto",
    zeros: str = "auto",
    normalise: bool | None = None,
    *,
    normalise_to: Sequence[str] = (),
    guess: bool = True,
) -> ScaledValues:
    """Put a study's values on the scale to analyse, which is log2 unless they stay as they are.

    `scale`, `zeros`, `normalise` and `normalise_to` are the user's options. What neither they nor
    the study's file state is judged from the values, where a rhythm of about `period` hours is
    expected. Without `guess`, only the meaning of zeros is judged, and an unstated scale stays as
    it is.
    """
    _check_options(scale, zeros, normalise)
    _check_options(study.scale, study.zeros, None)
    scale = study.scale if scale == "auto" else scale
    zeros = study.zeros if zeros == "auto" else zeros

    # 1. Scale: are the values logs, unlogged amounts or cycle thresholds?
    choice = choose_scale(study, period, scale, guess=guess)
    # 2. Zeros: those that mean "not quantified" become missing values.
    values, n_missing_zeros = _mark_missing_zeros(study.values, zeros, choice)
    # A failed sample is refused even if its zeros were judged missing, unless that was stated.
    _check_values(study, values if zeros == "missing" else study.values, choice.scale)
    # 3. Size factors: how much of each sample was measured, if the table is one to normalise.
    one_count = _value_of_one_count(values, choice)
    # 4. Transform: divide by the size factors and take logs. Genome-wide counts get a pseudocount.
    if normalise_to:
        scaled = _set_against_references(study, values, choice, one_count, normalise_to)
    else:
        estimate = choose_size_factors(study, values, period, choice, one_count, normalise)
        # Values that only look like counts are treated as counts only if they are normalised too,
        # since `normalise=False` promises plain logs of every row.
        are_counts = one_count > 0 and estimate and has_genome_wide_size_or_spread(estimate)
        factors = factors_to_apply(estimate, values.shape[1])
        scaled = _transform(values, "counts" if are_counts else choice.scale, *factors, one_count)

    if n_missing_zeros:
        noun = "zero" if n_missing_zeros == 1 else "zeros"
        note = f"{n_missing_zeros:,} {noun} taken as not quantified"
        return scaled._replace(description=f"{scaled.description}; {note}")
    return scaled


def scale_counts(counts: Array) -> ScaledValues:
    """Normalise and log a bare array of `counts` (rows, samples), as `scale="counts"` does."""
    factors = factors_to_apply(estimate_size_factors(counts, one_count=1), counts.shape[1])
    return _transform(counts, "counts", *factors, one_count=1)


def _check_options(scale: str, zeros: str, normalise: bool | None) -> None:
    check_choice("scale", scale, SCALES)
    check_choice("zeros", zeros, ZEROS)
    if not isinstance(normalise, bool | np.bool_ | None):
        raise wrong_type("normalise", normalise, "True, False or None")


def _mark_missing_zeros(values: Array, zeros: str, choice: ScaleChoice) -> tuple[Array, int]:
    """Replace the zeros by NaN if they mean "not quantified", and count those replaced."""
    n_zeros = int((values == 0).sum())
    if not n_zeros:
        return values, 0
    if zeros != "auto":
        are_missing = zeros == "missing"
    elif choice.stated and choice.scale in ("as-is", "counts"):
        are_missing = False
    else:
        are_missing = zeros_are_missing(values, unlogged=choice.unlogged)
    if not are_missing:
        return values, 0
    return np.where(values == 0, np.nan, values), n_zeros


def _check_values(study: Study, values: Array, scale: str) -> None:
    """Refuse negative counts, and failed samples: those that hold nothing but zeros."""
    if scale == "counts" and (values < 0).any():
        raise InputError(f"counts cannot be negative. Choose another {option('scale')}.")
    if scale not in ("log2", "counts") or len(values) <= TINY_TABLE_ROWS:
        return
    all_zero = np.fmax.reduce(values, axis=0) == 0
    if not all_zero.any():
        return
    # A few dozen animals at rest can give an hour of zeros, among many other zeros.
    small_and_sparse = len(values) < GENOME_WIDE_ROWS[1] and (values[:, ~all_zero] == 0).any()
    if not (small_and_sparse or rows_are_wells_or_animals(study)):
        raise InputError(
            f"{format_names(study.names[all_zero])}: nothing but zeros. Remove these samples."
        )


def _value_of_one_count(values: Array, choice: ScaleChoice) -> float:
    """Return what one read adds to a value (1 for raw counts), or 0 if these are not counts."""
    if choice.guessed and choice.unlogged:
        return value_of_one_count(values)
    return 1.0 if choice.scale == "counts" else 0.0


def _set_against_references(
    study: Study, values: Array, choice: ScaleChoice, one_count: float, names: Sequence[str]
) -> ScaledValues:
    """Subtract the named rows' mean from each sample, on the scale analysed.

    Counts are divided by it instead, as by a size factor, and so stay counts.
    """
    is_reference = find_references(study, names)
    references = values[is_reference]
    if choice.unlogged:
        references = np.log2(np.where(references > 0, references, np.nan))
    levels = reference_levels(-references if choice.scale == "ct" else references)
    values = np.where(is_reference[:, None] | np.isnan(levels), np.nan, values)

    phrase = f"normalised to {format_names(study.titles[is_reference])}"
    if choice.scale == "counts" or (one_count > 0 and len(values) >= GENOME_WIDE_ROWS[1]):
        size_factors = np.exp2(np.nan_to_num(levels - np.nanmean(levels)))
        scaled = _transform(values, "counts", size_factors, phrase, one_count)
    else:
        scaled = _transform(values, choice.scale, np.ones(len(levels)), phrase, one_count)
        scaled = scaled._replace(values=scaled.values - levels)
    return scaled._replace(references=tuple(np.flatnonzero(is_reference).tolist()))


def _transform(
    values: Array, scale: str, size_factors: Array, normalisation: str, one_count: float
) -> ScaledValues:
    """Divide `values` (rows, samples) by their size factors, and apply their scale's transform.

    `normalisation` is the phrase that tells the user where the size factors came from.
    """
    expressed = np.ones(len(values), dtype=bool)
    pseudocount = 0.0

    if scale == "counts":
        pseudocount = one_count
        counts = np.maximum(values, 0) / size_factors
        expressed = _is_expressed(counts, one_count)
        scaled = np.log2(counts + pseudocount)
        kind = "counts"
        if one_count != 1:
            kind = f"rescaled counts (such as CPM or TPM) where one read is about {one_count:.2g}"
        description = f"taken as {kind}, {normalisation}, and analysed as log2(x + {one_count:.2g})"
    elif scale == "log2":
        scaled = _log2_with_floor(values / size_factors)
        description = f"taken as unlogged, {normalisation}, and analysed as log2(x)"
        if (values <= 0).any():
            description += ", with values of 0 or less set to half their row's lowest positive one"
    elif scale == "ct":
        scaled = -values - np.log2(size_factors)
        description = f"taken as qPCR cycle thresholds, {normalisation}, and analysed as -Ct"
    else:
        scaled = values
        if (size_factors != 1).any():
            scaled = np.where(zeros_of_log1p(values), 0, values - np.log2(size_factors))
        description = f"analysed on their own scale, and {normalisation}"
    return ScaledValues(scaled, expressed, description, scale, size_factors, pseudocount)


def _is_expressed(counts: Array, one_count: float) -> Array:
    """Tell whether each row of normalised `counts` has a mean of at least LOWEST_MEAN_COUNT."""
    least_total = LOWEST_MEAN_COUNT * one_count * (~np.isnan(counts)).sum(axis=1)
    # The tolerance keeps a row that is exactly at the limit expressed in any unit.
    return np.nansum(counts, axis=1) >= least_total * (1 - 1e-6)


def _log2_with_floor(values: Array) -> Array:
    """Take log2, after raising zeros and negatives to half their row's lowest positive value.

    Unlike a pseudocount, the floor changes no other value.
    """
    lowest = np.where(values > 0, values, np.inf).min(axis=1, keepdims=True)
    floor = np.where(np.isinf(lowest), 1, lowest / 2)
    return np.log2(np.maximum(values, floor))
