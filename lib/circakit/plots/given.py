"""What each figure takes, and what to pass if it was given something else."""

import pandas as pd

from circakit.errors import wrong_type
from circakit.results import Result
from circakit.rhythms.result import RhythmResult


def check_analysis(given: object) -> None:
    if not isinstance(given, RhythmResult):
        wanted = "the result of circakit.detection(...) or circakit.comparison(...)"
        raise wrong_type("analysis", given, wanted)


def table_of(given: object, name: str, columns: set[str], functions: str) -> pd.DataFrame:
    """A result, or its table alone, where that is all that the figure needs."""
    table = given.results if isinstance(given, Result) else given
    if not isinstance(table, pd.DataFrame) or not columns <= set(table):
        raise wrong_type(name, given, f"the result of {functions}")
    return table
