"""A time, an interval and a status for each sample of a table."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import InputError, option
from circakit.preprocess.scales import HIGHEST_LOG, ValueKind, possible_kinds
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.timing.model import UNINFORMED_MARGIN_H, ClockModel
from circakit.timing.profiles import log_profiles, panel_levels

log = logging.getLogger(__name__)

FEWEST_IN_COHORT = 4
HIGHEST_LOG10 = 7
# With this many rows, the spread of the values tells unlogged ones from logs.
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
    scale: str = "auto",
) -> pd.DataFrame:
    """`values` has samples in columns; `places` gives each row's gene in the panel, or -1.

    Without `cohort`, no sample affects another's answer.
    """
    levels, profiles, upside_down = read_profiles(values, places, model, scale, as_one=cohort)
    usable = usable_samples(profiles, model)
    if cohort and usable.sum() < FEWEST_IN_COHORT:
        raise InputError(f"a cohort needs {FEWEST_IN_COHORT} samples or more with enough genes.")
    time, sure, margin = np.full((3, len(profiles)), np.nan)
    if usable.any():
        time[usable], sure[usable], margin[usable] = model.tell(
            profiles[usable], cohort=cohort, tissue=tissue
        )
    if upside_down.any():
        log.warning(
            "%d samples are uncertain, as their values could be qPCR thresholds (Ct or delta Ct), "
            "where lower means more. Give %s if they are, or else %s.",
            upside_down.sum(),
            option("scale", "ct"),
            option("scale", "as-is"),
        )
    stamps = pd.DataFrame(
        {
            "status": np.select([sure == 1, usable], ["ok", "uncertain"], "too_few_genes"),
            "time_h": time,
            "low_h": (time - margin) % DAY_H,
            "high_h": (time + margin) % DAY_H,
            "genes_found": (~np.isnan(levels)).sum(axis=1),
        }
    )
    return mark_uncertain(stamps, upside_down)


def mark_uncertain(stamps: pd.DataFrame, rows: Array) -> pd.DataFrame:
    """The same stamps, with any time in these rows `uncertain`."""
    rows = rows & stamps.time_h.notna().to_numpy()
    return stamps.assign(
        status=stamps.status.mask(rows, "uncertain"),
        low_h=stamps.low_h.mask(rows, (stamps.time_h - UNINFORMED_MARGIN_H) % DAY_H),
        high_h=stamps.high_h.mask(rows, (stamps.time_h + UNINFORMED_MARGIN_H) % DAY_H),
    )


def read_profiles(
    values: Array, places: Array, model: ClockModel, scale: str, *, as_one: bool
) -> tuple[Array, Array, Array]:
    """Samples by genes, as given and as log2 profiles, and whether each may be upside down."""
    levels = panel_levels(-values if scale == "ct" else values, places, len(model.panel.symbols))
    if scale == "auto":
        return levels, *_on_log2_scale(values, levels, model, as_one)
    profiles = log_profiles(levels, linear=scale in ("log2", "counts"))
    return levels, profiles, np.zeros(len(levels), dtype=bool)


def usable_samples(profiles: Array, model: ClockModel) -> Array:
    varies = np.fmax.reduce(profiles, axis=1) > np.fmin.reduce(profiles, axis=1)
    return varies & ((~np.isnan(profiles)).sum(axis=1) >= model.fewest_genes)


def could_be_cycles(levels: Array, model: ClockModel) -> Array:
    """For each sample. As logs of transcripts, such values would be far too high."""
    enough = (np.nan_to_num(levels) != 0).sum(axis=1) >= model.fewest_genes
    return enough & [ValueKind.CYCLES in possible_kinds(own[:, None]) for own in levels]


def _on_log2_scale(
    values: Array, levels: Array, model: ClockModel, as_one: bool
) -> tuple[Array, Array]:
    """The likeliest of the readings that are possible, and whether it may be upside down."""
    highest, present = np.fmax.reduce(values, axis=0), ~np.isnan(levels)
    kinds = [possible_kinds(column[:, None]) for column in values.T]
    logs = (highest <= HIGHEST_LOG) & [ValueKind.LOGS in own for own in kinds]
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
            logs,
            ~logs | (short & ~(values < 0).any(axis=0)),
            logs & (highest < HIGHEST_LOG10),
        ]
    )
    # A change of scale changes densities by its slope at each gene.
    floored = np.fmax(levels, np.where(levels > 0, levels, np.inf).min(axis=1, keepdims=True) / 2)
    slopes = [0, -np.log(floored * np.log(2)), np.log(np.log2(10))]
    odds = np.where(possible, 0.0, -np.inf)
    for index, (profiles, slope) in enumerate(zip(readings, slopes, strict=True)):
        rows = possible[index] & ((possible.sum(axis=0) > 1) | short)
        odds[index, rows & ~usable_samples(profiles, model)] = -np.inf
        if (rows := rows & usable_samples(profiles, model)).any():
            reading, stretch = (
                model.alone.log_likelihoods(profiles[rows]),
                np.where(present, slope, 0)[rows].sum(axis=1),
            )
            odds[index, rows] = reading.evidence + stretch + OTHER_SCALE_LOG_ODDS * bool(index)
    chosen = odds.argmax(axis=0)
    if as_one:
        chosen[:] = np.bincount(chosen).argmax()
    profiles = readings[chosen, np.arange(len(levels))]
    # Only a qPCR panel is short, and its thresholds are logs with the sign changed.
    turned = log_profiles(-levels, False)
    rows = short & logs & usable_samples(profiles, model) & usable_samples(turned, model)
    against = np.full(len(levels), -np.inf)
    if rows.any():
        upright = odds[chosen, np.arange(len(levels))][rows]
        against[rows] = model.alone.log_likelihoods(turned[rows]).evidence - upright
        against[:] = against[rows].mean() if as_one else against
    return profiles, (against > 0) | (logs & could_be_cycles(levels, model))
