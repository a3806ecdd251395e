"""The MLP's inputs from single frames, which tell most when the noise is low.

A gap is a source's value less its target's. A driven cell closes its gaps as its mRNA rises, so the
chief inputs are the t values of regressions of a target's changes on its gaps.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.stats import rankdata

from circakit.networks.learned.pairwise import (
    PairInputs,
    add_reverse_inputs,
    fit_candidates,
    log_distances,
)
from circakit.networks.learned.regressions import CandidateRegression, TermProducts
from circakit.stats.arrays import Array

# The SDs of two filters, both well inside a rise. One smooths the slope: a wider one leaves less
# noise in it. The other is subtracted to take out the daily wave: a wider one leaves more of that.
SLOPE_SMOOTHING_H = 1.0
WAVE_SMOOTHING_H = 1.5
# The regressions that are also compared between candidates.
MAIN_REGRESSIONS = ("gaps.nnls", "gaps.ridge", "gaps_given_changes.nnls", "levels.nnls")


def frame_inputs(traces: Array, interval_min: float) -> PairInputs:
    """Compute the inputs that rest on single frames of standardised `traces` (frames, cells)."""
    frames_per_hour = 60 / interval_min
    changes = np.diff(traces, axis=0)
    slopes = gaussian_filter1d(changes, SLOPE_SMOOTHING_H * frames_per_hour, axis=0)
    rough = traces - gaussian_filter1d(traces, WAVE_SMOOTHING_H * frames_per_hour, axis=0)
    distances = {
        "levels": log_distances(traces),
        "changes": log_distances(changes),
        "rough": log_distances(rough),
    }
    regressions = partial(_regression_t_values, traces.T.copy(), slopes.T.copy(), rough.T.copy())
    t_values = fit_candidates(regressions, distances["levels"], len(traces))

    directed = (
        _t_value_inputs(t_values)
        | _distance_inputs(distances)
        | _target_inputs(traces, t_values)
        | _best_candidate_inputs(t_values)
    )
    whole_recording = _recording_inputs(len(traces), interval_min, t_values, distances["levels"])
    return add_reverse_inputs(directed, traces.shape[1]) | whole_recording


def _t_value_inputs(t_values: PairInputs) -> PairInputs:
    """Give every t value, and the main ones again as z scores among all the pairs."""
    inputs = {name: np.arcsinh(t) for name, t in t_values.items()}
    for name in MAIN_REGRESSIONS:
        t = t_values[name]
        of_pairs = t[~np.eye(len(t), dtype=bool)]
        inputs[f"{name}.relative"] = np.arcsinh((t - of_pairs.mean()) / (of_pairs.std() + 1e-3))
    return inputs


def _distance_inputs(distances: dict[str, Array]) -> PairInputs:
    """Say how far a source is from its target, beside the target's nearest cell."""
    is_pair = ~np.eye(len(distances["levels"]), dtype=bool)
    inputs = {}
    for name, distance in distances.items():
        nearest = np.where(is_pair, distance, np.inf).min(axis=0)
        inputs[f"{name}.distance_past_nearest"] = np.arcsinh(2 * (distance - nearest))
        inputs[f"{name}.nearest_distance"] = nearest / 2 + 1
    ranks = rankdata(np.where(is_pair, distances["levels"], np.inf), axis=0)
    inputs["log_distance_rank"] = np.log(ranks) / 2
    return inputs


def _target_inputs(traces: Array, t_values: PairInputs) -> PairInputs:
    """Say how many sources a target seems to have, and how noisy it is."""
    log_noise = np.log(np.abs(np.diff(traces, 3, axis=0)).mean(axis=0) + 1e-4)
    return {
        "log_sources_kept": np.log((t_values["gaps.nnls"] > 0).sum(axis=0) + 1),
        "log_noise": log_noise / 2 + 1,
        "relative_log_noise": 5 * (log_noise - np.median(log_noise)),
    }


def _best_candidate_inputs(t_values: PairInputs) -> PairInputs:
    """Set each source's t value beside the largest that its target has."""
    inputs = {}
    for name in MAIN_REGRESSIONS:
        best = t_values[name].max(axis=0)
        inputs[f"{name}.share_of_best"] = np.tanh(t_values[name] / (np.abs(best) + 1))
        inputs[f"{name}.best"] = np.arcsinh(best)
    return inputs


def _recording_inputs(
    n_frames: int, interval_min: float, t_values: PairInputs, distances: Array
) -> PairInputs:
    """Describe the recording as a whole, with one number for each input."""
    n_cells = len(distances)
    hours = n_frames / (60 / interval_min)
    inputs = {
        "log_cells": np.log(min(n_cells, 100) / 15),
        "log_interval": np.log(interval_min / 30),
        "log_hours": np.log(min(hours, 500) / 240),
    }
    # How evidence is shared among a cell's candidates shows how many drivers cells have here.
    for name in MAIN_REGRESSIONS:
        descending = np.sort(t_values[name], axis=0)[::-1]
        for rank in (1, 2, 3, 5):
            at_rank = descending[min(rank, n_cells) - 1]
            inputs[f"{name}.mean_at_rank_{rank}"] = np.arcsinh(at_rank).mean()
    of_pairs = distances[~np.eye(n_cells, dtype=bool)]
    for share in (0.1, 0.5, 0.9):
        inputs[f"distance_quantile_{share}"] = np.quantile(of_pairs, share) / 2 + 1
    return inputs


def _regression_t_values(
    traces: Array, slopes: Array, rough: Array, targets: Array, sources: Array
) -> Iterator[tuple[str, Array]]:
    """Yield each regression's name, and its t values (targets, candidates), for `fit_candidates`.

    The first three arguments are (cells, frames). Indexed by `targets` they are (targets, 1,
    frames), and by `sources` (targets, candidates, frames).
    """
    target, source, slope = traces[targets], traces[sources], slopes[targets]
    target_changes, source_changes = np.diff(target), np.diff(source)
    gaps = source - target
    changes = _change_terms(target, gaps, source_changes, slope)

    on_gaps = changes.regression(on="gaps")
    # What the sources do at the same moment takes away the shared waveform.
    on_gaps_given_changes = changes.regression(on="gaps", given=("nuisance", "source_changes"))
    on_changes_given_gaps = changes.regression(on="source_changes", given=("nuisance", "gaps"))
    on_levels = _regress_on_sources(target, source)
    yield "gaps.nnls", on_gaps.non_negative_t()
    yield "gaps.ridge", on_gaps.ridge_t()
    yield "gaps_given_changes.nnls", on_gaps_given_changes.non_negative_t()
    yield "levels.nnls", on_levels.non_negative_t()
    yield "gaps_given_changes.ridge", on_gaps_given_changes.ridge_t()
    yield "changes_given_gaps.ridge", on_changes_given_gaps.ridge_t()
    yield "levels.ridge", on_levels.ridge_t()

    yield "changes.ridge", _regress_on_sources(target_changes, source_changes).ridge_t()
    yield "rough.ridge", _regress_on_sources(rough[targets], rough[sources]).ridge_t()
    for phase, in_phase in (("rising", slope > 0), ("falling", slope <= 0)):
        phase_levels = _regress_on_sources(target[..., 1:], source[..., 1:], in_phase)
        phase_changes = _regress_on_sources(target_changes, source_changes, in_phase)
        yield f"{phase}_levels.ridge", phase_levels.ridge_t()
        yield f"{phase}_changes.ridge", phase_changes.ridge_t()
    yield "gaps_before_rise.nnls", _regress_rise_on_gaps(target, gaps, slope).non_negative_t()
    yield "lagged_changes.ridge", changes.regression(on="earlier_source_changes").ridge_t()
    yield "is_candidate", np.ones(sources.shape)


def _change_terms(target: Array, gaps: Array, source_changes: Array, slope: Array) -> TermProducts:
    """Gather the terms that may explain a target's next change, from its third change on.

    The gaps count in proportion to how fast the target rises. The nuisance terms are the target's
    level and its square, its last two changes, and that weight.
    """
    change = np.diff(target)
    level = target[..., 2:-1]
    slope_sd = slope.std(axis=2, keepdims=True)
    rising = np.clip(0.5 + slope / (2 * slope_sd + 1e-9), 0, None)[..., 2:]
    history = [np.ones_like(level), level, level**2, change[..., 1:-1], change[..., :-2], rising]
    return TermProducts(
        response=change[..., 2:],
        nuisance=np.concatenate(history, axis=1),
        gaps=gaps[..., 2:-1] * rising,
        source_changes=source_changes[..., 2:],
        earlier_source_changes=source_changes[..., 1:-1],
    )


def _regress_on_sources(
    target: Array, source: Array, where: Array | None = None
) -> CandidateRegression:
    """Regress a target on its sources and an intercept, over the frames in `where`."""
    products = TermProducts(where, response=target, sources=source, nuisance=np.ones_like(target))
    return products.regression()


def _regress_rise_on_gaps(target: Array, gaps: Array, slope: Array) -> CandidateRegression:
    """Regress a rising target on its gaps an eighth of a cycle before, when it was below its mean.

    The gaps that opened during the fall close as the rise starts.
    """
    n_frames = target.shape[2]
    level = target[..., :-1]
    n_cycles = (np.diff(np.sign(slope)) > 0).sum(axis=2, keepdims=True).clip(1)
    lag = np.round(n_frames / n_cycles / 8).astype(int).clip(1)
    later_frames = np.arange(n_frames - 1) + lag
    in_recording = later_frames < n_frames
    later_frames = later_frames.clip(max=n_frames - 1)
    rising_later = np.take_along_axis(slope, later_frames - 1, axis=2) > 0
    products = TermProducts(
        where=in_recording & rising_later & (level < 0),
        response=np.take_along_axis(target, later_frames, axis=2),
        sources=gaps[..., :-1],
        nuisance=np.concatenate([np.ones_like(level), level, slope], axis=1),
    )
    return products.regression()
