"""What a recording says about each ordered pair of cells, as named inputs for the MLP.

The bare factors, offsets and caps only bring each input to about unit size. Trained weights
depend on them, so an input whose formula changes must change its name too.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls
from scipy.stats import rankdata

from circakit.progress import steps
from circakit.stats.arrays import Array, z_scores
from circakit.stats.regression import regress

# Each cell is regressed on this many of the most alike, so that cells may outnumber frames.
CANDIDATES = 20
# SDs of two filters, both well inside a rise: one steadies the slope, and the other takes out the
# daily wave. Wider ones leave less noise in the slope, and more of the wave in what is left.
SMOOTHING_H, WAVE_SMOOTHING_H = 1.0, 1.5
# In units of the Gram matrix's least eigenvalue, since cells in phase are nearly collinear.
RIDGE = 0.5
# Keeps a fit defined where a phase has fewer frames than regressors.
LEAST_RIDGE = 1e-8
# The regressions that are also compared between candidates.
MAIN_REGRESSIONS = ("gaps.nnls", "gaps.ridge", "gaps_given_changes.nnls", "levels.nnls")

Columns = dict[str, Array]


@cache
def input_names() -> tuple[str, ...]:
    """Read off a made-up recording, so that they cannot fall out of step with the columns."""
    return tuple(_columns(np.random.default_rng(0).normal(size=(100, 2)), 60))


def pair_features(traces: Array, interval_min: float) -> Array:
    """[source, target, input], from complete traces (frames by cells) of any units."""
    columns, pairs = _columns(traces, interval_min).values(), (traces.shape[1],) * 2
    return np.stack([np.broadcast_to(each, pairs) for each in columns], axis=2, dtype=np.float32)


def _columns(traces: Array, interval_min: float) -> Columns:
    """Each broadcasts to [source, target]."""
    x = _standardised(traces)
    cells, per_hour = x.shape[1], 60 / interval_min
    slope = gaussian_filter1d(np.diff(x, axis=0), SMOOTHING_H * per_hour, axis=0)
    rough = x - gaussian_filter1d(x, WAVE_SMOOTHING_H * per_hour, axis=0)
    views = {"levels": x, "changes": np.diff(x, axis=0), "rough": rough}
    apart = {name: _log_distances(view) for name, view in views.items()}
    others = ~np.eye(cells, dtype=bool)
    from_others = np.where(others, apart["levels"], np.inf)
    candidates = np.argsort(from_others, axis=0)[: min(CANDIDATES, cells - 1)].T
    t_values: Columns = {}
    for cell, own in steps(enumerate(candidates), "Fitting cells"):
        for name, t in _regressions(x, slope, rough, cell, own):
            if name not in t_values:
                t_values[name] = np.zeros((cells, cells), np.float32)
            t_values[name][own, cell] = t

    one_way = {name: np.arcsinh(t) for name, t in t_values.items()}
    one_way |= {f"{name}.relative": _relative(t_values[name], others) for name in MAIN_REGRESSIONS}
    for name, each in apart.items():
        nearest = np.where(others, each, np.inf).min(axis=0)
        one_way[f"{name}.distance_past_nearest"] = np.arcsinh(2 * (each - nearest))
        one_way[f"{name}.nearest_distance"] = nearest / 2 + 1
    noise = np.log(np.abs(np.diff(x, 3, axis=0)).mean(axis=0) + 1e-4)
    one_way |= {
        "log_distance_rank": np.log(rankdata(from_others, axis=0)) / 2,
        "log_sources_kept": np.log((t_values["gaps.nnls"] > 0).sum(axis=0) + 1),
        "log_noise": noise / 2 + 1,
        "relative_log_noise": 5 * (noise - np.median(noise)),
    }
    whole = {
        "log_cells": np.log(min(cells, 100) / 15),
        "log_interval": np.log(interval_min / 30),
        "log_hours": np.log(min(len(x) / per_hour, 500) / 240),
    }
    # How evidence is shared among a cell's candidates shows how many drivers cells have here.
    for name in MAIN_REGRESSIONS:
        ranked = np.sort(t_values[name], axis=0)[::-1]
        one_way[f"{name}.share_of_best"] = np.tanh(t_values[name] / (np.abs(ranked[0]) + 1))
        one_way[f"{name}.best"] = np.arcsinh(ranked[0])
        for rank in (1, 2, 3, 5):
            whole[f"{name}.mean_at_rank_{rank}"] = np.arcsinh(ranked[min(rank, cells) - 1]).mean()
    for share in (0.1, 0.5, 0.9):
        whole[f"distance_quantile_{share}"] = np.quantile(apart["levels"][others], share) / 2 + 1
    reverse = {
        f"reverse.{name}": np.broadcast_to(each, others.shape).T for name, each in one_way.items()
    }
    return one_way | reverse | whole


def _standardised(traces: Array) -> Array:
    """Without each cell's gain, offset and quadratic drift."""
    time = np.linspace(-1, 1, len(traces))
    return z_scores(regress(traces.T, np.array([time, time**2])).residuals).T


def _log_distances(x: Array) -> Array:
    products = x.T @ x / len(x)
    return np.log(np.maximum(np.add.outer(*[np.diag(products)] * 2) - 2 * products, 1e-8)) / 2


def _relative(matrix: Array, others: Array) -> Array:
    return np.arcsinh((matrix - matrix[others].mean()) / (matrix[others].std() + 1e-3))


def _regressions(
    x: Array, slope: Array, rough: Array, cell: int, sources: Array
) -> Iterator[tuple[str, Array]]:
    """A t value for each candidate source. A driven cell closes its gaps as its mRNA rises."""
    change, gaps = np.diff(x, axis=0), x[:, sources] - x[:, [cell]]
    own, now = change[:, cell], slice(2, None)
    rising = np.clip(0.5 + slope[:, cell] / (2 * slope[:, cell].std() + 1e-9), 0, None)[now]
    level = x[:-1, cell][now]
    history = np.column_stack([np.ones(len(level)), level, level**2, own[1:-1], own[:-2], rising])
    drive = gaps[:-1][now] * rising[:, None]
    yield "gaps.nnls", _non_negative(own[now], drive, history)
    yield "gaps.ridge", _ridge(own[now], drive, history)

    # What the neighbours do at the same moment takes away the shared waveform.
    beside = change[now][:, sources]
    both = np.column_stack([history, beside])
    yield "gaps_given_changes.nnls", _non_negative(own[now], drive, both)
    constant = np.ones((len(x), 1))
    yield "levels.nnls", _non_negative(x[:, cell], x[:, sources], constant)
    yield "gaps_given_changes.ridge", _ridge(own[now], drive, both)
    yield "changes_given_gaps.ridge", _ridge(own[now], beside, np.column_stack([history, drive]))
    for name, each in (("levels", x), ("changes", change), ("rough", rough)):
        yield f"{name}.ridge", _ridge(each[:, cell], each[:, sources], constant[: len(each)])
    for name, phase in (("rising", slope[:, cell] > 0), ("falling", slope[:, cell] <= 0)):
        levels, free = x[1:][phase], constant[1:][phase]
        yield f"{name}_levels.ridge", _ridge(levels[:, cell], levels[:, sources], free)
        yield f"{name}_changes.ridge", _ridge(own[phase], change[phase][:, sources], free)

    # As a rise starts, the gaps that opened during the fall are closed. The lag is an eighth
    # of the cell's own cycle.
    lag = max(1, round(len(x) / max((np.diff(np.sign(slope[:, cell])) > 0).sum(), 1) / 8))
    waking = (slope[lag - 1 :, cell] > 0) & (x[:-lag, cell] < 0)
    later, earlier = x[lag:, cell][waking], x[:-lag][waking]
    free = np.column_stack(
        [constant[lag:][waking], earlier[:, cell], slope[: len(waking)][waking, cell]]
    )
    yield "gaps_before_rise.nnls", _non_negative(later, gaps[:-lag][waking], free)
    yield "lagged_changes.ridge", _ridge(own[now], change[1:-1][:, sources], history)
    yield "is_candidate", np.ones(len(sources))


def _partial_out(y: Array, x: Array, free: Array) -> tuple[Array, Array]:
    """What the free regressors leave of y and x.

    This and `_t_values` solve their own normal equations. A cell takes thirty small fits, with no
    gaps and no shared design, and making them through `regress` doubles the features' time.
    """
    both = np.column_stack([y, x])
    gram = free.T @ free + LEAST_RIDGE * np.eye(free.shape[1])
    both = both - free @ np.linalg.solve(gram, free.T @ both)
    return both[:, 0], both[:, 1:]


def _t_values(y: Array, x: Array, ridge: float) -> Array:
    gram = x.T @ x
    penalty = ridge * np.linalg.eigvalsh(gram)[0].clip(0) + LEAST_RIDGE
    inverse = np.linalg.inv(gram + penalty * np.eye(len(gram)))
    coefficients = inverse @ (x.T @ y)
    variance = ((y - x @ coefficients) ** 2).sum() / max(len(y) - len(gram), 1)
    return coefficients / np.sqrt(np.diag(inverse) * variance + 1e-12)


def _ridge(y: Array, x: Array, free: Array) -> Array:
    return _t_values(*_partial_out(y, x, free), ridge=RIDGE)


def _non_negative(y: Array, x: Array, free: Array) -> Array:
    """The t of each regressor that a non-negative fit keeps, and 0 for the others."""
    y, x = _partial_out(y, x, free)
    t = np.zeros(x.shape[1])
    if len(y) and (kept := nnls(x, y, maxiter=1000)[0] > 0).any():
        t[kept] = _t_values(y, x[:, kept], ridge=0)
    return t
