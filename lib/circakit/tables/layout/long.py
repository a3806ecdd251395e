"""Long tables, with a row for each measurement."""

import logging
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.layout.identifiers import features_of
from circakit.tables.layout.rows import Rows
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role

log = logging.getLogger(__name__)

# A table may lack values, but one that is mostly gaps has been misread, and could fill the memory.
MOST_CELLS_PER_VALUE, FEW_CELLS = 20, 1_000_000
# Gaps make a true description of the samples split a few more off. One of the wells doubles them.
MOST_GROWTH = 1.5
_REPLICATE = re.compile(r"rep(licate)?[ _.]?\d+", re.IGNORECASE)


def feature_column(rows: Rows, options: ReadOptions) -> int | None:
    """The place of the column that names the features, if the table is long."""
    table, insists = rows.table, options.layout == "long" or options.value
    roles = {at: options.role(table.columns[at]) for at in np.flatnonzero(~rows.measured)}
    repeated = [at for at in roles if 2 * table.iloc[:, at].nunique() <= len(table)]
    named = [at for at in (roles if insists else repeated) if roles[at] is Role.FEATURE]
    if options.id:
        named = [
            at
            for at in roles
            if cells.normalise_header(table.columns[at]) == cells.normalise_header(options.id)
        ]
    if named:
        return int(max(named, key=lambda at: table.iloc[:, at].nunique()))
    others = [at for at in repeated if roles[at] in (Role.UNIT, Role.OTHER)]
    others = [at for at in others if table.iloc[:, at].nunique() > 1]
    others.sort(key=lambda at: roles[at] is not Role.UNIT)
    if insists and not others:
        raise InputError(f"no column seems to name the features. Name it with {option('id')}.")
    if not others or not (insists or rows.measured.sum() == 1):
        return None
    naming, measure = table.iloc[:, others[0]], table.columns[rows.measured][0]
    groups = [table.iloc[:, at] for at in roles if roles[at] is Role.GROUP]
    nested = any(own.groupby(naming).nunique().max() == 1 < own.nunique() for own in groups)
    if insists or (header_role(measure) in (Role.VALUE, Role.CYCLES) and not nested):
        return int(others[0])
    if cells.normalise_header(naming.name) in ("id", "name") and not nested:
        return None
    raise InputError(
        f"each {format_names([naming.name])} could be a feature of its own "
        f"({option('layout', 'long')}), or a replicate of the one feature {format_names([measure])} "
        f"({option('layout', 'rows')}). Say which."
    )


def from_long(rows: Rows, naming: int, listed: Collection[str], options: ReadOptions) -> Study:
    """Measurements that nothing tells apart are replicates, in the order of the table."""
    rows, naming = _with_replicates_stacked(rows, naming, options)
    table, measure = rows.table, _measure(rows, options)
    feature, _ = pd.factorize(np.array(cells.as_text(table.iloc[:, naming]), dtype=object))
    numbers = cells.as_numbers(table.iloc[:, [measure]])[:, 0]
    codes = {
        int(at): _codes(table.iloc[:, at]) for at in np.flatnonzero(~rows.measured) if at != naming
    }
    about_features = [
        at
        for at, own in codes.items()
        if options.role(table.columns[at]) not in (Role.TIME, Role.SAMPLE)
        and _joint(feature, own).max() == feature.max()
        and (own.any() or options.role(table.columns[at]) in (Role.FEATURE, Role.OTHER))
    ]
    sample, describing = _samples(table, feature, codes, about_features, options)
    if _names_its_samples(table, codes, describing, options):
        repeats = len(sample) - 1 - _joint(sample, feature).max()
        if repeats:
            log.warning("Averaged %d technical replicates: same sample, same feature.", repeats)
    else:
        sample = _joint(sample, _occurrence(sample, feature))

    shape = feature.max() + 1, sample.max() + 1
    if shape[0] * shape[1] > max(FEW_CELLS, MOST_CELLS_PER_VALUE * len(table)):
        raise InputError(
            f"the {shape[0]} features of {format_names([table.columns[naming]])} share few of their "
            f"{shape[1]} samples. Round the times, or name another column with {option('id')}."
        )
    values = np.full(shape, np.nan)
    means = pd.Series(numbers).groupby([feature, sample]).mean()
    values[tuple(means.index.get_level_values(level) for level in (0, 1))] = means

    described = table.iloc[np.unique(sample, return_index=True)[1], describing]
    samples = Rows(described, np.zeros(len(describing), dtype=bool), options).samples(listed)
    firsts = table.iloc[np.unique(feature, return_index=True)[1], [naming, *about_features]]
    features, _ = features_of(firsts, ReadOptions(id=table.columns[naming]))
    unused = table.columns.delete([naming, measure, *about_features, *describing])
    log.info(
        "The table is long: %r names the features, and %r holds the values%s.",
        *table.columns[[naming, measure]],
        f". Not used: {format_names(unused, 50)}" if len(unused) else "",
    )
    header = table.columns[measure]
    cycles = header_role(header) is Role.CYCLES or header == "CT"
    return Study(values, samples, features, scale="ct" if cycles else "auto")


def _with_replicates_stacked(rows: Rows, naming: int, options: ReadOptions) -> tuple[Rows, int]:
    """`gene,time,rep1,rep2` as `gene,time,replicate,value`; and the features' column there."""
    labels = rows.table.columns[rows.measured]
    if options.value or len(labels) < 2 or not all(map(_REPLICATE.fullmatch, labels)):
        return rows, naming
    parts = [rows.about.assign(replicate=name, value=rows.table[name]) for name in labels]
    table = pd.concat(parts, ignore_index=True)
    return Rows(table, table.columns == "value", options), int((~rows.measured[:naming]).sum())


def _measure(rows: Rows, options: ReadOptions) -> int:
    labels = rows.table.columns
    if options.value:
        return list(map(cells.normalise_header, labels)).index(
            cells.normalise_header(options.value)
        )
    if rows.measured.sum() > 1:
        raise InputError(
            f"the table is long, and {format_names(labels[rows.measured])} could each hold the values. "
            f"Name one with {option('value')}; if each is a feature, give "
            f"{option('layout', 'rows')}."
        )
    return int(rows.measured.argmax())


def _samples(
    table: pd.DataFrame,
    feature: Array,
    codes: dict[int, Array],
    skip: list[int],
    options: ReadOptions,
) -> tuple[Array, list[int]]:
    """Each row's sample but for replicates, and the columns that describe it.

    A column such as a qPCR's well belongs to one measurement, and would give each its own sample.
    """

    def count(sample: Array) -> int:
        return int(_joint(sample, _occurrence(sample, feature)).max() + 1)

    sample = np.zeros(len(table), dtype=int)
    describing: list[int] = []
    for place in (at for at in codes if at not in skip):
        finer = _joint(sample, codes[place])
        kind = options.role(table.columns[place])
        if kind in (Role.TIME, Role.GROUP) or count(finer) <= MOST_GROWTH * count(sample):
            sample, describing = finer, [*describing, place]
    return sample, describing


def _names_its_samples(
    table: pd.DataFrame, codes: dict[int, Array], describing: list[int], options: ReadOptions
) -> bool:
    """Whether a column such as `mouse` tells apart samples of one time and group."""
    kinds = {at: options.role(table.columns[at]) for at in describing}
    design = np.zeros(len(table), dtype=int)
    for place in (at for at, kind in kinds.items() if kind in (Role.TIME, Role.GROUP)):
        design = _joint(design, codes[place])
    naming = (at for at, kind in kinds.items() if kind in (Role.SAMPLE, Role.SUBJECT))
    return any(_joint(design, codes[at]).max() > design.max() for at in naming)


def _codes(column: pd.Series) -> Array:
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    return pd.factorize(np.array(cells.tidied(levels), dtype=object))[0][codes]


def _joint(first: Array, second: Array) -> Array:
    """A number for each pair, in order of first appearance."""
    return pd.factorize(first * (second.max() + 1) + second)[0]


def _occurrence(sample: Array, feature: Array) -> Array:
    pair = _joint(sample, feature)
    return pd.Series(pair).groupby(pair).cumcount().to_numpy()
