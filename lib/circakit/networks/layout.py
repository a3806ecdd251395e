"""Where cells are drawn."""

import networkx as nx
import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.stats.arrays import Array
from circakit.tables import cells


def given_positions(table: pd.DataFrame, names: list[str]) -> Array:
    """From `x` and `y` (matched by any `cell` column), or two bare columns in the cells' order."""
    if cells.has_column(table, "cell"):
        listed = cells.as_text(cells.column(table, "cell"))
        if absent := [name for name in names if name not in listed]:
            raise InputError(f"there is no position for {format_names(absent)}.")
        table = table.iloc[[listed.index(name) for name in names]]
    if cells.has_column(table, "x"):
        table = pd.concat([cells.column(table, axis) for axis in "xy"], axis=1)
    if table.shape != (len(names), 2) or np.isnan(positions := cells.as_numbers(table)).any():
        raise InputError(f"needs an x and a y for each of the {len(names)} cells.")
    return positions


def spread_out(count: int, edges: Array) -> Array:
    graph = nx.empty_graph(count)
    graph.add_edges_from(edges.tolist())
    places = (
        nx.circular_layout(graph)
        if count <= 20
        else nx.spring_layout(graph, seed=0, iterations=100)
    )
    return np.array([places[cell] for cell in range(count)])


def cell_positions(pairs: pd.DataFrame, positions: pd.DataFrame | None) -> Array:
    """For the cells of `network`'s result: those given, or else a layout of the called edges."""
    names = list(pairs.source.unique())
    if positions is None:
        return spread_out(len(names), called_edges(pairs))
    return given_positions(positions, names)


def edge_weights(pairs: pd.DataFrame) -> Array:
    """The called pairs' scores, by rank, from 0 to 1: an F statistic can be thousands."""
    ranks = pairs.score[pairs.called].rank().to_numpy() - 1
    return ranks / (len(ranks) - 1) if len(ranks) > 1 else np.ones(len(ranks))


def called_edges(pairs: pd.DataFrame) -> Array:
    """The called pairs of `network`'s result, as rows of the two cells' numbers."""
    names, called = pd.Index(pairs.source.unique()), pairs[pairs.called]
    return np.column_stack([names.get_indexer(called[end]) for end in ("source", "target")])


def edge_lengths(positions: Array, edges: Array) -> dict[str, float]:
    apart = np.linalg.norm(positions[:, None] - positions, axis=2)
    return {
        "median_edge_length": pd.Series(apart[tuple(edges.T)]).median(),
        "median_distance": np.median(apart[np.triu_indices(len(apart), 1)]),
    }
