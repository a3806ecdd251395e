"""Checks of what a figure was given, whose errors say what to pass instead."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from circakit.errors import InputError, format_names, wrong_type
from circakit.results import Result
from circakit.rhythms.result import RhythmResult
from circakit.study import Study


def check_analysis(analysis: object) -> None:
    """Refuse anything but the result of `detection` or `comparison`."""
    if not isinstance(analysis, RhythmResult):
        wanted = "the result of circakit.detection(...) or circakit.comparison(...)"
        raise wrong_type("analysis", analysis, wanted)


def rows_by_name(study: Study, names: Sequence[object], need_all: bool) -> dict[str, list[int]]:
    """Find the rows with each identifier or symbol: as written, or else in any letter case."""
    exact, any_case = defaultdict(list), defaultdict(list)
    for row, own_names in enumerate(zip(study.ids.astype(str), study.titles, strict=True)):
        for name in set(own_names):
            exact[name].append(row)
            any_case[name.casefold()].append(row)
    matches = {name: exact[name] or any_case[name.casefold()] for name in map(str, names)}
    advice = (
        f"Give identifiers or symbols from the table, which has {format_names(study.titles, 2)}."
    )
    if not matches:
        raise InputError(f"no feature was named. {advice}")
    absent = [name for name, rows in matches.items() if not rows]
    if absent and (need_all or len(absent) == len(matches)):
        raise InputError(f"there is no feature called {format_names(absent)}. {advice}")
    return matches


def results_table(argument: object, name: str, columns: set[str], made_by: str) -> pd.DataFrame:
    """Get the table from an argument that may be a result, or its table alone.

    The table must have these `columns`. If not, the error gives the argument's `name`, and the
    functions that it should be `made_by`.
    """
    table = argument.results if isinstance(argument, Result) else argument
    if not isinstance(table, pd.DataFrame) or not columns <= set(table):
        raise wrong_type(name, argument, f"the result of {made_by}")
    return table
