"""BIO_CYCLE's networks as a detector, with p-values from nulls simulated on the same design."""

from dataclasses import dataclass

import numpy as np

from circakit.arrays import Array, row_blocks
from circakit.rhythms import estimates
from circakit.rhythms.biocycle import BioCycle, network_inputs
from circakit.rhythms.fits import Fits, Periods
from circakit.rhythms.series import fill_gaps, replicate_counts, replicate_means
from circakit.rhythms.significance import upper_tail
from circakit.seeds import stream

# The standard deviation of a null's drift over that of its noise, at most.
STEEPEST_DRIFT = 3.0


@dataclass(frozen=True)
class BioCycleDetector:
    model: BioCycle
    nulls: int = 200_000
    seed: int = 0

    def __call__(self, values: Array, times: Array, periods: Periods) -> Fits:
        inputs = network_inputs(values, times)
        score = self.model.log_odds(inputs)
        period = np.interp(self.model.period_share(inputs), (0, 1), periods)
        means, distinct = replicate_means(values, times)
        series = fill_gaps(means, distinct)
        peak = estimates.peak_time(series, distinct, period)
        amplitude = estimates.amplitude(series, distinct, period, peak)
        counts = replicate_counts(values, times)
        return Fits(
            score, self._p_values(score, counts, distinct, periods), period, peak, amplitude
        )

    def _p_values(self, scores: Array, counts: Array, times: Array, periods: Periods) -> Array:
        """Interpolation smooths a series, so rows are compared with nulls that have their gaps."""
        drifts = (0, STEEPEST_DRIFT) if periods.can_tell_drift(times) else (0,)
        gaps = np.ceil(np.log2(1 + (counts == 0).sum(axis=1)) * 2)
        p_values = np.zeros(len(scores))
        for level in np.unique(gaps):
            rows = gaps == level
            for drift in drifts:
                tail = upper_tail(scores[rows], self._null_scores(counts[rows], times, drift))
                p_values[rows] = np.maximum(p_values[rows], tail)
        return p_values

    def _null_scores(self, counts: Array, times: Array, drift: float) -> Array:
        rng = stream(self.seed, "nulls")
        patterns, frequency = np.unique(counts, axis=0, return_counts=True)
        line = (times - times.mean()) / times.std()
        scores = []
        for rows in row_blocks(self.nulls, len(times)):
            replicates = rng.choice(patterns, rows.stop - rows.start, p=frequency / len(counts))
            noise = rng.standard_normal(replicates.shape)
            noise /= np.sqrt(np.where(replicates > 0, replicates / counts.max(), np.nan))
            nulls = noise + rng.uniform(-drift, drift, (len(noise), 1)) * line
            scores.append(self.model.log_odds(network_inputs(nulls, times)))
        return np.concatenate(scores)
