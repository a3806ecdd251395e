"""Deciding which way a table lies, and splitting it into values, samples and features.

The samples lie along the axis that has the times, or the names that a sheet lists. If that is
the rows, and a column names the features, the table is long.
"""

import logging
import re
from collections.abc import Collection
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.preprocess.scales import HIGHEST_CT, USUAL_CT_RANGE
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.evidence import LATEST_FIRST_HOUR, could_be_time, is_sampling_design
from circakit.tables.formats.programs import short_name
from circakit.tables.layout.identifiers import identify_features
from circakit.tables.layout.long import find_feature_column, from_long_table
from circakit.tables.layout.rows import (
    LEADING_COLUMNS,
    SampleRows,
    candidate_row_names,
    find_measurements,
)
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, are_numbered_replicates, header_role, mentions_threshold
from circakit.tables.samples.names import find_time_headers, holds_time

log = logging.getLogger(__name__)

# Some gene symbols read as times (H19, TP53, CT55), but never this many, and this share of them.
FEWEST_TIME_HEADERS = 4
LEAST_SHARE_OF_TIME_HEADERS = 0.1
# Numbers under these headers describe the features, and are no sample.
_ANNOTATION_ROLES = (Role.FEATURE, Role.UNIT, Role.POSITION, Role.ROW_NUMBER)


def arrange_table(table: pd.DataFrame, sheet_names: Collection[str], options: ReadOptions) -> Study:
    """Make a Study of a table in any layout. `sheet_names` are the samples that a sheet lists."""
    for name in filter(None, (options.id, options.value)):
        cells.get_column(table, name)  # This refuses a column that is not there.
    for name, unused_in in (("value", ("columns", "rows")), ("id", ("rows",))):
        if getattr(options, name) and options.layout in unused_in:
            layout = option("layout", options.layout)
            raise InputError(f"{option(name)} has no meaning with {layout}. Leave one of them out.")
    if options.layout is None:
        samples_in_rows = _samples_are_in_rows(table, sheet_names, options)
    else:
        samples_in_rows = options.layout != "columns"
    if not samples_in_rows:
        return _from_sample_columns(table, sheet_names, options)

    rows = find_measurements(table, options)
    feature_at = None if options.layout == "rows" else find_feature_column(rows)
    if feature_at is None:
        return _from_sample_rows(rows, sheet_names)
    return from_long_table(rows, feature_at, sheet_names)


def _samples_are_in_rows(
    table: pd.DataFrame, sheet_names: Collection[str], options: ReadOptions
) -> bool:
    """Decide the layout by the options, the sheet, a column of features, or else the times."""
    headers = list(table.columns)
    if options.value or options.are_features(headers):
        return True
    if sheet_names:
        return _sheet_matches_rows(table, set(sheet_names), options)
    roles = [options.role(header) for header in headers]
    has_time_column = Role.TIME in roles

    if Role.FEATURE in roles:
        features = table.iloc[:, roles.index(Role.FEATURE)]
        if not cells.mostly_numbers(features) or cells.are_whole_numbers(features):
            # The column names the features, so the samples are in rows only in a long table.
            features_repeat = 2 * features.nunique() <= len(features)
            rows_are_samples = (
                has_time_column or Role.SAMPLE in roles or _row_names_are_times(table, options)
            )
            times = list(filter(holds_time, headers))
            times_on_top = _headers_are_times(headers) and not are_numbered_replicates(times)
            return features_repeat and rows_are_samples and not times_on_top

    if not _headers_are_times(headers):
        return has_time_column or _row_names_are_times(table, options)
    if has_time_column and _could_be_times(table.iloc[:, roles.index(Role.TIME)]):
        return _time_column_outranks_headers(headers, roles)
    return _has_few_time_headers(table) and _row_names_are_times(table, options)


def _sheet_matches_rows(table: pd.DataFrame, sheet_names: set[str], options: ReadOptions) -> bool:
    """Say whether more of the sheet's samples are named in some column than in the header."""
    in_header = len(sheet_names & {*table.columns, *map(short_name, table.columns)})
    if in_header == len(sheet_names):
        return False
    candidates = candidate_row_names(table, options)
    return any(len(sheet_names.intersection(names)) > in_header for names in candidates)


def _headers_are_times(headers: list[str], *, explicit: bool = False) -> bool:
    n_times = sum(holds_time(header, explicit=explicit) for header in headers)
    needed = max(FEWEST_TIME_HEADERS, LEAST_SHARE_OF_TIME_HEADERS * len(headers))
    return n_times >= min(needed, len(headers) / 2)


def _has_few_time_headers(table: pd.DataFrame) -> bool:
    """Say whether the headers that read as times could be two or three genes of a small panel."""
    leading = table.iloc[:, : LEADING_COLUMNS + FEWEST_TIME_HEADERS]
    n_numeric = sum(cells.mostly_numbers(column) for _, column in leading.items())
    return sum(map(holds_time, table.columns)) < min(FEWEST_TIME_HEADERS, n_numeric)


def _row_names_are_times(table: pd.DataFrame, options: ReadOptions) -> bool:
    return any(
        all(holds_time(name, explicit=True) for name in dict.fromkeys(names))
        for names in candidate_row_names(table, options)
    )


def _could_be_times(column: pd.Series) -> bool:
    """Tell times from the features' names under a `time` that describes the header's row."""
    labels = cells.text_or_blank(column.iloc[:100])
    if cells.are_whole_numbers(column) and min(map(float, labels)) >= LATEST_FIRST_HOUR:
        return is_sampling_design(np.array(labels, dtype=float))
    return 2 * sum(could_be_time(label) or holds_time(label) for label in labels) > len(labels)


def _time_column_outranks_headers(headers: list[str], roles: list[Role]) -> bool:
    """Choose between a column of times and headers that read as times, or refuse to."""
    leading = roles[:LEADING_COLUMNS]
    if roles[0] is Role.TIME or Role.SAMPLE in leading or Role.SUBJECT in leading:
        return True
    if roles[0] is Role.UNIT or _headers_are_times(headers, explicit=True):
        return False
    raise InputError(
        f"both {format_names([headers[roles.index(Role.TIME)]])} and the headers could be the "
        f"times. Give {option('layout', 'rows')} for the first, or {option('layout', 'columns')}."
    )


def _from_sample_rows(rows: SampleRows, sheet_names: Collection[str]) -> Study:
    cells.refuse_unnamed_numbers(rows.table.iloc[:, rows.is_measurement.argmax() :])
    measurements = rows.table.loc[:, rows.is_measurement]
    log.info(
        "Samples are in rows. Features: %s. Not features: %s.",
        format_names(measurements.columns),
        format_names(header for header in rows.descriptions if header) or "none",
    )
    samples = rows.sample_table(sheet_names)
    values = cells.as_numbers(measurements, samples["sample"].to_numpy())
    features = pd.DataFrame({"id": measurements.columns})
    return Study(values.T, samples, features, _stated_scale(list(measurements.columns), values))


def _stated_scale(headers: list[str], values: Array, corner: str | None = None) -> str:
    """Return "ct" if the headers of all the values, or the table's corner, say so; else "auto".

    There is a `corner` only if the headers are the samples'.
    """
    is_threshold = partial(mentions_threshold, over_samples=corner is not None)
    thresholds, corner = list(filter(is_threshold, headers)), corner or ""
    if not (thresholds or is_threshold(corner)):
        return "auto"
    # Ct also stands for a control, so the values must bear it out. Differences may be small.
    are_differences = re.search(r"(?i)(delta|[dδ∆])[ _.]?c[tq]", " ".join([corner, *thresholds]))
    if not (-np.inf if are_differences else USUAL_CT_RANGE[0]) < np.nanmedian(values) <= HIGHEST_CT:
        return "auto"
    if 0 < len(thresholds) < len(headers):
        log.warning(
            "Only some headers speak of qPCR thresholds, where lower means more: %s. If they are "
            "such, analyse them apart from the rest, or their peaks will be half a cycle off.",
            format_names(thresholds),
        )
        return "auto"
    return "ct"


def _from_sample_columns(
    table: pd.DataFrame, sheet_names: Collection[str], options: ReadOptions
) -> Study:
    is_numeric = np.array([cells.mostly_numbers(column) for _, column in table.items()])
    is_annotation = np.array([options.role(header) in _ANNOTATION_ROLES for header in table])
    could_be_sample = is_numeric & ~is_annotation
    if sheet_names:
        is_sample = _columns_in_sheet(list(table.columns), sheet_names)
    elif options.timed:
        is_sample = _columns_with_times(table, could_be_sample)
    else:
        is_sample = _columns_of_values(table, is_numeric, could_be_sample)

    features, id_header = identify_features(table.loc[:, ~is_sample], options)
    left_out = [
        header
        for header, column in table.loc[:, could_be_sample & ~is_sample].items()
        if header != id_header and not cells.is_blank(column)
    ]
    if left_out:
        cause = "are not in the sheet" if sheet_names else "have no time"
        log.warning("Left out these columns, which %s: %s.", cause, format_names(left_out))
    values = cells.as_numbers(table.loc[:, is_sample], features["id"].to_numpy())
    names = list(table.columns[is_sample])
    scale = _stated_scale(names, values, corner=id_header or "")
    return Study(values, pd.DataFrame({"sample": names}), features, scale)


def _columns_in_sheet(headers: list[str], sheet_names: Collection[str]) -> Array:
    listed = set(sheet_names)
    is_sample = np.array([header in listed or short_name(header) in listed for header in headers])
    if not is_sample.any():
        raise InputError(
            f"the sample sheet lists {format_names(sheet_names)}, but the table's columns are "
            f"{format_names(headers)}. Make the names agree."
        )
    return is_sample


def _columns_with_times(table: pd.DataFrame, could_be_sample: Array) -> Array:
    headers = list(table.columns)
    # Headers that repeat are a recording's, which gets other advice.
    if not any(map(holds_time, headers)) and table.columns.is_unique:
        _refuse_unnamed_times(table.iloc[:, :LEADING_COLUMNS])
    positions = find_time_headers(headers, list(table.columns[could_be_sample]))
    cells.refuse_unnamed_numbers(table)
    return np.isin(np.arange(len(headers)), positions)


def _refuse_unnamed_times(table: pd.DataFrame) -> None:
    """Ask for the header of a column whose numbers step evenly, as times do and values do not."""
    for header, column in table.items():
        steps = np.zeros(0)
        with suppress(InputError):
            if cells.mostly_numbers(column) and header_role(str(header)) is not Role.POSITION:
                steps = np.diff(np.unique(cells.as_numbers(column.to_frame())))
        if len(steps) >= FEWEST_TIME_HEADERS - 1 and np.allclose(steps, steps[0]) and steps[0] != 1:
            raise InputError(
                "no header holds a time, such as ZT4 or 18, and no column is headed as times. If "
                f"{format_names([header])} holds the hours, name it time_h."
            )


def _columns_of_values(table: pd.DataFrame, is_numeric: Array, could_be_sample: Array) -> Array:
    """Mark the samples of a table that has neither a sheet nor times."""
    is_sample = could_be_sample.copy()
    # Whole numbers in the first column are names if nothing else is, or if text follows.
    text_follows = len(is_numeric) > 1 and not is_numeric[1]
    if cells.are_whole_numbers(table.iloc[:, 0]) and (could_be_sample.all() or text_follows):
        is_sample[0] = False
    if not is_sample.any():
        raise InputError("no column holds numbers. Put genes in rows and samples in columns.")
    return is_sample
