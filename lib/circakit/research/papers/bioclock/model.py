"""Training BIO_CLOCK, and the autoencoder that the paper compares it with (its section 3.2)."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.research.datasets.timed_samples import profiles_of
from circakit.research.papers.bioclock.inputs import fit_encoder, mean_profile
from circakit.stats.arrays import Array
from circakit.stats.circular import from_circle, to_circle
from circakit.stats.descent import RateSchedule, Tensor, coupled_error, tf, train_mlp
from circakit.timing.bioclock import BioClock, bioclock_inputs

# The paper's learning rate at step t is 0.1 / 1.002**t.
BIOCLOCK_RATE, BIOCLOCK_DECAY = 0.1, 1.002

# Takes a table of samples, and gives each one's time of day in hours.
TimePredictor = Callable[[pd.DataFrame], Array]


def train_bioclock(
    samples: pd.DataFrame,
    hidden: Sequence[int],
    steps: int,
    rng: np.random.Generator,
    genes: int = PAPER_GENES,
) -> BioClock:
    """Train an MLP from a sample's first `genes` genes to the cosine and sine of its time."""
    gene_means = mean_profile(samples, genes)
    inputs = bioclock_inputs(profiles_of(samples), gene_means)
    targets = to_circle(samples.time_h.to_numpy())
    schedule = RateSchedule(steps, BIOCLOCK_RATE, BIOCLOCK_DECAY)
    return BioClock(gene_means, train_mlp(inputs, targets, coupled_error, hidden, schedule, rng))


def train_autoencoder(samples: pd.DataFrame, steps: int, rng: np.random.Generator) -> TimePredictor:
    """Train an autoencoder whose bottleneck is a point on a circle, and read its angle as a time.

    It learns without the samples' times. They only set the circle's zero and its direction.
    """
    encode = fit_encoder(samples)
    schedule = RateSchedule(steps, BIOCLOCK_RATE / 10, BIOCLOCK_DECAY)
    inputs = encode(samples)
    mlp = train_mlp(inputs, inputs, _reconstruction_error, [100], schedule, rng)

    # With points as complex numbers, the mean ratio of true to learnt points is the rotation
    # between them. It is the longer for the direction in which the circle fits better.
    learnt = mlp(inputs)[:, :2] @ [1, 1j]
    learnt /= np.abs(learnt)
    true = to_circle(samples.time_h.to_numpy()) @ [1, 1j]
    forwards = np.mean(true / learnt)
    backwards = np.mean(true * learnt)
    rotation, direction = (forwards, 1) if abs(forwards) >= abs(backwards) else (backwards, -1)

    def predict(new_samples: pd.DataFrame) -> Array:
        points = rotation * (mlp(encode(new_samples))[:, :2] @ [1, direction * 1j])
        return from_circle(np.column_stack([points.real, points.imag]))

    return predict


def _reconstruction_error(outputs: Tensor, inputs: Tensor) -> Tensor:
    """Measure how well a batch of `inputs` can be rebuilt from the first two `outputs`.

    Those are scaled onto the unit circle. The decoder is a ridge regression on them and an
    intercept, fitted afresh to each batch.
    """
    on_circle = tf.math.l2_normalize(outputs[:, :2], axis=1)
    design = tf.pad(on_circle, [[0, 0], [0, 1]], constant_values=1.0)
    gram = tf.transpose(design) @ design + 0.01 * tf.eye(3)
    decoder = tf.stop_gradient(tf.linalg.inv(gram) @ tf.transpose(design) @ inputs)
    return tf.reduce_mean(tf.reduce_sum(tf.square(design @ decoder - inputs), axis=1))
