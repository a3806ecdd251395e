"""Each sample's time and condition: from a column if there is one, and otherwise from its name."""

import logging
import re
from contextlib import suppress

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.options import POOLED, ReadOptions
from circakit.tables.roles import Role, header_role, hours_per_unit
from circakit.tables.samples.names import groups_in, holds_time, times_in

log = logging.getLogger(__name__)

_COULD_DIVIDE = (Role.GROUP, Role.DAY, Role.FEATURE, Role.OTHER)


def add_times_and_conditions(
    samples: pd.DataFrame, options: ReadOptions, *, declared: bool
) -> pd.DataFrame:
    """The samples with `time_h` and `condition`, and their other columns of numbers as numbers.

    A sheet that the user has `declared` is taken at its word, even where it pools groups.
    """
    names, column = cells.tidied(samples["sample"]), time_column(samples)
    if column is None:
        labels, times = names, np.array(times_in(names))
    else:
        labels, times = _hours(column, names, declared)
    timed = all(holds_time(name, in_words=True) for name in labels)
    conditions = _conditions(samples, times, labels, timed or column is None, options, declared)
    others = samples.drop(columns=["sample", "time_h", "condition"], errors="ignore")
    design = pd.DataFrame({"sample": names, "time_h": times, "condition": conditions})
    return design.join(pd.DataFrame({name: cells.typed(own) for name, own in others.items()}))


def time_column(samples: pd.DataFrame) -> pd.Series | None:
    places = [at for at, name in enumerate(samples.columns) if header_role(str(name)) is Role.TIME]
    exact = [at for at in places if cells.normalise_header(samples.columns[at]) == "time_h"]
    if len(places := exact or places) > 1:
        raise InputError(
            f"{format_names(samples.columns[places])} could each be the time. Name the right one time_h."
        )
    return samples.iloc[:, places[0]] if places else None


def in_hours(column: pd.Series, names: list[str] | None = None) -> Array:
    """Numbers in the unit that the header names, or times such as ZT4 and 04:00."""
    if column.dtype.kind == "m":
        return (column / pd.Timedelta(hours=1)).to_numpy()
    if not cells.mostly_numbers(column):
        codes, labels = pd.factorize(np.array(cells.as_text(column), dtype=object))
        if all(holds_time(label, in_words=True) for label in labels):
            return np.array(times_in(labels.tolist()))[codes]
    unit = hours_per_unit(str(column.name)) or 1
    return unit * cells.as_numbers(column.astype(object).to_frame(), names)[:, 0]


def _hours(column: pd.Series, names: list[str], declared: bool) -> tuple[list[str], Array]:
    """The times, and the names or time labels in which groups might be written."""
    times = in_hours(column, names)
    if np.isnan(times).any():
        untimed = format_names(np.array(names)[np.isnan(times)])
        raise InputError(
            f"{column.name} is empty for {untimed}. Give a sample sheet "
            f"({option('samples')}) with a time for every sample that it lists."
        )
    distinct = np.unique(times)
    unitless = hours_per_unit(str(column.name)) is None and cells.mostly_numbers(column)
    if unitless and np.array_equal(distinct, np.arange(len(distinct)) + 1):
        raise InputError(
            f"{format_names([column.name])} could hold hours or serial numbers. If they are hours, "
            "name it time_h."
        )
    return (names if declared or cells.mostly_numbers(column) else cells.tidied(column)), times


def _conditions(
    samples: pd.DataFrame,
    times: Array,
    labels: list[str],
    timed: bool,
    options: ReadOptions,
    declared: bool,
) -> pd.Categorical:
    """`by`, `condition`, a column such as `genotype`, or the words in the names, in that order."""
    everyone = [""] * len(samples)
    if options.by == POOLED and not cells.has_column(samples, POOLED):
        return _ordered(everyone)
    name = cells.normalise_header(options.by or "condition")
    if options.by and not cells.has_column(samples, name):
        raise InputError(
            f"{option('by')} names a column of the sample sheet, but there is no {options.by!r} "
            f"among {format_names(samples.columns, 20)}."
        )
    column = cells.column(samples, name) if cells.has_column(samples, name) else None
    if column is not None and (column.astype(object).fillna("") != "").any():
        groups, declared = cells.as_text(column), True
    elif declared:
        groups = everyone
    else:
        known = _dividing(samples, times, everyone, options)
        column = next((own for own in known if options.role(str(own.name)) is Role.GROUP), None)
        if column is not None:
            groups = cells.as_text(column)
            log.info("The conditions are those of %r.", column.name)
        else:
            groups = groups_in(labels) if timed else everyone
    cells.check_spelling(groups)

    pooled = [repr(own.name) for own in _dividing(samples, times, groups, options)]
    if len(set(groups)) == 1 and (named := _groups_named(labels, times, timed)):
        pooled.append(f"the names ({format_names(named)})")
    if pooled and not declared:
        both = pooled if column is None else [repr(column.name), *pooled]
        raise InputError(
            f"the samples fall into groups by {' and by '.join(both)}. Name the column of "
            f"conditions with {option('by')}, or pool them with {option('by', POOLED)}."
        )
    if pooled:
        log.warning(
            "The groups in %s are pooled. %s keeps a column of the sheet apart.",
            " and in ".join(pooled),
            option("by"),
        )
    return _ordered(groups, column)


def _ordered(groups: list[str], column: pd.Series | None = None) -> pd.Categorical:
    order = groups
    if column is not None and isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        order = [groups[at] for at in np.argsort(column.cat.codes.to_numpy(), kind="stable")]
    return pd.Categorical(groups, list(dict.fromkeys(order)), ordered=True)


def _dividing(
    samples: pd.DataFrame, times: Array, groups: list[str], options: ReadOptions
) -> list[pd.Series]:
    return [
        column
        for name, column in samples.items()
        if options.role(str(name)) in _COULD_DIVIDE
        and _side_by_side(cells.tidied(column), times, groups)
    ]


def _groups_named(labels: list[str], times: Array, timed: bool) -> list[str]:
    """The groups that names such as WT_1 and KO_1 show."""
    if timed:
        with suppress(InputError):
            return sorted(set(groups_in(labels)) - {""})
        return []
    stems = [re.sub(r"[\W_]*\d.*", "", label) for label in labels]
    # Single letters are the rows of a plate, more often than not.
    divided = min(map(len, stems)) > 1 and _side_by_side(stems, times, [""] * len(stems))
    return sorted(set(stems)) if divided else []


def _side_by_side(levels: list[str], times: Array, groups: list[str]) -> bool:
    """Whether two levels, within a group, each cover most of its span, and together most of it."""
    table = pd.DataFrame({"level": levels, "time": times})
    for _, own in table.groupby(np.array(groups)):
        each = own.groupby("level").time.agg(["min", "max", "size"])
        wide = each["max"] - each["min"] > np.ptp(own.time) / 2
        covering = each["size"][wide & (each["size"] >= min(4, len(own) // 2))]
        if len(covering) > 1 and 2 * covering.sum() > len(own):
            return True
    return False
