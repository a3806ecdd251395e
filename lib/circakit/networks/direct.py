"""Gillespie's direct method in numba. A sum tree over cells finds each event in log time."""

import numpy as np
from numba import njit

from circakit.networks.cell_model import REACTIONS, SPECIES, propensity_function, start
from circakit.networks.simulation import Simulation, Tissue
from circakit.progress import track
from circakit.stats.arrays import Array, row_blocks

# How a cell answers the gaps between its drivers' mRNA and its own.
FORMS = ("mean", "sum", "excitatory", "saturating")
# With three drivers, their sum acts about as their mean does.
SUM_WEIGHT = 1 / 3
# The gap at which the saturating form reaches half its limit.
SATURATING_MOLECULES = 2.0
# The transcription that an inhibitory link takes away, for each of the driver's molecules.
INHIBITION = 0.1

_CHANGES = np.array([reaction.change for reaction in REACTIONS], dtype=float)
_propensities = njit(propensity_function(), inline="always", error_model="numpy")
# A cell's row of the state: its species, the weighted sum of its drivers' mRNA, those weights'
# total, and its propensities.
_HEARD, _WEIGHT, _RATES = 3, 4, 5


def run(
    tissue: Tissue, times: Array, runs: int, rng: np.random.Generator, species: int = len(SPECIES)
) -> Simulation:
    """Only the first `species` are recorded. Light changes between frames, which is exact."""
    order = np.argsort(tissue.edges[:, 0], kind="stable")
    source, target = tissue.edges[order].T.astype(np.int64)
    pulls = np.ones(len(order), bool) if tissue.inhibitory is None else ~tissue.inhibitory[order]
    weights = pulls / (1 + np.bincount(target, pulls, tissue.cells)[target])
    if tissue.form == "sum":
        weights = pulls * SUM_WEIGHT
    state = np.zeros((tissue.cells, _RATES + len(REACTIONS)))
    state[:, : len(SPECIES)] = start(tissue.volume)
    state[:, _WEIGHT] = np.bincount(target, weights, tissue.cells)
    if not pulls.all():
        weights[~pulls] = -INHIBITION / tissue.coupling
    state[:, _HEARD] = np.bincount(target, weights, tissue.cells) * state[:, 0]
    links = (
        np.searchsorted(source, np.arange(tissue.cells + 1)),
        np.ascontiguousarray(target),
        weights,
    )
    light = 1 + tissue.light * np.where(times % 24 < 12, 1.0, -1.0)
    constants = float(tissue.coupling), float(tissue.volume), FORMS.index(tissue.form)
    counts = np.empty(
        (runs, len(times), tissue.cells, species), np.int16 if tissue.volume <= 500 else np.int32
    )
    for own in counts:
        now = state.copy()
        # In stretches that share their end frames, since compiled code cannot be interrupted.
        for stretch in track(row_blocks(len(times), tissue.cells, 200_000), "Simulating"):
            frames = slice(stretch.start, stretch.stop + 1)
            _simulate(now, *links, times[frames], light[frames], *constants, rng, own[frames])
    return Simulation(times, counts, tissue.edges)


@njit(error_model="numpy", inline="always")
def _refresh(
    state: Array, tree: Array, cell: int, light: float, coupling: float, volume: float, form: int
) -> None:
    m = state[cell, 0]
    gap = state[cell, _HEARD] - state[cell, _WEIGHT] * m
    if form == 2:
        gap = max(gap, 0.0)
    elif form == 3:
        gap = gap / (1 + abs(gap) / SATURATING_MOLECULES)
    rates, total = (
        _propensities(m, state[cell, 1], state[cell, 2], gap, light, coupling, volume),
        0.0,
    )
    for reaction in range(len(rates)):
        state[cell, _RATES + reaction] = rates[reaction]
        total += rates[reaction]
    # Sums are rebuilt, not adjusted, so rounding error cannot build up.
    node = len(tree) // 2 + cell
    while node > 1:
        tree[node] = total
        total += tree[node ^ 1]
        node >>= 1
    tree[1] = total


@njit(error_model="numpy")
def _simulate(
    state: Array, starts: Array, targets: Array, weights: Array, times: Array, light: Array,
    coupling: float, volume: float, form: int, rng: np.random.Generator, counts: Array,
) -> None:  # fmt: skip
    leaves = 2
    while leaves < len(state):
        leaves *= 2
    tree = np.zeros(2 * leaves)
    for frame in range(len(times)):
        for cell in range(len(state)):
            for kind in range(counts.shape[2]):
                counts[frame, cell, kind] = state[cell, kind]
            if frame == 0 or light[frame] != light[frame - 1]:
                _refresh(state, tree, cell, light[frame], coupling, volume, form)
        if frame == len(times) - 1:
            return
        # Waits have no memory, so one that overshoots the frame is simply drawn again.
        left = times[frame + 1] - times[frame] - rng.standard_exponential() / tree[1]
        while left > 0:
            pick, node = rng.random() * tree[1], 1
            while node < leaves:
                below = tree[2 * node]
                right = pick >= below and tree[2 * node + 1] > 0
                pick, node = pick - below * right, 2 * node + right
            cell, reaction = node - leaves, 0
            for candidate in range(len(_CHANGES)):
                rate = state[cell, _RATES + candidate]
                if rate > 0 and pick >= 0:
                    reaction = candidate
                pick -= rate
            for kind in range(_CHANGES.shape[1]):
                state[cell, kind] += _CHANGES[reaction, kind]
            _refresh(state, tree, cell, light[frame], coupling, volume, form)
            if _CHANGES[reaction, 0] != 0:
                for link in range(starts[cell], starts[cell + 1]):
                    state[targets[link], _HEARD] += weights[link] * _CHANGES[reaction, 0]
                    _refresh(state, tree, targets[link], light[frame], coupling, volume, form)
            left -= rng.standard_exponential() / tree[1]
