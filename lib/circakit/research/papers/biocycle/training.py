"""Training BIO_CYCLE's two MLPs (the paper's sections 3.1.1 and 3.1.2)."""

import numpy as np

from circakit.research.papers.biocycle.examples import BioCycleExamples
from circakit.research.papers.biocycle.model import BioCycle
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.descent import RateSchedule, cross_entropy, squared_error, train_mlp
from circakit.stats.mlp import MLP

# These three are as the paper gives them.
BIOCYCLE_LAYERS = (100, 100, 100)
BIOCYCLE_STEPS = 50_000
BIOCYCLE_DECAY = 1.000087
# The paper gives both. The first does better on validation data (tables/learning_rates.tsv).
LEARNING_RATES = (0.1, 0.01)


def biocycle_schedule(steps: int, rate: float = LEARNING_RATES[0]) -> RateSchedule:
    """Make the paper's schedule. A shorter run decays faster, and so ends at the same rate."""
    return RateSchedule(steps, rate, BIOCYCLE_DECAY ** (BIOCYCLE_STEPS / steps))


def train_biocycle(
    examples: BioCycleExamples, periods: PeriodRange, rates: RateSchedule, rng: np.random.Generator
) -> BioCycle:
    """Train the classifier on all the examples, and the period's MLP on the periodic ones."""
    inputs, periodic = examples.inputs, examples.periodic
    classifier = train_mlp(inputs, periodic, cross_entropy, BIOCYCLE_LAYERS, rates, rng)
    # The target runs from -1 to 1 over the range of periods.
    target = 2 * (examples.period - periods.middle) / (periods.longest - periods.shortest)
    period_mlp = train_mlp(
        inputs[periodic], target[periodic], squared_error, BIOCYCLE_LAYERS, rates, rng
    )
    return BioCycle(examples.times, periods, classifier, period_mlp)


def learning_curve(
    training: BioCycleExamples,
    validation: BioCycleExamples,
    rates: RateSchedule,
    rng: np.random.Generator,
) -> list[dict[str, float]]:
    """Train a classifier, and record its cross-entropy on `validation` every few hundred steps."""
    curve = []
    # The logistic loss is log(1 + exp(-x)) for a periodic example, and log(1 + exp(x)) otherwise.
    signs = np.where(validation.periodic, -1, 1)

    def record(step: int, mlp: MLP) -> None:
        losses = np.logaddexp(0, signs * mlp(validation.inputs)[:, 0])
        loss_se = losses.std() / np.sqrt(len(losses))
        curve.append({"rate": rates.rate, "step": step, "loss": losses.mean(), "loss_se": loss_se})

    train_mlp(
        training.inputs, training.periodic, cross_entropy, BIOCYCLE_LAYERS, rates, rng, watch=record
    )
    return curve
