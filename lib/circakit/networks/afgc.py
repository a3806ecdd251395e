"""AFGC and LASSO AFGC (Pourzanjani et al. 2015)."""

from collections.abc import Callable

import numpy as np

from circakit.networks.granger import LAGS, Autoregression
from circakit.networks.group_lasso import group_lasso
from circakit.networks.rises import differenced_rises, phase_groups
from circakit.stats.arrays import Array

ESTIMATORS: dict[str, Callable[[Autoregression], Array]] = {
    "afgc": lambda model: model.coefficients,
    "lasso-afgc": group_lasso,
}


def granger_tests(changes: Array, method: str) -> tuple[Array, Array]:
    """F statistics and p-values, each as [source, target]."""
    model = Autoregression.fit(changes)
    statistics = model.f_statistics(ESTIMATORS[method](model))
    return statistics, model.p_values(statistics)


def frames_needed(cells: int) -> int:
    """Twice the number of coefficients in each cell's equation."""
    return 2 * LAGS * (cells + 1)


def usable_groups(traces: Array, interval_min: float) -> list[tuple[Array, Array]]:
    """Cells that can be fitted together, with their differenced rises.

    All of them if their rises overlap for long enough, and otherwise each group of like phase.
    """
    everyone = np.arange(traces.shape[1])
    if len(changes := differenced_rises(traces, interval_min)) >= frames_needed(len(everyone)):
        return [(everyone, changes)]
    groups = [cells for cells in phase_groups(traces, interval_min) if len(cells) > 1]
    rises = [(cells, differenced_rises(traces[:, cells], interval_min)) for cells in groups]
    return [
        (cells, changes) for cells, changes in rises if len(changes) >= frames_needed(len(cells))
    ]


def tests_by_group(groups: list[tuple[Array, Array]], cells: int, method: str) -> Array:
    """F statistics and p-values for all the cells, with NaN for pairs that share no group."""
    results = np.full((2, cells, cells), np.nan)
    for members, changes in groups:
        results[:, members[:, None], members] = granger_tests(changes, method)
    return results
