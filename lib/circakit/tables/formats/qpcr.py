"""The table of wells that a qPCR instrument exports, cut down to the samples' thresholds."""

import logging

import pandas as pd

from circakit.errors import InputError, format_names
from circakit.tables import cells, roles
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role

log = logging.getLogger(__name__)

_WELL_HEADERS = ("well_position", "well", "pos", "position")
# Only an instrument would write one of these.
_CHANNEL_HEADERS = ("reporter", "fluor", "dye", "color", "task")
# Anywhere else, these are circadian time or genes.
_OTHER_THRESHOLD_HEADERS = ("ct", "cp", "crt")
# By the header of a column, the cells that mark a well as no sample's.
_UNUSED_WELLS = {
    "omit|excluded": "true|checked",
    "include": "false",
    "task|content|sample_type": "(ntc|nrt|standard|std|neg|pos).*",
    "sample|sample_name|name": r"|(ntc|nrt|no.?rt|-rt|h2o|water|blank)([\W_].*|\d*)",
}
_DESIGN_ROLES = (Role.SAMPLE, Role.SUBJECT, Role.GROUP, Role.TIME, Role.COVARIATE, Role.FEATURE)


def is_table_of_wells(table: pd.DataFrame) -> bool:
    """Say whether a table has an instrument's columns for the well, its dye and its threshold."""
    leading = table.columns[:100]
    headers = set(map(cells.normalise_header, leading))
    has_wells = headers.intersection(_WELL_HEADERS) and headers.intersection(_CHANNEL_HEADERS)
    return bool(has_wells) and any(map(_is_threshold, leading))


def keep_thresholds(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Keep the wells of samples, with their thresholds and the columns that say what they hold."""
    values = cells.get_column(table, options.value or next(filter(_is_threshold, table.columns)))
    if not any(options.role(header) is Role.FEATURE for header in table):
        raise InputError(
            "these are the wells of a qPCR plate, but no column says which gene each one measures. "
            "Add one, headed gene."
        )
    if (is_unused := _find_unused_wells(table, options)).any():
        wells = cells.get_column(table, roles.preferred_header(table.columns, _WELL_HEADERS))
        log.warning(
            "Left out the wells that are empty, omitted, controls or standards: %s.",
            format_names(wells[is_unused]),
        )
    if not any(options.role(header) is Role.SAMPLE for header in table) and not options.id:
        table = table.rename(columns=lambda name: "sample" if name.lower() == "name" else name)
    is_design = [options.role(name) in _DESIGN_ROLES and not _is_threshold(name) for name in table]
    header = "Ct" if str(values.name).lower() in _OTHER_THRESHOLD_HEADERS else str(values.name)
    return table.loc[:, is_design].assign(**{header: values})[~is_unused]


def _is_threshold(header: str) -> bool:
    return header.lower() in _OTHER_THRESHOLD_HEADERS or roles.is_threshold_column(header)


def _find_unused_wells(table: pd.DataFrame, options: ReadOptions) -> pd.Series:
    is_unused = pd.Series(False, table.index)
    for header, column in table.items():
        text = pd.Series(cells.text_or_blank(column), table.index)
        if text.eq("").all():
            continue
        if options.role(header) is Role.FEATURE:
            is_unused |= text == ""
        for headers, marks in _UNUSED_WELLS.items():
            if cells.normalise_header(header) in headers.split("|"):
                is_unused |= text.str.fullmatch(marks, case=False)
    return is_unused
