"""How each feature changed from the first condition."""

from typing import NamedTuple

import numpy as np

from circakit.rhythms.differences.waves import Wave, p_of_difference, p_of_rhythm
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

# Asked only of features already known to differ, so it needs no correction for the table's size.
RHYTHMIC_P = 0.01


class Classes(NamedTuple):
    p_value: Array
    q_value: Array
    change: Array
    changes: Array  # For each condition after the first.
    rhythmic: Array  # For each condition.


def classify(waves: list[Wave], fdr: float, min_amplitude: float) -> Classes:
    """No feature is gained or lost unless the direct test finds a difference."""
    p_value = p_of_difference(waves)
    faint = np.max([np.hypot(*wave.coefficients.T) for wave in waves], axis=0) < min_amplitude
    q_value = q_values(np.where(faint, 1, p_value))
    differs = q_value < fdr
    pairwise = np.array([p_of_difference([waves[0], other]) for other in waves[1:]])
    to_blame = differs & ((pairwise < RHYTHMIC_P) | (pairwise == pairwise.min(axis=0)))

    alone = np.array([p_of_rhythm([wave]) < RHYTHMIC_P for wave in waves])
    shared = q_values(np.where(faint, 1, p_of_rhythm(waves))) < fdr
    kept = np.where(differs, alone[0], shared)
    changes = np.select(
        [to_blame & (alone[1:] > alone[0]), to_blame & (alone[1:] < alone[0]), to_blame, [kept]],
        ["gained", "lost", "changed", "same"],
        "arrhythmic",
    )
    worst = np.take_along_axis(changes, pairwise.argmin(axis=0)[None], axis=0)[0]
    mixed = (to_blame & (changes != worst)).any(axis=0)
    rhythmic = np.where(differs, alone, shared)
    return Classes(p_value, q_value, np.where(mixed, "changed", worst), changes, rhythmic)
