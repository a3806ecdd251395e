"""Training BIO_CLOCK, and measuring it on samples that it was not trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.circular import to_circle
from circakit.seeds import stream
from circakit.timing import cohort
from circakit.timing.bioclock import BioClock, Encoder
from circakit.training import Schedule, coupled_error, fit

PAPER_RATE, PAPER_DECAY = 0.1, 1.002
COVERAGE = 0.9
FAMILIAR_SHARE = 0.99


def train_bioclock(
    samples: pd.DataFrame, hidden: Sequence[int], steps: int, rng: np.random.Generator
) -> BioClock:
    profiles, targets = cohort.profiles_of(samples), to_circle(samples.time_h.to_numpy())
    encoder, plan = Encoder.learn(profiles), Schedule(steps, PAPER_RATE, PAPER_DECAY)
    return BioClock(
        encoder, fit(encoder.inputs(profiles), targets, coupled_error, hidden, plan, rng)
    )


def train_and_test(
    samples: pd.DataFrame, hidden: Sequence[int], steps: int, seed: int
) -> tuple[BioClock, pd.DataFrame]:
    """The model of all the samples, and each fold's predictions for the samples it held out."""
    parts = []
    for fold in cohort.folds(samples, seed):
        model = train_bioclock(
            samples[fold.training], hidden, steps, stream(seed, "clock", fold.name)
        )
        profiles = cohort.profiles_of(samples[~fold.training])
        rows = cohort.held_out_rows(samples, fold, "bio_clock", model.times(profiles))
        parts.append(rows.assign(strangeness=model.encoder.strangeness(profiles)))
    predictions = pd.concat(parts, ignore_index=True)
    unseen = predictions[predictions.split == cohort.STUDY_LEFT_OUT]
    weights = cohort.study_weights(unseen.study)

    def quantile(column: str, share: float) -> float:
        return float(np.quantile(unseen[column], share, weights=weights, method="inverted_cdf"))

    model = replace(
        train_bioclock(samples, hidden, steps, stream(seed, "clock")),
        margin_h=quantile("error_h", COVERAGE),
        strangest=quantile("strangeness", FAMILIAR_SHARE),
    )
    return model, predictions.drop(columns="strangeness")
