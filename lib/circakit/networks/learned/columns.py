"""Named inputs of the MLP, each of which broadcasts to [source, target]."""

from collections.abc import Callable, Iterable

import numpy as np

from circakit.progress import track
from circakit.stats.arrays import Array, row_blocks

# Each cell is regressed on this many of the most alike, so that cells may outnumber frames.
CANDIDATES = 20
# Of all the targets in a block, whose terms then stay in the processor's cache.
FRAMES_AT_ONCE = 10_000

Columns = dict[str, Array]


def by_target(
    fit: Callable[[Array, Array], Iterable[tuple[str, Array]]], apart: Array, frames: int
) -> Columns:
    """What `fit` gives for each cell's nearest candidates, with 0 for the other sources.

    It takes a column of targets and a row of sources for each, and gives values in those rows.
    """
    cells = len(apart)
    from_others = np.where(np.eye(cells, dtype=bool), np.inf, apart)
    candidates = np.argsort(from_others, axis=0)[: min(CANDIDATES, cells - 1)].T
    columns: Columns = {}
    for block in track(row_blocks(cells, frames, FRAMES_AT_ONCE), "Fitting cells"):
        targets = np.arange(cells)[block, None]
        for name, values in fit(targets, candidates[block]):
            if name not in columns:
                columns[name] = np.zeros(apart.shape, np.float32)
            columns[name][candidates[block], targets] = values
    return columns


def both_ways(columns: Columns, cells: int) -> Columns:
    return columns | {
        f"reverse.{name}": np.broadcast_to(each, (cells, cells)).T for name, each in columns.items()
    }


def log_distances(x: Array) -> Array:
    products = x.T @ x / len(x)
    return np.log(np.maximum(np.add.outer(*[np.diag(products)] * 2) - 2 * products, 1e-8)) / 2
