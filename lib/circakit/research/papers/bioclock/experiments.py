"""The paper's experiments with BIO_CLOCK (its sections 3.2 and 4.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.research.datasets.timed_samples import (
    folds,
    prediction_rows,
    profiles_of,
    random_split,
)
from circakit.research.papers.bioclock.model import TimePredictor, train_autoencoder, train_bioclock
from circakit.research.standard_errors import means_with_se
from circakit.stats.circular import circular_distance
from circakit.stats.seeds import random_stream
from circakit.timing.bioclock import BioClock

CROSS_VALIDATION_FOLDS = 5
# The groups of the paper's Table 6, as far as we have their tissues.
TISSUE_GROUPS = {
    "liver": ["liver"],
    "brain": ["scn", "brain"],
    "set1": ["adrenal", "brown-fat", "white-fat", "kidney", "lung", "muscle"],
    "set2": ["aorta", "heart"],
}
# The first six genes of the panel are Arntl, the Pers and the Crys; Nr1d1 and Nr1d2 come next.
PANEL_SIZES = (6, 8, PAPER_GENES)


def cross_validate(
    samples: pd.DataFrame, layers: int, units: int, steps: int, seed: int
) -> dict[str, float]:
    """Estimate one architecture's error, inside the training part of the random split."""
    training = samples[random_split(samples, seed).training]
    order = random_stream(seed, "clock folds").permutation(len(training))
    experiment = BioClockExperiments([units] * layers, steps, seed)
    errors = []
    for fold in range(CROSS_VALIDATION_FOLDS):
        in_fold = order % CROSS_VALIDATION_FOLDS == fold
        predict = experiment.train(training[~in_fold], f"fold {fold}")
        errors.append(_absolute_errors(predict, training[in_fold]).mean())
    return {"layers": layers, "units": units} | means_with_se({"error_h": pd.Series(errors)})


def best_architecture(search: pd.DataFrame) -> list[int]:
    """Give the hidden layers' widths with the least error, among rows from `cross_validate`."""
    best = search.loc[search.error_h.idxmin()]
    return [int(best.units)] * int(best.layers)


@dataclass(frozen=True)
class BioClockExperiments:
    """The experiments of section 4.4, for one architecture. Errors are in hours."""

    hidden: Sequence[int]
    steps: int
    seed: int

    def fit(self, samples: pd.DataFrame, name: str, genes: int = PAPER_GENES) -> BioClock:
        """Train BIO_CLOCK on these samples, with the random stream that `name` picks."""
        rng = random_stream(self.seed, "clock", name)
        return train_bioclock(samples, self.hidden, self.steps, rng, genes)

    def train(self, samples: pd.DataFrame, name: str, genes: int = PAPER_GENES) -> TimePredictor:
        """Do as `fit` does, and give a function that times a table of samples."""
        clock = self.fit(samples, name, genes)
        return lambda new_samples: clock.predict(profiles_of(new_samples))

    def across_tissues(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Train on each group of tissues, and test on every group (Table 6).

        One 70/30 split serves the whole table, so no test sample is ever trained on.
        """
        training = random_split(samples, self.seed).training
        groups = {name: samples.tissue.isin(tissues) for name, tissues in TISSUE_GROUPS.items()}
        groups = {name: members for name, members in groups.items() if (members & training).any()}
        groups["all"] = np.ones(len(samples), dtype=bool)
        rows = []
        for trained_on in groups:
            predict = self.train(samples[groups[trained_on] & training], trained_on)
            errors = {
                tested_on: _absolute_errors(predict, samples[members & ~training])
                for tested_on, members in groups.items()
            }
            rows.append({"training": trained_on} | means_with_se(errors))
        return pd.DataFrame(rows)

    def smaller_panels(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Measure the error with each size of gene panel (section 4.4.1)."""
        training = random_split(samples, self.seed).training
        rows = []
        for genes in PANEL_SIZES:
            predict = self.train(samples[training], "all", genes)
            errors = _absolute_errors(predict, samples[~training])
            rows.append({"panel": f"{genes} genes"} | means_with_se({"bio_clock": errors}))
        return pd.DataFrame(rows)

    def held_out(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Predict the times of each fold's test samples, by BIO_CLOCK and by the autoencoder."""
        parts = []
        for fold in folds(samples, self.seed):
            training, test = samples[fold.training], samples[~fold.training]
            rng = random_stream(self.seed, "autoencoder", fold.name)
            predictors = {
                "bio_clock": self.train(training, fold.name),
                "autoencoder": train_autoencoder(training, self.steps, rng),
            }
            for name, predict in predictors.items():
                parts.append(prediction_rows(test, fold.split, name, predict(test)))
        return pd.concat(parts)


def _absolute_errors(predict: TimePredictor, samples: pd.DataFrame) -> pd.Series:
    return circular_distance(predict(samples), samples.time_h)
