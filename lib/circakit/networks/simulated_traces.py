"""What `simulate` does: run an engine on a tissue, and record its mRNA or its light."""

import math

import numpy as np
import pandas as pd

from circakit.errors import InputError, require_extra
from circakit.networks.reporter import LONGEST_STEP_MIN, Luciferase, bleaching_factors, luminescence
from circakit.networks.simulation import Tissue, frame_times
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.seeds import random_stream

MOST_CELLS_BY_ENGINE = {"numba": 100_000, "gillespy2": 300}
MOST_CELL_HOURS = 10_000_000
MOST_RECORDED_VALUES = 100_000_000


def simulate_traces(
    tissue: Tissue,
    names: list[str],
    *,
    hours: float,
    interval_min: float,
    engine: str,
    seed: int,
    luciferase: Luciferase | None = None,
    bleaching_h: float = math.inf,
) -> pd.DataFrame:
    """Simulate a recording of a tissue: `time_h`, and a column for each of the cells' `names`.

    The values are counts of mRNA or, with a `luciferase`, of photons. `bleaching_h` is the
    half-life of the light.
    """
    _check_size(tissue, hours, interval_min, engine, luciferase)
    times = frame_times(hours, interval_min)
    if luciferase is None:
        counts = _simulate_mrna(tissue, times, engine, seed).astype(np.int32)
    else:
        brightness = bleaching_factors(times, bleaching_h)
        counts = _simulate_photons(tissue, interval_min, luciferase, brightness, engine, seed)
    traces = pd.DataFrame(counts, columns=names, copy=False)
    traces.insert(0, "time_h", times)
    return traces


def _simulate_mrna(tissue: Tissue, times: Array, engine: str, seed: int) -> Array:
    """Simulate one run, and give its counts of mRNA as (times, cells)."""
    require_extra(engine, engine, "This engine")
    # Imported here, because numba is slow to load, and GillesPy2 may not be installed.
    if engine == "numba":
        from circakit.networks.direct import run
    else:
        from circakit.networks.gillespy import run

    simulation = run(tissue, times, runs=1, rng=random_stream(seed, "simulate"), species=1)
    return simulation.counts[0, :, :, 0]


def _simulate_photons(
    tissue: Tissue,
    interval_min: float,
    luciferase: Luciferase,
    brightness: Array,
    engine: str,
    seed: int,
) -> Array:
    """Simulate one run, and give its photons as (frames, cells). `brightness` is (frames, 1)."""
    steps = _steps_per_frame(interval_min)
    step_times = np.arange(len(brightness) * steps + 1) * interval_min / steps / 60
    mrna = _simulate_mrna(tissue, step_times, engine, seed)
    rng = random_stream(seed, "reporter")
    photons = [
        luminescence(mrna[:, cells], interval_min / steps, steps, luciferase, brightness, rng)
        for cells in row_blocks(tissue.cells, len(mrna))
    ]
    return np.hstack(photons)


def _steps_per_frame(interval_min: float) -> int:
    """Say how often in a frame to record the mRNA, which luciferase follows between frames too."""
    return math.ceil(interval_min / LONGEST_STEP_MIN)


def _check_size(
    tissue: Tissue, hours: float, interval_min: float, engine: str, luciferase: Luciferase | None
) -> None:
    """Refuse a simulation that would take too long, or too much memory."""
    most_cells = MOST_CELLS_BY_ENGINE[engine]
    if tissue.cells > most_cells:
        raise InputError(
            f"the network has {tissue.cells:,} cells, but the engine {engine} takes at most "
            f"{most_cells:,}. Simulate fewer."
        )
    cell_hours = tissue.cells * hours
    if cell_hours > MOST_CELL_HOURS:
        raise InputError(
            f"{tissue.cells:,} cells for {hours:g} h are past the limit of {MOST_CELL_HOURS:,} "
            "cell-hours. Simulate fewer cells, or fewer hours."
        )
    if luciferase is None:
        steps = 1
        cure = "Simulate fewer cells or hours, or lengthen the interval."
    else:
        steps = _steps_per_frame(interval_min)
        cure = (
            f"Luciferase takes one every {LONGEST_STEP_MIN} min at least. "
            "Simulate fewer cells or hours."
        )
    if cell_hours > MOST_RECORDED_VALUES * interval_min / steps / 60:
        raise InputError(
            f"this is past the limit of {MOST_RECORDED_VALUES:,} recorded values. {cure}"
        )
