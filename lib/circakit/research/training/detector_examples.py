"""Training examples on random designs."""

from dataclasses import dataclass

import numpy as np

from circakit.research.signals.formulas import formula_signals
from circakit.research.signals.gaussian import gaussian_signals
from circakit.research.signals.laboratory import laboratory_signals
from circakit.research.signals.signals import Signals
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.rhythms.detect.estimator.features import describe_series
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference
from circakit.stats.replicates import replicate_counts

# Other steps are kept for testing.
STEPS_H = (1, 2, 2, 3, 3, 4, 4, 4, 4, 6, 6, 8)
# An entry is repeated to be drawn more often: common designs get most of the examples.
SPANS_H = (24, 24, 24, 24, 24, 36, 48, 48, 48, 48, 48, 72)
HALF_RANGES_H = (0, 1, 2, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 6, 8, 12)
# Series from each source, on each design.
MIXTURE = ((formula_signals, 100), (gaussian_signals, 40), (laboratory_signals, 136))
# The interval is for the peak of the main wave, so it is learnt where the two peaks are one.
SINUSOIDS = ("cosine", "cosine_outlier", "cosine_plus_line", "entrained", "free_running")
# Real replicates seldom share their noise. At the paper's rate, such nulls would teach the
# MLP to distrust every rhythm that is not a sinusoid.
SHARED_NOISE, SHARED_NOISE_KEPT = ("white_noise", "ar1"), 0.1


@dataclass(frozen=True)
class DetectorExamples:
    """`targets` has a column for each output of the MLP, with NaN where it is not known."""

    inputs: Array
    targets: Array


def make_examples(designs: int, rng: np.random.Generator) -> DetectorExamples:
    return joined([_on_one_design(rng) for _ in range(designs)])


def joined(parts: list[DetectorExamples]) -> DetectorExamples:
    inputs, targets = [part.inputs for part in parts], [part.targets for part in parts]
    return DetectorExamples(np.concatenate(inputs), np.concatenate(targets))


def random_times(rng: np.random.Generator) -> Array:
    step = rng.choice(STEPS_H)
    span = rng.choice(SPANS_H) if rng.random() < 0.93 else rng.choice([14, 16, 96, 144, 240])
    times = np.arange(0, span + rng.integers(2), step, dtype=float)[:200]
    if rng.random() < 0.3:
        times[1:-1] += rng.uniform(-0.5, 0.5, len(times[1:-1])) * step
    elif rng.random() < 0.1:
        times = np.sort(rng.uniform(0, span, len(times) + 2))[:200]
    if len(times) < 4:
        return random_times(rng)
    replicates = (
        rng.choice([1, 1, 1, 2, 3, 3, 3, 3, 4, 6]) if len(times) < 30 else rng.choice([1, 1, 3])
    )
    return np.repeat(
        times, rng.integers(1, replicates + 2, len(times)) if rng.random() < 0.1 else replicates
    )


def _on_one_design(rng: np.random.Generator) -> DetectorExamples:
    times, half = random_times(rng), rng.choice(HALF_RANGES_H)
    periods = PeriodRange(CIRCADIAN.middle - half, CIRCADIAN.middle + half)
    signals = Signals.shuffled(
        [source(times, count, rng, periods) for source, count in MIXTURE], rng
    )
    gaps = rng.random(signals.values.shape) < rng.uniform(0, 0.4) * (rng.random() < 0.3)
    values = np.where(gaps, np.nan, signals.values)
    too_few = (replicate_counts(values, times) > 0).sum(axis=1) < 4
    values[too_few] = signals.values[too_few]

    design = SamplingDesign(times, periods)
    described = describe_series(values, design)
    inputs, first = described.inputs, described.estimates
    peak = circular_difference(signals.peak, design.middle_h, signals.period) / periods.middle
    # Periods crowded about 24 h would teach the estimate to lean that way.
    free_period = np.where(
        np.strings.startswith(signals.kind, "entrained") | (half == 0), np.nan, signals.period
    )
    # The stated amplitude of a growing or dying wave is not that of the sampled span.
    steady = ~np.isin(signals.kind, ["cosine_times_exponential", "cosine_damped"])
    peak_gap = circular_difference(peak, first.peak, 1) / first.peak_sd
    targets = [
        signals.periodic,
        (free_period / periods.middle - first.period) / first.period_sd,
        peak_gap,
        np.log(np.where(steady, signals.amplitude, np.nan) / first.amplitude),
        np.where(np.isin(signals.kind, SINUSOIDS), peak_gap, np.nan),
    ]
    shared = np.isin(signals.kind, SHARED_NOISE) & (len(design.cycles) < len(times))
    kept = ~shared | (rng.random(len(values)) < SHARED_NOISE_KEPT)
    return DetectorExamples(inputs[kept], np.column_stack(targets).astype(np.float32)[kept])
