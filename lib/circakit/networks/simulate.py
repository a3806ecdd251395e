"""`circakit simulate`."""

import networkx as nx
import pandas as pd

from circakit.errors import InputError, check_choice, require_extra, some
from circakit.networks.recording import frame_times
from circakit.networks.topologies import NAMED, adjacency, named_network
from circakit.seeds import stream
from circakit.tables.cells import as_text, check_spelling, column

ENGINES = ("gillespy2",)
MOST_CELLS = 300
MOST_VALUES = 20_000_000
MOST_CELL_HOURS = 1_000_000


def simulate(
    network: str | pd.DataFrame,
    hours: float,
    *,
    interval: float = 1.0,
    seed: int = 0,
    engine: str = "gillespy2",
) -> pd.DataFrame:
    """Simulate coupled clock cells, and return `time_h` and each cell's mRNA count.

    `network` is a name or an edge list (`source`, `target`); `interval` is in minutes.
    """
    check_choice("engine", engine, ENGINES)
    graph = as_graph(network, seed)
    if not 0 < interval <= hours * 60:
        raise InputError(
            "the hours and the interval must be positive, and hold two frames or more."
        )
    cell_hours = len(graph) * hours
    if len(graph) > MOST_CELLS or cell_hours > min(MOST_CELL_HOURS, MOST_VALUES * interval / 60):
        raise InputError(
            f"the limits are {MOST_CELLS} cells, {MOST_CELL_HOURS:,} cell-hours and "
            f"{MOST_VALUES:,} recorded values. Use fewer cells or hours, or a longer interval."
        )
    require_extra("gillespy2", "simulate", "Simulation")
    from circakit.networks.gillespy import run

    recording = run(adjacency(graph), frame_times(hours, interval), 1, stream(seed, "simulate"))
    traces = pd.DataFrame(recording.mrna[0].astype(int), columns=list(graph))
    traces.insert(0, "time_h", recording.times)
    return traces


def edge_list(network: str | pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """The edges that `simulate` uses for this network and seed."""
    return pd.DataFrame(list(as_graph(network, seed).edges), columns=["source", "target"])


def as_graph(network: str | pd.DataFrame, seed: int) -> nx.DiGraph:
    """A cell always hears itself, so an edge from a cell to itself only declares the cell."""
    if seed < 0:
        raise InputError("the seed cannot be negative.")
    if isinstance(network, str):
        check_choice("network", network, NAMED)
        return named_network(network, seed)
    sources, targets = (as_text(column(network, name)) for name in ("source", "target"))
    check_spelling(sources + targets)
    graph = nx.DiGraph(list(zip(sources, targets, strict=True)))
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    if not len(graph) or "time_h" in graph:
        raise InputError(f"the edge list needs cells, none named time_h, but has: {some(graph)}.")
    return graph
