"""The result of `pathways`."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from scipy.sparse import csr_array

from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.noise import NoiseSummary
from circakit.rhythms.result import Curves, StudyResult
from circakit.stats.arrays import Array


class SetRhythms(NamedTuple):
    """The sets that were tested in one condition, for figures. All values are z-scores."""

    names: Array  # (sets,)
    means: Condition  # Its rows are the sets' means.
    curves: Curves  # Fitted to the means.
    noise: NoiseSummary
    genes: Array  # (genes,) Their names.
    z_scores: Array  # (genes, samples)
    members: csr_array  # (sets, genes) 1 for a member.
    leading: list[Array]  # For each set, indices into `genes`.


@dataclass(frozen=True, eq=False, repr=False)
class Pathways(StudyResult):
    """The rhythms of sets of genes, as `circakit.pathway_analysis` gives them."""

    rhythms: list[SetRhythms]  # For each condition in which a set was tested.

    @property
    def by_condition(self) -> list[tuple[str, pd.DataFrame]]:
        """Each condition's name, and its rows of `results`."""
        names = [rhythm.means.name for rhythm in self.rhythms]
        return [(name, self.results[self.results.condition == name]) for name in names]

    @property
    def headline(self) -> str:
        sentences = []
        for name, sets in self.by_condition:
            start = f"In {name}, of" if len(self.conditions) > 1 else "Of"
            sentences.append(
                f"{start} {len(sets):,} sets, {(sets.q_value < self.fdr).sum():,} are rhythmic and "
                f"{(sets.enrichment_q_value < self.fdr).sum():,} enriched, at q < {self.fdr:g}."
            )
        return " ".join(sentences)

    @property
    def details(self) -> list[str]:
        if len(self.conditions) == 1:
            return super().details
        caution = "A set that is called in one condition and not in another need not differ."
        return [caution, *super().details]
