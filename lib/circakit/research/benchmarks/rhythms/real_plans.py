"""Does `plan` predict how many rhythms `detect` will call?

The data are the control samples of RNA-seq studies, with half of the replicates as the pilot.
"""

import numpy as np
import pandas as pd

from circakit.api.detect import detect
from circakit.api.plan import plan
from circakit.research.benchmarks.rhythms.numbered import numbered_study
from circakit.research.benchmarks.rhythms.planted_changes import control_counts, half_of_replicates
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.result import DEFAULT_FDR


def planned_call_table(
    dataset: str, row_step: int, rng: np.random.Generator, model: RhythmDetector
) -> pd.DataFrame:
    """Set the calls planned beside those made: a row for the other half, and one for the whole."""
    counts, times = control_counts(dataset, row_step)
    table, sheet = numbered_study(counts, times)
    pilot = half_of_replicates(times, rng)
    sample_sets = [~pilot, np.ones(len(times), dtype=bool)]

    hours = np.unique(times)
    replicates = [int(samples.sum()) // len(hours) for samples in sample_sets]
    planned = plan(hours, replicates, pilot=table.loc[:, pilot], samples=sheet[pilot], model=model)
    calls = []
    for samples in sample_sets:
        results = detect(table.loc[:, samples], sheet[samples], model=model)
        calls.append((results.q_value < DEFAULT_FDR).sum())
    return pd.DataFrame(
        {"study": dataset, "replicates": replicates, "planned_calls": planned.calls, "calls": calls}
    )
