"""Training the MLP behind `network`, which scores ordered pairs of cells."""

import numpy as np

from circakit.networks.learned.model import PairScorer
from circakit.stats.arrays import Array
from circakit.stats.descent import RateSchedule, cross_entropy, train_mlp

# Small, since every ordered pair of cells passes through them.
PAIR_SCORER_LAYERS = (96, 48)
# High enough to learn quickly without diverging, then low enough for the weights to settle.
FIRST_RATE, LAST_RATE = 0.02, 0.0003


def train_scorer(inputs: Array, labels: Array, steps: int, rng: np.random.Generator) -> PairScorer:
    """Train a classifier of edges on `inputs` (pairs, inputs) and their boolean `labels`."""
    schedule = RateSchedule.between(steps, FIRST_RATE, LAST_RATE)
    return PairScorer(train_mlp(inputs, labels, cross_entropy, PAIR_SCORER_LAYERS, schedule, rng))
