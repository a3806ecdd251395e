"""A time, an interval and a status for each sample of a table."""

import numpy as np
import pandas as pd

from circakit.errors import InputError
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.timing.model import ClockModel
from circakit.timing.profiles import log_profiles, panel_levels

FEWEST_GENES = 10
FEWEST_IN_COHORT = 4
HIGHEST_LOG2, HIGHEST_LOG10 = 40, 7
# With this many rows, an unlogged sample is sure to have one above HIGHEST_LOG2.
ROWS_THAT_SHOW_SCALE = 500
# log2 is much the commonest, so another reading of small numbers must be this much likelier.
OTHER_SCALE_LOG_ODDS = -5


def stamp(
    values: Array,
    places: Array,
    model: ClockModel,
    *,
    cohort: bool = False,
    tissue: str | None = None,
    linear: bool = False,
) -> pd.DataFrame:
    """`values` has samples in columns; `places` gives each row's gene in the panel, or -1.

    Without `cohort`, no sample affects another's answer. `linear` declares the scale.
    """
    levels = panel_levels(values, places)
    profiles = (
        log_profiles(levels, True)
        if linear
        else _on_log2_scale(values, levels, model, as_one=cohort)
    )
    usable = _usable(profiles)
    if cohort and usable.sum() < FEWEST_IN_COHORT:
        raise InputError(f"a cohort needs {FEWEST_IN_COHORT} samples or more with enough genes.")
    time, sure, margin = np.full((3, len(profiles)), np.nan)
    if usable.any():
        time[usable], sure[usable], margin[usable] = model.tell(
            profiles[usable], cohort=cohort, tissue=tissue
        )
    return pd.DataFrame(
        {
            "status": np.select([sure == 1, usable], ["ok", "uncertain"], "too_few_genes"),
            "time_h": time,
            "low_h": (time - margin) % DAY_H,
            "high_h": (time + margin) % DAY_H,
            "genes_found": (~np.isnan(levels)).sum(axis=1),
        }
    )


def _usable(profiles: Array) -> Array:
    varies = np.fmax.reduce(profiles, axis=1) > np.fmin.reduce(profiles, axis=1)
    return varies & ((~np.isnan(profiles)).sum(axis=1) >= FEWEST_GENES)


def _on_log2_scale(values: Array, levels: Array, model: ClockModel, as_one: bool) -> Array:
    """Large numbers are unlogged. Small ones take the reading under which they are likeliest."""
    highest, present = np.fmax.reduce(values, axis=0), ~np.isnan(levels)
    short = (~np.isnan(values)).sum(axis=0) < ROWS_THAT_SHOW_SCALE
    readings = np.array(
        [
            log_profiles(levels, False),
            log_profiles(levels, True),
            log_profiles(levels * np.log2(10), False),
        ]
    )
    possible = np.array(
        [
            highest <= HIGHEST_LOG2,
            (highest > HIGHEST_LOG2) | (short & ~(values < 0).any(axis=0)),
            highest < HIGHEST_LOG10,
        ]
    )
    # A change of scale changes densities by its slope at each gene.
    floored = np.fmax(levels, np.where(levels > 0, levels, np.inf).min(axis=1, keepdims=True) / 2)
    slopes = [0, -np.log(floored * np.log(2)), np.log(np.log2(10))]
    odds = np.where(possible, 0.0, -np.inf)
    for index, (profiles, slope) in enumerate(zip(readings, slopes, strict=True)):
        rows = possible[index] & (possible.sum(axis=0) > 1)
        odds[index, rows & ~_usable(profiles)] = -np.inf
        if (rows := rows & _usable(profiles)).any():
            reading, stretch = (
                model.alone.log_likelihoods(profiles[rows]),
                np.where(present, slope, 0)[rows].sum(axis=1),
            )
            odds[index, rows] = reading.evidence + stretch + OTHER_SCALE_LOG_ODDS * bool(index)
    chosen = odds.argmax(axis=0)
    if as_one:
        chosen[:] = np.bincount(chosen).argmax()
    return readings[chosen, np.arange(len(levels))]
