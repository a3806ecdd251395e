"""The samples of known time that clocks are trained on, and the ways to hold some out.

Throughout, `samples` is a table with a row for each sample: the tables of `gather_profiles`,
stacked, with the columns that `all_samples` adds.
"""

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

# The values of a prediction's `split`, which says how its sample was held out.
RANDOM_SPLIT = "random 70/30"  # As in the BIO_CLOCK paper.
STUDY_LEFT_OUT = "study left out"
PERTURBED = "perturbed"  # Not a control, so never trained on for its time.
NEW_STUDY = "new study"  # From a study that was added after the model was designed.

TRAINING_SHARE = 0.7
# Studies name tissues differently. Any other name is cut at its first underscore.
COMMON_TISSUE_NAMES = {
    **dict.fromkeys(["brown", "brown_adipose", "bat"], "brown-fat"),
    **dict.fromkeys(["white", "white_adipose", "ewat", "iwat"], "white-fat"),
    **dict.fromkeys(["brain_stem", "cerebellum", "hypothalamus", "cortex"], "brain"),
}


class Fold(NamedTuple):
    """One division of the samples into those to train on and those to test on."""

    split: str
    name: str  # The study that is left out, or "all" for the random split.
    training: Array  # (samples,) True for a training sample.


def all_samples(paths: Iterable[PathLike]) -> pd.DataFrame:
    """Read tables of profiles, with times of day, and with tissues under their common names.

    Two columns are added. `material` is the study's own name for the tissue, and `course` names
    a time course: one material of one study under one condition.
    """
    samples = stack_tables(paths)
    conditions = samples.condition.fillna("").astype(str)
    return samples.assign(
        course=samples.study + " " + samples.tissue + " " + conditions,
        material=samples.tissue,
        tissue=[COMMON_TISSUE_NAMES.get(name, name.partition("_")[0]) for name in samples.tissue],
        time_h=samples.time_h % DAY_H,
    )


def read_samples(paths: Iterable[PathLike], *, controls: bool = True) -> pd.DataFrame:
    """Read the control samples, each once; or, without `controls`, the perturbed samples."""
    samples = all_samples(paths)
    keep = (samples.control == controls) & ~is_repeat(samples)
    return samples[keep].reset_index(drop=True)


def is_repeat(samples: pd.DataFrame) -> pd.Series:
    """Mark the controls in a knock-out's data set, which repeat those of its study's main one."""
    return samples.control & samples.dataset.str.endswith("_ko")


def profiles_of(samples: pd.DataFrame) -> Array:
    """Give the log profiles (samples, panel genes), with NaN for a gene that was not measured."""
    return samples[SYMBOLS].to_numpy(dtype=float)


def random_split(samples: pd.DataFrame, seed: int) -> Fold:
    """Choose 70% of the samples at random for training, whatever their study."""
    order = random_stream(seed, "clock split").permutation(len(samples))
    return Fold(RANDOM_SPLIT, "all", order < TRAINING_SHARE * len(samples))


def folds(samples: pd.DataFrame, seed: int) -> Iterator[Fold]:
    """Yield the paper's random split, then leave out each study in turn, as a user's would be."""
    yield random_split(samples, seed)
    for study in sorted(set(samples.study)):
        yield Fold(STUDY_LEFT_OUT, study, (samples.study != study).to_numpy())


def prediction_rows(
    samples: pd.DataFrame, split: str, method: str, predicted: Array
) -> pd.DataFrame:
    """Tabulate one method's predicted times (samples,), with their absolute errors in hours."""
    rows = samples[["study", "tissue", "condition", "sample", "time_h"]]
    errors = circular_distance(predicted, rows.time_h.to_numpy())
    return rows.assign(split=split, method=method, predicted_h=predicted, error_h=errors)


def study_weights(studies: pd.Series) -> Array:
    """Weight the samples so that each study counts the same, however many samples it has."""
    return 1 / np.asarray(studies.map(studies.value_counts()))
