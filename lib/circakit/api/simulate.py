"""`circakit simulate`."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from circakit.api import arguments
from circakit.errors import InputError, blaming, check_choice, require_extra, some, wrong_type
from circakit.files import PathLike
from circakit.networks.recording import Tissue, frame_times
from circakit.networks.topologies import NAMED, named_tissue
from circakit.stats.seeds import stream
from circakit.tables.cells import as_text, check_spelling, column
from circakit.tables.read import read_file

# Each engine's module, and the most cells that it takes.
ENGINES = {"numba": ("direct", 100_000), "gillespy2": ("gillespy", 300)}
MOST_VALUES = 100_000_000
MOST_CELL_HOURS = 10_000_000


def simulate(
    network: str | PathLike | pd.DataFrame,
    hours: float,
    *,
    interval: float = 1.0,
    seed: int = 0,
    engine: str = "numba",
) -> pd.DataFrame:
    """Simulate coupled clock cells exactly, with Gillespie's algorithm.

    Parameters
    ----------
    network : str, DataFrame or path
        A name such as "dual-chain" (a wrong name lists them all), or an edge list with `source`
        and `target`.
    hours : float
        How long to simulate.
    interval : float, default 1
        The minutes between frames.
    seed : int, default 0
        Decides the noise, and any random edges.
    engine : {"numba", "gillespy2"}, default "numba"
        The second is the reference, and needs the extra of its name.

    Returns
    -------
    DataFrame
        `time_h`, and each cell's mRNA count.

    Examples
    --------
    >>> traces = circakit.simulate("chain3", hours=24, interval=30)
    >>> list(traces), len(traces)
    (['time_h', 'm0', 'm1', 'm2'], 49)

    References
    ----------
    Pourzanjani, Herzog and Petzold (2015) On the inference of functional circadian networks using
    Granger causality. PLoS ONE 10:e0137540.
    """
    hours, interval = arguments.number("hours", hours), arguments.number("interval", interval)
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


def edge_list(network: str | PathLike | pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """The edges that `simulate` uses for this network and seed."""
    names, tissue = _tissue(network, seed)
    return pd.DataFrame(np.array(names)[tissue.edges], columns=["source", "target"])


def _tissue(network: str | PathLike | pd.DataFrame, seed: int) -> tuple[list[str], Tissue]:
    seed = arguments.whole_number("seed", seed)
    if isinstance(network, pd.DataFrame):
        return _from_edges(network)
    if not isinstance(network, str | os.PathLike):
        raise wrong_type("network", network, "a name, or an edge list as a DataFrame or a path")
    if network not in NAMED and Path(network).exists():
        with blaming(network):
            return _from_edges(read_file(network, ["source", "target"]).table)
    check_choice("network", str(network), NAMED)
    tissue = named_tissue(str(network), seed)
    return [f"m{cell}" for cell in range(tissue.cells)], tissue


def _from_edges(network: pd.DataFrame) -> tuple[list[str], Tissue]:
    """A cell always hears itself, so an edge from a cell to itself only declares the cell."""
    ends = np.transpose([as_text(column(network, name)) for name in ("source", "target")])
    numbers, names = pd.factorize(ends.ravel())
    check_spelling(names.tolist())
    if not len(names) or "time_h" in names:
        raise InputError(f"the edge list needs cells, none named time_h, but has: {some(names)}.")
    edges = np.unique(numbers.reshape(-1, 2), axis=0)
    return names.tolist(), Tissue(len(names), edges[edges[:, 0] != edges[:, 1]])
