"""Long tables, which have a row for each measurement, pivoted to features by samples.

Columns are handled as codes: an array with a number for each row, counting the column's distinct
values from 0 in order of first appearance.
"""

import logging
from collections.abc import Collection

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells, roles
from circakit.tables.layout.identifiers import identify_features
from circakit.tables.layout.rows import SampleRows
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role

log = logging.getLogger(__name__)

# A table may lack values, but one that is mostly gaps has been misread, and could fill the memory.
# A matrix of up to SMALL_MATRIX cells is let through whatever it holds.
MOST_CELLS_PER_VALUE = 20
SMALL_MATRIX = 1_000_000
# A column that describes the samples may split off a few more of them, where there are gaps. One
# that belongs to single measurements, such as a qPCR's well, at least doubles their number.
MOST_GROWTH_IN_SAMPLES = 1.5


def find_feature_column(rows: SampleRows) -> int | None:
    """Return the position of the column that names the features, or None if it is not long."""
    table, options = rows.table, rows.options
    known_long = bool(options.layout == "long" or options.value)
    n_levels = {int(i): table.iloc[:, i].nunique() for i in np.flatnonzero(~rows.is_measurement)}
    repeating = [i for i, count in n_levels.items() if 2 * count <= len(table)]

    if options.id:
        named = [i for i in n_levels if cells.same_header(table.columns[i], options.id)]
    else:
        named = [i for i in (n_levels if known_long else repeating) if rows.role(i) is Role.FEATURE]
    if named:
        return max(named, key=lambda i: n_levels[i])

    # No header says "feature". A well or a dish is the next best, and then any unknown word.
    guesses = [
        i
        for role in (Role.UNIT, Role.OTHER)
        for i in repeating
        if rows.role(i) is role and n_levels[i] > 1
    ]
    if known_long:
        if not guesses:
            raise InputError(f"no column seems to name the features. Name it with {option('id')}.")
        return guesses[0]
    if guesses and rows.is_measurement.sum() == 1 and _levels_are_features(rows, guesses[0]):
        return guesses[0]
    return None


def _levels_are_features(rows: SampleRows, position: int) -> bool:
    """Decide whether a column such as `well` names features or replicates, or refuse to."""
    table = rows.table
    levels = table.iloc[:, position]
    value_header = table.columns[rows.is_measurement][0]
    groups = [
        column
        for header, column in rows.descriptions.items()
        if rows.options.role(header) is Role.GROUP
    ]
    # Wells that each belong to one of several groups may well be those groups' replicates.
    nested_in_groups = any(
        group.nunique() > 1 and group.groupby(levels).nunique().max() == 1 for group in groups
    )
    if not nested_in_groups:
        if header_role(value_header) in roles.VALUE_ROLES:
            return True
        if roles.is_bare_name_header(levels.name):
            return False
    raise InputError(
        f"each {format_names([levels.name])} could be a feature of its own "
        f"({option('layout', 'long')}), or a replicate of the one feature "
        f"{format_names([value_header])} ({option('layout', 'rows')}). Say which."
    )


def from_long_table(rows: SampleRows, feature_at: int, sheet_names: Collection[str]) -> Study:
    """Pivot a long table to a Study. `feature_at` is the position of the features' names.

    Measurements that nothing tells apart are replicates, in the order of the table. Those of one
    named sample are technical replicates, and are averaged.
    """
    rows, feature_at = _stack_replicate_columns(rows, feature_at)
    table = rows.table
    value_at = _find_value_column(rows)
    feature, _ = pd.factorize(
        np.array(cells.required_text(table.iloc[:, feature_at]), dtype=object)
    )
    numbers = cells.as_numbers(table.iloc[:, [value_at]])[:, 0]
    codes = {
        int(i): _encode(table.iloc[:, i])
        for i in np.flatnonzero(~rows.is_measurement)
        if i != feature_at
    }

    feature_columns = [i for i in codes if _describes_features(codes[i], rows.role(i), feature)]
    other_codes = {i: codes[i] for i in codes if i not in feature_columns}
    sample, sample_columns = _group_into_samples(rows, feature, other_codes)
    if not sample_columns and _count_levels(feature) == len(table):
        raise InputError(
            f"each {format_names([table.columns[feature_at]])} has one value, so the table is not "
            f"long. Leave {option('value' if rows.options.value else 'layout')} out."
        )
    if _names_replicates(rows, {i: codes[i] for i in sample_columns}):
        if n_repeats := len(table) - _count_levels(_combine(sample, feature)):
            log.warning("Averaged %d technical replicates: same sample, same feature.", n_repeats)
    else:
        sample = _split_replicates(sample, feature)
    values = _pivot_means(numbers, feature, sample, table.columns[feature_at])

    by_sample = table.iloc[_first_rows(sample), sample_columns]
    no_measurements = np.zeros(len(sample_columns), dtype=bool)
    samples = SampleRows(by_sample, no_measurements, rows.options).sample_table(sheet_names)
    by_feature = table.iloc[_first_rows(feature), [feature_at, *feature_columns]]
    features, _ = identify_features(by_feature, ReadOptions(id=table.columns[feature_at]))

    unused = table.columns.delete([feature_at, value_at, *feature_columns, *sample_columns])
    log.info(
        "The table is long: %r names the features, and %r holds the values%s.",
        table.columns[feature_at],
        table.columns[value_at],
        f". Not used: {format_names(unused)}" if len(unused) else "",
    )
    scale = "ct" if roles.mentions_threshold(table.columns[value_at]) else "auto"
    return Study(values, samples, features, scale=scale)


def _stack_replicate_columns(rows: SampleRows, feature_at: int) -> tuple[SampleRows, int]:
    """Turn `gene,time,rep1,rep2` into `gene,time,replicate,value`, and find `gene` again."""
    headers = rows.table.columns[rows.is_measurement]
    if rows.options.value or not roles.are_numbered_replicates(list(headers)):
        return rows, feature_at
    # Several thresholds in one row are wells of one sample, so nothing may set them apart.
    value = "value" if headers[0].lower().startswith("rep") else "Ct"
    parts = [rows.descriptions.assign(**{value: rows.table[name]}) for name in headers]
    if value != "Ct":
        parts = [part.assign(replicate=name) for part, name in zip(parts, headers, strict=True)]
    table = pd.concat(parts, ignore_index=True)
    new_feature_at = int((~rows.is_measurement[:feature_at]).sum())
    return SampleRows(table, table.columns == value, rows.options), new_feature_at


def _find_value_column(rows: SampleRows) -> int:
    headers = rows.table.columns
    if wanted := rows.options.value:
        return [cells.same_header(header, wanted) for header in headers].index(True)
    if rows.is_measurement.sum() > 1:
        raise InputError(
            f"the table is long, and {format_names(headers[rows.is_measurement])} could each hold "
            f"the values. Name one with {option('value')}; if each is a feature, give "
            f"{option('layout', 'rows')}."
        )
    return int(rows.is_measurement.argmax())


def _describes_features(codes: Array, role: Role, feature: Array) -> bool:
    """Say whether a column has one value for each feature, as a column of symbols does."""
    if role in (Role.TIME, Role.SAMPLE):
        return False
    if _count_levels(_combine(feature, codes)) > _count_levels(feature):
        return False
    # A constant column could describe either, so its header decides.
    return _count_levels(codes) > 1 or role in (Role.FEATURE, Role.OTHER)


def _group_into_samples(
    rows: SampleRows, feature: Array, codes: dict[int, Array]
) -> tuple[Array, list[int]]:
    """Code each row's sample, with replicates not yet apart, and list the columns that do so."""

    def count_samples(sample: Array) -> int:
        return _count_levels(_split_replicates(sample, feature))

    sample = np.zeros(len(feature), dtype=int)
    sample_columns = []
    for position, column_codes in codes.items():
        finer = _combine(sample, column_codes)
        is_design = rows.role(position) in (Role.TIME, Role.GROUP)
        if is_design or count_samples(finer) <= MOST_GROWTH_IN_SAMPLES * count_samples(sample):
            sample = finer
            sample_columns.append(position)
    return sample, sample_columns


def _names_replicates(rows: SampleRows, codes: dict[int, Array]) -> bool:
    """Say whether a column such as `mouse` tells apart the samples of one time and group."""
    design = np.zeros(len(rows.table), dtype=int)
    for position, column_codes in codes.items():
        if rows.role(position) in (Role.TIME, Role.GROUP):
            design = _combine(design, column_codes)
    return any(
        _count_levels(_combine(design, column_codes)) > _count_levels(design)
        for position, column_codes in codes.items()
        if rows.role(position) in (Role.SAMPLE, Role.SUBJECT)
    )


def _pivot_means(numbers: Array, feature: Array, sample: Array, feature_header: str) -> Array:
    """Average the numbers into a matrix (features, samples), with NaN where there are none."""
    n_features, n_samples = _count_levels(feature), _count_levels(sample)
    if n_features * n_samples > max(SMALL_MATRIX, MOST_CELLS_PER_VALUE * len(numbers)):
        raise InputError(
            f"the {n_features} features of {format_names([feature_header])} share few of their "
            f"{n_samples} samples. Round the times, or name another column with {option('id')}."
        )
    means = pd.Series(numbers).groupby([feature, sample]).mean()
    values = np.full((n_features, n_samples), np.nan)
    values[means.index.get_level_values(0), means.index.get_level_values(1)] = means
    return values


def _encode(column: pd.Series) -> Array:
    """Code a column, counting labels that differ only in spacing or Unicode form as one."""
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    return pd.factorize(np.array(cells.clean_labels(levels), dtype=object))[0][codes]


def _combine(first: Array, second: Array) -> Array:
    """Code the pairs of two arrays of codes."""
    return pd.factorize(first * _count_levels(second) + second)[0]


def _count_levels(codes: Array) -> int:
    return int(codes.max()) + 1


def _first_rows(codes: Array) -> Array:
    return np.unique(codes, return_index=True)[1]


def _split_replicates(sample: Array, feature: Array) -> Array:
    """Recode the samples, so that a feature's second measurement in one makes a second sample."""
    pair = _combine(sample, feature)
    occurrence = pd.Series(pair).groupby(pair).cumcount().to_numpy()
    return _combine(sample, occurrence)
