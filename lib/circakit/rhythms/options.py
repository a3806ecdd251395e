"""The options that say how to prepare a study."""

from collections.abc import Sequence
from typing import NamedTuple

# Given as `subject` or `adjust`, this turns off the columns that would be found by their names.
NONE = "none"


class PrepareOptions(NamedTuple):
    """The user's options of the same names. None, like "auto", leaves the choice to the data."""

    scale: str = "auto"
    zeros: str = "auto"
    normalise: bool | None = None
    subject: str | None = None
    adjust: Sequence[str] | None = None
    normalise_to: Sequence[str] = ()

    @property
    def named_columns(self) -> list[str]:
        """The columns of the sample sheet that these options name."""
        return [name for name in (self.subject, *(self.adjust or ())) if name and name != NONE]
