"""What `train` leaves out at a time, so that it shares nothing with the samples that are kept."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, option
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.roles import BATCH_WORDS, SUBJECT_WORDS, is_study_header, matching_headers
from circakit.timing.trained.ridge import group_folds

OUTER_FOLDS = 10
# Where subjects and batches cross, every pair of their folds is a fit, so each has fewer.
CROSSED_FOLDS = 5
FEWEST_KEPT = 4


class Grouping(NamedTuple):
    """The samples' groups, as whole numbers."""

    name: str  # What is left out, such as "donor".
    groups: Array
    batches: Array | None = None  # A second grouping that crosses the first.

    @property
    def tuning_groups(self) -> Array:
        """The groups by which a fit chooses its features and penalty. Times are too few for it."""
        return np.arange(len(self.groups)) if self.name == "time" else self.groups

    def folds(self) -> list[tuple[Array, Array]]:
        """List the masks of held-out and of kept samples. Each sample is held out once."""
        if self.batches is None:
            return [(fold, ~fold) for fold in group_folds(self.groups, OUTER_FOLDS)]
        pairs = product(
            group_folds(self.groups, CROSSED_FOLDS), group_folds(self.batches, CROSSED_FOLDS)
        )
        folds = [(group & batch, ~group & ~batch) for group, batch in pairs if any(group & batch)]
        if min(kept.sum() for _, kept in folds) < FEWEST_KEPT:
            raise InputError(
                f"with each {self.name} left out, too few samples are left to measure the error."
            )
        return folds


def choose_grouping(samples: pd.DataFrame, subject: str | None) -> Grouping:
    """Choose what is left out: whole studies or subjects, together with whole batches.

    Where the sheet names no batches and no group spans several times, the samples of one time are
    taken to be a batch, since they were collected together.
    """
    units = _studies_or_subjects(samples, subject)
    batches = _first_grouping(samples, matching_headers(samples.columns, BATCH_WORDS))
    times = Grouping("time", pd.factorize(samples.time_h)[0])
    if batches is None and (units is None or _is_nested(units, times)):
        return times
    if units is None or batches is None:
        return units or batches or times
    if _is_nested(batches, units):
        return units
    if _is_nested(units, batches):
        return batches
    return Grouping(f"{units.name} and {batches.name}", units.groups, batches.groups)


def _studies_or_subjects(samples: pd.DataFrame, subject: str | None) -> Grouping | None:
    """Take the user's column, or else studies, or else subjects, or else tables."""
    if subject is not None:
        column = cells.get_column(samples, subject)
        if column.nunique() < 2:
            raise InputError(f"{option('subject', subject)} needs two groups or more to leave out.")
        labels = np.array(cells.required_text(column), dtype=object)
        return Grouping(subject, pd.factorize(labels)[0])
    studies = [name for name in samples.columns if is_study_header(name)]
    subjects = matching_headers(samples.columns, SUBJECT_WORDS)
    # The samples were read as one pool, so `condition` differs only between tables.
    return _first_grouping(samples, [*studies, *subjects, "condition"])


def _first_grouping(samples: pd.DataFrame, columns: list[str]) -> Grouping | None:
    """Take the first of these columns that joins some samples, but not all."""
    for name in columns:
        groups = pd.factorize(samples[name], use_na_sentinel=False)[0]
        if 1 < groups.max() + 1 < len(samples):
            return Grouping("table" if name == "condition" else str(name), groups)
    return None


def _is_nested(inner: Grouping, outer: Grouping) -> bool:
    """Say whether each of `inner`'s groups lies within one of `outer`'s."""
    return bool(pd.Series(outer.groups).groupby(inner.groups).nunique().max() == 1)
