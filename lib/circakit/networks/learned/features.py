"""What a recording says about each ordered pair of cells, as named inputs for the MLP.

The bare factors, offsets and caps in this package only bring each input to about unit size. Trained
weights depend on them, so an input whose formula changes must change its name too.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from circakit.networks.learned.frames import frame_inputs
from circakit.networks.learned.pairwise import PairInputs
from circakit.networks.learned.trends import remove_bleaching, remove_drift
from circakit.networks.learned.waves import wave_inputs
from circakit.stats.arrays import Array

# A recording whose frames are closer than this, in minutes, is brought down to about this rate.
SHORTEST_INTERVAL_MIN = 5
LEGACY_SHORTEST_INTERVAL_MIN = 10

# It takes complete traces (frames, cells) in any units, and the minutes between their frames.
InputFunction = Callable[[Array, float], PairInputs]


def current_inputs(traces: Array, interval_min: float) -> PairInputs:
    """Compute the inputs of the shipped model, and of any that is trained now."""
    stride = _stride(interval_min, SHORTEST_INTERVAL_MIN)
    new_interval_min = interval_min * stride
    # Thinning keeps the quick changes, which single frames need. Averaging keeps the photons.
    thinned = averaged = remove_bleaching(traces[::stride], new_interval_min)
    if stride > 1:
        groups = traces[: len(traces) // stride * stride].reshape(-1, stride, traces.shape[1])
        averaged = remove_bleaching(groups.mean(axis=1), new_interval_min)

    inputs = {}
    for name, values in frame_inputs(thinned, new_interval_min).items():
        inputs[f"frames.{name}"] = values
    for name, values in wave_inputs(averaged, new_interval_min).items():
        inputs[f"waves.{name}"] = values
    return inputs


def legacy_inputs(traces: Array, interval_min: float) -> PairInputs:
    """Compute the inputs of the models that version 0.1.0 made."""
    stride = _stride(interval_min, LEGACY_SHORTEST_INTERVAL_MIN)
    return frame_inputs(remove_drift(traces[::stride]), interval_min * stride)


@cache
def input_names(input_function: InputFunction = current_inputs) -> tuple[str, ...]:
    """Name the inputs in order, by computing them for a made-up recording."""
    return tuple(input_function(np.random.default_rng(0).normal(size=(100, 2)), 60))


def pair_features(traces: Array, interval_min: float) -> Array:
    """Compute the inputs as (sources, targets, inputs), from complete `traces` (frames, cells)."""
    return stack_inputs(current_inputs(traces, interval_min), traces.shape[1], slice(None))


def stack_inputs(inputs: PairInputs, n_cells: int, sources: slice) -> Array:
    """Stack the inputs of some of the sources, as (sources, targets, inputs)."""
    layers = [np.broadcast_to(values, (n_cells, n_cells))[sources] for values in inputs.values()]
    return np.stack(layers, axis=2, dtype=np.float32)


def _stride(interval_min: float, shortest_min: float) -> int:
    """Say how many frames it takes to span `shortest_min`, allowing for rounding."""
    return math.ceil(shortest_min / interval_min - 1e-6)
