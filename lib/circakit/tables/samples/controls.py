"""Which of a study's conditions is named as a control is."""

import re
from collections.abc import Iterable

_CONTROL = re.compile(
    r"(?<![^\W_])(control|ctrl?|ctl|wt|wild.?type|vehicle|veh|dmso|untreated|mock|neg|sham"
    r"|ad.?lib[a-z]*)(?![^\W_])"
)


def find_control(conditions: Iterable[str]) -> str | None:
    """The plainest such name, as `WT` is beside `WT + drug`; and among equals, the first."""
    return min(
        (name for name in conditions if _CONTROL.search(name.lower())),
        key=lambda name: (not _CONTROL.fullmatch(name.lower()), "control" not in name.lower()),
        default=None,
    )
