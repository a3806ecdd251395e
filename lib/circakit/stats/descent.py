"""Training an MLP by stochastic gradient descent with momentum.

Only training needs TensorFlow. Other modules import it from here, where it is set up.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import ceil
from typing import Any, Self

import numpy as np

from circakit.progress import track
from circakit.stats.arrays import Array
from circakit.stats.mlp import MLP

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
import tensorflow as tf

# These matrices are too small to gain from threads. A host program may have set its own count.
with suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)

__all__ = [
    "RateSchedule",
    "Tensor",
    "coupled_error",
    "cross_entropy",
    "squared_error",
    "tf",
    "train_mlp",
]

# The BIO_CYCLE paper gives this batch size (its section 3.1.1), but no momentum.
BATCH_SIZE = 100
MOMENTUM = 0.9
# More steps in a call to TensorFlow spread its cost further, but hold more batches in memory.
MOST_STEPS_PER_CALL, MOST_INPUTS_PER_CALL = 500, 2_500_000

Tensor = Any
Loss = Callable[[Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class RateSchedule:
    """An exponentially decaying learning rate: at step t, it is rate / decay**t."""

    steps: int
    rate: float
    decay: float

    @classmethod
    def between(cls, steps: int, first_rate: float, last_rate: float) -> Self:
        """Make the schedule that decays from `first_rate` to `last_rate` over `steps`."""
        return cls(steps, first_rate, (first_rate / last_rate) ** (1 / steps))


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Average the logistic loss over a batch."""
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels, logits))


def squared_error(outputs: Tensor, targets: Tensor) -> Tensor:
    """Average half the squared distance of `outputs` (batch, outputs) from their targets."""
    return tf.reduce_mean(tf.reduce_sum(tf.square(outputs - targets), axis=1)) / 2


def coupled_error(outputs: Tensor, targets: Tensor) -> Tensor:
    """Take the squared error of a pair of outputs, once they are scaled onto the unit circle.

    These are BIO_CLOCK's coupled units, (S1, S2) / sqrt(S1^2 + S2^2) (the paper's section 3.2).
    """
    return squared_error(tf.math.l2_normalize(outputs, axis=1), targets)


def train_mlp(
    inputs: Array,
    targets: Array,
    loss: Loss,
    hidden: Sequence[int],
    schedule: RateSchedule,
    rng: np.random.Generator,
    watch: Callable[[int, MLP], None] | None = None,
) -> MLP:
    """Train an MLP with ReLU layers of `hidden` widths, from `inputs` (examples, inputs).

    Every random choice is NumPy's, so `rng` alone decides the weights. `watch` is called every few
    hundred steps, with the number of steps so far and the MLP.
    """
    inputs = inputs.astype(np.float32, copy=False)
    targets = targets.astype(np.float32).reshape(len(inputs), -1)
    parameters = _initial_parameters([inputs.shape[1], *hidden, targets.shape[1]], rng)
    velocities = [np.zeros_like(parameter) for parameter in parameters]
    rates = (schedule.rate / schedule.decay ** np.arange(schedule.steps)).astype(np.float32)
    steps_that_fit = max(MOST_INPUTS_PER_CALL // (BATCH_SIZE * inputs.shape[1]), 1)
    steps_per_call = min(steps_that_fit, MOST_STEPS_PER_CALL)
    batches = _shuffled_batches(len(inputs), steps_per_call, rng)
    for start in track(range(0, schedule.steps, steps_per_call), "Training a network"):
        next_rates = rates[start : start + steps_per_call]
        rows = next(batches)[: len(next_rates)]
        parameters, velocities = _compile_descent(loss)(
            parameters, velocities, inputs[rows], targets[rows], next_rates
        )
        if watch:
            watch(start + len(rows), _as_mlp(parameters))
    return _as_mlp(parameters)


def _as_mlp(parameters: Sequence[Tensor]) -> MLP:
    arrays = [np.array(parameter) for parameter in parameters]
    if not all(np.isfinite(array).all() for array in arrays):
        raise FloatingPointError("training diverged; lower the learning rate")
    return MLP(tuple(zip(arrays[::2], arrays[1::2], strict=True)))


def _initial_parameters(widths: Sequence[int], rng: np.random.Generator) -> list[Array]:
    """List each layer's weights and then its biases, as Glorot and Bengio (2010) start them."""
    parameters = []
    for fan_in, fan_out in pairwise(widths):
        glorot_limit = np.sqrt(6 / (fan_in + fan_out))
        weights = rng.uniform(-glorot_limit, glorot_limit, (fan_in, fan_out))
        parameters += [weights, np.zeros(fan_out)]
    return [parameter.astype(np.float32) for parameter in parameters]


def _shuffled_batches(examples: int, steps: int, rng: np.random.Generator) -> Iterator[Array]:
    """Yield row numbers of shape (steps, BATCH_SIZE), in a new order each epoch."""
    wanted = steps * BATCH_SIZE
    queue = np.empty(0, dtype=int)
    while True:
        if len(queue) < wanted:
            epochs = ceil((wanted - len(queue)) / examples)
            queue = np.concatenate([queue, *(rng.permutation(examples) for _ in range(epochs))])
        yield queue[:wanted].reshape(steps, BATCH_SIZE)
        queue = queue[wanted:]


@cache
def _compile_descent(loss: Loss) -> Any:
    """Compile a function that takes many steps, which is ten times as fast as a call for each.

    Its inputs and targets are (steps, batch, columns), and it has a learning rate for each step. It
    returns the new parameters and velocities.
    """

    def descend(
        parameters: list[Tensor],
        velocities: list[Tensor],
        inputs: Tensor,
        targets: Tensor,
        rates: Tensor,
    ) -> Tensor:
        def take_step(step: Tensor, parameters: list[Tensor], velocities: list[Tensor]) -> Tensor:
            with tf.GradientTape() as tape:
                tape.watch(parameters)
                error = loss(_forward(parameters, inputs[step]), targets[step])
            gradients = tape.gradient(error, parameters)
            velocities = [
                MOMENTUM * velocity - rates[step] * gradient
                for velocity, gradient in zip(velocities, gradients, strict=True)
            ]
            parameters = [
                parameter + velocity
                for parameter, velocity in zip(parameters, velocities, strict=True)
            ]
            return step + 1, parameters, velocities

        steps = rates.shape[0]
        _, parameters, velocities = tf.while_loop(
            lambda step, *_: step < steps, take_step, (0, parameters, velocities)
        )
        return parameters, velocities

    return tf.function(descend, jit_compile=True, autograph=False)


def _forward(parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
    """Apply the MLP: ReLU in the hidden layers, and a linear last layer."""
    activations = inputs
    for weights, biases in zip(parameters[:-2:2], parameters[1:-2:2], strict=True):
        activations = tf.nn.relu(activations @ weights + biases)
    return activations @ parameters[-2] + parameters[-1]
