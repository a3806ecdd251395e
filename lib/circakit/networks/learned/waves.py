"""Inputs from smoothed traces, which outlast a reporter's lag and noise.

A cell can catch up with its drivers faster than it can fall back to them. So a driven cell's
mean wave has another shape than its driver's, and the gap between them is skewed, and wider at some
phases than at others. Every cycle adds to these, however noisy its frames.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from circakit.networks.learned.columns import Columns, both_ways, by_target, log_distances
from circakit.networks.learned.regressions import Products
from circakit.stats.arrays import Array, z_scores

# The SDs of two filters. The first leaves little that hourly frames would miss.
LIGHT_H, HEAVY_H = 0.6, 2.0
HARMONICS = 4


def wave_columns(x: Array, interval_min: float) -> Columns:
    """From standardised traces, frames by cells."""
    cells, stride = x.shape[1], max(1, int(60 / interval_min))
    light, heavy = (
        gaussian_filter1d(x, hours * 60 / interval_min, axis=0)[::stride]
        for hours in (LIGHT_H, HEAVY_H)
    )
    phase = np.arctan2(z_scores(-np.gradient(heavy, axis=0).T), z_scores(heavy.T))
    others = ~np.eye(cells, dtype=bool)
    apart = log_distances(light)
    one_way = by_target(
        partial(_against_sources, light.T.copy(), heavy.T.copy(), phase), apart, len(light)
    )

    for name, each in (("light", apart), ("heavy", log_distances(heavy))):
        from_others = np.where(others, each, np.inf)
        nearest = from_others.min(axis=0)
        one_way[f"{name}.distance_past_nearest"] = np.arcsinh(3 * (each - nearest))
        one_way[f"{name}.nearest_distance"] = nearest / 2 + 1.5
        one_way[f"{name}.relative_nearest"] = np.arcsinh(3 * (nearest - np.median(nearest)))
        one_way[f"{name}.log_rank"] = np.log1p(from_others.argsort(axis=0).argsort(axis=0)) / 2
        remote = each.mean(axis=0, where=others)
        one_way[f"{name}.remoteness"] = np.arcsinh(5 * (remote - remote.mean()))

    # The rest of the graph may explain why two cells are alike.
    kept = np.sinh(one_way["light.nnls"]).clip(0)
    shares = kept / (kept.sum(axis=0) + 1)
    linked = (shares + shares.T) / 2
    one_way |= {
        "share": 3 * shares,
        "share_sent": shares.sum(axis=1),
        "evenness": 3 * (shares**2).sum(axis=0),
        "through_a_third": 3 * np.sqrt(shares @ shares),
    }
    either_way = {
        "same_sources": 3 * np.sqrt(shares.T @ shares),
        "same_targets": 3 * np.sqrt(shares @ shares.T),
        "three_steps": 3 * np.sqrt(linked @ linked @ linked),
        "mean_evenness": one_way["evenness"].mean(),
        "mutuality": (shares * shares.T).sum() / ((shares**2).sum() + 1e-9),
    }
    for name in ("cos1", "sin1", "cos2", "sin2", "skew"):
        lead = one_way[f"gap.{name}"]
        one_way[f"gap.{name}.of_neighbours"] = 2 * (lead * linked).sum(axis=0)
        either_way[f"gap.{name}.size"] = (np.abs(lead) * linked).sum() / cells
    return both_ways(one_way, cells) | either_way


def _against_sources(
    light: Array, heavy: Array, phase: Array, targets: Array, sources: Array
) -> Iterator[tuple[str, Array]]:
    """The traces are cells by frames."""
    angles = phase[targets] * np.arange(1, HARMONICS + 1)[:, None]
    waves = np.concatenate([np.ones_like(angles[:, :1]), np.cos(angles), np.sin(angles)], axis=1)
    names = [f"{kind}{k}" for kind in ("cos", "sin") for k in range(1, HARMONICS + 1)]
    onto_waves = waves.mT @ np.linalg.inv(waves @ waves.mT + 1e-3 * np.eye(waves.shape[1]))

    own, theirs = light[targets], light[sources]
    gaps = theirs - own
    shape = gaps @ onto_waves
    left = gaps - shape @ waves
    spread = np.sqrt(_mean_product(left, left)) + 1e-6
    left /= spread[..., None]
    squares = left**2
    yield "gap.spread_past_least", np.arcsinh(3 * np.log(spread / spread.min(axis=1)[:, None]))
    yield "gap.skew", np.arcsinh(2 * _mean_product(squares, left))
    yield "gap.tails", np.log(_mean_product(squares, squares) / 3 + 1e-3)
    for lag in (2, 5):
        yield f"gap.memory_{lag}", 2 * _mean_product(left[..., lag:], left[..., :-lag])
    later, earlier = left[..., 2:], left[..., :-2]
    yield "gap.growth", np.arcsinh(5 * _mean_product(later * earlier, later - earlier))
    widths = np.abs(left) @ onto_waves
    for term, name in enumerate(names, 1):
        yield f"gap.{name}", np.arcsinh(4 * shape[..., term] / spread)
        if name[-1] in "12":
            yield f"gap.width.{name}", 4 * widths[..., term]

    for name, (mine, others) in {
        "light": (own, theirs),
        "heavy": (heavy[targets], heavy[sources]),
        "between": (own - heavy[targets], theirs - heavy[sources]),
    }.items():
        fit = Products(own=mine, sources=others, free=waves).fit()
        yield f"{name}.nnls", np.arcsinh(fit.non_negative())
        yield f"{name}.ridge", np.arcsinh(fit.ridge())
    # Whether the cell goes on to close its gaps, beyond what all its candidates do.
    free = [waves[..., :-3], theirs[..., 3:].mean(axis=1, keepdims=True), own[..., :-3]]
    closing = Products(own=own[..., 3:], sources=gaps[..., :-3], free=np.concatenate(free, axis=1))
    yield "later.ridge", np.arcsinh(closing.fit().ridge())


def _mean_product(first: Array, second: Array) -> Array:
    return np.asarray(np.vecdot(first, second) / first.shape[-1])
