"""Tools to build the MLP's inputs, each of which has a value for every ordered pair of cells."""

from collections.abc import Callable, Iterable

import numpy as np

from circakit.progress import track
from circakit.stats.arrays import Array, row_blocks

# Each cell is regressed only on this many of the most alike, its candidate sources, so that cells
# may outnumber frames.
MOST_CANDIDATE_SOURCES = 20
# The frames of all the targets in a block. With so few, their terms stay in the processor's cache.
TARGET_FRAMES_AT_ONCE = 10_000

# The inputs by name. Each broadcasts to (sources, targets), so one of shape (cells,) describes the
# target, and a single number describes the whole recording.
PairInputs = dict[str, Array]


def fit_candidates(
    fit: Callable[[Array, Array], Iterable[tuple[str, Array]]], distances: Array, n_frames: int
) -> PairInputs:
    """Run `fit` on each cell's nearest candidate sources. The other sources get 0.

    `fit` takes the indices of some targets (targets, 1) and of their candidates (targets,
    candidates), and yields named arrays of the latter shape. `distances` is (cells, cells).
    """
    n_cells = len(distances)
    to_others = np.where(np.eye(n_cells, dtype=bool), np.inf, distances)
    candidates = np.argsort(to_others, axis=0)[: min(MOST_CANDIDATE_SOURCES, n_cells - 1)].T
    inputs: PairInputs = {}
    for block in track(row_blocks(n_cells, n_frames, TARGET_FRAMES_AT_ONCE), "Fitting cells"):
        targets = np.arange(n_cells)[block, None]
        for name, values in fit(targets, candidates[block]):
            if name not in inputs:
                inputs[name] = np.zeros(distances.shape, np.float32)
            inputs[name][candidates[block], targets] = values
    return inputs


def add_reverse_inputs(inputs: PairInputs, n_cells: int) -> PairInputs:
    """Give each pair the inputs of the opposite pair too, with `reverse.` before their names."""
    reverse = {
        f"reverse.{name}": np.broadcast_to(values, (n_cells, n_cells)).T
        for name, values in inputs.items()
    }
    return inputs | reverse


def log_distances(traces: Array) -> Array:
    """Give the log of the root mean square difference of each two `traces` (frames, cells)."""
    mean_products = traces.T @ traces / len(traces)
    mean_squares = np.diag(mean_products)
    squared_distances = np.add.outer(mean_squares, mean_squares) - 2 * mean_products
    return np.log(np.maximum(squared_distances, 1e-8)) / 2
