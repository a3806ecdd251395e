"""Calibrating a clock: its margins of error, and the limits within which a time is reliable."""

import numpy as np
import pandas as pd

from circakit.research.datasets.timed_samples import study_weights
from circakit.stats.circular import circular_distance
from circakit.timing.shipped.prediction import ClockLimits, PosteriorSummary
from circakit.timing.stamps import TIME_COVERAGE

# A new study may run further from its stated times than any of the few seen, so the least margin
# is set to cover this much of those.
COVERAGE_WITH_LEAST_MARGIN = 0.94
# The limit is set from the upper quartile, since a higher quantile is set by the one oddest study.
MISFIT_OVER_QUARTILE = 2.75
MOST_WIDENING = 6


def calibrate(samples: pd.DataFrame, held_out: PosteriorSummary, **fixed: float) -> ClockLimits:
    """Set a clock's limits from its `held_out` predictions, with each study counting the same.

    The widening is the least at which 90% of the reliable times are covered, and the least margin
    is then raised until 94% are. `fixed` has any limits that are already known.
    """
    weights = study_weights(samples.study)
    errors = circular_distance(held_out.time, samples.time_h.to_numpy())

    def covers(limits: ClockLimits, share: float) -> bool:
        _, reliable, margin = limits.apply(held_out)
        return bool(weights @ (reliable & (errors <= margin)) >= share * (weights @ reliable))

    quartile = np.quantile(held_out.misfit, 0.75, weights=weights, method="inverted_cdf")
    limits = ClockLimits(MOST_WIDENING, MISFIT_OVER_QUARTILE * float(quartile))._replace(**fixed)
    for widening in np.arange(1, MOST_WIDENING, 0.02):
        candidate = limits._replace(widening=float(widening))
        if covers(candidate, TIME_COVERAGE):
            limits = candidate
            break
    for least_margin in np.arange(0, limits.widest_margin_h - 0.1, 0.05):
        limits = limits._replace(least_margin_h=least_margin)
        if covers(limits, COVERAGE_WITH_LEAST_MARGIN):
            break
    return limits
