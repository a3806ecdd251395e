"""Training examples for the MLP behind `detect`: simulated series on random sampling designs."""

from dataclasses import dataclass

import numpy as np

from circakit.research.signals.gaussian import gaussian_signals
from circakit.research.signals.harsh_formulas import harsh_formula_signals
from circakit.research.signals.laboratory import laboratory_signals
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.conditions import FEWEST_TIMES
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.rhythms.detect.estimator.features import describe_series
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference
from circakit.stats.replicates import replicate_counts

# In these lists an entry is repeated to be drawn more often, so that common designs get most of the
# examples. Other steps between samples are kept for testing.
STEPS_H = (1, 2, 2, 3, 3, 4, 4, 4, 4, 6, 6, 8)
SPANS_H = (24, 24, 24, 24, 24, 36, 48, 48, 48, 48, 48, 72)
RARE_SPANS_H = (14, 16, 96, 144, 240)
HALF_RANGES_H = (0, 1, 2, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 6, 8, 12)  # Of the periods.
MOST_DISTINCT_TIMES = 200
# The number of series from each source, on each design.
SERIES_PER_SOURCE = (
    (harsh_formula_signals, 100),
    (gaussian_signals, 40),
    (laboratory_signals, 136),
)
# The margin of error is for the peak of the fitted cosine, so it is learnt only from the kinds
# whose true peak is a cosine's.
SINUSOIDS = ("cosine", "cosine_outlier", "cosine_plus_line", "entrained", "free_running")
# Real replicates seldom share their noise. At their full rate, such nulls would teach the
# MLP to distrust every rhythm that is not a sinusoid.
SHARED_NOISE_KINDS = ("white_noise", "ar1")
SHARED_NOISE_KEPT = 0.1


@dataclass(frozen=True)
class DetectorExamples:
    """The MLP's inputs for some simulated series, and what it should give for them."""

    inputs: Array  # (rows, inputs)
    targets: Array  # (rows, outputs), with NaN where the truth is not known.


def make_detector_examples(designs: int, rng: np.random.Generator) -> DetectorExamples:
    """Simulate a few hundred examples on each of so many random designs."""
    return concatenate_examples([_examples_on_random_design(rng) for _ in range(designs)])


def concatenate_examples(parts: list[DetectorExamples]) -> DetectorExamples:
    """Concatenate sets of examples."""
    return DetectorExamples(
        inputs=np.concatenate([part.inputs for part in parts]),
        targets=np.concatenate([part.targets for part in parts]),
    )


def random_times(rng: np.random.Generator) -> Array:
    """Draw the sample times of a study: even, jittered or scattered, with any replicates."""
    step = rng.choice(STEPS_H)
    span = rng.choice(SPANS_H) if rng.random() < 0.93 else rng.choice(RARE_SPANS_H)
    # Half the designs include the end of the span.
    times = np.arange(0, span + rng.integers(2), step, dtype=float)[:MOST_DISTINCT_TIMES]
    if rng.random() < 0.3:
        times[1:-1] += rng.uniform(-0.5, 0.5, len(times[1:-1])) * step
    elif rng.random() < 0.1:
        times = np.sort(rng.uniform(0, span, len(times) + 2))[:MOST_DISTINCT_TIMES]
    if len(times) < FEWEST_TIMES:
        return random_times(rng)

    replicates = rng.choice([1, 1, 1, 2, 3, 3, 3, 3, 4, 6] if len(times) < 30 else [1, 1, 3])
    unbalanced = rng.random() < 0.1
    if unbalanced:
        return np.repeat(times, rng.integers(1, replicates + 2, len(times)))
    return np.repeat(times, replicates)


def _examples_on_random_design(rng: np.random.Generator) -> DetectorExamples:
    times = random_times(rng)
    half_range = rng.choice(HALF_RANGES_H)
    periods = PeriodRange(CIRCADIAN.middle - half_range, CIRCADIAN.middle + half_range)
    parts = [simulate(times, count, rng, periods) for simulate, count in SERIES_PER_SOURCE]
    signals = Signals.shuffled(parts, rng)
    values = _drop_values(signals.values, times, rng)
    examples = _inputs_and_targets(values, signals, periods)

    has_replicates = len(np.unique(times)) < len(times)
    shares_noise = np.isin(signals.kind, SHARED_NOISE_KINDS) & has_replicates
    kept = ~shares_noise | (rng.random(len(values)) < SHARED_NOISE_KEPT)
    return DetectorExamples(examples.inputs[kept], examples.targets[kept])


def _drop_values(values: Array, times: Array, rng: np.random.Generator) -> Array:
    """In 30% of designs, make up to 40% of the values missing, but leave every row testable."""
    draws = rng.random(values.shape)
    missing_share = rng.uniform(0, 0.4)
    if rng.random() >= 0.3:
        missing_share = 0
    with_gaps = np.where(draws < missing_share, np.nan, values)
    too_few = (replicate_counts(with_gaps, times) > 0).sum(axis=1) < FEWEST_TIMES
    with_gaps[too_few] = values[too_few]
    return with_gaps


def _inputs_and_targets(values: Array, signals: Signals, periods: PeriodRange) -> DetectorExamples:
    """Describe each row of `values` for the MLP, and express its truth as the MLP's outputs.

    The MLP corrects initial estimates. So the targets for the period and the peak are those
    estimates' errors in SDs, and the target for the amplitude is a log ratio.
    """
    design = SamplingDesign(signals.times, periods)
    description = describe_series(values, design)
    initial = description.estimates

    # Periods crowded about 24 h would teach the estimate to lean that way.
    entrained = np.strings.startswith(signals.kind, "entrained")
    period = np.where(entrained | (periods.shortest == periods.longest), np.nan, signals.period)
    period_error = (period / periods.middle - initial.period) / initial.period_sd

    # The initial peak is in cycles from the middle of the design.
    peak = circular_difference(signals.peak, design.middle_h, signals.period) / periods.middle
    peak_error = circular_difference(peak, initial.peak, 1) / initial.peak_sd
    error_for_margin = np.where(np.isin(signals.kind, SINUSOIDS), peak_error, np.nan)

    # The stated amplitude of a growing or dying wave is not that of the sampled span.
    steady = ~np.isin(signals.kind, ["cosine_times_exponential", "cosine_damped"])
    log_amplitude_ratio = np.log(np.where(steady, signals.amplitude, np.nan) / initial.amplitude)

    targets = [signals.periodic, period_error, peak_error, log_amplitude_ratio, error_for_margin]
    return DetectorExamples(description.inputs, np.column_stack(targets).astype(np.float32))
