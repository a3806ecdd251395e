"""Gradient descent with momentum. Only training needs TensorFlow, and gets it from here."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Self

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.mlp import MLP

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
import tensorflow as tf

# These matrices are too small to gain from threads. A host program may have set its own count.
with suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)

__all__ = ["Schedule", "Tensor", "coupled_error", "cross_entropy", "fit", "squared_error", "tf"]

BATCH = 100
# The paper gives none, and this is the usual one.
MOMENTUM = 0.9
# More spread the cost of a call further, and hold more batches in memory.
STEPS_PER_CALL = 500

Tensor = Any
Loss = Callable[[Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class Schedule:
    """The learning rate at step t is rate / decay**t."""

    steps: int
    rate: float
    decay: float

    @classmethod
    def between(cls, steps: int, first_rate: float, last_rate: float) -> Self:
        return cls(steps, first_rate, (first_rate / last_rate) ** (1 / steps))


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels, logits))


def squared_error(outputs: Tensor, targets: Tensor) -> Tensor:
    return tf.reduce_mean(tf.reduce_sum(tf.square(outputs - targets), axis=1)) / 2


def coupled_error(outputs: Tensor, targets: Tensor) -> Tensor:
    """Squared error of BIO_CLOCK's output pair, (S1, S2) / sqrt(S1^2 + S2^2)."""
    return squared_error(tf.math.l2_normalize(outputs, axis=1), targets)


def fit(
    inputs: Array,
    targets: Array,
    loss: Loss,
    hidden: Sequence[int],
    schedule: Schedule,
    rng: np.random.Generator,
    watch: Callable[[int, MLP], None] | None = None,
) -> MLP:
    """Train an MLP. Every random choice is NumPy's, so `rng` decides the weights.

    `watch` is shown the number of steps so far and the MLP, every few hundred steps.
    """
    inputs = inputs.astype(np.float32, copy=False)
    targets = targets.astype(np.float32).reshape(len(inputs), -1)
    parameters = _initial_parameters([inputs.shape[1], *hidden, targets.shape[1]], rng)
    velocities = [np.zeros_like(parameter) for parameter in parameters]
    rates = (schedule.rate / schedule.decay ** np.arange(schedule.steps)).astype(np.float32)
    batches = _shuffled_batches(len(inputs), rng)
    for start in range(0, schedule.steps, STEPS_PER_CALL):
        next_rates = rates[start : start + STEPS_PER_CALL]
        rows = next(batches)[: len(next_rates)]
        parameters, velocities = _descent(loss)(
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
    parameters = []
    for before, after in pairwise(widths):
        glorot_limit = np.sqrt(6 / (before + after))
        parameters += [rng.uniform(-glorot_limit, glorot_limit, (before, after)), np.zeros(after)]
    return [parameter.astype(np.float32) for parameter in parameters]


def _shuffled_batches(examples: int, rng: np.random.Generator) -> Iterator[Array]:
    """Row numbers for STEPS_PER_CALL batches at a time, in a new order each epoch."""
    wanted = STEPS_PER_CALL * BATCH
    queue = np.empty(0, dtype=int)
    while True:
        epochs = max(0, -((len(queue) - wanted) // examples))
        if epochs:
            queue = np.concatenate([queue, *(rng.permutation(examples) for _ in range(epochs))])
        yield queue[:wanted].reshape(STEPS_PER_CALL, BATCH)
        queue = queue[wanted:]


@cache
def _descent(loss: Loss) -> Any:
    """Many steps in one compiled call: ten times the speed of a step for each call."""

    def descend(
        parameters: list[Tensor], velocities: list[Tensor], xs: Tensor, ys: Tensor, rates: Tensor
    ) -> Tensor:
        def step(t: Tensor, now: list[Tensor], speeds: list[Tensor]) -> Tensor:
            with tf.GradientTape() as tape:
                tape.watch(now)
                error = loss(_forward(now, xs[t]), ys[t])
            slopes = tape.gradient(error, now)
            speeds = [MOMENTUM * v - rates[t] * g for v, g in zip(speeds, slopes, strict=True)]
            return t + 1, [p + v for p, v in zip(now, speeds, strict=True)], speeds

        steps = rates.shape[0]
        return tf.while_loop(lambda t, *_: t < steps, step, (0, parameters, velocities))[1:]

    return tf.function(descend, jit_compile=True, autograph=False)


def _forward(parameters: Sequence[Tensor], active: Tensor) -> Tensor:
    for weights, biases in zip(parameters[:-2:2], parameters[1:-2:2], strict=True):
        active = tf.nn.relu(active @ weights + biases)
    return active @ parameters[-2] + parameters[-1]
