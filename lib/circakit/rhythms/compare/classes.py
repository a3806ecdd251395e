"""The class of each feature's change, from the tests and intervals already made.

Each later condition is set against the reference, and takes the first line that it matches:

    differs   clear in     clear in     has a    equivalent   class
              reference    condition    rhythm
    yes       no           yes          -        -            gained
    yes       yes          no           -        -            lost
    yes       -            -            -        -            changed
    no        -            -            yes      yes          same
    no        -            -            yes      no           undetermined
    no        -            -            no       -            arrhythmic

differs       The direct test of the difference has q under the false-discovery rate. With three
              conditions or more, this pair must also have p < 0.01, or the least p of any pair.
clear         That condition alone has a rhythm at p < 0.01.
has a rhythm  The reference, the condition, or all the conditions pooled, have a rhythm with q under
              the false-discovery rate. Where it is only another pair that differs, one of these two
              must be clear instead.
equivalent    The 90% intervals rule out a halving or doubling of amplitude, and a shift of an
              eighth of a cycle (see `effects`).

So a rhythm that is found in one condition and missed in the other is not thereby `gained` or
`lost`, and one that fails to differ is not thereby `same`.
"""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

CHANGE_CLASSES = ("same", "gained", "lost", "changed", "undetermined", "arrhythmic")
# Asked only of features already known to differ, so it needs no correction for the table's size.
FOLLOW_UP_P = 0.01


class ClassEvidence(NamedTuple):
    """What the classes are decided from. A pair is a later condition and the reference."""

    significant: Array  # (rows,) Whether the test of all the conditions has q under the rate.
    pairwise_p_values: Array  # (pairs, rows) Against the same rhythm in the two.
    equivalent: Array  # (pairs, rows) Whether the intervals rule out a large change.
    rhythm_p_values: Array  # (conditions, rows) Against no rhythm in that condition.
    pooled_p_value: Array  # (rows,) Against no rhythm in the conditions pooled.
    too_faint: Array  # (rows,) Whether it is under `min_amplitude` in every condition.


class ChangeClasses(NamedTuple):
    """Each row's class, as one of `CHANGE_CLASSES`."""

    change: Array  # (rows,) For the conditions as a whole. With two, it is their pair's.
    pairwise: Array  # (pairs, rows)
    rhythmic: Array  # (conditions, rows) Whether the class says that the condition has a rhythm.


def classify(evidence: ClassEvidence, fdr: float) -> ChangeClasses:
    """Class each row by the decision table at the top of this module."""
    differs = _pairs_that_differ(evidence)
    clear = evidence.rhythm_p_values < FOLLOW_UP_P
    clear_in_reference, clear_in_condition = clear[0], clear[1:]
    has_rhythm = np.where(
        evidence.significant,
        clear_in_reference | clear_in_condition,
        _pairs_with_a_rhythm(evidence, fdr),
    )
    rules = {
        "gained": differs & ~clear_in_reference & clear_in_condition,
        "lost": differs & clear_in_reference & ~clear_in_condition,
        "changed": differs,
        "same": has_rhythm & evidence.equivalent,
        "undetermined": has_rhythm,
    }
    pairwise = np.select(list(rules.values()), list(rules), default="arrhythmic")

    change = _common_class(pairwise, differs, evidence)
    rhythmic = np.where(evidence.significant, clear, change == "same")
    return ChangeClasses(change, pairwise, rhythmic)


def _pairs_that_differ(evidence: ClassEvidence) -> Array:
    """Mark the pairs, (pairs, rows), that account for a significant row. At least one does."""
    p_values = evidence.pairwise_p_values
    return evidence.significant & ((p_values < FOLLOW_UP_P) | (p_values == p_values.min(axis=0)))


def _pairs_with_a_rhythm(evidence: ClassEvidence, fdr: float) -> Array:
    """Mark the pairs, (pairs, rows), with a rhythm in either condition or in the pooled wave."""

    def is_discovery(p_values: Array) -> Array:
        return q_values(np.where(evidence.too_faint, 1, p_values)) < fdr

    in_condition = np.array([is_discovery(p_values) for p_values in evidence.rhythm_p_values])
    return is_discovery(evidence.pooled_p_value) | in_condition[0] | in_condition[1:]


def _common_class(pairwise: Array, differs: Array, evidence: ClassEvidence) -> Array:
    """Give each row the class that its pairs agree on.

    In a significant row only the pairs that differ have a say, and it is `changed` if they
    disagree. In any other row all have a say, and it is `undetermined` if they disagree.
    """
    strongest_pair = evidence.pairwise_p_values.argmin(axis=0)
    candidate = np.take_along_axis(pairwise, strongest_pair[None], axis=0)[0]
    has_say = differs | ~evidence.significant
    disagree = (has_say & (pairwise != candidate)).any(axis=0)
    return np.where(disagree, np.where(evidence.significant, "changed", "undetermined"), candidate)
