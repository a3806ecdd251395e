"""The positions of a network's cells, and its edges, for drawing.

`pairs` is the table that `network` gives. Positions are (cells, 2), and edges are (edges, 2): the
index of the source, and that of the target.
"""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from circakit.errors import InputError, format_names
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.roles import CELL_HEADER, COORDINATE_HEADERS

MOST_ON_A_CIRCLE = 20


def cell_positions(pairs: pd.DataFrame, positions: pd.DataFrame | None) -> Array:
    """Give the cells the user's `positions`, or else lay them out by their called edges."""
    names = list(pairs.source.unique())
    if positions is None:
        return automatic_positions(len(names), called_edges(pairs))
    return _read_positions(positions, names)


def automatic_positions(count: int, edges: Array) -> Array:
    """Lay out `count` cells: a few on a circle, and more with springs along their edges."""
    # Imported here, since it is slow to load, and every report loads this module.
    import networkx as nx

    graph = nx.empty_graph(count)
    graph.add_edges_from(edges.tolist())
    if count <= MOST_ON_A_CIRCLE:
        return np.array(list(nx.circular_layout(graph).values()))
    springs = nx.spring_layout(graph, seed=0, iterations=100)
    return _spread_evenly(np.array(list(springs.values())))


def _spread_evenly(positions: Array) -> Array:
    """Move the cells, as little as can be, onto points that fill a disc as a sunflower's seeds do.

    Springs pull linked cells into knots and fling the rest far out, which leaves an edge no length.
    """
    seeds = np.arange(len(positions))
    golden_angle = np.pi * (3 - np.sqrt(5))
    points = np.sqrt((seeds + 0.5) / len(seeds)) * np.exp(1j * golden_angle * seeds)
    disc = np.column_stack([points.real, points.imag])
    _, places = linear_sum_assignment(positions @ disc.T, maximize=True)
    return disc[places]


def called_edges(pairs: pd.DataFrame) -> Array:
    """List the called pairs as edges."""
    names = pd.Index(pairs.source.unique())
    called = pairs[pairs.called]
    return np.column_stack([names.get_indexer(called.source), names.get_indexer(called.target)])


def edge_weights(pairs: pd.DataFrame) -> Array:
    """Weight the called pairs from 0 to 1, by the rank of their scores.

    The scores themselves would not do, since one F statistic can be thousands of times another.
    """
    ranks = pairs.score[pairs.called].rank().to_numpy() - 1
    return ranks / (len(ranks) - 1) if len(ranks) > 1 else np.ones(len(ranks))


def edge_lengths(positions: Array, edges: Array) -> dict[str, float]:
    """Give the median length of an edge, beside the median distance between any two cells."""
    distances = np.linalg.norm(positions[:, None] - positions, axis=2)
    return {
        "median_edge_length": pd.Series(distances[tuple(edges.T)]).median(),
        "median_distance": np.median(distances[np.triu_indices(len(distances), 1)]),
    }


def _read_positions(table: pd.DataFrame, names: list[str]) -> Array:
    """Read `x` and `y`, or two bare columns. Without a `cell` column, the rows follow `names`."""
    if cells.has_column(table, CELL_HEADER):
        listed = cells.required_text(cells.get_column(table, CELL_HEADER))
        if absent := [name for name in names if name not in listed]:
            raise InputError(
                f"there is no position for {format_names(absent)}. Add a row for each."
            )
        table = table.iloc[[listed.index(name) for name in names]]
    if cells.has_column(table, COORDINATE_HEADERS[0]):
        table = pd.concat([cells.get_column(table, axis) for axis in COORDINATE_HEADERS], axis=1)
    if table.shape != (len(names), 2) or np.isnan(positions := cells.as_numbers(table)).any():
        raise InputError(f"the positions need an x and a y for each of the {len(names)} cells.")
    return positions
