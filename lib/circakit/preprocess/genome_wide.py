"""Whether what a table's rows share is the samples' loading, as in a genome, or their biology."""

import re

import numpy as np

from circakit.errors import InputError, option
from circakit.preprocess.size_factors import DETECTABLE_ERRORS, SizeFactors
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.study import Study

# With fewer rows, their own rhythms would pass for loading.
FEWEST_TO_NORMALISE = 20
# The log2 levels of a genome's rows have a standard deviation of 1.5 to 3.7 in real tables. Wells
# and flies are more alike, and rows that were centred are all alike.
WIDE, CENTRED = 1.2, 0.5
# Signed values that spread further than this are no logs, and a shift would not normalise them.
HIGHEST_SPREAD = 6
# What the rows share follows time if a wave, or the sample before, leaves less than this of it.
SMOOTH = 0.4
# The rows it takes to call a rhythm that all share an artefact of loading: if their levels are as
# wide as a genome's; if they are low counts; or else, more than the largest plate has wells.
ROWS_IF_WIDE, ROWS_IF_SHALLOW, ROWS_OTHERWISE = 100, 200, 2000
_WELL_OR_ANIMAL = re.compile(
    r"[A-P](0?[1-9]|1\d|2[0-4])|(?i:(well|dish|cell|roi|fly|channel|ch)[ _.-]?\d+)"
)


def named_as_units(study: Study) -> bool:
    names = study.ids[:: max(len(study.ids) // 100, 1)]
    return bool(np.mean([bool(_WELL_OR_ANIMAL.fullmatch(str(name))) for name in names]) > 0.9)


def is_genome_wide(study: Study, loading: SizeFactors, period: float, scale: str) -> bool:
    """If that stays open and matters, the user is asked."""
    if loading.rows < FEWEST_TO_NORMALISE or named_as_units(study):
        return False
    if scale == "as-is" and not CENTRED <= loading.spread <= HIGHEST_SPREAD:
        return False
    if not (loading.detectable and _follows_time(loading, study, period)):
        return True
    needed = ROWS_OTHERWISE if loading.spread >= CENTRED else np.inf
    needed = ROWS_IF_SHALLOW if loading.shallow else needed
    needed = ROWS_IF_WIDE if loading.spread >= WIDE else needed
    # A few rhythmic rows can give a faint common wave by chance, and a faint one changes little.
    marked = np.std(loading.logs) > max(2 * DETECTABLE_ERRORS * loading.error, loading.noise / 4)
    if marked and needed / 2 <= loading.rows < needed:
        raise InputError(
            "all the rows rise and fall together. If they are genes, that is the samples' "
            f"loading: give {option('normalise', True)}, or {option('scale', 'counts')} for "
            f"counts. If they are wells or animals, it is their rhythm: give "
            f"{option('scale', scale)}."
        )
    return loading.rows >= needed


def _follows_time(loading: SizeFactors, study: Study, period: float) -> bool:
    """Loading jumps from sample to sample. A wave of any shape, or a drift, does not."""
    levels, logs = study.indicators, loading.logs[None]
    total = regress(logs, levels, intercept=False)
    if total.rss[0] < (DETECTABLE_ERRORS * loading.error) ** 2 * total.df_residual[0] / 2:
        return True  # Only the conditions differ.
    for harmonics in (1, 2, 3):
        wave = cosine_design(study.times - study.times.mean(), period, harmonics)
        design = np.vstack([levels, *(levels[:, None] * wave)])
        fit, df = (
            regress(logs, design, intercept=False),
            len(study.times) - np.linalg.matrix_rank(design),
        )
        if df > 0 and fit.rss[0] / df < SMOOTH * total.rss[0] / total.df_residual[0]:
            return True
    order = np.lexsort([study.times, levels.argmax(axis=0)])
    return bool((np.diff(total.residuals[0, order]) ** 2).sum() / 2 < SMOOTH * total.rss[0])
