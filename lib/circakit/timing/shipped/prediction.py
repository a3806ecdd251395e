"""From the likelihood at each hour to one time, its margin of error, and whether to rely on it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance, from_circle, to_circle
from circakit.timing.shipped.mixture import HOUR_GRID, LogLikelihoods
from circakit.timing.stamps import (
    NO_RHYTHM,
    STUDY_SPREAD_H,
    TOO_VAGUE,
    UNLIKE_TRAINING,
    WIDEST_MARGIN_H,
    TimeEstimates,
    judge_times,
)

# Most samples have a running clock, so it takes odds of e to 1 against to doubt it.
LOWEST_CLOCK_LOG_ODDS = -1.0


class PosteriorSummary(NamedTuple):
    """What the posterior says, before calibration. Each array has an entry for each sample."""

    time: Array
    expected_error: Array  # In hours.
    misfit: Array  # The least squared Mahalanobis distance, per gene.
    clock_log_odds: Array  # Of a running clock, against none.


def summarise_posterior(likelihoods: LogLikelihoods) -> PosteriorSummary:
    """Take each sample's posterior circular mean as its time.

    Its expected error is the posterior's mean distance from that time, with the spread between
    studies added in quadrature.
    """
    posterior = likelihoods.posterior
    time = from_circle(posterior @ to_circle(HOUR_GRID))
    mean_distance = (posterior * circular_distance(HOUR_GRID, time[:, None])).sum(axis=1)
    return PosteriorSummary(
        time=time,
        expected_error=np.hypot(mean_distance, STUDY_SPREAD_H),
        misfit=likelihoods.misfit,
        clock_log_odds=likelihoods.evidence - likelihoods.without_clock,
    )


class ClockLimits(NamedTuple):
    """A clock's calibration, measured on studies that were left out of its training.

    The fields' names are keys in model files.
    """

    widening: float  # The factor that turns an expected error into a 90% margin of error.
    worst_misfit: float
    least_margin_h: float = 0
    lowest_odds: float = LOWEST_CLOCK_LOG_ODDS
    widest_margin_h: float = WIDEST_MARGIN_H

    def apply(
        self, summary: PosteriorSummary, doubts: Mapping[str, Array | bool] | None = None
    ) -> TimeEstimates:
        """Give each time its margin of error, and call it reliable if it is within every limit.

        `doubts` has a mask for each other reason not to.
        """
        margin = np.maximum(self.widening * summary.expected_error, self.least_margin_h)
        outside_limits = {
            UNLIKE_TRAINING: summary.misfit > self.worst_misfit,
            NO_RHYTHM: summary.clock_log_odds <= self.lowest_odds,
            TOO_VAGUE: margin >= self.widest_margin_h,
        }
        return judge_times(summary.time, margin, {**(doubts or {}), **outside_limits})
