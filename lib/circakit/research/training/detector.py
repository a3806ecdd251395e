"""Training the MLP behind `detect`."""

import numpy as np

from circakit.research.training.descent import Schedule, Tensor, fit, tf
from circakit.research.training.detector_examples import DetectorExamples
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.detect.estimator.network import RhythmEstimator

# Wider layers can learn more, but every row that `detect` scores passes through them.
HIDDEN = (128, 128, 64)
# High enough to learn quickly without diverging, then low enough for the weights to settle.
FIRST_RATE, LAST_RATE = 0.02, 0.0002
COVERAGE = 0.9


def train_detector(
    examples: DetectorExamples, steps: int, rng: np.random.Generator
) -> RhythmDetector:
    plan = Schedule.between(steps, FIRST_RATE, LAST_RATE)
    mlp = fit(examples.inputs, examples.targets, _loss, HIDDEN, plan, rng)
    return RhythmDetector(RhythmEstimator(mlp))


def _loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, absolute errors, and the quantile loss that makes the margin cover 90%."""
    odds, period, peak, amplitude, log_margin = tf.unstack(outputs, axis=1)
    known = tf.math.is_finite(targets)
    periodic, true_period, true_peak, log_ratio, _ = tf.unstack(
        tf.where(known, targets, 0.0), axis=1
    )
    peak_error = tf.abs(peak - true_peak)
    # On a log scale, since quantiles carry over and a rare huge error then pulls no harder.
    outside = tf.math.log(tf.stop_gradient(peak_error) + 1e-3) - log_margin
    losses = [
        2 * tf.nn.sigmoid_cross_entropy_with_logits(periodic, odds),
        0.3 * tf.abs(period - true_period),
        0.3 * peak_error,
        tf.abs(amplitude / 4 - log_ratio),
        tf.maximum(COVERAGE * outside, (COVERAGE - 1) * outside),
    ]
    return tf.reduce_mean(tf.reduce_sum(tf.where(known, tf.stack(losses, axis=1), 0.0), axis=1))
