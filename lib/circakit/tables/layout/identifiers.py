"""Which column names the features."""

import logging
import re
from collections import Counter

import pandas as pd

from circakit.errors import format_names, option
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role

log = logging.getLogger(__name__)

_PROSE = ("description", "notes", "note", "comment", "comments", "function", "annotation")
# Excel makes dates of Sept2 and March1, and writes them in these ways.
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[./]\d\d?[./]\d{4}|\d\d?[-. ]+(Feb|Mar|Sep|Oct|Nov|Dec)"
    r"|(Feb|Mar|Sep|Oct|Nov|Dec)-\d\d"
)


def features_of(about: pd.DataFrame, options: ReadOptions) -> tuple[pd.DataFrame, str | None]:
    """The columns that are not samples, led by `id`; and the header that `id` came from.

    That is the first column that holds neither row numbers nor a place in the genome.
    """
    about = about.reset_index(drop=True)
    roles = [options.role(label) for label in about.columns]
    places = [at for at, kind in enumerate(roles) if kind is not Role.POSITION]
    if options.id:
        places = [
            at
            for at in places
            if cells.normalise_header(about.columns[at]) == cells.normalise_header(options.id)
        ]
    elif len(places) > 1 and _row_numbers(about, roles):
        about, places = about.iloc[:, 1:], [at - 1 for at in places[1:]]
    places.sort(key=lambda at: _last_resort(about.iloc[:, at]))
    naming = next((at for at in places if _could_name(about.iloc[:, at], options)), None)
    if naming is not None:
        ids = about.iloc[:, naming]
    elif len(located := about.loc[:, [options.role(name) is Role.POSITION for name in about]].T):
        ids = located[:3].astype(str).agg(":".join)
    else:
        ids = pd.Series(range(1, len(about) + 1))
    _warn_of_dates(ids)
    others = about.loc[:, [at != naming for at in range(about.shape[1])]]
    features = pd.concat([ids.rename("id"), others], axis=1)
    header = None if naming is None else about.columns[naming]
    return features.set_axis(distinct(features.columns), axis=1), header


def text_columns(study: Study) -> list[str]:
    """The features' symbols, descriptions and other names."""
    return [
        str(name)
        for name, column in study.features.iloc[:, 1:].items()
        if (header_role(str(name)) is Role.FEATURE and not cells.is_blank(column))
        or not cells.mostly_numbers(column)
    ]


def distinct(labels: pd.Index) -> list[str]:
    """Repeats are numbered as pandas does it: x, x.1, x.2."""
    seen: Counter[str] = Counter()
    names = []
    for label in labels:
        names.append(f"{label}.{seen[label]}" if seen[label] else label)
        seen[label] += 1
    return names


def _row_numbers(about: pd.DataFrame, roles: list[Role]) -> bool:
    """Whole numbers without a header, or ones that count the rows, before a column of names."""
    first, second = about.iloc[:, 0], about.iloc[:, 1]
    if not cells.whole_numbers(first) or roles[0] is Role.FEATURE:
        return False
    counting = cells.tidied(first) in ([str(n + one) for n in range(len(first))] for one in (0, 1))
    named = roles[1] in (Role.FEATURE, Role.UNIT) or not cells.mostly_numbers(second)
    return named and (roles[0] is Role.ROW or (counting and roles[0] is not Role.UNIT))


def _last_resort(column: pd.Series) -> bool:
    """Prose, or one word for every row."""
    return cells.normalise_header(column.name) in _PROSE or (
        len(column) > 2 and column.nunique() == 1
    )


def _could_name(column: pd.Series, options: ReadOptions) -> bool:
    return (
        bool(options.id) or not cells.mostly_numbers(column) or column.nunique() > len(column) / 2
    )


def _warn_of_dates(ids: pd.Series) -> None:
    if dates := [name for name in map(str, ids) if _DATE.fullmatch(name)]:
        log.warning(
            "Excel has changed names such as Sept2 and March1 into dates: %s. Take them from the "
            "original file, or name another column with %s.",
            format_names(name.removesuffix(" 00:00:00") for name in dates),
            option("id"),
        )
