"""BIO_CYCLE's MLPs as a detector, with the paper's p-values and estimates (section 3.1)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from circakit.rhythms.biocycle.examples import make_biocycle_examples
from circakit.rhythms.biocycle.model import BioCycle, mlp_inputs
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design, cosine_wave, peak_and_amplitude
from circakit.stats.regression import detrend
from circakit.stats.replicates import interpolate_gaps, replicate_means
from circakit.stats.seeds import random_stream

# The smallest p-value is about one over this.
NULL_SERIES = 20_000


@dataclass(frozen=True)
class BioCycleDetector:
    """A `Detector` that works only on the design that its model was trained for."""

    model: BioCycle
    nulls: Array  # (series, distinct times) Simulated aperiodic series, as the MLPs' inputs.

    @classmethod
    def with_nulls(cls, model: BioCycle, draw: Callable[[int], Signals]) -> Self:
        """Take the null distribution from `draw`, which simulates series like the training set."""
        examples = make_biocycle_examples(draw, 2 * NULL_SERIES)
        return cls(model, examples.inputs[~examples.periodic])

    def __call__(self, values: Array, times: Array, periods: PeriodRange) -> Fits:
        """Test and describe each row of `values` (rows, samples)."""
        means, distinct = replicate_means(values, times)
        hours = distinct - distinct[0]
        if hours.shape != self.model.times.shape or not np.allclose(hours, self.model.times):
            raise ValueError("these MLPs were trained for other times")
        inputs = mlp_inputs(means, distinct)
        score = self.model.log_odds(inputs)
        p_value = np.empty(len(values))
        n_gaps = np.isnan(means).sum(axis=1)
        for count in np.unique(n_gaps):
            rows = n_gaps == count
            p_value[rows] = monte_carlo_p_values(score[rows], self._null_scores(count))

        period = self.model.period(inputs)
        series = interpolate_gaps(means, distinct)
        peak = estimate_peak(series, distinct, period)
        amplitude = estimate_amplitude(detrend(series, distinct), distinct, period, peak)
        return Fits(score, p_value, period, peak, amplitude)

    def _null_scores(self, n_gaps: int) -> Array:
        """Score the nulls with so many random times left out of each.

        Filling a gap makes noise smoother, and so more like a rhythm. A row's p-value holds only if
        its nulls have been filled as much.
        """
        order = random_stream(0, "gaps").random(self.nulls.shape).argsort(axis=1)
        with_gaps = np.where(order < n_gaps, np.nan, self.nulls)
        return self.model.log_odds(mlp_inputs(with_gaps, self.model.times))


def monte_carlo_p_values(scores: Array, null_scores: Array) -> Array:
    """Give each score's Monte Carlo p-value (section 3.1.5).

    It is (1 + the number of nulls that score as high) / (1 + the number of nulls).
    """
    as_high = len(null_scores) - np.searchsorted(np.sort(null_scores), scores)
    return (1 + as_high) / (1 + len(null_scores))


def estimate_peak(series: Array, times: Array, period: Array) -> Array:
    """Estimate the peak of each row of `series` (rows, times), given its period (section 3.1.3).

    It is the peak of the cosine that has the largest inner product with the centred row.
    """
    centred = series - row_means(series)
    products = (cosine_design(times, period) @ centred[:, :, None])[:, :, 0]
    return peak_and_amplitude(products, period)[0]


def estimate_amplitude(series: Array, times: Array, period: Array, peak: Array) -> Array:
    """Estimate each row's amplitude: its SD over that of a unit cosine (equation 3)."""
    unit = cosine_wave(times, period, peak)
    return series.std(axis=1) / np.maximum(unit.std(axis=1), 1e-12)
