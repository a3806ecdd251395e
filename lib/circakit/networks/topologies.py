"""The paper's networks. An edge runs from a driver to the cell that it drives."""

from collections.abc import Callable
from itertools import permutations, product

import networkx as nx
import numpy as np

from circakit.networks.simulation import Tissue
from circakit.stats.seeds import random_stream

Edges = list[tuple[int, int]]


def _dual_chain(_: np.random.Generator) -> Edges:
    pairs = [(cell, cell + 1) for cell in range(0, 10, 2)]
    partners = [edge for pair in pairs for edge in permutations(pair, 2)]
    return partners + [(a, b) for i in range(4) for a, b in product(pairs[i], pairs[i + 1])]


def _miniature_scn(rng: np.random.Generator) -> Edges:
    within = [(a, b) for group in (range(10), range(10, 20)) for a, b in permutations(group, 2)]
    sources, targets = rng.permutation(10)[:4], 10 + rng.permutation(10)[:4]
    return within + list(zip(sources.tolist(), targets.tolist(), strict=True))


def _scale_free(rng: np.random.Generator) -> Edges:
    """A preferential-attachment tree in which the older cell, and so each hub, sends."""
    tree = nx.barabasi_albert_graph(100, 1, seed=int(rng.integers(2**31)))
    return [(min(edge), max(edge)) for edge in tree.edges]


def _small_world(rng: np.random.Generator, cells: int = 100) -> Edges:
    """A one-way ring with two drivers a cell, each replaced at random one time in ten."""
    edges = []
    for cell in range(cells):
        drivers = [(cell - 1) % cells, (cell - 2) % cells]
        for place in np.flatnonzero(rng.random(2) < 0.1):
            while (other := int(rng.integers(cells))) in (cell, *drivers):
                pass
            drivers[place] = other
        edges += [(driver, cell) for driver in drivers]
    return edges


NAMED: dict[str, Callable[[np.random.Generator], Edges]] = {
    "chain3": lambda _: [(0, 1), (1, 2)],
    "bypass4": lambda _: [(0, 1), (0, 2), (1, 2), (2, 3)],
    "dual-chain": _dual_chain,
    "scn20": _miniature_scn,
    "scale-free": _scale_free,
    "small-world": _small_world,
    "whole-scn": lambda rng: _small_world(rng, 20_000),
}


def named_tissue(name: str, seed: int) -> Tissue:
    edges = np.array(sorted(NAMED[name](random_stream(seed, "topology", name))))
    return Tissue(int(edges.max()) + 1, edges)
