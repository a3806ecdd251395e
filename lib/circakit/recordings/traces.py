"""A recording's traces, from their frames to their p-values and their rhythms."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from circakit.recordings.binning import FINE_BINS, USUAL_BINS, Plate, bin_traces
from circakit.recordings.cleaning import Frames, clean_trace
from circakit.recordings.estimates import Estimates, estimate_rhythms
from circakit.recordings.fit import PlateModel
from circakit.recordings.resets import fit_resets
from circakit.recordings.search import search_plate
from circakit.recordings.stretches import search_stretches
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


class _Settings(NamedTuple):
    """What the user asked for. The plate's time t is the hour `origin_h + time_scale * t`."""

    origin_h: float
    time_scale: float
    # These three are in the plate's time.
    shortest: float
    longest: float
    treatment: float | None
    largest_p: float

    def hours(self, times: Array) -> Array:
        """Convert the plate's times to the recording's."""
        return self.origin_h + self.time_scale * times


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
    # From here on, times are in circadian hours. The scale is 1 for the default range of periods.
    shortest, longest = period_range
    scale = max(sqrt(shortest * longest) / 24, longest / 36)
    step = None if treatment is None else (treatment - times[0]) / scale
    settings = _Settings(times[0], scale, shortest / scale, longest / scale, step, largest_p)

    elapsed = (times - times[0]) / scale
    traces = [clean_trace(elapsed, trace) for trace in np.ascontiguousarray(values)]
    rows = np.flatnonzero([_is_long_enough(trace, settings) for trace in traces])
    _bin_and_fit(traces, rows, USUAL_BINS, settings, outcome)
    # Wide bins blur two bouts a day, as at dawn and dusk, into one wave of half the period.
    too_fast = (outcome.estimates.period[:, 0] < shortest) & (outcome.p_values <= largest_p)
    _bin_and_fit(traces, np.flatnonzero(too_fast), FINE_BINS, settings, outcome)
    return outcome


def _bin_and_fit(
    traces: list[Frames], rows: Array, wanted_bins: int, settings: _Settings, outcome: TraceFits
) -> None:
    """Bin and fit these `rows` of the `traces`, and write what is found in the `outcome`."""
    # Traces share their bins, unless one is under half as long as another.
    spans = np.array([traces[row].times[-1] - traces[row].times[0] for row in rows])
    halvings = np.floor(np.log2(spans.max(initial=0) / spans))
    for count in np.unique(halvings):
        alike = rows[halvings == count]
        edge = settings.treatment or 0
        plate = bin_traces([traces[row] for row in alike], settings.shortest, edge, wanted_bins)
        enough_bins = plate.present.sum(axis=1) >= FEWEST_TRACE_BINS
        outcome.p_values[alike[enough_bins]] = 1
        usable = enough_bins & (plate.sd[:, 0] > 1e-12 * np.abs(plate.values).max(axis=1))
        if usable.any():
            _fit_plate(plate.take(usable), settings, outcome, alike[usable])


def _fit_plate(plate: Plate, settings: _Settings, outcome: TraceFits, rows: Array) -> None:
    """Test and fit a plate's wells, and write what is found in these `rows` of the `outcome`."""
    shortest, longest, treatment = settings.shortest, settings.longest, settings.treatment
    # 1. Search for a rhythm.
    search = search_plate(plate, shortest, longest)
    if treatment is None:
        search = search_stretches(plate, search, shortest, longest)
        frequencies = np.c_[search.frequency, search.frequency]
    else:
        search, frequencies = search_sides(plate, search, treatment, shortest, longest)
    outcome.p_values[rows] = search.p_value
    found = search.p_value <= settings.largest_p
    if not found.any():
        return
    rows, plate, search = rows[found], plate.take(found), search.take(found)

    # 2. Fit the waves that were found, with a step at the treatment or else wherever one shows.
    model = PlateModel(plate, search, bends=treatment is not None)
    wells = np.arange(len(rows))
    steps = np.full(len(rows), np.inf if treatment is None else treatment)
    fits = model.start(wells, steps, frequencies[found], search.damping)
    model.refine(fits, wells)
    if treatment is None:
        fit_resets(model, fits)

    # 3. Read off the estimates. A treatment may stop a clock or start one, so test each side.
    estimates = estimate_rhythms(model, fits, settings.origin_h, settings.time_scale)
    if treatment is None:
        has_step = np.isfinite(fits.steps)
        outcome.resets_h[rows] = np.where(has_step, settings.hours(fits.steps), np.nan)
        estimates.phase_shift[~has_step] = np.nan
    else:
        p_before, p_after = side_p_values(model, fits).T
        outcome.p_values[rows] = np.maximum(search.p_value, p_after)
        for needs_before in (estimates.period_before, estimates.first_peak, estimates.phase_shift):
            needs_before[p_before > settings.largest_p] = np.nan
    for of_all_traces, of_plate in zip(outcome.estimates, estimates, strict=True):
        of_all_traces[rows] = of_plate

    relative = ~np.isnan(fits.level)
    outcome.relative[rows] = relative[:, 0]
    fitted = fits.baseline + model.waves(fits) * np.where(relative, fits.level, plate.sd)
    curves = np.stack([settings.hours(plate.well_times), fits.baseline, fitted], axis=1)
    for row, own_curves, present in zip(rows, curves, plate.present, strict=True):
        outcome.rhythms[row] = Rhythm(*own_curves[:, present])


def _is_long_enough(trace: Frames, settings: _Settings) -> bool:
    """Say whether a trace's frames cover enough cycles, in all and beside any treatment."""
    # A gap counts as half a cycle at most.
    cycles = np.minimum(np.diff(trace.times) / sqrt(settings.shortest * settings.longest), 0.5)
    if len(trace.times) < FEWEST_TRACE_BINS or cycles.sum() < FEWEST_TRACE_CYCLES:
        return False
    if settings.treatment is None:
        return True
    is_after = trace.times[1:] > settings.treatment
    return bool(min(cycles[~is_after].sum(), cycles[is_after].sum()) >= FEWEST_SIDE_CYCLES - 1e-9)
