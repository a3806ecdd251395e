"""Simulated recordings as a laboratory would have them, on random networks."""

from typing import NamedTuple

import numpy as np

from circakit.networks import direct
from circakit.networks.learned.features import pair_features
from circakit.networks.recording import Tissue, frame_times
from circakit.stats.arrays import Array

# Cells start alike, which would pass for coupling, so the first two cycles are not filmed.
SETTLING_H = 48
# The saturating form, and every named network, are kept for testing.
TRAINED_FORMS = ("mean", "mean", "mean", "sum", "excitatory")
# Keeps the few large networks from outweighing the many small ones.
PAIRS_PER_NETWORK = 2000


class Camera(NamedTuple):
    interval_min: float = 30
    days: float = 14
    noise_sd: float = 0.5  # In molecules.
    species: int = 0  # 0 is mRNA, and 1 the cytoplasmic protein.


def film(tissue: Tissue, camera: Camera, rng: np.random.Generator) -> Array:
    """Frames by cells, each cell with its own gain and offset."""
    times = frame_times(SETTLING_H + 24 * camera.days, camera.interval_min)
    counts = direct.run(tissue, times, 1, rng, camera.species + 1).counts[
        0, times >= SETTLING_H, :, -1
    ]
    noisy = counts + rng.normal(0, camera.noise_sd, counts.shape)
    return noisy * rng.lognormal(0, 0.5, tissue.cells) + rng.uniform(0, 100, tissue.cells)


def make_examples(networks: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The features of ordered pairs, and whether each is an edge."""
    inputs, labels = [], []
    for _ in range(networks):
        tissue = random_tissue(rng)
        camera = Camera(
            interval_min=rng.choice([10, 15, 20, 30, 30, 30, 45, 60, 60, 60, 90]),
            days=rng.choice([4, 7, 10, 14, 14, 14, 14, 18]),
            noise_sd=rng.choice([0, 0.3, 0.5, 0.5, 1, 1, 2, 5, 10]),
        )
        traces = film(tissue, camera, rng)
        source, target = np.nonzero(~np.eye(tissue.cells, dtype=bool))
        kept = rng.permutation(len(source))[:PAIRS_PER_NETWORK]
        inputs.append(pair_features(traces, camera.interval_min)[source[kept], target[kept]])
        labels.append(tissue.adjacency[source[kept], target[kept]])
    return np.concatenate(inputs), np.concatenate(labels)


def random_tissue(rng: np.random.Generator) -> Tissue:
    cells = int(rng.integers(3, 26) if rng.random() < 0.88 else rng.integers(26, 110))
    uncoupled = rng.random() < 0.1
    return Tissue(
        cells,
        np.argwhere(_random_links(cells, rng) & (not uncoupled)),
        coupling=float(np.exp(rng.uniform(np.log(3), np.log(200))))
        if rng.random() < 0.4
        else rng.uniform(50, 150),
        form=str(rng.choice(TRAINED_FORMS)),
        light=rng.uniform(0.02, 0.3) * (rng.random() < (0.7 if uncoupled else 0.15)),
    )


def _random_links(cells: int, rng: np.random.Generator) -> Array:
    """Links are likelier between near cells, and may prefer one direction or come in pairs."""
    places = rng.random((cells, rng.integers(1, 4)))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    order = apart.argsort(axis=0).argsort(axis=0)
    degree = np.exp(rng.uniform(np.log(0.5), np.log(8)))
    chance = np.exp(-order / (degree * rng.choice([0.3, 0.6, 1.5, 100]))) * ~np.eye(
        cells, dtype=bool
    )
    chance *= np.where(places[:, [0]] < places[:, 0], 1, rng.choice([0, 0.2, 1, 1]))
    chance *= rng.lognormal(0, rng.choice([0, 0, 1]), (cells, 1))
    links = rng.random(chance.shape) < np.minimum(degree * cells * chance / chance.sum(), 0.95)
    if rng.random() < 0.5:
        # Every cell gets about the same number of drivers, which keeps a tissue in step.
        draws = (chance / rng.exponential(size=chance.shape)).argsort(axis=0).argsort(axis=0)
        links = (draws >= cells - np.maximum(np.floor(degree + rng.random(cells)), 1)) & (
            chance > 0
        )
    return links | (links.T & (rng.random(chance.shape) < rng.choice([0, 0, 0.3, 0.8])))
