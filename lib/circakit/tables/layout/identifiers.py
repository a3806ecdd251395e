"""Finding the column that identifies the features, among those that describe them."""

import logging
import re

import pandas as pd

from circakit.errors import format_names, option
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.evidence import is_counter
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role, is_prose_header

log = logging.getLogger(__name__)

# Excel makes dates of Sept2 and March1, and writes them in these ways.
_GENE_AS_DATE = re.compile(
    r"\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[./]\d\d?[./]\d{4}|\d\d?[-. ]+(Feb|Mar|Sep|Oct|Nov|Dec)"
    r"|(Feb|Mar|Sep|Oct|Nov|Dec)-\d\d"
)


def identify_features(
    annotation: pd.DataFrame, options: ReadOptions
) -> tuple[pd.DataFrame, str | None]:
    """Make the table of features, led by `id`, from the columns that are not samples.

    Also return the header that `id` came from. If no column will do, that is None, and the
    features are named by their position in the genome, or else numbered.
    """
    annotation = annotation.reset_index(drop=True)
    if not options.id and _starts_with_row_numbers(annotation, options):
        annotation = annotation.iloc[:, 1:]
    id_at = _find_id_column(annotation, options)
    is_position = [options.role(header) is Role.POSITION for header in annotation]
    if id_at is not None:
        ids = annotation.iloc[:, id_at]
    elif any(is_position):
        ids = annotation.loc[:, is_position].T[:3].astype(str).agg(":".join)
    else:
        ids = pd.Series(range(1, len(annotation) + 1))
    _warn_of_dates(ids)
    others = annotation.loc[:, [i != id_at for i in range(annotation.shape[1])]]
    features = pd.concat([ids.rename("id"), others], axis=1)
    features.columns = cells.number_repeats(features.columns)
    return features, None if id_at is None else annotation.columns[id_at]


def text_columns(study: Study) -> list[str]:
    """List the columns of `study.features` that hold symbols, descriptions and other names."""
    return [
        str(header)
        for header, column in study.features.iloc[:, 1:].items()
        if (header_role(str(header)) is Role.FEATURE and not cells.is_blank(column))
        or not cells.mostly_numbers(column)
    ]


def _starts_with_row_numbers(annotation: pd.DataFrame, options: ReadOptions) -> bool:
    """Say whether the first column only numbers the rows, before a column of names."""
    roles = [options.role(header) for header in annotation.columns]
    if sum(role is not Role.POSITION for role in roles) < 2:
        return False
    first, second = annotation.iloc[:, 0], annotation.iloc[:, 1]
    if roles[0] in (Role.FEATURE, Role.UNIT) or not cells.are_whole_numbers(first):
        return False
    if roles[1] not in (Role.FEATURE, Role.UNIT) and cells.mostly_numbers(second):
        return False
    return roles[0] is Role.ROW_NUMBER or is_counter(first, shortest=1)


def _find_id_column(annotation: pd.DataFrame, options: ReadOptions) -> int | None:
    """Return the position of `options.id`, or else of the first column that could be names."""
    candidates = []
    for position, (header, column) in enumerate(annotation.items()):
        if options.role(header) is Role.POSITION:
            continue
        if options.id:
            could_name = cells.same_header(header, options.id)
        else:
            could_name = not cells.mostly_numbers(column) or column.nunique() > len(column) / 2
        if could_name:
            if not _is_poor_identifier(column):
                return position
            candidates.append(position)
    return candidates[0] if candidates else None


def _is_poor_identifier(column: pd.Series) -> bool:
    """Say whether a column holds prose, or the same word in every row."""
    return is_prose_header(column.name) or (len(column) > 2 and column.nunique() == 1)


def _warn_of_dates(ids: pd.Series) -> None:
    if dates := list(filter(_GENE_AS_DATE.fullmatch, map(str, ids.tolist()))):
        log.warning(
            "Excel has changed names such as Sept2 and March1 into dates: %s. Take them from the "
            "original file, or name another column with %s.",
            format_names(name.removesuffix(" 00:00:00") for name in dates),
            option("id"),
        )
