"""BIO_CLOCK: a few genes, z-scored within the sample, through an MLP to a cosine and a sine."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.research.papers.bioclock.inputs import encoder
from circakit.research.training.descent import Schedule, Tensor, coupled_error, fit, tf
from circakit.stats.arrays import Array
from circakit.stats.circular import from_circle, to_circle

PAPER_RATE, PAPER_DECAY = 0.1, 1.002

Teller = Callable[[pd.DataFrame], Array]


def train_bioclock(
    samples: pd.DataFrame,
    hidden: Sequence[int],
    steps: int,
    rng: np.random.Generator,
    genes: int = PAPER_GENES,
) -> Teller:
    encode, plan = encoder(samples, genes), Schedule(steps, PAPER_RATE, PAPER_DECAY)
    mlp = fit(
        encode(samples), to_circle(samples.time_h.to_numpy()), coupled_error, hidden, plan, rng
    )
    # The coupled outputs' division by their length does not change their angle.
    return lambda new: from_circle(mlp(encode(new)))


def train_autoencoder(samples: pd.DataFrame, steps: int, rng: np.random.Generator) -> Teller:
    """A bottleneck of two coupled units, trained without times, which only orient it."""
    encode, plan = encoder(samples), Schedule(steps, PAPER_RATE / 10, PAPER_DECAY)
    inputs = encode(samples)
    mlp = fit(inputs, inputs, _reconstruction_error, [100], plan, rng)
    angles, true = mlp(inputs)[:, :2] @ [1, 1j], to_circle(samples.time_h.to_numpy()) @ [1, 1j]
    angles /= np.abs(angles)
    forwards, backwards = np.mean(true / angles), np.mean(true * angles)
    turn, sense = (forwards, 1) if abs(forwards) >= abs(backwards) else (backwards, -1)

    def tell(new: pd.DataFrame) -> Array:
        point = turn * (mlp(encode(new))[:, :2] @ [1, sense * 1j])
        return from_circle(np.column_stack([point.real, point.imag]))

    return tell


def _reconstruction_error(outputs: Tensor, inputs: Tensor) -> Tensor:
    """The first two outputs are the bottleneck, and the decoder is the batch's best linear one."""
    code = tf.pad(
        tf.math.l2_normalize(outputs[:, :2], axis=1), [[0, 0], [0, 1]], constant_values=1.0
    )
    gram = tf.transpose(code) @ code + 0.01 * tf.eye(3)
    decoder = tf.stop_gradient(tf.linalg.inv(gram) @ tf.transpose(code) @ inputs)
    return tf.reduce_mean(tf.reduce_sum(tf.square(code @ decoder - inputs), axis=1))
