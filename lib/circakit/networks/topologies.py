"""The networks of Pourzanjani et al. 2015. An edge runs from a driver to its target."""

from collections.abc import Callable
from itertools import pairwise, permutations, product

import numpy as np

from circakit.networks.simulation import Tissue
from circakit.stats.seeds import random_stream

Edges = list[tuple[int, int]]


def _dual_chain(_: np.random.Generator) -> Edges:
    """Chain five pairs of cells. A cell drives its partner, and both cells of the next pair."""
    pairs = [(cell, cell + 1) for cell in range(0, 10, 2)]
    edges: Edges = []
    for pair in pairs:
        edges += permutations(pair, 2)
    for pair, next_pair in pairwise(pairs):
        edges += product(pair, next_pair)
    return edges


def _miniature_scn(rng: np.random.Generator) -> Edges:
    """Link two complete groups of ten cells by four random edges, from the first to the second."""
    within = [*permutations(range(10), 2), *permutations(range(10, 20), 2)]
    sources = rng.permutation(10)[:4]
    targets = 10 + rng.permutation(10)[:4]
    return within + list(zip(sources.tolist(), targets.tolist(), strict=True))


def _scale_free(rng: np.random.Generator) -> Edges:
    """Grow a tree by preferential attachment. The older cell, and so each hub, is the driver."""
    import networkx as nx  # Slow to load, and only this network needs it.

    tree = nx.barabasi_albert_graph(100, 1, seed=int(rng.integers(2**31)))
    return [(min(edge), max(edge)) for edge in tree.edges]


def _small_world(rng: np.random.Generator, cells: int = 100) -> Edges:
    """Make a one-way ring with two drivers a cell, and replace a tenth of the drivers at random."""
    edges = []
    for cell in range(cells):
        drivers = [(cell - 1) % cells, (cell - 2) % cells]
        for rewired in np.flatnonzero(rng.random(2) < 0.1):
            new_driver = int(rng.integers(cells))
            while new_driver == cell or new_driver in drivers:
                new_driver = int(rng.integers(cells))
            drivers[rewired] = new_driver
        edges += [(driver, cell) for driver in drivers]
    return edges


# Each network's name, and the function that makes its edges.
TOPOLOGIES: dict[str, Callable[[np.random.Generator], Edges]] = {
    "chain3": lambda _: [(0, 1), (1, 2)],
    "bypass4": lambda _: [(0, 1), (0, 2), (1, 2), (2, 3)],
    "dual-chain": _dual_chain,
    "scn20": _miniature_scn,
    "scale-free": _scale_free,
    "small-world": _small_world,
    "whole-scn": lambda rng: _small_world(rng, 20_000),
}


def named_tissue(name: str, seed: int) -> Tissue:
    """Build the network of this name. The seed decides any random edges."""
    edges = np.array(sorted(TOPOLOGIES[name](random_stream(seed, "topology", name))))
    return Tissue(int(edges.max()) + 1, edges)
