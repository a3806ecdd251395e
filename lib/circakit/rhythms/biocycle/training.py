"""Training BIO_CYCLE's two MLPs (the paper's sections 3.1.1 and 3.1.2)."""

import numpy as np

from circakit.rhythms.biocycle.examples import BioCycleExamples
from circakit.rhythms.biocycle.model import BioCycle
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.descent import RateSchedule, cross_entropy, squared_error, train_mlp

# These three are as the paper gives them.
BIOCYCLE_LAYERS = (100, 100, 100)
BIOCYCLE_STEPS = 50_000
BIOCYCLE_DECAY = 1.000087
# The paper gives both this and 0.01, which does worse on validation data (learning_rates.tsv).
BIOCYCLE_RATE = 0.1


def biocycle_schedule(steps: int = BIOCYCLE_STEPS, rate: float = BIOCYCLE_RATE) -> RateSchedule:
    """Make the paper's schedule. A shorter run decays faster, and so ends at the same rate."""
    return RateSchedule(steps, rate, BIOCYCLE_DECAY ** (BIOCYCLE_STEPS / steps))


def train_biocycle(
    examples: BioCycleExamples, periods: PeriodRange, rates: RateSchedule, rng: np.random.Generator
) -> BioCycle:
    """Train the classifier on all the examples, and the period's MLP on the periodic ones."""
    inputs, periodic = examples.inputs, examples.periodic
    classifier = train_mlp(inputs, periodic, cross_entropy, BIOCYCLE_LAYERS, rates, rng)
    target = np.interp(examples.period, periods, (-1, 1))
    period_mlp = train_mlp(
        inputs[periodic], target[periodic], squared_error, BIOCYCLE_LAYERS, rates, rng
    )
    return BioCycle(examples.times, periods, classifier, period_mlp)
