"""The sample checks on real studies, as published and with samples swapped at random."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from circakit.api.read import read_study
from circakit.preprocess.scaling import scale_study
from circakit.research.benchmarks.rhythms.real_changes import as_study
from circakit.research.datasets.load import TissueStudy
from circakit.rhythms.conditions import split_conditions
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.qc.sample_times import FITS, NO_TIME, OTHER_TIME, check_samples
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance

# The hours between each pair that is swapped. The first pair is the one looked for.
CASES = {"4h_apart": [4], "8h_apart": [8], "12h_apart": [12], "12h_apart_beside_4h": [12, 4]}
# Few courses have six times by three replicates, so each of them is tried more often.
TRIALS, TRIALS_6_BY_3 = 2, 10
FAR_H = 8


def swap_trials(study: TissueStudy, rng: np.random.Generator) -> Iterator[pd.Series]:
    """Each condition's mean of each measure."""
    read = read_study(*as_study(study))
    for own in split_conditions(read, scale_study(read, CIRCADIAN.middle)):
        values, times = own.values[own.status == "ok"], own.times
        trials = [_trial(values, times, case, rng) for case in CASES for _ in range(TRIALS)]
        first_three = pd.Series(times).groupby(times).cumcount().to_numpy() < 3
        if len(np.unique(times)) == 6 and first_three.sum() == 18:
            small = values[:, first_three], times[first_three]
            again = [_trial(*small, "12h_apart_beside_4h", rng) for _ in range(TRIALS_6_BY_3)]
            trials += [trial.filter(like="found_").add_suffix("_in_6_by_3") for trial in again]
        named = np.isin(check_samples(values, times, CIRCADIAN).status, [OTHER_TIME, NO_TIME])
        yield pd.DataFrame(trials).assign(with_a_sample_named=named.any()).mean()


def swap_table(courses: pd.DataFrame) -> pd.DataFrame:
    """Shares over the time courses, which count equally."""
    rows = {"share": courses.mean(), "share_se": courses.sem(), "courses": courses.count()}
    return pd.DataFrame(rows).sort_index().rename_axis("measure").reset_index()


def swapped_pairs(times: Array, gaps_h: Sequence[float], rng: np.random.Generator) -> Array:
    """A row of two samples for each gap, with no sample twice."""
    gaps, pairs = circular_distance(times[:, None], times), []
    for gap in gaps_h:
        pairs.append(pair := rng.choice(np.argwhere(gaps == gap)))
        gaps[pair] = gaps[:, pair] = np.nan
    return np.array(pairs)


def _trial(values: Array, times: Array, case: str, rng: np.random.Generator) -> pd.Series:
    pairs, order = swapped_pairs(times, CASES[case], rng), np.arange(len(times))
    order[pairs] = pairs[:, ::-1]
    status, best = check_samples(values[:, order], times, CIRCADIAN)
    measures = {
        f"found_{case}": np.isin(status[pairs[0]], [OTHER_TIME, NO_TIME]).mean(),
        "ok_though_best_time_is_far": (
            (status == FITS) & (circular_distance(best, times) >= FAR_H)
        ).mean(),
    }
    if CASES[case][0] >= FAR_H:
        measures["ok_though_swapped_far"] = (status[pairs[0]] == FITS).mean()
    return pd.Series(measures)
