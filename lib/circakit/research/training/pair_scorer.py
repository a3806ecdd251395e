"""Training the MLP that scores pairs."""

import numpy as np

from circakit.networks.learned.model import PairScorer
from circakit.research.training.descent import Schedule, cross_entropy, fit
from circakit.stats.arrays import Array

# Small, since every ordered pair of cells passes through them.
HIDDEN = (96, 48)
# High enough to learn quickly without diverging, then low enough for the weights to settle.
FIRST_RATE, LAST_RATE = 0.02, 0.0003


def train_scorer(inputs: Array, labels: Array, steps: int, rng: np.random.Generator) -> PairScorer:
    plan = Schedule.between(steps, FIRST_RATE, LAST_RATE)
    return PairScorer(fit(inputs, labels, cross_entropy, HIDDEN, plan, rng))
