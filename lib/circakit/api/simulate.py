"""`circakit simulate`."""

from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from circakit.errors import InputError, check_choice, require_extra, some
from circakit.networks.recording import Tissue, frame_times
from circakit.networks.topologies import NAMED, named_tissue
from circakit.stats.seeds import stream
from circakit.tables.cells import as_text, check_spelling, column

# Each engine's module, and the most cells that it takes.
ENGINES = {"numba": ("direct", 100_000), "gillespy2": ("gillespy", 300)}
MOST_VALUES = 100_000_000
MOST_CELL_HOURS = 10_000_000


def simulate(
    network: str | pd.DataFrame,
    hours: float,
    *,
    interval: float = 1.0,
    seed: int = 0,
    engine: str = "numba",
) -> pd.DataFrame:
    """Simulate coupled clock cells, and return `time_h` and each cell's mRNA count.

    `network` is a name or an edge list (`source`, `target`); `interval` is in minutes.
    """
    check_choice("engine", engine, ENGINES)
    (names, tissue), (module, most_cells) = _tissue(network, seed), ENGINES[engine]
    if not 0 < interval <= hours * 60:
        raise InputError(
            "the hours and the interval must be positive, and hold two frames or more."
        )
    if tissue.cells > most_cells or tissue.cells * hours > min(
        MOST_CELL_HOURS, MOST_VALUES * interval / 60
    ):
        raise InputError(
            f"the limits are {most_cells:,} cells with this engine, {MOST_CELL_HOURS:,} "
            f"cell-hours and {MOST_VALUES:,} recorded values. Use fewer, or a longer interval."
        )
    require_extra(engine, engine, "This engine")
    chosen: Any = import_module(f"circakit.networks.{module}")
    recording = chosen.run(tissue, frame_times(hours, interval), 1, stream(seed, "simulate"), 1)
    counts = pd.DataFrame(recording.counts[0, :, :, 0], columns=names, dtype=np.int32)
    counts.insert(0, "time_h", recording.times)
    return counts


def edge_list(network: str | pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """The edges that `simulate` uses for this network and seed."""
    names, tissue = _tissue(network, seed)
    return pd.DataFrame(np.array(names)[tissue.edges], columns=["source", "target"])


def _tissue(network: str | pd.DataFrame, seed: int) -> tuple[list[str], Tissue]:
    """A cell always hears itself, so an edge from a cell to itself only declares the cell."""
    if seed < 0:
        raise InputError("the seed cannot be negative.")
    if isinstance(network, str):
        check_choice("network", network, NAMED)
        tissue = named_tissue(network, seed)
        return [f"m{cell}" for cell in range(tissue.cells)], tissue
    ends = np.transpose([as_text(column(network, name)) for name in ("source", "target")])
    numbers, names = pd.factorize(ends.ravel())
    check_spelling(names.tolist())
    if not len(names) or "time_h" in names:
        raise InputError(f"the edge list needs cells, none named time_h, but has: {some(names)}.")
    edges = np.unique(numbers.reshape(-1, 2), axis=0)
    return names.tolist(), Tissue(len(names), edges[edges[:, 0] != edges[:, 1]])
