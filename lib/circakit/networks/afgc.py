"""Adaptive frequency Granger causality (AFGC), and LASSO AFGC (Pourzanjani et al. 2015).

A cell follows its drivers most closely while its mRNA rises. So AFGC keeps only the rises, takes
the changes from frame to frame, and tests whether one cell's changes predict another's.
"""

from collections.abc import Callable

import numpy as np

from circakit.networks.granger import LAGS, Autoregression
from circakit.networks.group_lasso import group_lasso
from circakit.networks.rises import differenced_rises, phase_groups
from circakit.stats.arrays import Array

# How each method estimates the coefficients that it tests.
ESTIMATORS: dict[str, Callable[[Autoregression], Array]] = {
    "afgc": lambda model: model.coefficients,
    "lasso-afgc": group_lasso,
}


def granger_tests(changes: Array, method: str) -> tuple[Array, Array]:
    """Test every ordered pair of cells in `changes` (frames, cells) for Granger causality.

    Returns the F statistics and the p-values, each as (sources, targets).
    """
    model = Autoregression.fit(changes)
    statistics = model.f_statistics(ESTIMATORS[method](model))
    return statistics, model.p_values(statistics)


def frames_needed(cells: int) -> int:
    """Give the fewest frames to fit: about twice the coefficients in each cell's equation."""
    return 2 * LAGS * (cells + 1)


def usable_groups(traces: Array, interval_min: float) -> list[tuple[Array, Array]]:
    """Find the groups of cells in `traces` (frames, cells) that can be fitted together.

    All the cells are one group if their rises overlap for long enough. Otherwise they are grouped
    by phase. Each group is its cells' indices, and their differenced rises (frames, members).
    """
    n_cells = traces.shape[1]
    changes = differenced_rises(traces, interval_min)
    if len(changes) >= frames_needed(n_cells):
        return [(np.arange(n_cells), changes)]

    groups = []
    for members in phase_groups(traces, interval_min):
        if len(members) < 2:
            continue
        changes = differenced_rises(traces[:, members], interval_min)
        if len(changes) >= frames_needed(len(members)):
            groups.append((members, changes))
    return groups


def granger_tests_by_group(groups: list[tuple[Array, Array]], cells: int, method: str) -> Array:
    """Run `granger_tests` within each of the `usable_groups`.

    Returns the F statistics and the p-values as (2, sources, targets), with NaN for the pairs that
    share no group.
    """
    tests = np.full((2, cells, cells), np.nan)
    for members, changes in groups:
        tests[:, members[:, None], members] = granger_tests(changes, method)
    return tests
