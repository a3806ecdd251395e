"""The base class of every command's result."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import pandas as pd


class Provenance(NamedTuple):
    """A record of how a result was made."""

    facts: dict[str, str]  # The command, its options, its inputs' checksums, and the version.
    methods: str  # A paragraph for a paper, and its references.


class PlainText(str):
    """A string that shows at a Python prompt as it would print, without quotes or escapes."""

    __repr__ = str.__str__


class Result(ABC):
    """A command's result. `results` is the table it writes, and `made` says how it was made."""

    results: pd.DataFrame
    made: Provenance | None = None

    @property
    @abstractmethod
    def headline(self) -> str:
        """The result in one line."""

    @property
    def details(self) -> list[str]:
        """Further lines that a reader of the result should see."""
        return []

    @property
    def alerts(self) -> list[str]:
        """Warnings of what could make the result wrong."""
        return []

    def summary(self) -> str:
        """Say what was found, what to check, and how it was made, with a paragraph of methods."""
        parts = ["\n".join([self.headline, *self.details, *self.alerts])]
        if self.made:
            facts = (f"{term}: {text}" for term, text in self.made.facts.items())
            parts += ["\n".join(facts), self.made.methods]
        return PlainText("\n\n".join(parts))

    def __repr__(self) -> str:
        line = self.headline if len(self.headline) < 200 else f"{self.headline[:200]}…"
        return f"<{type(self).__name__}: {line} See .results and .summary()>"
