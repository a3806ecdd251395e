"""A recording's traces, from their frames to their p-values and their rhythms."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from circakit.recordings.binning import Plate, bin_traces
from circakit.recordings.cleaning import Frames, clean_trace
from circakit.recordings.estimates import Estimates, estimate_rhythms
from circakit.recordings.fit import PlateModel, WellFits
from circakit.recordings.resets import fit_resets
from circakit.recordings.search import Search, search_plate
from circakit.recordings.treatment import search_sides, side_p_values
from circakit.stats.arrays import Array

# Just under two cycles of the middle of the range, so that frames from 0 to 46 h count.
FEWEST_TRACE_CYCLES = 1.8
# On each side of a treatment. One side lends the other its shape and its noise.
FEWEST_SIDE_CYCLES = 1.25
FEWEST_TRACE_BINS = 12


class Rhythm(NamedTuple):
    """The curves that draw a trace's fit. Each is (bins,), in hours or in the readings' units."""

    times: Array
    baseline: Array
    fitted: Array


class TraceFits(NamedTuple):
    """The outcome for each trace. What was not fitted is NaN, or None."""

    p_values: Array  # NaN if the trace is too short.
    estimates: Estimates
    resets_h: Array
    relative: Array  # Whether the amplitude is a share of the baseline, or in the trace's units.
    rhythms: list[Rhythm | None]


def fit_traces(
    times: Array,
    values: Array,
    period_range: tuple[float, float],
    largest_p: float,
    treatment: float | None,
) -> TraceFits:
    """Test each trace for a rhythm, and estimate the rhythm if its p-value is at most `largest_p`.

    `values` is (traces, frames), with NaN where one is missing, and `times` are in order.
    """
    n_traces = len(values)
    outcome = TraceFits(
        p_values=np.full(n_traces, np.nan),
        estimates=Estimates(*np.full((len(Estimates._fields), n_traces, 3), np.nan)),
        resets_h=np.full(n_traces, np.nan),
        relative=np.zeros(n_traces, bool),
        rhythms=[None] * n_traces,
    )
    # From here on, times are in circadian hours: the scale is 1 for the default range of periods.
    middle_h = sqrt(period_range[0] * period_range[1])
    time_scale = max(middle_h / 24, period_range[1] / 36)
    shortest, middle, longest = np.array([period_range[0], middle_h, period_range[1]]) / time_scale
    step = None if treatment is None else (treatment - times[0]) / time_scale

    # 1. Clean each trace, and average all that are long enough in the same bins.
    traces = [clean_trace((times - times[0]) / time_scale, trace) for trace in values]
    rows = np.flatnonzero([_is_long_enough(trace, middle, step) for trace in traces])
    if not len(rows):
        return outcome
    plate = bin_traces([traces[row] for row in rows], shortest, edge=step or 0)
    enough_bins = plate.present.sum(axis=1) >= FEWEST_TRACE_BINS
    outcome.p_values[rows[enough_bins]] = 1
    usable = enough_bins & (plate.sd[:, 0] > 1e-12 * np.abs(plate.values).max(axis=1))
    if not usable.any():
        return outcome
    rows, plate = rows[usable], plate.take(usable)

    # 2. Search for a rhythm.
    search = search_plate(plate, shortest, longest)
    frequencies = np.c_[search.frequency, search.frequency]
    if step is not None:
        search, frequencies = search_sides(plate, search, step, shortest, longest)
    outcome.p_values[rows] = search.p_value
    found = search.p_value <= largest_p
    if not found.any():
        return outcome
    rows, plate = rows[found], plate.take(found)

    # 3. Fit the waves that were found, with a step at the treatment or else wherever one shows.
    model, fits = _fit_waves(plate, Search(*(x[found] for x in search)), frequencies[found], step)
    estimates = estimate_rhythms(model, fits, times[0], time_scale)
    if step is None:
        estimates.phase_shift[np.isinf(fits.steps)] = np.nan
        outcome.resets_h[rows] = np.where(
            np.isinf(fits.steps), np.nan, times[0] + time_scale * fits.steps
        )
    else:
        # A treatment may stop a clock, or start one.
        p_before, p_after = side_p_values(model, fits).T
        outcome.p_values[rows] = np.maximum(outcome.p_values[rows], p_after)
        for needs_before in (estimates.period_before, estimates.first_peak, estimates.phase_shift):
            needs_before[p_before > largest_p] = np.nan

    for all_traces, fitted in zip(outcome.estimates, estimates, strict=True):
        all_traces[rows] = fitted
    outcome.relative[rows] = ~np.isnan(fits.level[:, 0])
    for well, (row, present) in enumerate(zip(rows, plate.present, strict=True)):
        hours = times[0] + time_scale * plate.well_times[well, present]
        outcome.rhythms[row] = Rhythm(
            hours, fits.baseline[well, present], fits.fitted[well, present]
        )
    return outcome


def _is_long_enough(trace: Frames, period: float, step: float | None) -> bool:
    """Say whether a trace's frames cover enough of the `period`, in all and beside any `step`."""
    # A gap counts as half a cycle at most.
    cycles = np.minimum(np.diff(trace.times) / period, 0.5)
    if len(trace.times) < FEWEST_TRACE_BINS or cycles.sum() < FEWEST_TRACE_CYCLES:
        return False
    if step is None:
        return True
    sides = cycles[trace.times[1:] <= step], cycles[trace.times[:-1] >= step]
    return all(side.sum() >= FEWEST_SIDE_CYCLES for side in sides)


def _fit_waves(
    plate: Plate, search: Search, frequencies: Array, step: float | None
) -> tuple[PlateModel, WellFits]:
    model = PlateModel(plate, search, bends=step is not None)
    wells = np.arange(len(frequencies))
    steps = np.full(len(wells), np.inf if step is None else step)
    fits = model.start(wells, steps, frequencies, search.damping)
    model.refine(fits, wells)
    if step is None:
        fit_resets(model, fits)
    return model, fits
