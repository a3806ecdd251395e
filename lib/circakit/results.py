"""What every command's result has."""

from abc import ABC, abstractmethod

import pandas as pd


class Text(str):
    """Lines that show as lines at a prompt, too."""

    __repr__ = str.__str__


class Result(ABC):
    """`results` is the table that the command writes."""

    results: pd.DataFrame

    @property
    @abstractmethod
    def headline(self) -> str:
        """The result in one line."""

    @property
    def details(self) -> list[str]:
        """What else a reader of the result should know."""
        return []

    @property
    def alerts(self) -> list[str]:
        """What could make it wrong."""
        return []

    def summary(self) -> str:
        """What was found, on what scale, and what to check, in a few lines."""
        return Text("\n".join([self.headline, *self.details, *self.alerts]))

    def __repr__(self) -> str:
        line = self.headline if len(self.headline) < 200 else f"{self.headline[:200]}…"
        return f"<{type(self).__name__}: {line} See .results and .summary()>"
