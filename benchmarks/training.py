"""Steps of BIO_CYCLE's training for each CPU-second, with compilation, against Keras' `fit`."""

import time

import numpy as np
import pandas as pd

from circakit.research.papers.biocycle.examples import make_examples
from circakit.research.papers.biocycle.training import HIDDEN, PAPER_STEPS, schedule
from circakit.research.signals.sets import sampler
from circakit.research.training.descent import cross_entropy, fit, tf
from circakit.tables.write import write_table

KERAS_STEPS = 3000

examples = make_examples(sampler("form", "48_4", 0, "training"), 1_000_000)
start = time.process_time()
fit(
    examples.inputs,
    examples.periodic,
    cross_entropy,
    HIDDEN,
    schedule(PAPER_STEPS),
    np.random.default_rng(0),
)
ours = PAPER_STEPS / (time.process_time() - start)

layers = [
    *(tf.keras.layers.Dense(units, "relu") for units in HIDDEN),
    tf.keras.layers.Dense(1, "sigmoid"),
]
model = tf.keras.Sequential(layers)
model.compile(tf.keras.optimizers.SGD(0.1, momentum=0.9), "binary_crossentropy")
start, rows = time.process_time(), slice(100 * KERAS_STEPS)
model.fit(examples.inputs[rows], examples.periodic[rows], batch_size=100, verbose=0)
keras = KERAS_STEPS / (time.process_time() - start)
write_table(
    pd.DataFrame([{"ours": ours, "keras_fit": keras, "times_faster": ours / keras}]), digits=4
)
