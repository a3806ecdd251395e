"""Are `compare`'s p-values, classes and intervals right, where the true changes are known?

The data are simulated studies of two conditions, one for each scenario below.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from circakit.api.compare import compare
from circakit.api.detect import detection
from circakit.research.standard_errors import means_with_se
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.simulation import Scenario, SimulatedStudy, simulate_study
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference

ONE_DAY = np.arange(0, 24, 4)
TWO_DAYS = np.arange(0, 48, 4)
# A scenario's first two arguments are the times of each condition's samples.
CHANGE_SCENARIOS = {
    "6 times x 3": Scenario(ONE_DAY.repeat(3), ONE_DAY.repeat(3)),
    "6 times x 2": Scenario(ONE_DAY.repeat(2), ONE_DAY.repeat(2)),
    "6 times x 1": Scenario(ONE_DAY, ONE_DAY),
    "4 times x 3": Scenario(np.arange(0, 24, 6).repeat(3), np.arange(0, 24, 6).repeat(3)),
    "two days, own drifts": Scenario(TWO_DAYS.repeat(2), TWO_DAYS.repeat(2), drift=0.02),
    "other times": Scenario(ONE_DAY.repeat(3), np.arange(1, 24, 3).repeat(2)),
    "fewer and noisier treated": Scenario(ONE_DAY.repeat(5), ONE_DAY.repeat(2), noise_ratio=1.5),
    "counts": Scenario(ONE_DAY.repeat(3), ONE_DAY.repeat(3), noise="counts"),
    "heavy tails": Scenario(ONE_DAY.repeat(3), ONE_DAY.repeat(3), noise="heavy"),
    "12% missing": Scenario(ONE_DAY.repeat(3), ONE_DAY.repeat(3), gaps=0.12),
    "not a cosine": Scenario(ONE_DAY.repeat(3), ONE_DAY.repeat(3), harmonic=0.3),
}


def simulated_change_table(
    detector: RhythmDetector, features: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Give the share of features that meet each measure, with a row for each scenario.

    `same_on_one_list_only` is for contrast: the unchanged rhythms that would seem gained or lost
    to someone who compared `detect`'s two lists.
    """
    rows = []
    for name, scenario in CHANGE_SCENARIOS.items():
        study = simulate_study(scenario, features, rng)
        measures = dict(feature_outcomes(study, compare(study.table, study.sheet)))
        in_first, in_second = detection(study.table, study.sheet, model=detector).rhythmic
        measures["same_on_one_list_only"] = (in_first != in_second)[study.truth.change == "same"]
        rows.append({"case": name} | means_with_se(measures))
    return pd.DataFrame(rows)


def feature_outcomes(study: SimulatedStudy, results: pd.DataFrame) -> Iterator[tuple[str, Array]]:
    """Yield each measure's name, and a true or false for every tested feature that it concerns."""
    truth = study.truth[results.status == "ok"]
    results = results.loc[truth.index]
    changed = ~truth.change.isin(["same", "arrhythmic"])
    yield "unchanged_below_0.05", results.p_value[~changed] < 0.05
    yield "changes_classed_rightly", (results.change == truth.change)[changed]
    yield "same_classed_rightly", (results.change == "same")[truth.change == "same"]
    yield "false_discoveries", ~changed[results.q_value < 0.05]
    yield "changes_classed_same", (results.change == "same")[changed]

    for name, unit in (("amplitude_change", ""), ("peak_shift", "_h"), ("mesor_change", "")):
        true_value = truth[name + unit]
        if name == "peak_shift":
            # Shifts are circular, so take the true one in the cycle nearest the estimate.
            true_value = results.peak_shift_h + circular_difference(
                true_value, results.peak_shift_h
            )
        covered = true_value.between(results[f"{name}_low{unit}"], results[f"{name}_high{unit}"])
        yield f"{name}_covered", covered[true_value.notna() & (truth.change != "arrhythmic")]
