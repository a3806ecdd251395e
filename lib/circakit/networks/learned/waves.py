"""The MLP's inputs from smoothed traces, which outlast a reporter's lag and noise.

A cell can catch up with its drivers faster than it can fall back to them. So a driven cell's mean
wave has another shape than its driver's, and the gap between them (the source less the target) is
skewed, and wider at some phases than at others. Every cycle adds to these, however noisy it is.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from circakit.networks.learned.pairwise import (
    PairInputs,
    add_reverse_inputs,
    fit_candidates,
    log_distances,
)
from circakit.networks.learned.regressions import TermProducts
from circakit.stats.arrays import Array, z_scores

# The SDs of two filters, which the inputs' names call "light" and "heavy". The first leaves little
# that hourly frames would miss.
LIGHT_SMOOTHING_H = 0.6
HEAVY_SMOOTHING_H = 2.0
# A gap's mean shape is a Fourier series in the target's phase, with this many harmonics.
GAP_HARMONICS = 4


def wave_inputs(traces: Array, interval_min: float) -> PairInputs:
    """Compute the inputs that rest on the smooth waves of standardised `traces` (frames, cells)."""
    light = _smooth_and_thin(traces, interval_min, LIGHT_SMOOTHING_H)
    heavy = _smooth_and_thin(traces, interval_min, HEAVY_SMOOTHING_H)
    # (cells, frames) In radians, with 0 at a peak.
    phases = np.arctan2(z_scores(-np.gradient(heavy, axis=0).T), z_scores(heavy.T))
    distances = log_distances(light)

    candidate_inputs = partial(_candidate_inputs, light.T.copy(), heavy.T.copy(), phases)
    directed = fit_candidates(candidate_inputs, distances, len(light))
    directed |= _distance_inputs("light", distances)
    directed |= _distance_inputs("heavy", log_distances(heavy))
    graph_directed, graph_symmetric = _graph_inputs(directed)
    return add_reverse_inputs(directed | graph_directed, traces.shape[1]) | graph_symmetric


def _smooth_and_thin(traces: Array, interval_min: float, sd_h: float) -> Array:
    """Smooth the traces with a Gaussian filter, and keep about one frame an hour."""
    stride = max(1, int(60 / interval_min))
    return gaussian_filter1d(traces, sd_h * 60 / interval_min, axis=0)[::stride]


def _distance_inputs(name: str, distances: Array) -> PairInputs:
    """Say how far a source is from its target, and how far the target is from the other cells."""
    is_pair = ~np.eye(len(distances), dtype=bool)
    to_others = np.where(is_pair, distances, np.inf)
    nearest = to_others.min(axis=0)
    ranks = to_others.argsort(axis=0).argsort(axis=0)
    mean_distance = distances.mean(axis=0, where=is_pair)
    return {
        f"{name}.distance_past_nearest": np.arcsinh(3 * (distances - nearest)),
        f"{name}.nearest_distance": nearest / 2 + 1.5,
        f"{name}.relative_nearest": np.arcsinh(3 * (nearest - np.median(nearest))),
        f"{name}.log_rank": np.log1p(ranks) / 2,
        f"{name}.remoteness": np.arcsinh(5 * (mean_distance - mean_distance.mean())),
    }


def _graph_inputs(inputs: PairInputs) -> tuple[PairInputs, PairInputs]:
    """Describe the paths through other cells, which may explain why two cells are alike.

    The graph is a first guess: each source's share of its target's non-negative t values. Returns
    the inputs that depend on a pair's direction, and those that do not.
    """
    t_values = np.sinh(inputs["light.nnls"]).clip(0)
    shares = t_values / (t_values.sum(axis=0) + 1)
    links = (shares + shares.T) / 2
    directed = {
        "share": 3 * shares,
        "share_sent": shares.sum(axis=1),
        "evenness": 3 * (shares**2).sum(axis=0),
        "through_a_third": 3 * np.sqrt(shares @ shares),
    }
    symmetric = {
        "same_sources": 3 * np.sqrt(shares.T @ shares),
        "same_targets": 3 * np.sqrt(shares @ shares.T),
        "three_steps": 3 * np.sqrt(links @ links @ links),
        "mean_evenness": directed["evenness"].mean(),
        "mutuality": (shares * shares.T).sum() / ((shares**2).sum() + 1e-9),
    }
    for name in ("cos1", "sin1", "cos2", "sin2", "skew"):
        gap_input = inputs[f"gap.{name}"]
        directed[f"gap.{name}.of_neighbours"] = 2 * (gap_input * links).sum(axis=0)
        symmetric[f"gap.{name}.size"] = (np.abs(gap_input) * links).sum() / len(links)
    return directed, symmetric


def _candidate_inputs(
    light: Array, heavy: Array, phases: Array, targets: Array, sources: Array
) -> Iterator[tuple[str, Array]]:
    """Yield named inputs (targets, candidates), for `fit_candidates`.

    The first three arguments are (cells, frames). Indexed by `targets` they are (targets, 1,
    frames), and by `sources` (targets, candidates, frames).
    """
    angles = phases[targets] * np.arange(1, GAP_HARMONICS + 1)[:, None]
    fourier = np.concatenate([np.ones_like(angles[:, :1]), np.cos(angles), np.sin(angles)], axis=1)
    target, source = light[targets], light[sources]
    gaps = source - target
    yield from _gap_inputs(gaps, fourier)

    bands = {
        "light": (target, source),
        "heavy": (heavy[targets], heavy[sources]),
        "between": (target - heavy[targets], source - heavy[sources]),
    }
    for name, (target_band, source_band) in bands.items():
        fit = TermProducts(response=target_band, sources=source_band, nuisance=fourier).regression()
        yield f"{name}.nnls", np.arcsinh(fit.non_negative_t())
        yield f"{name}.ridge", np.arcsinh(fit.ridge_t())

    # Whether the target has closed a gap three frames later, beyond what all its candidates do.
    nuisance = [fourier[..., :-3], source[..., 3:].mean(axis=1, keepdims=True), target[..., :-3]]
    later = TermProducts(
        response=target[..., 3:], sources=gaps[..., :-3], nuisance=np.concatenate(nuisance, axis=1)
    )
    yield "later.ridge", np.arcsinh(later.regression().ridge_t())


def _gap_inputs(gaps: Array, fourier: Array) -> Iterator[tuple[str, Array]]:
    """Describe each gap's mean shape over the cycle, and the residuals from that shape.

    `gaps` is (targets, candidates, frames). `fourier` is (targets, terms, frames): a constant, the
    cosines, and then the sines.
    """
    projection = fourier.mT @ np.linalg.inv(fourier @ fourier.mT + 1e-3 * np.eye(fourier.shape[1]))
    mean_shape = gaps @ projection
    residuals = gaps - mean_shape @ fourier
    spread = np.sqrt(_mean_product(residuals, residuals)) + 1e-6
    residuals /= spread[..., None]
    squares = residuals**2

    yield "gap.spread_past_least", np.arcsinh(3 * np.log(spread / spread.min(axis=1)[:, None]))
    yield "gap.skew", np.arcsinh(2 * _mean_product(squares, residuals))
    yield "gap.tails", np.log(_mean_product(squares, squares) / 3 + 1e-3)  # The kurtosis.
    for lag in (2, 5):  # The autocorrelation.
        yield f"gap.memory_{lag}", 2 * _mean_product(residuals[..., lag:], residuals[..., :-lag])
    # This is 0 for a gap that would look the same backwards in time.
    later, earlier = residuals[..., 2:], residuals[..., :-2]
    yield "gap.growth", np.arcsinh(5 * _mean_product(later * earlier, later - earlier))

    widths = np.abs(residuals) @ projection
    for kind, offset in (("cos", 0), ("sin", GAP_HARMONICS)):
        for harmonic in range(1, GAP_HARMONICS + 1):
            term = offset + harmonic
            yield f"gap.{kind}{harmonic}", np.arcsinh(4 * mean_shape[..., term] / spread)
            if harmonic <= 2:
                yield f"gap.width.{kind}{harmonic}", 4 * widths[..., term]


def _mean_product(first: Array, second: Array) -> Array:
    """Average the product of two arrays over the frames, their last axis."""
    return np.asarray(np.vecdot(first, second) / first.shape[-1])
