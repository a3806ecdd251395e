"""A time, an interval and a status for each sample. No sample affects another's."""

import numpy as np
import pandas as pd

from circakit.arrays import Array
from circakit.circular import DAY_H
from circakit.mlp import SHIPPED
from circakit.timing.bioclock import BioClock
from circakit.timing.profiles import log_profiles, panel_levels

FEWEST_GENES = 10
HIGHEST_LOG = 40
# With this many rows, an unlogged sample is sure to have one above HIGHEST_LOG.
ROWS_THAT_SHOW_SCALE = 500
UNINFORMED_MARGIN_H = 0.9 * DAY_H / 2


def shipped_model() -> BioClock:
    return BioClock.load(SHIPPED / "bioclock.npz")


def stamp(values: Array, places: Array, model: BioClock) -> pd.DataFrame:
    """`values` has samples in columns; `places` gives each row's gene in the panel, or -1."""
    levels = panel_levels(values, places)
    profiles = log_profiles(levels, _is_linear(values, levels, model))
    usable = _usable(profiles)
    time, strangeness = np.full((2, len(profiles)), np.nan)
    time[usable] = model.times(profiles[usable])
    strangeness[usable] = model.encoder.strangeness(profiles[usable])
    familiar = strangeness <= model.strangest
    margin = np.where(familiar, model.margin_h, UNINFORMED_MARGIN_H)
    return pd.DataFrame(
        {
            "status": np.select([familiar, usable], ["ok", "uncertain"], "too_few_genes"),
            "time_h": time,
            "low_h": (time - margin) % DAY_H,
            "high_h": (time + margin) % DAY_H,
            "genes_found": (~np.isnan(levels)).sum(axis=1),
        }
    )


def _usable(profiles: Array) -> Array:
    varies = np.fmax.reduce(profiles, axis=1) > np.fmin.reduce(profiles, axis=1)
    return varies & ((~np.isnan(profiles)).sum(axis=1) >= FEWEST_GENES)


def _is_linear(values: Array, levels: Array, model: BioClock) -> Array:
    """A short column of small values could be either, so it gets the likelier reading."""
    linear = np.fmax.reduce(values, axis=0) > HIGHEST_LOG
    as_linear, as_log = log_profiles(levels, True), log_profiles(levels, False)
    short = (~np.isnan(values)).sum(axis=0) < ROWS_THAT_SHOW_SCALE
    either = ~linear & short & ~(values < 0).any(axis=0) & _usable(as_linear) & _usable(as_log)
    strangeness = model.encoder.strangeness
    linear[either] = strangeness(as_linear[either]) < strangeness(as_log[either])
    return linear
