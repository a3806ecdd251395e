"""`circakit example`."""

import numpy as np
import pandas as pd

from circakit.rhythms.simulation import Scenario, simulated_study
from circakit.stats.seeds import random_stream

GENES = 1000


def example() -> tuple[pd.DataFrame, pd.DataFrame]:
    """A small simulated study, to try the commands on.

    Returns
    -------
    table, sheet : DataFrame
        Counts, and their sample sheet. Each gene's name ends in its true kind of change.

    Examples
    --------
    >>> table, sheet = circakit.example()
    >>> list(sheet)
    ['sample', 'time_h', 'condition']
    """
    times = np.arange(0, 48, 4).repeat(2)
    study = simulated_study(
        Scenario(times, times, noise="counts"), GENES, random_stream(0, "example")
    )
    return study.table.astype(int).reset_index(), study.sheet
