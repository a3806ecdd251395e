"""Checks of what a figure was given, whose errors say what to pass instead."""

import pandas as pd

from circakit.errors import wrong_type
from circakit.results import Result
from circakit.rhythms.result import RhythmResult


def check_analysis(analysis: object) -> None:
    """Refuse anything but the result of `detection` or `comparison`."""
    if not isinstance(analysis, RhythmResult):
        wanted = "the result of circakit.detection(...) or circakit.comparison(...)"
        raise wrong_type("analysis", analysis, wanted)


def results_table(argument: object, name: str, columns: set[str], made_by: str) -> pd.DataFrame:
    """Get the table from an argument that may be a result, or its table alone.

    The table must have these `columns`. If not, the error gives the argument's `name`, and the
    functions that it should be `made_by`.
    """
    table = argument.results if isinstance(argument, Result) else argument
    if not isinstance(table, pd.DataFrame) or not columns <= set(table):
        raise wrong_type(name, argument, f"the result of {made_by}")
    return table
