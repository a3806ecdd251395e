"""Which way a table lies, and its values, samples and features when it lies that way.

The samples lie along the axis that has the times, or the names that a sheet lists. If that is
the rows, and a column names the features, the table is long.
"""

import logging
from collections.abc import Collection

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.formats.programs import short_name
from circakit.tables.layout.identifiers import features_of
from circakit.tables.layout.long import feature_column, from_long
from circakit.tables.layout.rows import NAMING_COLUMNS, describe, naming_columns
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role
from circakit.tables.samples.names import holds_time, timed_headers

log = logging.getLogger(__name__)

# Some gene symbols read as times (H19, TP53, CT55), but never this many, and this share of them.
FEWEST_TIMED, LEAST_SHARE_TIMED = 4, 0.1
MOST_NAMED = 200
# In a table without times, numbers under these headers are no sample.
_ABOUT_FEATURES = (Role.FEATURE, Role.UNIT, Role.POSITION, Role.ROW)


def arrange(table: pd.DataFrame, listed: Collection[str], options: ReadOptions) -> Study:
    """`listed` are the names in a sample sheet, if there is one."""
    for name in filter(None, (options.id, options.value)):
        cells.column(table, cells.normalise_header(name))
    if options.layout == "columns" or not (options.layout or _in_rows(table, listed, options)):
        return _from_columns(table, listed, options)
    rows = describe(table, options)
    if options.layout != "rows" and (naming := feature_column(rows, options)) is not None:
        return from_long(rows, naming, listed, options)
    ids = rows.table.columns[rows.measured]
    others = [name for name in rows.about if name]
    log.info(
        "Samples are in rows. Features: %s. Not features: %s.",
        format_names(ids),
        format_names(others, 50) or "none",
    )
    samples = rows.samples(listed)
    values = cells.as_numbers(rows.table.loc[:, rows.measured], samples["sample"].to_numpy())
    return Study(values.T, samples, pd.DataFrame({"id": ids}))


def _in_rows(table: pd.DataFrame, listed: Collection[str], options: ReadOptions) -> bool:
    labels = list(table.columns)
    if options.value or options.are_features(labels):
        return True
    if listed:
        across = len({*labels, *map(short_name, labels)}.intersection(listed))
        down = (len(set(names).intersection(listed)) for names in naming_columns(table, options))
        return across < len(set(listed)) and max(down, default=0) > across
    roles = list(map(options.role, labels))
    lead, timed = roles[:NAMING_COLUMNS], Role.TIME in roles
    if options.frames:
        return timed or cells.mostly_numbers(table.iloc[:, 0]) or not _timed_across(labels)
    if Role.FEATURE in roles:
        names = table.iloc[:, roles.index(Role.FEATURE)]
        if not cells.mostly_numbers(names) or cells.whole_numbers(names):
            repeated = 2 * names.nunique() <= len(names)
            described = timed or Role.SAMPLE in roles or _timed_rows(table, options)
            return repeated and described and not _timed_across(labels)
    if not (timed and _timed_across(labels)):
        # In a small panel, two or three such symbols can be most of the headers.
        count, first = sum(map(holds_time, labels)), table.iloc[:, : NAMING_COLUMNS + FEWEST_TIMED]
        doubtful = count < min(FEWEST_TIMED, sum(cells.mostly_numbers(c) for _, c in first.items()))
        return timed or ((doubtful or not _timed_across(labels)) and _timed_rows(table, options))
    if roles[0] is Role.TIME or Role.SAMPLE in lead or Role.SUBJECT in lead:
        return True
    if roles[0] is Role.UNIT or _timed_across(labels, in_words=True):
        return False
    raise InputError(
        f"both {format_names([labels[roles.index(Role.TIME)]])} and the headers could be the times. Give "
        f"{option('layout', 'rows')} for the first, or {option('layout', 'columns')}."
    )


def _timed_across(labels: list[str], *, in_words: bool = False) -> bool:
    timed = sum(holds_time(label, in_words=in_words) for label in labels)
    return timed >= min(max(FEWEST_TIMED, LEAST_SHARE_TIMED * len(labels)), len(labels) / 2)


def _timed_rows(table: pd.DataFrame, options: ReadOptions) -> bool:
    return any(
        all(holds_time(name, in_words=True) for name in dict.fromkeys(names))
        for names in naming_columns(table, options)
    )


def _from_columns(table: pd.DataFrame, listed: Collection[str], options: ReadOptions) -> Study:
    labels = list(table.columns)
    numeric = np.array([cells.mostly_numbers(column) for _, column in table.items()])
    could_be = numeric & [options.role(label) not in _ABOUT_FEATURES for label in labels]
    if listed:
        known = set(listed)
        is_sample = np.array([label in known or short_name(label) in known for label in labels])
    elif options.timed:
        is_sample = np.isin(np.arange(len(labels)), timed_headers(labels))
        if blank := [at for at in np.flatnonzero(numeric[1:]) if not labels[at + 1]]:
            raise InputError(
                f"column {blank[0] + 2} has numbers but no header. Merged headers are saved as "
                "blanks: write the time above every replicate."
            )
    else:
        is_sample = could_be.copy()
        # Whole numbers in the first column are names if nothing else is, or if text follows.
        if cells.whole_numbers(table.iloc[:, 0]) and (could_be.all() or not numeric[1:2].all()):
            is_sample[0] = False
        if not is_sample.any():
            raise InputError("no column holds numbers. Put genes in rows and samples in columns.")
    if listed and not is_sample.any():
        raise InputError(
            f"the sample sheet lists {format_names(listed)}, but the table's columns are {format_names(labels)}. "
            "Make the names agree."
        )
    features, naming = features_of(table.loc[:, ~is_sample], options)
    unused = table.loc[:, could_be & ~is_sample].items()
    if others := [name for name, own in unused if name != naming and not cells.is_blank(own)]:
        cause = "are not in the sheet" if listed else "have no time"
        log.warning(
            "Left out these columns, which %s: %s.", cause, format_names(others, MOST_NAMED)
        )
    values = cells.as_numbers(table.loc[:, is_sample], features["id"].to_numpy())
    return Study(values, pd.DataFrame({"sample": table.columns[is_sample]}), features)
