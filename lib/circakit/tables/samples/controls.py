"""Recognising a study's control condition by its name."""

import re
from collections.abc import Iterable

_CONTROL = re.compile(
    r"(?<![^\W_])(control|ctrl?|ctl|wt|wild.?type|vehicle|veh|dmso|untreated|mock|neg|sham"
    r"|ad.?lib[a-z]*)(?![^\W_])"
)


def find_control(conditions: Iterable[str]) -> str | None:
    """Return the condition that is named most plainly as a control, or None if there is none.

    `WT` is preferred to `WT + drug`, then the word "control" to its synonyms, and then the first.
    """
    return min(
        (name for name in conditions if _CONTROL.search(name.lower())),
        key=lambda name: (not _CONTROL.fullmatch(name.lower()), "control" not in name.lower()),
        default=None,
    )
