"""The paper's networks. An edge runs from a driver to the cell that it drives."""

from collections.abc import Callable
from itertools import permutations, product

import networkx as nx
import numpy as np

from circakit.arrays import Array
from circakit.seeds import stream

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


def _small_world(rng: np.random.Generator) -> Edges:
    """A one-way ring with two drivers a cell, each replaced at random one time in ten."""
    edges = []
    for cell in range(100):
        drivers = [(cell - 1) % 100, (cell - 2) % 100]
        for place in np.flatnonzero(rng.random(2) < 0.1):
            drivers[place] = int(rng.choice(np.setdiff1d(range(100), [cell, *drivers])))
        edges += [(driver, cell) for driver in drivers]
    return edges


NAMED: dict[str, Callable[[np.random.Generator], Edges]] = {
    "chain3": lambda _: [(0, 1), (1, 2)],
    "bypass4": lambda _: [(0, 1), (0, 2), (1, 2), (2, 3)],
    "dual-chain": _dual_chain,
    "scn20": _miniature_scn,
    "scale-free": _scale_free,
    "small-world": _small_world,
}


def named_network(name: str, seed: int) -> nx.DiGraph:
    """Cells are called m0, m1 and so on, as in the paper."""
    edges = sorted(NAMED[name](stream(seed, "topology", name)))
    graph = nx.DiGraph()
    graph.add_nodes_from(f"m{cell}" for cell in range(np.max(edges) + 1))
    graph.add_edges_from((f"m{source}", f"m{target}") for source, target in edges)
    return graph


def adjacency(graph: nx.DiGraph) -> Array:
    """[source, target] is true where there is an edge."""
    return nx.to_numpy_array(graph) > 0
