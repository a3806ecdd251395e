"""The paper's experiments with BIO_CLOCK (section 4.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.research.datasets.timed_samples import PERTURBED, folds, prediction_rows, random_split
from circakit.research.papers.bioclock.model import Teller, train_autoencoder, train_bioclock
from circakit.research.standard_errors import means_with_se
from circakit.stats.circular import circular_distance
from circakit.stats.seeds import random_stream

CROSS_VALIDATION_FOLDS = 5
# The paper's groups, as far as we have their tissues.
GROUPS = {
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
    """One architecture's error, inside the training part of the random split."""
    training = samples[random_split(samples, seed).training]
    fold = random_stream(seed, "clock folds").permutation(len(training)) % CROSS_VALIDATION_FOLDS
    experiment = Experiment([units] * layers, steps, seed)
    errors = pd.Series(
        _errors(experiment.train(training[fold != k], f"fold {k}"), training[fold == k]).mean()
        for k in range(CROSS_VALIDATION_FOLDS)
    )
    return {"layers": layers, "units": units} | means_with_se({"error_h": errors})


def best_architecture(search: pd.DataFrame) -> list[int]:
    best = search.loc[search.error_h.idxmin()]
    return [int(best.units)] * int(best.layers)


@dataclass(frozen=True)
class Experiment:
    hidden: Sequence[int]
    steps: int
    seed: int

    def train(self, samples: pd.DataFrame, name: str, genes: int = PAPER_GENES) -> Teller:
        return train_bioclock(
            samples, self.hidden, self.steps, random_stream(self.seed, "clock", name), genes
        )

    def across_tissues(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Table 6. One 70/30 split serves every cell, so no test sample is ever trained on."""
        training = random_split(samples, self.seed).training
        groups = {name: samples.tissue.isin(tissues) for name, tissues in GROUPS.items()}
        groups = {name: rows for name, rows in groups.items() if (rows & training).any()}
        groups["all"] = np.ones(len(samples), dtype=bool)
        rows = []
        for name, chosen in groups.items():
            tell = self.train(samples[chosen & training], name)
            errors = {test: _errors(tell, samples[own & ~training]) for test, own in groups.items()}
            rows.append({"training": name} | means_with_se(errors))
        return pd.DataFrame(rows)

    def smaller_panels(self, samples: pd.DataFrame) -> pd.DataFrame:
        training = random_split(samples, self.seed).training
        return pd.DataFrame(
            {"panel": f"{genes} genes"}
            | means_with_se(
                {
                    "bio_clock": _errors(
                        self.train(samples[training], "all", genes), samples[~training]
                    )
                }
            )
            for genes in PANEL_SIZES
        )

    def held_out(self, samples: pd.DataFrame, perturbed: pd.DataFrame) -> pd.DataFrame:
        """Times for each fold's test samples, and from all the controls for `perturbed`."""
        parts = []
        for fold in folds(samples, self.seed):
            training, test = samples[fold.training], samples[~fold.training]
            rng = random_stream(self.seed, "autoencoder", fold.name)
            tellers = {
                "bio_clock": self.train(training, fold.name),
                "autoencoder": train_autoencoder(training, self.steps, rng),
            }
            parts += [
                prediction_rows(test, fold.split, name, tell(test))
                for name, tell in tellers.items()
            ]
        times = self.train(samples, "controls")(perturbed)
        return pd.concat([*parts, prediction_rows(perturbed, PERTURBED, "bio_clock", times)])


def _errors(tell: Teller, samples: pd.DataFrame) -> pd.Series:
    return circular_distance(tell(samples), samples.time_h)
