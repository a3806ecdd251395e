"""Do `detect`'s sample checks name the samples that were swapped, and leave the rest alone?

The data are real time courses: as they were published, and with random pairs of samples swapped.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from circakit.api.read import read_study
from circakit.preprocess.scaling import scale_study
from circakit.research.benchmarks.rhythms.real_changes import table_and_sheet
from circakit.research.datasets.load import TissueStudy
from circakit.rhythms.conditions import split_conditions
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.qc.sample_times import (
    FITS_ANOTHER_TIME,
    FITS_NO_TIME,
    FITS_STATED_TIME,
    check_samples,
)
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance

# The hours between the samples of each pair that is swapped. The first pair is the one looked for.
SWAP_GAPS_H = {"4h_apart": [4], "8h_apart": [8], "12h_apart": [12], "12h_apart_beside_4h": [12, 4]}
TRIALS_PER_CASE = 2
# Few courses have six times by three replicates, so each of them is tried more often.
TRIALS_6_BY_3 = 10
# A sample that is this far from its stated time should never pass as `ok`.
FAR_SWAP_H = 8
# The statuses with which the checks name a sample to the user.
FLAGGED_STATUSES = [FITS_ANOTHER_TIME, FITS_NO_TIME]


def swap_table(courses: pd.DataFrame) -> pd.DataFrame:
    """Average the rows of `swap_trials`, with a row for each measure. Courses count equally."""
    columns = {"share": courses.mean(), "share_se": courses.sem(), "courses": courses.count()}
    return pd.DataFrame(columns).sort_index().rename_axis("measure").reset_index()


def swap_trials(study: TissueStudy, rng: np.random.Generator) -> Iterator[pd.Series]:
    """Yield, for each condition's time course, the mean of every measure over its trials."""
    parsed = read_study(*table_and_sheet(study))
    for condition in split_conditions(parsed, scale_study(parsed, CIRCADIAN.middle)):
        values = condition.values[condition.status == "ok"]
        times = condition.times
        trials = [
            _swap_and_check(values, times, case, rng)
            for case in SWAP_GAPS_H
            for _ in range(TRIALS_PER_CASE)
        ]
        trials += _trials_in_6_by_3(values, times, rng)
        flagged_as_published = np.isin(
            check_samples(values, times, CIRCADIAN).status, FLAGGED_STATUSES
        )
        yield pd.DataFrame(trials).assign(with_a_sample_named=flagged_as_published.any()).mean()


def swapped_pairs(times: Array, gaps_h: Sequence[float], rng: np.random.Generator) -> Array:
    """Choose two samples that far apart for each gap, as (gaps, 2), with no sample twice."""
    distances = circular_distance(times[:, None], times)
    pairs = []
    for gap in gaps_h:
        pair = rng.choice(np.argwhere(distances == gap))
        pairs.append(pair)
        distances[pair, :] = np.nan
        distances[:, pair] = np.nan
    return np.array(pairs)


def _trials_in_6_by_3(values: Array, times: Array, rng: np.random.Generator) -> list[pd.Series]:
    """Try the double swap on six times by three replicates, if the course can be cut to that."""
    first_three = pd.Series(times).groupby(times).cumcount().to_numpy() < 3
    if len(np.unique(times)) != 6 or first_three.sum() != 18:
        return []
    values, times = values[:, first_three], times[first_three]
    trials = [
        _swap_and_check(values, times, "12h_apart_beside_4h", rng) for _ in range(TRIALS_6_BY_3)
    ]
    return [trial.filter(like="found_").add_suffix("_in_6_by_3") for trial in trials]


def _swap_and_check(values: Array, times: Array, case: str, rng: np.random.Generator) -> pd.Series:
    """Swap columns of `values` (rows, samples) as the case says, and measure what is noticed."""
    gaps_h = SWAP_GAPS_H[case]
    pairs = swapped_pairs(times, gaps_h, rng)
    order = np.arange(len(times))
    order[pairs] = pairs[:, ::-1]
    verdicts = check_samples(values[:, order], times, CIRCADIAN)
    status = verdicts.status
    passes = status == FITS_STATED_TIME
    seems_far = circular_distance(verdicts.best_time_h, times) >= FAR_SWAP_H
    measures = {
        f"found_{case}": np.isin(status[pairs[0]], FLAGGED_STATUSES).mean(),
        f"paired_{case}": float(verdicts.partner[pairs[0, 0]] == pairs[0, 1]),
        "with_a_sound_sample_named": np.isin(np.delete(status, pairs), FLAGGED_STATUSES).any(),
        "ok_though_best_time_is_far": (passes & seems_far).mean(),
    }
    if gaps_h[0] >= FAR_SWAP_H:
        measures["ok_though_swapped_far"] = passes[pairs[0]].mean()
    return pd.Series(measures, dtype=float)
