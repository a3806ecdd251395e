"""BIO_CYCLE's MLPs as a detector, with the paper's p-values and estimates (section 3.1)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from circakit.files import PathLike
from circakit.research.papers.biocycle.model import BioCycle, mlp_inputs
from circakit.research.signals.sets import sampler
from circakit.rhythms.fits import Detector, Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design, cosine_wave, peak_and_amplitude
from circakit.stats.regression import detrend
from circakit.stats.replicates import fill_gaps, replicate_means

# The smallest p-value is about one over this.
NULLS = 20_000
SOURCE_OF = {"dnn_f": "form", "dnn_g": "gauss"}


@dataclass(frozen=True)
class BioCycleDetector:
    model: BioCycle
    null_scores: Array

    def __call__(self, values: Array, times: Array, periods: PeriodRange) -> Fits:
        if not np.array_equal(np.unique(times) - times[0], self.model.times):
            raise ValueError("these MLPs were trained for other times")
        inputs = mlp_inputs(values, times)
        score, period = self.model.log_odds(inputs), self.model.period(inputs)
        means, distinct = replicate_means(values, times)
        series = fill_gaps(means, distinct)
        peak = peak_time(series, distinct, period)
        p_value = upper_tail(score, self.null_scores)
        return Fits(score, p_value, period, peak, amplitude(series, distinct, period, peak))


def paper_detectors(models: Mapping[str, PathLike], design: str, seed: int) -> dict[str, Detector]:
    """DNN_F and DNN_G. Each one's null is fresh aperiodic signals from its own source."""
    detectors: dict[str, Detector] = {}
    for name, source in SOURCE_OF.items():
        model = BioCycle.load(models[name])
        signals = sampler(source, design, seed, "null")(2 * NULLS)
        nulls = mlp_inputs(signals.values[~signals.periodic], signals.times)
        detectors[name] = BioCycleDetector(model, model.log_odds(nulls))
    return detectors


def upper_tail(scores: Array, null_scores: Array) -> Array:
    """(1 + the number of nulls that score as high) / (1 + the number of nulls)."""
    as_high = len(null_scores) - np.searchsorted(np.sort(null_scores), scores)
    return (1 + as_high) / (1 + len(null_scores))


def peak_time(series: Array, times: Array, period: Array) -> Array:
    """Where the cosine with the largest inner product with the series peaks."""
    products = (cosine_design(times, period) @ (series - row_means(series))[:, :, None])[:, :, 0]
    return peak_and_amplitude(products, period)[0]


def amplitude(series: Array, times: Array, period: Array, peak: Array) -> Array:
    """Equation 3: the detrended series' spread over that of a unit cosine."""
    unit = cosine_wave(times, period, peak)
    return detrend(series, times).std(axis=1) / np.maximum(unit.std(axis=1), 1e-12)
