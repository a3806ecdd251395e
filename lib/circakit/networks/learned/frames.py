"""Inputs from single frames, which tell most when the noise is low."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.stats import rankdata

from circakit.networks.learned.columns import Columns, both_ways, by_target, log_distances
from circakit.networks.learned.regressions import Products
from circakit.stats.arrays import Array

# SDs of two filters, both well inside a rise: one steadies the slope, and the other takes out the
# daily wave. Wider ones leave less noise in the slope, and more of the wave in what is left.
SMOOTHING_H, WAVE_SMOOTHING_H = 1.0, 1.5
# The regressions that are also compared between candidates.
MAIN_REGRESSIONS = ("gaps.nnls", "gaps.ridge", "gaps_given_changes.nnls", "levels.nnls")


def frame_columns(x: Array, interval_min: float) -> Columns:
    """From standardised traces, frames by cells."""
    cells, per_hour = x.shape[1], 60 / interval_min
    slope = gaussian_filter1d(np.diff(x, axis=0), SMOOTHING_H * per_hour, axis=0)
    rough = x - gaussian_filter1d(x, WAVE_SMOOTHING_H * per_hour, axis=0)
    views = {"levels": x, "changes": np.diff(x, axis=0), "rough": rough}
    apart = {name: log_distances(view) for name, view in views.items()}
    others = ~np.eye(cells, dtype=bool)
    from_others = np.where(others, apart["levels"], np.inf)
    t_values = by_target(
        partial(_regressions, x.T.copy(), slope.T.copy(), rough.T.copy()), apart["levels"], len(x)
    )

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
    return both_ways(one_way, cells) | whole


def _relative(matrix: Array, others: Array) -> Array:
    return np.arcsinh((matrix - matrix[others].mean()) / (matrix[others].std() + 1e-3))


def _regressions(
    x: Array, slopes: Array, rough: Array, targets: Array, sources: Array
) -> Iterator[tuple[str, Array]]:
    """A t value for each candidate source. A driven cell closes its gaps as its mRNA rises.

    The traces are cells by frames.
    """
    own, theirs, slope = x[targets], x[sources], slopes[targets]
    change, changes, gaps = np.diff(own), np.diff(theirs), theirs - own
    ones, level = np.ones_like(own), own[..., 2:-1]
    rising = np.clip(0.5 + slope / (2 * slope.std(axis=2, keepdims=True) + 1e-9), 0, None)[..., 2:]
    history = [ones[..., 3:], level, level**2, change[..., 1:-1], change[..., :-2], rising]
    steps = Products(
        own=change[..., 2:],
        free=np.concatenate(history, axis=1),
        drive=gaps[..., 2:-1] * rising,
        beside=changes[..., 2:],
        before=changes[..., 1:-1],
    )
    alone = steps.fit("drive")
    yield "gaps.nnls", alone.non_negative()
    yield "gaps.ridge", alone.ridge()

    # What the neighbours do at the same moment takes away the shared waveform.
    given_changes = steps.fit("drive", ("free", "beside"))
    levels = Products(own=own, sources=theirs, free=ones).fit()
    yield "gaps_given_changes.nnls", given_changes.non_negative()
    yield "levels.nnls", levels.non_negative()
    yield "gaps_given_changes.ridge", given_changes.ridge()
    yield "changes_given_gaps.ridge", steps.fit("beside", ("free", "drive")).ridge()
    yield "levels.ridge", levels.ridge()

    def plain(mine: Array, others: Array, where: Array | None = None) -> Array:
        return Products(where, own=mine, sources=others, free=np.ones_like(mine)).fit().ridge()

    yield "changes.ridge", plain(change, changes)
    yield "rough.ridge", plain(rough[targets], rough[sources])
    for name, phase in (("rising", slope > 0), ("falling", slope <= 0)):
        yield f"{name}_levels.ridge", plain(own[..., 1:], theirs[..., 1:], phase)
        yield f"{name}_changes.ridge", plain(change, changes, phase)
    yield "gaps_before_rise.nnls", _before_rise(own, gaps, slope)
    yield "lagged_changes.ridge", steps.fit("before").ridge()
    yield "is_candidate", np.ones(sources.shape)


def _before_rise(own: Array, gaps: Array, slope: Array) -> Array:
    """As a rise starts, the gaps that opened in the fall close. The lag is an eighth of a cycle."""
    frames, earlier = own.shape[2], own[..., :-1]
    cycles = (np.diff(np.sign(slope)) > 0).sum(axis=2, keepdims=True).clip(1)
    ahead = np.arange(frames - 1) + np.round(frames / cycles / 8).astype(int).clip(1)
    within, ahead = ahead < frames, ahead.clip(max=frames - 1)
    products = Products(
        within & (np.take_along_axis(slope, ahead - 1, axis=2) > 0) & (earlier < 0),
        own=np.take_along_axis(own, ahead, axis=2),
        sources=gaps[..., :-1],
        free=np.concatenate([np.ones_like(earlier), earlier, slope], axis=1),
    )
    return products.fit().non_negative()
