"""The validation loss of BIO_CYCLE's classifier as it trains, to choose its learning rate."""

import numpy as np

from circakit.rhythms.biocycle.examples import BioCycleExamples
from circakit.rhythms.biocycle.training import BIOCYCLE_LAYERS
from circakit.stats.descent import RateSchedule, cross_entropy, train_mlp
from circakit.stats.mlp import MLP

# The paper gives both.
LEARNING_RATES = (0.1, 0.01)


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
