"""Searching stretches of a trace alone, for a rhythm that does not hold throughout."""

import numpy as np

from circakit.recordings.binning import Plate
from circakit.recordings.search import CONVINCING_P, FEWEST_CYCLES, Search, search_plate
from circakit.recordings.wave import DAY
from circakit.stats.arrays import Array

FEWEST_PART_BINS = 12
# The share of the test's weight that all the stretches have between them.
STRETCHES_WEIGHT = 0.2
# A well with so small a p-value has nothing to gain from them, and skipping it saves time.
OVERWHELMING_P = 1e-8


def search_stretches(plate: Plate, whole: Search, shortest: float, longest: float) -> Search:
    """Add a search of each few days to that of the `whole` trace.

    The periodogram's waves are steady or fade gradually, so it takes one that stops for noise.
    """
    n_stretches = int(np.ptp(plate.times) / (FEWEST_CYCLES * DAY))
    if n_stretches < 2:
        return whole
    wells = np.flatnonzero(whole.p_value > OVERWHELMING_P)
    searches = [whole]
    for bins in np.array_split(np.arange(len(plate.times)), n_stretches):
        searches.append(search_part(plate, whole, wells, bins, shortest, longest))
    weights = np.r_[1 - STRETCHES_WEIGHT, np.full(n_stretches, STRETCHES_WEIGHT / n_stretches)]
    search = combine_searches(searches, weights)

    # The whole trace's search can take a rhythm that stops early for the opening transient, and
    # find a false wave, a fading one, in what is left. The first stretch then has the better start.
    first = searches[1]
    cycles_apart = np.abs(first.frequency - whole.frequency) * np.ptp(plate.times) / n_stretches
    overruled = (whole.damping > 0) & (first.p_value < CONVINCING_P) & (cycles_apart > 0.5)
    for kept, found in zip(search[1:], first[1:], strict=True):
        kept[overruled] = found[overruled]
    return search


def search_part(
    plate: Plate, whole: Search, wells: Array, bins: Array, shortest: float, longest: float
) -> Search:
    """Search these `bins` of these `wells`. Any other well gets a p-value of 1."""
    search = Search(np.ones_like(whole.p_value), *(field.copy() for field in whole[1:]))
    part = plate.take(slice(None), bins)
    wells = wells[part.present[wells].sum(axis=1) >= FEWEST_PART_BINS]
    wells = wells[part.take(wells).sd[:, 0] > 0]
    if len(wells):
        found = search_plate(part.take(wells), shortest, longest)
        for field, values in zip(search, found, strict=True):
            field[wells] = values
    return search


def combine_searches(searches: list[Search], weights: Array) -> Search:
    """Give each well its most convincing search, and the weighted harmonic mean of its p-values."""
    stacked = Search(*map(np.array, zip(*searches, strict=True)))
    evidence = weights[:, None] / stacked.p_value
    best = stacked.take((evidence.argmax(axis=0), np.arange(evidence.shape[1])))
    return best._replace(p_value=1 / evidence.sum(axis=0))
