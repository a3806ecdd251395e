"""What a recording says about each ordered pair of cells, as named inputs for the MLP.

The bare factors, offsets and caps in this package only bring each input to about unit size. Trained
weights depend on them, so an input whose formula changes must change its name too.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from circakit.networks.learned.columns import Columns
from circakit.networks.learned.frames import frame_columns
from circakit.networks.learned.trends import detrended, unbleached
from circakit.networks.learned.waves import wave_columns
from circakit.stats.arrays import Array

# Faster recordings are brought down to this interval, now and in version 0.1.0.
FASTEST_MIN, FIRST_FASTEST_MIN = 5, 10

Inputs = Callable[[Array, float], Columns]


def current_inputs(traces: Array, interval_min: float) -> Columns:
    thinned, slower = _thinned(traces, interval_min, FASTEST_MIN)
    x = averaged = unbleached(thinned, slower)
    if (step := round(slower / interval_min)) > 1:
        # Thinning keeps the quick changes, and averaging keeps the photons.
        groups = traces[: len(traces) // step * step].reshape(-1, step, traces.shape[1])
        averaged = unbleached(groups.mean(axis=1), slower)
    parts = {"frames": frame_columns(x, slower), "waves": wave_columns(averaged, slower)}
    return {f"{part}.{name}": each for part, own in parts.items() for name, each in own.items()}


def first_inputs(traces: Array, interval_min: float) -> Columns:
    """Those of the models that version 0.1.0 made."""
    thinned, slower = _thinned(traces, interval_min, FIRST_FASTEST_MIN)
    return frame_columns(detrended(thinned), slower)


@cache
def input_names(inputs: Inputs = current_inputs) -> tuple[str, ...]:
    """Read off a made-up recording, so that they cannot fall out of step with the columns."""
    return tuple(inputs(np.random.default_rng(0).normal(size=(100, 2)), 60))


def pair_features(traces: Array, interval_min: float) -> Array:
    """[source, target, input], from complete traces (frames by cells) of any units."""
    return stacked(current_inputs(traces, interval_min), traces.shape[1], slice(None))


def stacked(columns: Columns, cells: int, sources: slice) -> Array:
    blocks = [np.broadcast_to(each, (cells, cells))[sources] for each in columns.values()]
    return np.stack(blocks, axis=2, dtype=np.float32)


def _thinned(traces: Array, interval_min: float, fastest_min: float) -> tuple[Array, float]:
    step = int(np.ceil(fastest_min / interval_min - 1e-6))
    return traces[::step], interval_min * step
