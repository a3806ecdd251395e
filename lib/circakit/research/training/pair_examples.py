"""Training examples for the MLP behind `network`: pairs of cells in random simulated tissues."""

import numpy as np

from circakit.networks import direct
from circakit.networks.learned.features import input_names, pair_features
from circakit.networks.reporter import LONGEST_STEP_MIN, Luciferase
from circakit.networks.simulation import Simulation, Tissue, frame_times
from circakit.research.training.camera import SETTLING_H, Camera, record_simulation
from circakit.stats.arrays import Array

# In this module, an entry is repeated in a list of choices to be drawn more often.
# The saturating form of coupling, and every named network, are kept for testing.
TRAINED_FORMS = ("mean", "mean", "mean", "sum", "excitatory")
# This cap keeps the few large networks from outweighing the many small ones.
PAIRS_PER_CELL = 12
# Simulating costs more than recording, so each tissue is recorded three times. These are the
# chances that each recording is through luciferase.
LUCIFERASE_CHANCES = (0, 1, 0.5)
# So many molecules or photons leave no noise to speak of.
NOISELESS_COUNT = 1e7


def make_pair_examples(networks: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Simulate and record so many random tissues.

    Return the MLP's inputs for ordered pairs of cells (pairs, inputs), and which pairs are edges.
    """
    inputs, labels = [], []
    for tissue_rng in rng.spawn(networks):
        tissue = random_tissue(tissue_rng)
        days = int(tissue_rng.choice([6, 9, 12, 16, 16, 16]))
        times = frame_times(24 * days, LONGEST_STEP_MIN)
        simulation = direct.run(tissue, times, runs=1, rng=tissue_rng, species=1)
        for chance in LUCIFERASE_CHANCES:
            camera = random_camera(days, tissue_rng.random() < chance, tissue_rng)
            pair_inputs, is_edge = _sample_pairs(simulation, camera, tissue_rng)
            inputs.append(pair_inputs)
            labels.append(is_edge)
    return np.concatenate(inputs), np.concatenate(labels)


def _sample_pairs(
    simulation: Simulation, camera: Camera, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Record a simulation, and give the inputs and labels of a weighted sample of its pairs."""
    adjacency = simulation.adjacency
    cells = len(adjacency)
    source, target = np.nonzero(~np.eye(cells, dtype=bool))
    inputs = pair_features(record_simulation(simulation, camera, rng), camera.interval_min)[
        source, target
    ]
    # Pairs with similar traces are the hard ones, so they are favoured. Sampling by an input, and
    # not by the label, leaves the probabilities that the MLP learns unbiased.
    distance_rank = np.exp(2 * inputs[:, input_names().index("frames.log_distance_rank")])
    kept = np.argsort(rng.exponential(distance_rank + 2))[: PAIRS_PER_CELL * cells]
    return inputs[kept], adjacency[source, target][kept]


def random_camera(simulated_days: int, use_luciferase: bool, rng: np.random.Generator) -> Camera:
    """Draw the settings of a recording that fits within a simulation of so many days."""
    luciferase = Luciferase(
        half_life_h=_log_uniform(0.3, 4, rng),
        molecules=_log_uniform(500, 30_000, rng) if rng.random() < 0.85 else NOISELESS_COUNT,
        exposure=min(rng.uniform(0.1, 3), 1),
        photons=_log_uniform(0.005, 0.05, rng) ** -2 if rng.random() < 0.9 else NOISELESS_COUNT,
    )
    interval_min = rng.choice([2.5, 5, 10, 15, 20, 30, 30, 30, 30, 45, 60, 60, 60, 90])
    days = simulated_days - SETTLING_H / 24 - rng.choice([0, 1])
    if interval_min <= 10:
        # Fast recordings are costly, and seldom long.
        days = min(days, rng.choice([3, 5, 5, 7, 14]))
    noise_sd = rng.choice([0, 0, 0.3, 0.5, 0.5, 1, 1, 2, 5, 10])
    start_h = rng.choice([0, rng.uniform(0, SETTLING_H - 1), SETTLING_H])
    bleaches = rng.random() < (0.5 if use_luciferase else 0.25)
    bleaching_h = 24 * days * _log_uniform(0.13, 4, rng) if bleaches else np.inf
    bleaching_spread = rng.choice([0, 0.1, 0.3])
    brightness_spread = rng.choice([0, 0.5])
    flicker = _log_uniform(0.002, 0.03, rng)
    flickers = rng.random() < 0.15
    return Camera(
        interval_min=interval_min,
        days=days,
        noise_sd=noise_sd,
        luciferase=luciferase if use_luciferase else None,
        start_h=start_h,
        bleaching_h=bleaching_h,
        bleaching_spread=bleaching_spread,
        brightness_spread=brightness_spread,
        flicker=flicker if flickers else 0.0,
    )


def random_tissue(rng: np.random.Generator) -> Tissue:
    """Draw a tissue: its size, its edges (if any), its coupling, and any cycle of light."""
    cells = int(rng.integers(2, 26) if rng.random() < 0.88 else rng.integers(26, 110))
    uncoupled = rng.random() < 0.12
    adjacency = _random_adjacency(cells, rng)
    if uncoupled:
        adjacency[:] = False
    coupling = _log_uniform(3, 200, rng) if rng.random() < 0.4 else rng.uniform(50, 150)
    form = str(rng.choice(TRAINED_FORMS))
    light = rng.uniform(0.02, 0.3)
    lit = rng.random() < (0.5 if uncoupled else 0.15)
    return Tissue(
        cells, np.argwhere(adjacency), coupling=coupling, form=form, light=light if lit else 0.0
    )


def _random_adjacency(cells: int, rng: np.random.Generator) -> Array:
    """Draw a directed graph, as a boolean matrix (sources, targets)."""
    positions = rng.random((cells, rng.integers(1, 4)))
    # If small networks were often complete, any few cells in step would be taken for linked.
    degree = _log_uniform(0.5, min(8, cells / 2), rng)
    weights = _edge_propensities(positions, degree, rng)
    shape = weights.shape

    adjacency = rng.random(shape) < np.minimum(degree * cells * weights / weights.sum(), 0.95)
    if rng.random() < 0.5:
        # Instead, every cell gets about the same number of drivers, which keeps a tissue in step.
        # The largest of weight / Exp(1) are a weighted sample without replacement.
        ranks = _column_ranks(weights / rng.exponential(size=shape))
        drivers = np.maximum(np.floor(degree + rng.random(cells)), 1)
        adjacency = (ranks >= cells - drivers) & (weights > 0)
    reciprocated = rng.random(shape) < rng.choice([0, 0, 0.3, 0.8])
    return adjacency | (adjacency.T & reciprocated)


def _edge_propensities(positions: Array, degree: float, rng: np.random.Generator) -> Array:
    """Weigh each possible edge (sources, targets) among cells at `positions` (cells, axes)."""
    cells = len(positions)
    # Edges are likelier between near neighbours.
    neighbour_rank = _column_ranks(np.linalg.norm(positions[:, None] - positions, axis=2))
    weights = np.exp(-neighbour_rank / (degree * rng.choice([0.3, 0.6, 1.5, 100])))
    np.fill_diagonal(weights, 0)
    # In some tissues they run mostly one way along the first axis.
    forwards = positions[:, [0]] < positions[:, 0]
    weights *= np.where(forwards, 1, rng.choice([0, 0.2, 1, 1]))
    # In some, a few cells are hubs that drive many others.
    weights *= rng.lognormal(0, rng.choice([0, 0, 1]), (cells, 1))
    return weights


def _column_ranks(matrix: Array) -> Array:
    return matrix.argsort(axis=0).argsort(axis=0)


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
