"""`circakit example`."""

import numpy as np
import pandas as pd

from circakit.rhythms.simulated import Case, simulated_study
from circakit.stats.seeds import stream

GENES = 1000


def example() -> tuple[pd.DataFrame, pd.DataFrame]:
    """A simulated study's counts, and its sample sheet. Each gene's name ends in its true kind."""
    times = np.arange(0, 48, 4).repeat(2)
    study = simulated_study(Case(times, times, noise="counts"), GENES, stream(0, "example"))
    return study.table.astype(int).reset_index(), study.sheet
