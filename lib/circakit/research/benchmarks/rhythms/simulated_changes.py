"""`compare` on simulated studies whose changes are known, against comparing two lists."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from circakit.api.compare import compare
from circakit.api.detect import detection
from circakit.research.standard_errors import means_with_se
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.simulation import Scenario, SimulatedStudy, simulated_study
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference

ONE_DAY, TWO_DAYS = np.arange(0, 24, 4), np.arange(0, 48, 4)


CASES = {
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


def shares(study: SimulatedStudy, result: pd.DataFrame) -> Iterator[tuple[str, Array]]:
    """For each measure, whether each feature that it concerns is counted."""
    truth = study.truth[result.status == "ok"]
    result, changed = result.loc[truth.index], ~truth.change.isin(["same", "arrhythmic"])
    yield "unchanged_below_0.05", result.p_value[~changed] < 0.05
    yield "changes_classed_rightly", (result.change == truth.change)[changed]
    yield "same_classed_rightly", (result.change == "same")[truth.change == "same"]
    yield "false_discoveries", ~changed[result.q_value < 0.05]
    yield "changes_classed_same", (result.change == "same")[changed]
    for stem, unit in (("amplitude_change", ""), ("peak_shift", "_h"), ("mesor_change", "")):
        estimate, true = result[stem + unit], truth[stem + unit]
        true = estimate + circular_difference(true, estimate) if unit else true
        covered = true.between(result[f"{stem}_low{unit}"], result[f"{stem}_high{unit}"])
        yield f"{stem}_covered", covered[true.notna() & (truth.change != "arrhythmic")]


def change_table(detector: RhythmDetector, features: int, rng: np.random.Generator) -> pd.DataFrame:
    rows = []
    for name, case in CASES.items():
        study = simulated_study(case, features, rng)
        measures = dict(shares(study, compare(study.table, study.sheet)))
        first, second = detection(study.table, study.sheet, model=detector).rhythmic
        measures["same_on_one_list_only"] = (first != second)[study.truth.change == "same"]
        rows.append({"case": name} | means_with_se(measures))
    return pd.DataFrame(rows)
