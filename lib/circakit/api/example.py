"""`circakit example`."""

import numpy as np
import pandas as pd

from circakit.rhythms.simulation import Scenario, simulate_study
from circakit.stats.seeds import random_stream

EXAMPLE_GENES = 1000


def example() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate a small study of control against treated, to try the commands on.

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
    scenario = Scenario(control=times, treated=times, noise="counts")
    study = simulate_study(scenario, EXAMPLE_GENES, random_stream(0, "example"))
    return study.table.astype(int).reset_index(), study.sheet
