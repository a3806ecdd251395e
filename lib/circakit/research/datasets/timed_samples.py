"""Timed mouse samples from public studies, and the ways to hold some out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.clock_genes import SYMBOLS
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_distance
from circakit.stats.seeds import random_stream
from circakit.tables.write import stack_tables

RANDOM_SPLIT, STUDY_LEFT_OUT, PERTURBED = "random 70/30", "study left out", "perturbed"
NEW_STUDY = "new study"
TRAINING_SHARE = 0.7
# Studies name tissues differently. Any other name is cut at its first underscore.
TISSUES = {
    **dict.fromkeys(["brown", "brown_adipose", "bat"], "brown-fat"),
    **dict.fromkeys(["white", "white_adipose", "ewat", "iwat"], "white-fat"),
    **dict.fromkeys(["brain_stem", "cerebellum", "hypothalamus", "cortex"], "brain"),
}


class Fold(NamedTuple):
    split: str
    name: str
    training: Array


def read_samples(paths: Iterable[PathLike], *, controls: bool = True) -> pd.DataFrame:
    """The controls, each once, or else the other samples."""
    samples = all_samples(paths)
    kept = (samples.control == controls) & ~is_repeat(samples)
    return samples[kept].reset_index(drop=True)


def is_repeat(samples: pd.DataFrame) -> pd.Series:
    """A knock-out's data set may hold its study's controls again, processed as it was."""
    return samples.control & samples.dataset.str.endswith("_ko")


def all_samples(paths: Iterable[PathLike]) -> pd.DataFrame:
    """`course` names one tissue of one study under one condition; `material` is its own name."""
    samples = stack_tables(paths)
    return samples.assign(
        course=samples.study
        + " "
        + samples.tissue
        + " "
        + samples.condition.fillna("").astype(str),
        material=samples.tissue,
        tissue=[TISSUES.get(name, name.partition("_")[0]) for name in samples.tissue],
        time_h=samples.time_h % DAY_H,
    )


def profiles_of(samples: pd.DataFrame) -> Array:
    return samples[SYMBOLS].to_numpy(dtype=float)


def random_split(samples: pd.DataFrame, seed: int) -> Fold:
    order = random_stream(seed, "clock split").permutation(len(samples))
    return Fold(RANDOM_SPLIT, "all", order < TRAINING_SHARE * len(samples))


def folds(samples: pd.DataFrame, seed: int) -> Iterator[Fold]:
    """The paper's split, and then the one that users face."""
    yield random_split(samples, seed)
    for study in sorted(set(samples.study)):
        yield Fold(STUDY_LEFT_OUT, study, (samples.study != study).to_numpy())


def prediction_rows(
    samples: pd.DataFrame, split: str, method: str, predicted: Array
) -> pd.DataFrame:
    rows = samples[["study", "tissue", "condition", "sample", "time_h"]]
    error = circular_distance(predicted, rows.time_h.to_numpy())
    return rows.assign(split=split, method=method, predicted_h=predicted, error_h=error)


def study_weights(studies: pd.Series) -> Array:
    """Each study counts the same, however many samples it has."""
    return 1 / np.asarray(studies.map(studies.value_counts()))
