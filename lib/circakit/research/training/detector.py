"""Training the MLP behind `detect`."""

import numpy as np

from circakit.research.training.detector_examples import DetectorExamples
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.detect.estimator.network import AMPLITUDE_GAIN, RhythmEstimator
from circakit.stats.descent import RateSchedule, Tensor, tf, train_mlp

# Wider layers can learn more, but every row that `detect` scores passes through them.
DETECTOR_LAYERS = (128, 128, 64)
# High enough to learn quickly without diverging, then low enough for the weights to settle.
FIRST_RATE, LAST_RATE = 0.02, 0.0002
# The share of true peaks that should lie within the margin of error.
COVERAGE = 0.9


def train_detector(
    examples: DetectorExamples, steps: int, rng: np.random.Generator
) -> RhythmDetector:
    """Train the network that gives `detect` its periods, peaks and amplitudes."""
    schedule = RateSchedule.between(steps, FIRST_RATE, LAST_RATE)
    mlp = train_mlp(examples.inputs, examples.targets, _loss, DETECTOR_LAYERS, schedule, rng)
    return RhythmDetector(RhythmEstimator(mlp))


def _loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Sum a loss for each of the five outputs (batch, 5), wherever its target is not NaN.

    The log odds take the cross-entropy, and the three estimates their absolute errors. The peak's
    margin of error takes the quantile (pinball) loss, which is least when it covers 90% of errors.
    """
    log_odds, period, peak, amplitude, log_margin = tf.unstack(outputs, axis=1)
    known = tf.math.is_finite(targets)
    periodic, true_period, true_peak, log_amplitude_ratio, _ = tf.unstack(
        tf.where(known, targets, 0.0), axis=1
    )
    peak_error = tf.abs(peak - true_peak)
    # Taking logs keeps the quantile, and stops a rare huge error from dominating the gradient.
    excess = tf.math.log(tf.stop_gradient(peak_error) + 1e-3) - log_margin
    losses = [
        2 * tf.nn.sigmoid_cross_entropy_with_logits(periodic, log_odds),
        0.3 * tf.abs(period - true_period),
        0.3 * peak_error,
        tf.abs(amplitude / AMPLITUDE_GAIN - log_amplitude_ratio),
        tf.maximum(COVERAGE * excess, (COVERAGE - 1) * excess),
    ]
    return tf.reduce_mean(tf.reduce_sum(tf.where(known, tf.stack(losses, axis=1), 0.0), axis=1))
