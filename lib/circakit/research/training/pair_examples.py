"""Labelled pairs of cells, from recordings of random networks."""

from collections.abc import Iterator

import numpy as np

from circakit.networks import direct
from circakit.networks.learned.features import input_names, pair_features
from circakit.networks.reporter import LONGEST_STEP_MIN, Luciferase
from circakit.networks.simulation import Simulation, Tissue, frame_times
from circakit.research.training.camera import SETTLING_H, Camera, view
from circakit.stats.arrays import Array

# The saturating form, and every named network, are kept for testing.
TRAINED_FORMS = ("mean", "mean", "mean", "sum", "excitatory")
# Keeps the few large networks from outweighing the many small ones.
PAIRS_PER_CELL = 12
# Simulating costs more than filming, so each tissue is filmed thrice. These are the chances that
# each film is through luciferase.
LUCIFERASE_CHANCES = (0, 1, 0.5)


def make_examples(networks: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The features of ordered pairs, and whether each is an edge."""
    examples: list[tuple[Array, Array]] = []
    for own in rng.spawn(networks):
        tissue, days = random_tissue(own), own.choice([6, 9, 12, 16, 16, 16])
        recording = direct.run(tissue, frame_times(24 * days, LONGEST_STEP_MIN), 1, own, 1)
        examples += _filmed_pairs(recording, own)
    inputs, labels = zip(*examples, strict=True)
    return np.concatenate(inputs), np.concatenate(labels)


def _filmed_pairs(recording: Simulation, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    truth = recording.adjacency
    source, target = np.nonzero(~np.eye(len(truth), dtype=bool))
    for chance in LUCIFERASE_CHANCES:
        camera = random_camera(round(recording.times[-1] / 24), rng.random() < chance, rng)
        features = pair_features(view(recording, camera, rng), camera.interval_min)[source, target]
        # Alike cells are the hard ones. Choosing by an input leaves the probabilities unbiased.
        rank = np.exp(2 * features[:, input_names().index("frames.log_distance_rank")])
        kept = np.argsort(rng.exponential(rank + 2))[: PAIRS_PER_CELL * len(truth)]
        yield features[kept], truth[source, target][kept]


def random_camera(days: int, luminous: bool, rng: np.random.Generator) -> Camera:
    """For a simulation of so many days."""
    luciferase = Luciferase(
        half_life_h=_log_uniform(0.3, 4, rng),
        molecules=_log_uniform(500, 30_000, rng) if rng.random() < 0.85 else 1e7,
        exposure=min(rng.uniform(0.1, 3), 1),
        photons=_log_uniform(0.005, 0.05, rng) ** -2 if rng.random() < 0.9 else 1e7,
    )
    interval = rng.choice([2.5, 5, 10, 15, 20, 30, 30, 30, 30, 45, 60, 60, 60, 90])
    filmed = days - SETTLING_H / 24 - rng.choice([0, 1])
    if interval <= 10:
        # Fast recordings are costly, and seldom long.
        filmed = min(filmed, rng.choice([3, 5, 5, 7, 14]))
    return Camera(
        interval_min=interval,
        days=filmed,
        noise_sd=rng.choice([0, 0, 0.3, 0.5, 0.5, 1, 1, 2, 5, 10]),
        luciferase=luciferase if luminous else None,
        start_h=rng.choice([0, rng.uniform(0, SETTLING_H - 1), SETTLING_H]),
        bleaching_h=24 * filmed * _log_uniform(0.13, 4, rng)
        if rng.random() < (0.5 if luminous else 0.25)
        else np.inf,
        bleaching_spread=rng.choice([0, 0.1, 0.3]),
        brightness_spread=rng.choice([0, 0.5]),
        flicker=_log_uniform(0.002, 0.03, rng) * (rng.random() < 0.15),
    )


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_tissue(rng: np.random.Generator) -> Tissue:
    cells = int(rng.integers(2, 26) if rng.random() < 0.88 else rng.integers(26, 110))
    uncoupled = rng.random() < 0.12
    return Tissue(
        cells,
        np.argwhere(_random_links(cells, rng) & (not uncoupled)),
        coupling=_log_uniform(3, 200, rng) if rng.random() < 0.4 else rng.uniform(50, 150),
        form=str(rng.choice(TRAINED_FORMS)),
        light=rng.uniform(0.02, 0.3) * (rng.random() < (0.5 if uncoupled else 0.15)),
    )


def _random_links(cells: int, rng: np.random.Generator) -> Array:
    """Links are likelier between near cells, and may prefer one direction or come in pairs."""
    places = rng.random((cells, rng.integers(1, 4)))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    order = apart.argsort(axis=0).argsort(axis=0)
    # If small networks were often complete, any few cells in step would be taken for linked.
    degree = _log_uniform(0.5, min(8, cells / 2), rng)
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
