"""How each feature changed from the first condition."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

CLASSES = ("same", "gained", "lost", "changed", "undetermined", "arrhythmic")
# Asked only of features already known to differ, so it needs no correction for the table's size.
RHYTHMIC_P = 0.01


class Evidence(NamedTuple):
    differs: Array
    pairwise: Array  # The p-value of each later condition against the first.
    alike: Array  # Whether each later condition's intervals rule out a large change.
    alone: Array  # The p-value of each condition's rhythm.
    together: Array  # That of their pooled rhythm.
    faint: Array  # Under the least amplitude in every condition.


class Classes(NamedTuple):
    change: Array
    changes: Array  # For each condition after the first.
    rhythmic: Array  # For each condition, where the class says so.


def classify(evidence: Evidence, fdr: float) -> Classes:
    """A change needs the direct test, and `same` needs narrow intervals."""
    differs, pairwise, alike, alone, together, faint = evidence
    to_blame = differs & ((pairwise < RHYTHMIC_P) | (pairwise == pairwise.min(axis=0)))
    clear = alone < RHYTHMIC_P
    shared, *own = (q_values(np.where(faint, 1, p)) < fdr for p in (together, *alone))
    either = np.where(differs, clear[0] | clear[1:], shared | own[0] | own[1:])
    changes = np.select(
        [
            to_blame & (clear[1:] > clear[0]),
            to_blame & (clear[1:] < clear[0]),
            to_blame,
            either & alike,
            either,
        ],
        ["gained", "lost", "changed", "same", "undetermined"],
        "arrhythmic",
    )
    worst = np.take_along_axis(changes, pairwise.argmin(axis=0)[None], axis=0)[0]
    mixed = ((to_blame | ~differs) & (changes != worst)).any(axis=0)
    change = np.where(mixed, np.where(differs, "changed", "undetermined"), worst)
    return Classes(change, changes, np.where(differs, clear, change == "same"))
