"""What a treatment in mid-recording adds: a search on each side of it, and a test of each side."""

import numpy as np

from circakit.recordings.binning import Plate
from circakit.recordings.fit import PlateModel, WellFits
from circakit.recordings.search import CONVINCING_P, Search, search_plate
from circakit.recordings.wave import DAY
from circakit.stats.arrays import Array

FEWEST_SIDE_BINS = 12
# The fit of a side chose among about this many waves, for each day that the side lasts.
WAVES_PER_DAY = 5


def search_sides(
    plate: Plate, whole: Search, step: float, shortest: float, longest: float
) -> tuple[Search, Array]:
    """Search before and after the `step` too, since a large one splits the `whole` trace's peak.

    Returns each well's most convincing search, with the harmonic mean of the three p-values, and
    the frequencies (wells, 2) from which to start on each side.
    """
    searches = [whole]
    for side in (plate.times < step, plate.times >= step):
        search = Search(np.ones_like(whole.p_value), *(field.copy() for field in whole[1:]))
        part = plate.take(slice(None), side)
        wells = np.flatnonzero(part.present.sum(axis=1) >= FEWEST_SIDE_BINS)
        wells = wells[part.take(wells).sd[:, 0] > 0]
        if len(wells):
            found = search_plate(part.take(wells), shortest, longest)
            for field, values in zip(search, found, strict=True):
                field[wells] = values
        searches.append(search)

    stacked = Search(*map(np.array, zip(*searches, strict=True)))
    best = stacked.take((stacked.p_value.argmin(axis=0), np.arange(len(plate.values))))
    frequencies = np.where(
        stacked.p_value[1:] < CONVINCING_P, stacked.frequency[1:], best.frequency
    )
    return best._replace(p_value=1 / np.mean(1 / stacked.p_value, axis=0)), frequencies.T


def side_p_values(model: PlateModel, fits: WellFits) -> Array:
    """Test the fitted wave against the background, before and after the step, as (wells, 2)."""
    plate = model.plate
    wave = model.waves(fits)
    after = plate.times >= fits.steps[:, None]
    sides = np.stack([~after, after], axis=1) & plate.present[:, None]
    _, whitened = model.whiten(np.arange(len(wave)), fits, sides * wave[:, None])
    n_waves = WAVES_PER_DAY * sides.sum(axis=2) * plate.width / DAY
    return np.minimum(n_waves * np.exp(-np.sum(whitened**2, axis=2) / 2), 1)
