"""The limits within which a clock's times are called reliable, and their margins."""

import numpy as np
import pandas as pd

from circakit.research.datasets.timed_samples import study_weights
from circakit.stats.circular import circular_distance
from circakit.timing.model import Calibration, Prediction

COVERAGE = 0.9
# A new study may run further from its stated times than any of the few seen, so the least margin
# is set to cover this much of those.
COVERAGE_WITH_LEAST_MARGIN = 0.94
# From the upper quartile, since a higher quantile is set by the one oddest study.
MISFIT_OVER_QUARTILE = 2.75


def calibrated(samples: pd.DataFrame, found: Prediction, **fixed: float) -> Calibration:
    """The least widening at which 90% of the times that are called reliable are covered.

    `fixed` has any limits that are already known.
    """
    weights, errors = (
        study_weights(samples.study),
        circular_distance(found.time, samples.time_h.to_numpy()),
    )
    quartile = np.quantile(found.misfit, 0.75, weights=weights, method="inverted_cdf")
    misfit = MISFIT_OVER_QUARTILE * float(quartile)

    def covers(limits: Calibration, share: float) -> bool:
        sure, margin = limits.assess(found)
        return bool(weights @ (sure & (errors <= margin)) >= share * (weights @ sure))

    start = Calibration(6, misfit)._replace(**fixed)
    widened = (start._replace(widening=float(widening)) for widening in np.arange(1, 6, 0.02))
    limits = next((own for own in widened if covers(own, COVERAGE)), start)
    for least in np.arange(0, start.widest_margin_h - 0.1, 0.05):
        if covers(limits := limits._replace(least_margin_h=least), COVERAGE_WITH_LEAST_MARGIN):
            break
    return limits
