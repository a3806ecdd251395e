"""`compare`'s output: the changes laid out as tables, and as the arrays that the figures draw."""

from math import tau
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.rhythms.compare.changes import Changes, LevelChanges
from circakit.rhythms.compare.cosinor_fit import MESOR
from circakit.rhythms.compare.design import ComparisonDesign
from circakit.rhythms.compare.effects import Interval
from circakit.rhythms.compare.interaction import InteractionTest
from circakit.rhythms.result import Curves
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference


class ComparisonTables(NamedTuple):
    """The tables of a `Comparison`."""

    results: pd.DataFrame  # A row for each feature and level.
    overall: pd.DataFrame  # A row for each level and later condition.
    level_column: str | None  # The column of both that names the level, if there are several.


def tabulate(
    design: ComparisonDesign, levels: list[LevelChanges], interaction: InteractionTest | None
) -> ComparisonTables:
    """Lay out the changes of every level, with each feature's rows together."""
    tables = [_level_table(design, level, interaction) for level in levels]
    later_conditions = design.conditions[1:]
    overall = pd.DataFrame([change for level in levels for change in level.changes.overall])
    overall.insert(0, "condition", later_conditions * len(levels))

    level_column = design.within
    if level_column:
        if level_column in tables[0] or level_column in overall:
            level_column = f"input.{level_column}"
        for table, name in zip(tables, design.levels, strict=True):
            table.insert(1, level_column, name)
        overall.insert(0, level_column, np.repeat(design.levels, len(later_conditions)))

    results = pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)
    return ComparisonTables(results.astype({"status": str}), overall, level_column)


def fitted_curves(levels: list[LevelChanges]) -> list[Curves]:
    """Give each group's curves, on the study's own axis of time."""
    curves = []
    for level in levels:
        for index in range(len(level.changes.reported_fits)):
            arrays = _condition_curves(level.changes, index)
            curves.append(Curves(*(_expand(array, level.tested) for array in arrays)))
    return curves


def rhythmic_flags(levels: list[LevelChanges]) -> Array:
    """Say whether each feature has a rhythm in each group, (groups, features)."""
    return np.array(
        [
            _expand(rhythmic, level.tested, blank=False)
            for level in levels
            for rhythmic in level.changes.has_rhythm
        ]
    )


def peak_hours(levels: list[LevelChanges]) -> Array:
    """Give the hour of each feature's peak in each group, (groups, features)."""
    return np.array(
        [
            _expand(_peak_hour(level.changes, index), level.tested)
            for level in levels
            for index in range(len(level.changes.reported_fits))
        ]
    )


def weights_by_row(levels: list[LevelChanges]) -> Array:
    """Give the weight in the q-values of each row of the results."""
    weights = [_expand(level.changes.weights, level.tested) for level in levels]
    return np.column_stack(weights).ravel()


def _level_table(
    design: ComparisonDesign, level: LevelChanges, interaction: InteractionTest | None
) -> pd.DataFrame:
    """Make one level's table, with a row for every feature, tested or not."""
    changes, tested = level.changes, level.tested
    columns = {
        "id": design.study.ids,
        "status": level.status,
        "p_value": _expand(changes.p_value, tested),
        "q_value": _expand(changes.q_value, tested, blank=1),
        "change": _expand(changes.classes.change, tested),
        "change_detail": _expand(changes.classes.detail, tested),
    }
    if len(design.conditions) > 2:
        columns["rhythmic_in"] = _expand(changes.has_rhythm.sum(axis=0, dtype=float), tested)
    if interaction is not None:
        columns["interaction_p_value"] = _expand(interaction.p_value, interaction.tested)
        columns["interaction_q_value"] = _expand(interaction.q_value, interaction.tested, blank=1)
    details = (
        _test_columns(changes)
        | _effect_columns(changes, design.conditions)
        | _condition_columns(changes, design.conditions)
    )
    columns |= {name: _expand(column, tested) for name, column in details.items()}
    return pd.DataFrame(columns)


def _test_columns(changes: Changes) -> dict[str, Array]:
    """Give the p-value of each kind of change."""
    columns = {
        "amplitude_p_value": changes.amplitude_p_value,
        "peak_p_value": changes.peak_p_value,
        "mesor_p_value": changes.mesor_p_value,
        "mesor_q_value": changes.mesor_q_value,
    }
    if changes.free_periods is not None:
        columns["period_p_value"] = changes.free_periods.p_value
    return columns


def _effect_columns(changes: Changes, conditions: list[str]) -> dict[str, Array]:
    """Give each later condition's changes, under its name if there are several."""
    columns = {}
    for index, (name, effects) in enumerate(zip(conditions[1:], changes.effects, strict=True)):
        prefix = ""
        if len(conditions) > 2:
            prefix = f"{name}."
            columns[f"{prefix}change"] = changes.classes.pairwise[index]
            columns[f"{prefix}change_detail"] = changes.classes.pairwise_details[index]
        columns |= _interval_columns(effects.amplitude, f"{prefix}amplitude_change")
        columns |= _interval_columns(effects.peak, f"{prefix}peak_shift", unit="_h")
        columns |= _interval_columns(effects.mesor, f"{prefix}mesor_change")
        if changes.free_periods is not None:
            period_change = changes.free_periods.changes[index]
            columns |= _interval_columns(period_change, f"{prefix}period_change", unit="_h")
    return columns


def _interval_columns(interval: Interval, stem: str, unit: str = "") -> dict[str, Array]:
    return {
        f"{stem}{unit}": interval.value,
        f"{stem}_low{unit}": interval.low,
        f"{stem}_high{unit}": interval.high,
    }


def _condition_columns(changes: Changes, conditions: list[str]) -> dict[str, Array]:
    """Give each condition's own estimates."""
    columns = {}
    for index, (name, fit) in enumerate(zip(conditions, changes.reported_fits, strict=True)):
        columns[f"{name}.amplitude"] = fit.amplitude
        columns[f"{name}.peak_h"] = _peak_hour(changes, index)
        columns[f"{name}.mesor"] = fit.coefficients[:, MESOR]
        if changes.free_periods is not None:
            columns[f"{name}.period_h"] = changes.free_periods.periods[index]
    return columns


def _peak_hour(changes: Changes, index: int) -> Array:
    """Give one condition's peaks, in hours of the stated period."""
    return changes.reported_fits[index].angle / tau % 1 * changes.fits.models[index].period


def _condition_curves(changes: Changes, index: int) -> Curves:
    """Give the curves through one condition's points, for the rows that were tested."""
    model, fit = changes.fits.models[index], changes.reported_fits[index]
    periods = changes.reported_periods[index]
    mesor = fit.coefficients[:, MESOR]
    if changes.offsets is not None:
        mesor = mesor + changes.offsets.values[:, index]  # The points still have their offsets.
    level_at_hour_0 = mesor - fit.slope * model.times[[0, -1]].mean()
    # A free period's peak is a phase at `start`, in hours of the stated period.
    start = 0 if changes.free_periods is None else changes.free_periods.start
    from_start = circular_difference(_peak_hour(changes, index), start, model.period)
    peak = start + from_start * periods / model.period
    return Curves(level_at_hour_0, fit.slope, fit.amplitude, periods, peak)


def _expand(column: Array, tested: Array, blank: object = np.nan) -> Array:
    """Spread the tested rows' values over all the features, with `blank` for the others.

    Empty text is blank too, as it would be if the table were read from a file.
    """
    is_text = column.dtype.kind == "U"
    expanded = np.full(len(tested), blank, dtype=object if is_text else column.dtype)
    if tested.any():  # Or else the column is that of a row which only stood in.
        expanded[tested] = column
    if is_text:
        expanded[expanded == ""] = blank
    return expanded
