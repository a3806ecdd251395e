"""BIO_CYCLE's MLPs as a detector, with the paper's p-values and estimates (section 3.1)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from circakit.files import PathLike
from circakit.research.papers.biocycle.model import BioCycle, mlp_inputs
from circakit.research.signals.sets import signal_sampler
from circakit.rhythms.fits import Detector, Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array, row_means
from circakit.stats.cosine import cosine_design, cosine_wave, peak_and_amplitude
from circakit.stats.regression import detrend
from circakit.stats.replicates import interpolate_gaps, replicate_means

# The smallest p-value is about one over this.
NULL_SERIES = 20_000
# The data set that each of the paper's two networks is trained on.
TRAINING_SOURCES = {"dnn_f": "form", "dnn_g": "gauss"}


@dataclass(frozen=True)
class BioCycleDetector:
    """A `Detector` that works only on the design that its model was trained for."""

    model: BioCycle
    null_scores: Array  # The classifier's log odds for simulated aperiodic series.

    def __call__(self, values: Array, times: Array, periods: PeriodRange) -> Fits:
        """Test and describe each row of `values` (rows, samples)."""
        if not np.array_equal(np.unique(times) - times[0], self.model.times):
            raise ValueError("these MLPs were trained for other times")
        inputs = mlp_inputs(values, times)
        score = self.model.log_odds(inputs)
        period = self.model.period(inputs)
        means, distinct = replicate_means(values, times)
        series = interpolate_gaps(means, distinct)
        peak = estimate_peak(series, distinct, period)
        return Fits(
            score=score,
            p_value=monte_carlo_p_values(score, self.null_scores),
            period=period,
            peak=peak,
            amplitude=estimate_amplitude(series, distinct, period, peak),
        )


def paper_detectors(models: Mapping[str, PathLike], design: str, seed: int) -> dict[str, Detector]:
    """Load the paper's DNN_F and DNN_G from the files in `models`.

    Each one's null distribution comes from fresh aperiodic series of the set it was trained on.
    """
    detectors: dict[str, Detector] = {}
    for name, source in TRAINING_SOURCES.items():
        model = BioCycle.load(models[name])
        signals = signal_sampler(source, design, seed, "null")(2 * NULL_SERIES)
        nulls = mlp_inputs(signals.values[~signals.periodic], signals.times)
        detectors[name] = BioCycleDetector(model, model.log_odds(nulls))
    return detectors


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
    """Estimate each row's amplitude: its SD once detrended, over a unit cosine's (equation 3)."""
    unit = cosine_wave(times, period, peak)
    return detrend(series, times).std(axis=1) / np.maximum(unit.std(axis=1), 1e-12)
