"""Calibrating a clock: its margins of error, and the limits within which a time is reliable."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from circakit.research.datasets.timed_samples import study_weights
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance
from circakit.timing.shipped.prediction import ClockLimits, PosteriorSummary
from circakit.timing.stamps import TIME_COVERAGE

# The share of new studies in which the least margin should give the intervals their coverage.
SHARE_OF_STUDIES_COVERED = 0.95
# A study with fewer reliable times than this cannot show what margin it needs.
FEWEST_RELIABLE = 10
# The limit is set from the upper quartile, since a higher quantile is set by the one oddest study.
MISFIT_OVER_QUARTILE = 2.75
MOST_WIDENING = 6


def calibrate(samples: pd.DataFrame, held_out: PosteriorSummary, **fixed: float) -> ClockLimits:
    """Set a clock's limits from its `held_out` predictions, with each study counting the same.

    The widening is the least at which 90% of the reliable times are covered. That is an average
    over studies, so the least margin then allows for one that runs early or late as a whole.
    `fixed` has any limits that are already known.
    """
    weights = study_weights(samples.study)
    errors = circular_distance(held_out.time, samples.time_h.to_numpy())

    quartile = np.quantile(held_out.misfit, 0.75, weights=weights, method="inverted_cdf")
    limits = ClockLimits(MOST_WIDENING, MISFIT_OVER_QUARTILE * float(quartile))._replace(**fixed)
    for widening in np.arange(1, MOST_WIDENING, 0.02):
        limits = limits._replace(widening=float(widening))
        _, reliable, margin, _ = limits.apply(held_out)
        if weights @ (reliable & (errors <= margin)) >= TIME_COVERAGE * (weights @ reliable):
            break
    # The brain's faint rhythm gives its samples wide margins of their own.
    counted = reliable & ~samples.tissue.isin(["scn", "brain"]).to_numpy()
    least_margin = _margin_for_new_study(errors[counted], samples.study.to_numpy()[counted])
    return limits._replace(least_margin_h=min(least_margin, limits.widest_margin_h - 0.1))


def _margin_for_new_study(errors: Array, studies: Array) -> float:
    """Give Student's upper prediction bound on the margin that covers 90% of a study's times."""
    by_study = pd.Series(errors).groupby(studies)
    needed = by_study.quantile(TIME_COVERAGE)[by_study.size() >= FEWEST_RELIABLE]
    if len(needed) < 2:
        return np.inf
    t_quantile = stdtrit(len(needed) - 1, SHARE_OF_STUDIES_COVERED)
    return float(needed.mean() + t_quantile * needed.std() * np.sqrt(1 + 1 / len(needed)))
