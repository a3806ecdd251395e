"""What every command's result has."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import pandas as pd


class Provenance(NamedTuple):
    facts: dict[str, str]  # The command, its options, its inputs' checksums, and the version.
    methods: str  # A paragraph for a paper, and its references.


class Text(str):
    """Lines that show as lines at a prompt, too."""

    __repr__ = str.__str__


class Result(ABC):
    """`results` is the table that the command writes."""

    results: pd.DataFrame
    made: Provenance | None = None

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
        """What was found, what to check, and how it was made, with a paragraph of methods."""
        parts = ["\n".join([self.headline, *self.details, *self.alerts])]
        if self.made:
            facts = (f"{term}: {text}" for term, text in self.made.facts.items())
            parts += ["\n".join(facts), self.made.methods]
        return Text("\n\n".join(parts))

    def __repr__(self) -> str:
        line = self.headline if len(self.headline) < 200 else f"{self.headline[:200]}…"
        return f"<{type(self).__name__}: {line} See .results and .summary()>"
