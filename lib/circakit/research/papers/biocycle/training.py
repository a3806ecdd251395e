"""Training BIO_CYCLE's two MLPs."""

import numpy as np

from circakit.research.papers.biocycle.examples import BioCycleExamples
from circakit.research.papers.biocycle.model import BioCycle
from circakit.research.training.descent import Schedule, cross_entropy, fit, squared_error
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.mlp import MLP

# The paper's.
HIDDEN = (100, 100, 100)
PAPER_STEPS = 50_000
PAPER_DECAY = 1.000087
# The paper gives both. The first does better on validation data (tables/learning_rates.tsv).
LEARNING_RATES = (0.1, 0.01)


def schedule(steps: int, rate: float = LEARNING_RATES[0]) -> Schedule:
    """The paper's schedule. A shorter run decays faster, and so ends at the same rate."""
    return Schedule(steps, rate, PAPER_DECAY ** (PAPER_STEPS / steps))


def train_biocycle(
    examples: BioCycleExamples, periods: PeriodRange, plan: Schedule, rng: np.random.Generator
) -> BioCycle:
    inputs, periodic = examples.inputs, examples.periodic
    centred = 2 * (examples.period - periods.middle) / (periods.longest - periods.shortest)
    return BioCycle(
        examples.times,
        periods,
        fit(inputs, periodic, cross_entropy, HIDDEN, plan, rng),
        fit(inputs[periodic], centred[periodic], squared_error, HIDDEN, plan, rng),
    )


def learning_curve(
    training: BioCycleExamples,
    validation: BioCycleExamples,
    plan: Schedule,
    rng: np.random.Generator,
) -> list[dict[str, float]]:
    """The classifier's cross-entropy on validation examples, with its standard error."""
    curve = []
    wrong_way = np.where(validation.periodic, -1, 1)

    def watch(step: int, mlp: MLP) -> None:
        losses = np.logaddexp(0, wrong_way * mlp(validation.inputs)[:, 0])
        error = losses.std() / np.sqrt(len(losses))
        curve.append({"rate": plan.rate, "step": step, "loss": losses.mean(), "loss_se": error})

    fit(training.inputs, training.periodic, cross_entropy, HIDDEN, plan, rng, watch)
    return curve
