"""The class of each feature's change, from the tests and intervals already made.

Each later condition is set against the reference, and takes the first line that it matches:

    differs   rhythm in    rhythm in    equivalent   class
              reference    condition
    yes       no           yes          -            gained
    yes       yes          no           -            lost
    yes       -            -            -            changed
    no        no           no           -            arrhythmic
    no        -            -            yes          same
    no        -            -            no           undetermined

differs     The direct test of the difference has q under the false-discovery rate. With three
            conditions or more, this pair must also have p < 0.01, or the least p of any pair.
rhythm      `detect` calls the row in that condition (see `rhythm_calls`), or it has a clear period
            of its own there. Never if its amplitude is under `min_amplitude` in every condition.
equivalent  The 90% intervals rule out a halving or doubling of amplitude, and a shift of an
            eighth of a cycle (see `effects`).

So a rhythm that is found in one condition and missed in the other is not thereby `gained` or
`lost`, and one that fails to differ is not thereby `same`. A row that differs, though neither
condition alone shows a rhythm, is `changed`: there must be one, but it is not known where. `lost`
and `gained` go by where a rhythm is found, and do not test that the amplitude itself fell or rose.
"""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array

CHANGE_CLASSES = ("same", "gained", "lost", "changed", "undetermined", "arrhythmic")
# The words for a fall and for a rise: of the amplitude, the time of the peak, and the period.
DETAIL_WORDS = (("weaker", "stronger"), ("earlier", "later"), ("faster", "slower"))
# Asked only of features already known to differ, so it needs no correction for the table's size.
FOLLOW_UP_P = 0.01


class ClassEvidence(NamedTuple):
    """What the classes are decided from. A pair is a later condition and the reference."""

    significant: Array  # (rows,) Whether the test of all the conditions has q under the rate.
    pairwise_p_values: Array  # (pairs, rows) Against the same rhythm in the two.
    equivalent: Array  # (pairs, rows) Whether the intervals rule out a large change.
    has_rhythm: Array  # (conditions, rows)
    # (pairs, 3, rows) For each line of `DETAIL_WORDS`: -1 if a fall is shown, 1 if a rise, or 0.
    directions: Array


class ChangeClasses(NamedTuple):
    """Each row's class, as one of `CHANGE_CLASSES`, and for a `changed` row the ways it changed."""

    change: Array  # (rows,) For the conditions as a whole. With two, it is their pair's.
    detail: Array  # (rows,) Such as "weaker+later", or empty. It has the words of every pair.
    pairwise: Array  # (pairs, rows)
    pairwise_details: Array  # (pairs, rows)


def classify(evidence: ClassEvidence) -> ChangeClasses:
    """Class each row by the decision table at the top of this module."""
    differs = _pairs_that_differ(evidence)
    in_reference, in_condition = evidence.has_rhythm[0], evidence.has_rhythm[1:]
    rules = {
        "gained": differs & ~in_reference & in_condition,
        "lost": differs & in_reference & ~in_condition,
        "changed": differs,
        "arrhythmic": ~in_reference & ~in_condition,
        "same": evidence.equivalent,
    }
    pairwise = np.select(list(rules.values()), list(rules), default="undetermined")
    change = _common_class(pairwise, differs, evidence)

    directions = evidence.directions * differs[:, None]
    pairwise_details = [_describe(pair[None]) for pair in directions]
    return ChangeClasses(
        change=change,
        detail=np.where(change == "changed", _describe(directions), ""),
        pairwise=pairwise,
        pairwise_details=np.where(pairwise == "changed", pairwise_details, ""),
    )


def _pairs_that_differ(evidence: ClassEvidence) -> Array:
    """Mark the pairs, (pairs, rows), that account for a significant row. At least one does."""
    p_values = evidence.pairwise_p_values
    return evidence.significant & ((p_values < FOLLOW_UP_P) | (p_values == p_values.min(axis=0)))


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


def _describe(directions: Array) -> Array:
    """Join the words for what any of these pairs shows, from (pairs, 3, rows) to (rows,)."""
    falls, rises = (directions < 0).any(axis=0), (directions > 0).any(axis=0)
    shown = np.stack([falls.T, rises.T], axis=2)  # (rows, 3, 2), as the words are laid out.
    words = np.array(DETAIL_WORDS)
    return np.array(["+".join(words[row]) for row in shown])
