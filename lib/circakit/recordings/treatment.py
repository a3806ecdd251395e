"""What a treatment in mid-recording adds: a search on each side of it, and a test of each side."""

import numpy as np

from circakit.recordings.binning import Plate
from circakit.recordings.fit import PlateModel, WellFits
from circakit.recordings.search import CONVINCING_P, Search
from circakit.recordings.stretches import combine_searches, search_part
from circakit.recordings.wave import DAY
from circakit.stats.arrays import Array

# The fit of a side chose among about this many waves, for each day that the side lasts.
WAVES_PER_DAY = 5


def search_sides(
    plate: Plate, whole: Search, step: float, shortest: float, longest: float
) -> tuple[Search, Array]:
    """Search before and after the `step` too, since a large one splits the `whole` trace's peak.

    Returns each well's most convincing search, with the harmonic mean of the three p-values, and
    the frequencies (wells, 2) from which to start on each side.
    """
    wells = np.arange(len(plate.values))
    sides = [
        search_part(plate, whole, wells, bins, shortest, longest)
        for bins in (plate.times < step, plate.times >= step)
    ]
    best = combine_searches([whole, *sides], np.full(3, 1 / 3))
    frequencies = [
        np.where(side.p_value < CONVINCING_P, side.frequency, best.frequency) for side in sides
    ]
    return best, np.column_stack(frequencies)


def side_p_values(model: PlateModel, fits: WellFits) -> Array:
    """Test the fitted wave against the background, before and after the step, as (wells, 2)."""
    plate = model.plate
    wave = model.waves(fits)
    after = plate.times >= fits.steps[:, None]
    sides = np.stack([~after, after], axis=1) & plate.present[:, None]
    _, whitened = model.whiten(np.arange(len(wave)), fits, sides * wave[:, None])
    n_waves = WAVES_PER_DAY * sides.sum(axis=2) * plate.width / DAY
    return np.minimum(n_waves * np.exp(-np.sum(whitened**2, axis=2) / 2), 1)
