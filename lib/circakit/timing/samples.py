"""The BioClock data set: timed mouse samples, and the ways to hold some out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.arrays import Array
from circakit.circular import DAY_H, distance
from circakit.files import PathLike
from circakit.seeds import stream
from circakit.tables.write import stack_tables
from circakit.timing.genes import SYMBOLS

RANDOM_SPLIT, STUDY_LEFT_OUT = "random 70/30", "study left out"
TRAINING_SHARE = 0.7


class Fold(NamedTuple):
    split: str
    name: str
    training: Array


def read_controls(paths: Iterable[PathLike]) -> pd.DataFrame:
    samples = stack_tables(paths)
    return samples[samples.control].reset_index(drop=True)


def profiles_of(samples: pd.DataFrame) -> Array:
    return samples[SYMBOLS].to_numpy(dtype=float)


def folds(samples: pd.DataFrame, seed: int) -> Iterator[Fold]:
    """The paper's split, and then the one that users face."""
    order = stream(seed, "clock split").permutation(len(samples))
    yield Fold(RANDOM_SPLIT, "all", order < TRAINING_SHARE * len(samples))
    for study in sorted(set(samples.study)):
        yield Fold(STUDY_LEFT_OUT, study, (samples.study != study).to_numpy())


def held_out_rows(samples: pd.DataFrame, fold: Fold, method: str, predicted: Array) -> pd.DataFrame:
    rows = samples.loc[~fold.training, ["study", "tissue", "sample", "time_h"]]
    true = rows.time_h.to_numpy() % DAY_H
    return rows.assign(
        time_h=true,
        split=fold.split,
        method=method,
        predicted_h=predicted,
        error_h=distance(predicted, true),
    )


def study_weights(studies: pd.Series) -> Array:
    """Each study counts the same, however many samples it has."""
    return 1 / np.asarray(studies.map(studies.value_counts()))
