"""Training the network that scores pairs."""

import numpy as np

from circakit.networks.learned.model import PairScorer
from circakit.research.training.descent import Schedule, cross_entropy, fit
from circakit.stats.arrays import Array

HIDDEN = (96, 48)
FIRST_RATE, LAST_RATE = 0.02, 0.0003


def train_scorer(inputs: Array, labels: Array, steps: int, rng: np.random.Generator) -> PairScorer:
    plan = Schedule(steps, FIRST_RATE, (FIRST_RATE / LAST_RATE) ** (1 / steps))
    return PairScorer(fit(inputs, labels, cross_entropy, HIDDEN, plan, rng))
