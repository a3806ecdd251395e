"""A recording as a Study: its traces are the features, and its frames the samples."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option, prefix_errors
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.layout.identifiers import distinct
from circakit.tables.load import Samples, Table, contents_of, file_names
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role
from circakit.tables.samples.design import time_column
from circakit.tables.samples.names import holds_time
from circakit.tables.traces.frame_times import hours_of, is_time, names_time
from circakit.tables.traces.wells import with_conditions

log = logging.getLogger(__name__)

# As plate readers write a reading that is off their scale, or masked.
OFF_SCALE = ("?????", "OVRFLW", "OVER", "Overflow", "MISSED", "#SAT")
MOST_CELLS = 100_000_000
_BOOKKEEPING = re.compile(r"t°.*|temp(erature)?\b.*|cycle\b.*|kinetic read|(co2|o2)\b.*", re.I)


def load_recording(
    traces: Table, wells: Samples, options: ReadOptions, interval_min: float | None = None
) -> Study:
    """The frames have `time_h`, in order. The traces have `id`, `well` and `condition`."""
    parts = {}
    for name, file, table in contents_of(traces, replace(options, frames=True, ragged=True)):
        with prefix_errors(file):
            study = (
                _from_study(table)
                if isinstance(table, Study)
                else _arranged(table, options, interval_min)
            )
        if file not in ("", "-") and len(study.ids) == 1 and _is_unnamed(study.ids[0]):
            study = replace(study, features=study.features.assign(id=name or Path(file).stem))
        parts[name] = study
    with prefix_errors(file_names(traces)):
        study = _together(parts)
    study = with_conditions(study, wells, options.by)
    log.info(
        "Read %d traces of %d frames, from %.4g to %.4g h.",
        *study.values.shape,
        *study.times[[0, -1]],
    )
    return study


def is_recording(study: Study) -> bool:
    """Frames every 2 h or faster for days, of no more traces than a few plates have."""
    steps = np.diff(np.unique(study.times))
    dense = len(steps) >= 59 and np.median(steps) <= 2 and steps.sum() >= 48
    return bool(dense and len(study.ids) <= 5000)


def _is_unnamed(label: str) -> bool:
    return header_role(label) is Role.VALUE or cells.normalise_header(label) == "counts_sec"


def _from_study(study: Study) -> Study:
    if (times := time_column(study.samples)) is None:
        raise InputError("the frames have no times. Give the table of samples a column time_h.")
    return _study(study.values, hours_of(times.to_frame()), study.features)


def _arranged(table: pd.DataFrame, options: ReadOptions, interval_min: float | None) -> Study:
    table = table.mask(table.isin(OFF_SCALE)).reset_index(drop=True)
    if options.layout == "rows" or not (options.layout or interval_min or _frames_in_rows(table)):
        return _from_rows(table, options)
    labels = list(table.columns)
    timing = np.array(list(map(names_time, labels)))
    # Beside other columns of times, a well may be called T or H.
    timing[1:] &= np.array([len(label) > 1 for label in labels[1:]], bool) | ~timing[0]
    if interval_min:
        if timing.any():
            raise InputError(
                f"{format_names(table.columns[timing])} has the times. Omit {option('interval')}."
            )
        return _from_columns(table, np.arange(len(table)) * interval_min / 60)
    timing[0] |= not timing.any()
    stated, conditions = table.loc[:, timing], None
    corner = cells.tidied(stated.iloc[0].astype(object).fillna(""))
    if len(table) > 1 and not any(is_time(own) or holds_time(own) for own in corner):
        second = cells.tidied(table.iloc[0].astype(object).fillna(""))
        if not cells.mostly_numbers(table.loc[0, ~timing]) or (
            not any(corner) and table.loc[0, ~timing].isin(cells.MISSING).all()
        ):
            if not names_time(stated.columns[0]):  # The first header only spans the second.
                return _arranged(table[1:].set_axis(second, axis=1), options, None)
            # The second has the units, or the conditions.
            conditions = table.loc[0, ~timing] if table.loc[0, ~timing].nunique() > 1 else None
            units = [f"{name} {unit}".strip() for name, unit in zip(stated, corner, strict=True)]
            table, stated = table[1:], stated[1:].set_axis(units, axis=1)
        elif not names_time(stated.columns[0]):
            raise _no_times(labels)
    times = hours_of(stated)
    if not any(map(names_time, table.columns[timing])) and (
        header_role(labels[0]) is Role.SAMPLE or (np.diff(times) <= 0).any()
    ):
        raise _no_times(labels)
    rest = table.loc[:, ~timing]
    if options.layout == "long" or 2 * len(np.unique(times)) <= len(times):
        return _from_long(rest, times, options)
    return _from_columns(rest, times, conditions)


def _no_times(labels: list[str]) -> InputError:
    return InputError(
        f"no column among {format_names(labels)} has a time for each frame. Name it time_h, or give the "
        f"minutes between frames with {option('interval')}."
    )


def _frames_in_rows(table: pd.DataFrame) -> bool:
    labels, first = list(table.columns), cells.tidied(table.iloc[:, 0].dropna())
    if len(labels) < 6 or not all(
        is_time(own) or holds_time(own, in_words=True) for own in labels[-5:]
    ):
        return True
    if not all(map(is_time, first[1:4] or first)):
        return any(map(names_time, labels[1:]))
    # Numbers both ways. Those that count from 1 are wells, unless they are headed as times.
    counted = first == [str(number + 1) for number in range(len(first))]
    numbered = labels[1:] == [str(number + 1) for number in range(len(labels) - 1)]
    return any(map(names_time, labels)) or numbered or not counted


def _from_columns(table: pd.DataFrame, times: Array, conditions: pd.Series | None = None) -> Study:
    numeric = np.array([cells.mostly_numbers(column) for _, column in table.items()], bool)
    is_trace = numeric & np.array(
        [
            header_role(own) not in (Role.SAMPLE, Role.ROW) and not _BOOKKEEPING.fullmatch(own)
            for own in table
        ],
        bool,
    )
    if (table.columns[1:] == "").any() and numeric[1:][table.columns[1:] == ""].any():
        raise InputError("a column has numbers but no header. Write a name above every trace.")
    if not is_trace.any():
        raise InputError("no column holds a trace. Give a column of times and one for each well.")
    if not is_trace.all():
        log.warning("These columns are not traces: %s.", format_names(table.columns[~is_trace], 20))
    features = pd.DataFrame({"id": table.columns[is_trace]})
    if conditions is not None:
        features["condition"] = cells.tidied(conditions[is_trace].astype(object).fillna(""))
    return _study(cells.as_numbers(table.loc[:, is_trace]).T, times, features)


def _from_rows(table: pd.DataFrame, options: ReadOptions) -> Study:
    timed = np.array([is_time(own) or holds_time(own, in_words=True) for own in table.columns])
    if timed.all() or not timed.any():
        raise InputError("with a row for each trace, give a column of names and times as headers.")
    about = table.loc[:, ~timed]
    corner = about.columns[-1] if names_time(about.columns[-1]) else "time_h"
    times = hours_of(pd.DataFrame({corner: table.columns[timed]}))
    naming = (
        cells.column(about, cells.normalise_header(options.id)) if options.id else about.iloc[:, 0]
    )
    features = about.drop(columns=naming.name).assign(id=cells.as_text(naming))
    return _study(cells.as_numbers(table.loc[:, timed], features["id"].to_numpy()), times, features)


def _from_long(table: pd.DataFrame, times: Array, options: ReadOptions) -> Study:
    def column(name: str, *roles: Role) -> pd.Series:
        if given := getattr(options, name):
            return cells.column(table, cells.normalise_header(given))
        for wanted in roles:
            if (
                len(found := [own for label, own in table.items() if header_role(label) is wanted])
                == 1
            ):
                return found[0]
        raise InputError(
            f"times repeat, as in a long table. Say which of {format_names(table.columns)} names the "
            f"traces, with {option('id')}, and which has the readings, with {option('value')}."
        )

    naming = column("id", Role.UNIT, Role.FEATURE, Role.SAMPLE, Role.SUBJECT)
    readings = column("value", Role.VALUE, Role.OTHER)
    (rows, ids), (frames, distinct_times) = (
        pd.factorize(np.array(cells.as_text(naming))),
        pd.factorize(times, use_na_sentinel=False),
    )
    if (twice := pd.MultiIndex.from_arrays([rows, frames]).duplicated()).any():
        raise InputError(
            f"{format_names(ids[rows[twice]][:1])} has two readings at one time. Name each trace apart."
        )
    values = _empty(len(ids), len(distinct_times))
    values[rows, frames] = cells.as_numbers(readings.to_frame())[:, 0]
    by_trace = table.drop(columns=[naming.name, readings.name]).groupby(rows)
    features = by_trace.first().loc[:, by_trace.nunique().max() <= 1]
    return _study(values, distinct_times, features.assign(id=ids))


def _study(values: Array, times: Array, features: pd.DataFrame) -> Study:
    if np.isinf(values).any():
        raise InputError("some values are infinite. Use NaN for a gap.")
    if (untimed := np.isnan(times) & ~np.isnan(values).all(axis=0)).any():
        raise InputError(f"frame {untimed.argmax() + 1} has readings but no time. Fill it in.")
    order = np.argsort(times, kind="stable")[: np.isfinite(times).sum()]
    if not len(order):
        raise InputError("there are no frames.")
    if len(again := times[order][1:][np.diff(times[order]) == 0]) > len(order) / 10:
        raise InputError(
            f"{len(again)} frames have the time of another, first at {again[0]:g} h. "
            "Give the time since the start, with enough digits to tell the frames apart."
        )
    frames = pd.DataFrame({"time_h": times[order]})
    return Study(values[:, order], frames, features.assign(id=cells.tidied(features["id"])))


def _together(parts: dict[str, Study]) -> Study:
    """Files have their own times, so that a trace has gaps at the others'."""
    features = pd.concat([_described(own, name, len(parts) > 1) for name, own in parts.items()])
    if features["id"].duplicated().any():
        files = np.repeat(list(parts), [len(own.ids) for own in parts.values()])
        features["id"] = [f"{file}_{own}" for file, own in zip(files, features["id"], strict=True)]
    if len(parts) == 1:
        return replace(next(iter(parts.values())), features=features)
    times = np.unique(np.concatenate([own.times for own in parts.values()]))
    values, row = _empty(len(features), len(times)), 0
    for own in parts.values():
        values[row : row + len(own.ids), np.searchsorted(times, own.times)] = own.values
        row += len(own.ids)
    return Study(values, pd.DataFrame({"time_h": times}), features)


def _described(study: Study, file: str, several: bool) -> pd.DataFrame:
    """A name that repeats is a condition, as in BioDare2. So is a file among several."""
    names = pd.Index(study.ids)
    stems = names.str.replace(r"\.\d+$", "", regex=True)
    names = stems if distinct(stems) == list(names) else names  # As pandas numbers the repeats.
    features = study.features.assign(id=distinct(names), well=names)
    if not cells.has_column(features, "condition") and (names.has_duplicates or several):
        features["condition"] = names if names.has_duplicates else file
    return features


def _empty(traces: int, frames: int) -> Array:
    if traces * frames > MOST_CELLS:
        raise InputError(
            f"{traces:,} traces at {frames:,} different times are past the limit of "
            f"{MOST_CELLS:,} values. Analyse fewer together."
        )
    return np.full((traces, frames), np.nan)
