"""How fast is our training of BIO_CYCLE, beside Keras' `fit` for the same steps?"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from circakit.research.papers.biocycle.examples import make_biocycle_examples
from circakit.research.papers.biocycle.training import BIOCYCLE_LAYERS, biocycle_schedule
from circakit.research.signals.sets import signal_sampler
from circakit.stats.descent import BATCH_SIZE, cross_entropy, tf, train_mlp
from harness import Timing, time_call, write_timings

STEPS = 6000


def measure(_: Path) -> Iterator[Timing]:
    """Time both on the same examples, with their compilation."""
    examples = make_biocycle_examples(
        signal_sampler("form", "48_4", 0, "training"), STEPS * BATCH_SIZE
    )
    inputs, labels = examples.inputs, examples.periodic
    rng = np.random.default_rng(0)

    def keras_fit() -> None:
        hidden = [tf.keras.layers.Dense(units, "relu") for units in BIOCYCLE_LAYERS]
        model = tf.keras.Sequential([*hidden, tf.keras.layers.Dense(1, "sigmoid")])
        descent = tf.keras.optimizers.SGD(0.1, momentum=0.9)
        model.compile(descent, "binary_crossentropy", steps_per_execution=100, jit_compile=True)
        model.fit(inputs, labels, batch_size=BATCH_SIZE, verbose=0)

    # Once each: a second run would not compile.
    ours = time_call(
        lambda: train_mlp(
            inputs, labels, cross_entropy, BIOCYCLE_LAYERS, biocycle_schedule(STEPS), rng
        ),
        most_runs=1,
    )
    theirs = time_call(keras_fit, most_runs=1)
    yield Timing(f"Training BIO_CYCLE, {STEPS:,} steps", ours, "Keras' `fit`, with XLA", theirs)


write_timings(measure)
