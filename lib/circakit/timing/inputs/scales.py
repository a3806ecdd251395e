"""Deciding whether a sample's values are log2, log10, unlogged, or qPCR thresholds.

Where the values' range allows several scales, the model's likelihood chooses among them.
"""

from typing import NamedTuple

import numpy as np

from circakit.errors import InputError, check_choice, option
from circakit.preprocess.counts import zeros_are_missing
from circakit.preprocess.scales import HIGHEST_LOG, SCALES, ZEROS, ValueKind, possible_kinds
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.timing.inputs.profiles import log_profiles, panel_levels
from circakit.timing.shipped.model import ClockModel

# No measurement in log10 gets this large.
HIGHEST_LOG10 = 7
# With this many rows, the spread of the values tells unlogged ones from logs.
ROWS_THAT_SHOW_SCALE = 500
# The log prior odds of log2, unlogged and log10, against log2, which is much the commonest.
SCALE_LOG_PRIORS = (0, -5, -5)


class SampleProfiles(NamedTuple):
    """The samples as the model reads them."""

    profiles: Array  # (samples, genes), in log2 about each sample's median gene.
    genes_found: Array  # (samples,)
    maybe_ct: Array  # (samples,): whether lower values may mean more, as with qPCR thresholds.


def apply_scale_options(
    study: Study, gene_indices: Array, model: ClockModel, scale: str, zeros: str
) -> tuple[Array, str]:
    """Return the study's values with NaN for zeros that are gaps, and their scale or "auto".

    By default a zero is an undetected gene, and no gap. Values that look like qPCR thresholds are
    refused unless their scale is stated.
    """
    check_choice("scale", scale, SCALES)
    check_choice("zeros", zeros, ZEROS)
    values = study.values
    if scale == "auto":
        scale = study.scale
    if zeros == "auto":
        zeros = study.zeros
    if zeros == "auto" and scale == "ct" and zeros_are_missing(values, unlogged=False):
        zeros = "missing"

    levels = panel_levels(values, gene_indices, len(model.panel.symbols))
    if scale == "auto" and _in_range_of_ct(levels, model).mean() > 0.5:
        raise InputError(
            f"the values could be qPCR cycle thresholds ({option('scale', 'ct')}), which as logs "
            f"({option('scale', 'as-is')}) or amounts ({option('scale', 'log2')}) would give "
            "times 12 h off. Say which."
        )
    if zeros == "missing":
        values = np.where(values == 0, np.nan, values)
    return values, scale


def read_profiles(
    values: Array, gene_indices: Array, model: ClockModel, scale: str, *, one_scale: bool
) -> SampleProfiles:
    """Turn `values` (rows, samples) into profiles, guessing the scale if it is "auto".

    Each sample gets a guess of its own, unless `one_scale` says that they share one.
    """
    signed = -values if scale == "ct" else values
    levels = panel_levels(signed, gene_indices, len(model.panel.symbols))
    if scale == "auto":
        profiles, maybe_ct = _guess_scale(values, levels, model, one_scale)
    else:
        profiles = log_profiles(levels, linear=scale in ("log2", "counts"))
        maybe_ct = np.zeros(len(levels), dtype=bool)
    return SampleProfiles(profiles, (~np.isnan(levels)).sum(axis=1), maybe_ct)


def has_enough_genes(profiles: Array, model: ClockModel) -> Array:
    """Say for each sample whether it has the genes that the model needs, not all at one level."""
    varies = np.fmax.reduce(profiles, axis=1) > np.fmin.reduce(profiles, axis=1)
    return varies & ((~np.isnan(profiles)).sum(axis=1) >= model.fewest_genes)


def _guess_scale(
    values: Array, levels: Array, model: ClockModel, one_scale: bool
) -> tuple[Array, Array]:
    """Return the profiles on the likeliest scale, and whether each sample may be Ct values."""
    highest = np.fmax.reduce(values, axis=0)
    may_be_logs = highest <= HIGHEST_LOG
    for sample in np.flatnonzero(may_be_logs):
        may_be_logs[sample] = ValueKind.LOGS in possible_kinds(values[:, [sample]])
    few_rows = (~np.isnan(values)).sum(axis=0) < ROWS_THAT_SHOW_SCALE
    may_be_unlogged = ~may_be_logs | (few_rows & ~(values < 0).any(axis=0))
    may_be_log10 = may_be_logs & (highest < HIGHEST_LOG10)

    # These three have the scales along their first axis: log2, unlogged and log10.
    possible = np.array([may_be_logs, may_be_unlogged, may_be_log10])
    candidates = np.array(
        [
            log_profiles(levels, linear=False),
            log_profiles(levels, linear=True),
            log_profiles(levels * np.log2(10), linear=False),
        ]
    )
    scores = _score_scales(levels, candidates, possible, few_rows, model)

    chosen = scores.argmax(axis=0)
    if one_scale:
        chosen[:] = np.bincount(chosen).argmax()
    samples = np.arange(len(levels))
    profiles = candidates[chosen, samples]

    # Only a table of few rows can be qPCR, whose thresholds are logs with the sign changed.
    negated = log_profiles(-levels, linear=False)
    tested = few_rows & may_be_logs
    tested &= has_enough_genes(profiles, model) & has_enough_genes(negated, model)
    log_odds_of_ct = np.full(len(levels), -np.inf)
    if tested.any():
        evidence = model.alone.log_likelihoods(negated[tested]).evidence
        log_odds_of_ct[tested] = evidence - scores[chosen, samples][tested]
        if one_scale:
            log_odds_of_ct[:] = log_odds_of_ct[tested].mean()
    return profiles, (log_odds_of_ct > 0) | (may_be_logs & _in_range_of_ct(levels, model))


def _score_scales(
    levels: Array, candidates: Array, possible: Array, few_rows: Array, model: ClockModel
) -> Array:
    """Return each scale's log posterior, up to a constant, as (scales, samples).

    A sample with many rows and only one possible scale needs no likelihood, and scores 0 there.
    """
    # The model gives the density of the profiles. That of the values as given is this times the
    # Jacobian of the change of scale, so that the three scales can be compared.
    faintest = np.where(levels > 0, levels, np.inf).min(axis=1, keepdims=True)
    floored = np.fmax(levels, faintest / 2)
    log_slopes = [0, -np.log(floored * np.log(2)), np.log(np.log2(10))]

    in_doubt = (possible.sum(axis=0) > 1) | few_rows
    scores = np.where(possible, 0.0, -np.inf)
    for scale, profiles in enumerate(candidates):
        wanted = possible[scale] & in_doubt
        scores[scale, wanted] = -np.inf
        scored = wanted & has_enough_genes(profiles, model)
        if scored.any():
            evidence = model.alone.log_likelihoods(profiles[scored]).evidence
            log_jacobian = np.where(~np.isnan(levels), log_slopes[scale], 0)[scored].sum(axis=1)
            scores[scale, scored] = evidence + log_jacobian + SCALE_LOG_PRIORS[scale]
    return scores


def _in_range_of_ct(levels: Array, model: ClockModel) -> Array:
    """Say for each sample whether its levels are those of cycle thresholds, too high for logs."""
    enough = (np.nan_to_num(levels) != 0).sum(axis=1) >= model.fewest_genes
    return enough & [ValueKind.CYCLES in possible_kinds(sample[:, None]) for sample in levels]
