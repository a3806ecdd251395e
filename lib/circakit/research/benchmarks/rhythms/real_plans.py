"""`plan` from a part of a real study, against what `detect` finds in the rest."""

import numpy as np
import pandas as pd

from circakit.api.detect import detect
from circakit.api.plan import plan
from circakit.research.benchmarks.rhythms.numbered import numbered_study
from circakit.research.benchmarks.rhythms.planted_changes import control_counts, null_split
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.result import DEFAULT_FDR


def planned_and_found(
    dataset: str, row_step: int, rng: np.random.Generator, model: RhythmDetector
) -> pd.DataFrame:
    """Plan from half of a study's replicates; then run `detect` on the other half, and on all."""
    counts, times = control_counts(dataset, row_step)
    (table, sheet), half = numbered_study(counts, times), null_split(times, rng)
    hours, parts = np.unique(times), [~half, half | ~half]
    replicates = [int(part.sum()) // len(hours) for part in parts]
    planned = plan(hours, replicates, pilot=table.loc[:, half], samples=sheet[half], model=model)
    results = (detect(table.loc[:, own], sheet[own], model=model) for own in parts)
    found = [(own.q_value < DEFAULT_FDR).sum() for own in results]
    return pd.DataFrame(
        {"study": dataset, "replicates": replicates, "planned_calls": planned.calls, "calls": found}
    )
