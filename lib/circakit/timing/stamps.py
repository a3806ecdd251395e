"""The table of stamps that both kinds of clock give: a status, a time and an interval."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H

# The share of true times that the intervals are meant to hold.
TIME_COVERAGE = 0.9
# The margin of error of a time that could be any hour of the day.
UNINFORMED_MARGIN_H = TIME_COVERAGE * DAY_H / 2
# An interval of half the day or more cannot tell day from night.
WIDEST_MARGIN_H = DAY_H / 4
# Studies' own clocks differ by about this much, which no sample can show.
STUDY_SPREAD_H = 1.5
STUDY_MARGIN_H = NormalDist().inv_cdf((1 + TIME_COVERAGE) / 2) * STUDY_SPREAD_H
# Reasons for an uncertain time that both kinds of clock give.
NO_RHYTHM = "no sign of a running clock"
UNLIKE_TRAINING = "unlike the training samples"
TOO_VAGUE = "fits too many times of day"
MAYBE_CT = "could be qPCR thresholds"


class TimeEstimates(NamedTuple):
    """A clock's answers. Each array has an entry for each sample."""

    time: Array  # In hours, from 0 to 24.
    reliable: Array
    margin: Array  # Half the width of the 90% interval, in hours.
    reason: Array | str = ""  # Why a time is not reliable, in a few words.


def judge_times(time: Array, margin: Array, doubts: Mapping[str, Array | bool]) -> TimeEstimates:
    """Call a time reliable if none of the `doubts`, a mask for each reason, applies to it.

    Any other time gets the first reason that does, and a margin that spans most of the day.
    """
    masks = [np.broadcast_to(mask, len(time)) for mask in doubts.values()]
    reason = np.select(masks, list(doubts), "")
    reliable = reason == ""
    return TimeEstimates(time, reliable, np.where(reliable, margin, UNINFORMED_MARGIN_H), reason)


def stamp_table(estimates: TimeEstimates, enough_genes: Array, genes_found: Array) -> pd.DataFrame:
    """Lay estimates out as `clock`'s table, without the samples' names."""
    time, reliable, margin, reason = estimates
    reasons = pd.Series(np.broadcast_to(reason, len(time)), dtype="str")
    return pd.DataFrame(
        {
            "status": np.select([~enough_genes, reliable], ["too_few_genes", "ok"], "uncertain"),
            "time_h": time,
            "low_h": (time - margin) % DAY_H,
            "high_h": (time + margin) % DAY_H,
            "genes_found": genes_found,
            "reason": reasons.where(enough_genes & (reasons != "")),
        }
    )


def mark_uncertain(stamps: pd.DataFrame, doubtful: Array, reason: str) -> pd.DataFrame:
    """Call the `doubtful` samples uncertain and widen their intervals, if they have a time."""
    rows = doubtful & stamps.time_h.notna().to_numpy()
    return stamps.assign(
        status=stamps.status.mask(rows, "uncertain"),
        reason=stamps.reason.mask(rows, reason),
        low_h=stamps.low_h.mask(rows, (stamps.time_h - UNINFORMED_MARGIN_H) % DAY_H),
        high_h=stamps.high_h.mask(rows, (stamps.time_h + UNINFORMED_MARGIN_H) % DAY_H),
    )
