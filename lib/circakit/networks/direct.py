"""The default engine: exact simulation by the direct method (Gillespie 1977), compiled by numba.

The cells' total propensities are the leaves of a binary tree, in which each node holds the sum of
its two children. Finding the cell of the next event then takes time in the log of their number.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from numba import njit

from circakit.networks.cell_model import (
    DRIVE,
    REACTIONS,
    SPECIES,
    initial_counts,
    propensity_function,
)
from circakit.networks.simulation import Simulation, Tissue
from circakit.progress import track
from circakit.stats.arrays import Array, row_blocks

# How a cell answers the gaps between its drivers' mRNA and its own: by their mean, as in the paper;
# by their sum; by their mean only if that is positive; or by their mean up to a limit.
COUPLING_FORMS = ("mean", "sum", "excitatory", "saturating")
# With three drivers, their sum acts about as their mean does.
SUM_WEIGHT = 1 / 3
# The gap at which the saturating form reaches half its limit.
SATURATING_MOLECULES = 2.0
# The transcription that an inhibitory link takes away, for each of the driver's molecules.
INHIBITION = 0.1
# Compiled code cannot be interrupted, so it is called for this many cells times frames at once.
CELL_FRAMES_AT_ONCE = 200_000

_EXCITATORY = COUPLING_FORMS.index("excitatory")
_SATURATING = COUPLING_FORMS.index("saturating")
_CHANGES = np.array([reaction.change for reaction in REACTIONS], dtype=float)
_propensities = njit(propensity_function(), inline="always", error_model="numpy")

# The columns of the state, which has a row for each cell.
_MRNA, _CYTOPLASMIC, _NUCLEAR = 0, 1, 2
_DRIVERS_MRNA = 3  # The weighted sum of the drivers' mRNA.
_DRIVERS_WEIGHT = 4  # The total of those weights, without the inhibitory links'.
_PROPENSITIES = 5  # The first of one column for each reaction.


def run(
    tissue: Tissue, times: Array, runs: int, rng: np.random.Generator, species: int = len(SPECIES)
) -> Simulation:
    """Simulate a tissue `runs` times, and record the first `species` of each cell at `times`.

    The light is on for the first 12 h of each day, and changes only at a frame.
    """
    # Sorted by source, so that cell i's links are those from first_links[i] to first_links[i + 1].
    order = np.argsort(tissue.edges[:, 0], kind="stable")
    sources, targets = np.ascontiguousarray(tissue.edges[order].T, dtype=np.int64)
    first_links = np.searchsorted(sources, np.arange(tissue.cells + 1))
    inhibitory = (
        np.zeros(len(order), bool) if tissue.inhibitory is None else tissue.inhibitory[order]
    )
    weights = _link_weights(tissue, targets, inhibitory)
    initial_state = _initial_state(tissue, targets, weights, inhibitory)
    light = 1 + tissue.light * np.where(times % 24 < 12, 1.0, -1.0)

    count_type = np.int16 if tissue.volume <= 500 else np.int32
    counts = np.empty((runs, len(times), tissue.cells, species), count_type)
    for run_counts in counts:
        state = initial_state.copy()
        for block in track(row_blocks(len(times), tissue.cells, CELL_FRAMES_AT_ONCE), "Simulating"):
            frames = slice(block.start, block.stop + 1)  # Up to the next block's first frame.
            _compiled(
                state,
                first_links,
                targets,
                weights,
                times[frames],
                light[frames],
                float(tissue.coupling),
                float(tissue.volume),
                COUPLING_FORMS.index(tissue.form),
                rng,
                run_counts[frames],
            )
    return Simulation(times, counts, tissue.edges)


def _link_weights(tissue: Tissue, targets: Array, inhibitory: Array) -> Array:
    """Give the weight of each link's source in the gap that its target answers."""
    if tissue.form == "sum":
        weights = np.full(len(targets), SUM_WEIGHT)
    else:
        n_drivers = np.bincount(targets[~inhibitory], minlength=tissue.cells)
        weights = 1 / (1 + n_drivers[targets])  # The mean takes in the cell itself.
    if inhibitory.any():
        weights[inhibitory] = -INHIBITION / tissue.coupling
    return weights


def _initial_state(tissue: Tissue, targets: Array, weights: Array, inhibitory: Array) -> Array:
    """Start every cell alike. `_simulate` fills in the propensities."""
    state = np.zeros((tissue.cells, _PROPENSITIES + len(REACTIONS)))
    state[:, : len(SPECIES)] = initial_counts(tissue.volume)
    state[:, _DRIVERS_MRNA] = np.bincount(targets, weights, tissue.cells) * state[:, _MRNA]
    state[:, _DRIVERS_WEIGHT] = np.bincount(targets, np.where(inhibitory, 0, weights), tissue.cells)
    return state


@njit(error_model="numpy", inline="always")
def _update_cell(
    state: Array, tree: Array, cell: int, light: float, coupling: float, volume: float, form: int
) -> None:
    """Recompute a cell's propensities, and the sums above it in the tree."""
    mrna = state[cell, _MRNA]
    gap = state[cell, _DRIVERS_MRNA] - state[cell, _DRIVERS_WEIGHT] * mrna
    if form == _EXCITATORY:
        gap = max(gap, 0.0)
    elif form == _SATURATING:
        gap = gap / (1 + abs(gap) / SATURATING_MOLECULES)
    rates = _propensities(
        mrna, state[cell, _CYTOPLASMIC], state[cell, _NUCLEAR], gap, light, coupling, volume
    )
    total = 0.0
    for reaction in range(len(rates)):
        state[cell, _PROPENSITIES + reaction] = rates[reaction]
        total += rates[reaction]
    # Sums are rebuilt, not adjusted, so rounding error cannot build up.
    node = len(tree) // 2 + cell
    while node > 1:
        tree[node] = total
        total += tree[node ^ 1]  # The sibling.
        node //= 2
    tree[1] = total


@njit(error_model="numpy", inline="always")
def _choose_event(state: Array, tree: Array, uniform: float) -> tuple[int, int]:
    """Turn a uniform random number into a cell and a reaction, in proportion to the propensities.

    Nothing of zero propensity is chosen, even where rounding would lead to it.
    """
    leaves = len(tree) // 2
    point = uniform * tree[1]
    node = 1
    while node < leaves:
        left_total = tree[2 * node]
        go_right = point >= left_total and tree[2 * node + 1] > 0
        # Arithmetic stands in for an `if`, which the processor could not predict here.
        point -= left_total * go_right
        node = 2 * node + go_right
    cell = node - leaves
    reaction = 0
    for candidate in range(len(_CHANGES)):
        rate = state[cell, _PROPENSITIES + candidate]
        if rate > 0 and point >= 0:
            reaction = candidate
        point -= rate
    return cell, reaction


@njit(error_model="numpy")
def _simulate(
    state: Array,
    first_links: Array,
    targets: Array,
    weights: Array,
    times: Array,
    light: Array,
    coupling: float,
    volume: float,
    form: int,
    rng: np.random.Generator,
    counts: Array,
) -> None:
    """Advance `state` through `times`, writing each frame to `counts` (frames, cells, species)."""
    leaves = 2
    while leaves < len(state):
        leaves *= 2
    # Node 1 is the root, which holds the total propensity. Node n has the children 2n and 2n + 1.
    tree = np.zeros(2 * leaves)
    for frame in range(len(times)):
        for cell in range(len(state)):
            for species in range(counts.shape[2]):
                counts[frame, cell, species] = state[cell, species]
            if frame == 0 or light[frame] != light[frame - 1]:
                _update_cell(state, tree, cell, light[frame], coupling, volume, form)
        if frame == len(times) - 1:
            return
        # Waits have no memory, so one that overshoots the frame is simply drawn again.
        hours_left = times[frame + 1] - times[frame] - rng.standard_exponential() / tree[1]
        while hours_left > 0:
            cell, reaction = _choose_event(state, tree, rng.random())
            for species in range(_CHANGES.shape[1]):
                state[cell, species] += _CHANGES[reaction, species]
            _update_cell(state, tree, cell, light[frame], coupling, volume, form)
            mrna_change = _CHANGES[reaction, _MRNA]
            if mrna_change != 0:
                for link in range(first_links[cell], first_links[cell + 1]):
                    state[targets[link], _DRIVERS_MRNA] += weights[link] * mrna_change
                    _update_cell(state, tree, targets[link], light[frame], coupling, volume, form)
            hours_left -= rng.standard_exponential() / tree[1]


def _compile_once(model: str) -> Any:
    """Wrap `_simulate` so that numba keeps its machine code on disk, for the next process.

    numba compiles again when this file changes, or a value that the wrapper closes over. So the
    wrapper holds the text of the `model`, which is in another file.
    """

    @njit
    def simulate(*arguments: Any) -> str:
        _simulate(*arguments)
        return model

    with suppress(RuntimeError):  # numba found no folder that it may write to.
        simulate.enable_caching()
    return simulate


_compiled = _compile_once(repr((DRIVE, REACTIONS)))
