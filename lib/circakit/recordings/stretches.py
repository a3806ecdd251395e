"""Searching stretches of a trace alone, for a rhythm that does not hold throughout."""

import numpy as np

from circakit.recordings.binning import Plate
from circakit.recordings.search import Search, search_plate
from circakit.stats.arrays import Array

FEWEST_STRETCH_BINS = 12
# Three cycles, which is about the least that can be told from a baseline.
STRETCH_H = 72
# The share of the test's weight that all the stretches have between them.
STRETCHES_WEIGHT = 0.2
# A well with such a p-value has nothing to gain from them, and skipping it saves time.
OVERWHELMING_P = 1e-8


def search_stretches(plate: Plate, whole: Search, shortest: float, longest: float) -> Search:
    """Add a search of each few days to that of the `whole` trace.

    The periodogram's waves are steady or fade gradually, so it takes one that stops for noise.
    """
    n_stretches = round(np.ptp(plate.times) / STRETCH_H)
    if n_stretches < 2:
        return whole
    wells = np.flatnonzero(whole.p_value > OVERWHELMING_P)
    searches = [whole]
    for bins in np.array_split(np.arange(len(plate.times)), n_stretches):
        searches.append(search_part(plate, whole, wells, bins, shortest, longest))
    weights = np.r_[1 - STRETCHES_WEIGHT, np.full(n_stretches, STRETCHES_WEIGHT / n_stretches)]
    return combine_searches(searches, weights)


def search_part(
    plate: Plate, whole: Search, wells: Array, bins: Array, shortest: float, longest: float
) -> Search:
    """Search these `bins` of these `wells`. Any other well gets a p-value of 1."""
    search = Search(np.ones_like(whole.p_value), *(field.copy() for field in whole[1:]))
    part = plate.take(slice(None), bins)
    wells = wells[part.present[wells].sum(axis=1) >= FEWEST_STRETCH_BINS]
    wells = wells[part.take(wells).sd[:, 0] > 0]
    if len(wells):
        found = search_plate(part.take(wells), shortest, longest)
        for field, values in zip(search, found, strict=True):
            field[wells] = values
    return search


def combine_searches(searches: list[Search], weights: Array) -> Search:
    """Give each well its most convincing search, with the weighted harmonic mean of the p-values."""
    stacked = Search(*map(np.array, zip(*searches, strict=True)))
    evidence = weights[:, None] / stacked.p_value
    best = stacked.take((evidence.argmax(axis=0), np.arange(evidence.shape[1])))
    return best._replace(p_value=1 / evidence.sum(axis=0))
