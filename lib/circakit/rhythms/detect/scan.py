"""The F test of a wave at each period, on each background, from one set of cross products."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from circakit.rhythms.model.nuisance import NuisanceModel
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.correlation import whiten
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, LinearModel

# Rows with the same gaps and weights share their matrices, if there are this many of them.
FEWEST_ALIKE = 30


class Products(NamedTuple):
    """Cross products of terms (t), cosines and sines (w) and values (y), in whitened noise.

    The first axis is of groups of rows with the same weights. `ww` has each period's three entries.
    """

    tt: Array
    tw: Array
    ty: Array
    ww: Array
    wy: Array
    yy: Array
    log_det: Array

    def absorb(self, places: Array, ridge: Array, kept: Array) -> "Products":
        """Integrate out the terms at `places`, and go on with those at `kept`."""
        root = np.linalg.cholesky(self.tt[:, places[:, None], places] + np.diag(ridge))
        inverse = np.linalg.inv(root)
        t, w, y = (inverse @ each[:, places] for each in (self.tt[:, :, kept], self.tw, self.ty))
        return Products(
            self.tt[:, kept[:, None], kept] - t.mT @ t,
            self.tw[:, kept] - t.mT @ w,
            self.ty[:, kept] - t.mT @ y,
            self.ww - _pairs(w),
            self.wy - w.mT @ y,
            self.yy - np.einsum("gkr,gkr->gr", y, y),
            self.log_det + 2 * np.log(np.diagonal(root, 0, 1, 2)).sum(axis=1),
        )


class Tests(NamedTuple):
    """Sums of squares are (groups, periods, rows), or broadcast to that."""

    without_wave: Array
    explained: Array
    log_det: Array
    wave_log_det: Array

    def outcome(self, floor: Array, half_df: Array) -> tuple[Array, Array]:
        """Log likelihoods and log p-values. `floor` is what a prior adds to a sum of squares."""
        log_rss = np.log(np.maximum(self.without_wave - self.explained, 0) + floor)
        log_p = half_df * (log_rss - np.log(self.without_wave + floor))
        return -half_df * log_rss - (self.log_det + self.wave_log_det) / 2, log_p


def wave_terms(times: Array, periods: Array) -> Array:
    """Every period's cosine, then every period's sine."""
    return cosine_design(times, periods).transpose(1, 0, 2).reshape(-1, len(times))


def alike(model: LinearModel, waves: int, terms: int) -> Iterator[Array]:
    """Blocks of row numbers, as (groups, rows), with the same weights along each group."""
    samples, terms = model.values.shape[1], terms + len(model.fixed) + len(model.random)
    per_group = (terms + 10) * (waves + terms) + samples * terms
    if model.correlation is not None:
        per_group += samples * waves // 8
    keys = model.weights @ np.random.default_rng(0).random(model.weights.shape[1])
    _, group, sizes = np.unique(keys.round(10), return_inverse=True, return_counts=True)
    shared = (sizes >= FEWEST_ALIKE) | (sizes == len(keys))
    for each in np.flatnonzero(shared):
        rows = np.flatnonzero(group == each)
        yield from (rows[None, block] for block in row_blocks(len(rows), 10 * waves + samples))
    rows = np.flatnonzero(~shared[group])
    yield from (rows[block, None] for block in row_blocks(len(rows), per_group))


def scan(
    model: LinearModel, rows: Array, waves: Array, terms: Array, backgrounds: list[NuisanceModel]
) -> Iterator[Tests]:
    """For each background. `rows` is from `alike`, and `waves` from `wave_terms`."""
    always = len(model.fixed) + len(model.random)
    products = _products(model, rows, waves, np.vstack([model.fixed, model.random, terms]))
    ridge = np.where(np.arange(always) < len(model.fixed), FIXED_TERM_RIDGE, 1)
    products = products.absorb(np.arange(always), ridge, always + np.arange(len(terms)))
    for places, variances, _ in backgrounds:
        own = products.absorb(places, 1 / variances, places[:0])
        cc, cs, ss = own.ww[..., None]
        cc, ss = np.maximum(cc, 0) + 1e-7, np.maximum(ss, 0) + 1e-7
        ss = np.maximum(ss - cs**2 / cc, 1e-7)
        cosine, sine = np.split(own.wy, 2, axis=1)
        explained = cosine**2 / cc + (sine - cs / cc * cosine) ** 2 / ss
        log_det = own.log_det[:, None, None] + np.log(variances).sum()
        yield Tests(np.maximum(own.yy, 0)[:, None], explained, log_det, np.log(cc * ss))


def _products(model: LinearModel, rows: Array, waves: Array, terms: Array) -> Products:
    weights, correlation = model.weights[rows[:, 0]], model.correlation
    if correlation is None:
        t, log_det = whiten(terms[None], weights, None)
        y = whiten(model.values[rows], weights, None)[0]
        # The waves are most of the work, and without a filter no group needs its own copy.
        root, (cosines, sines) = np.sqrt(weights)[:, None], np.split(waves, 2)
        tw, yw = (
            ((each * root).reshape(-1, waves.shape[1]) @ waves.T).reshape(*each.shape[:2], -1)
            for each in (t, y)
        )
        ww = np.array([weights @ pair.T for pair in (cosines**2, cosines * sines, sines**2)])
    else:
        shared = (np.broadcast_to(each, (len(rows), *each.shape)) for each in (terms, waves))
        white, log_det = correlation.whiten(
            np.concatenate([*shared, model.values[rows]], 1), weights
        )
        t, w, y = np.split(white, [len(terms), len(terms) + len(waves)], axis=1)
        tw, yw, ww = t @ w.mT, y @ w.mT, _pairs(w.mT)
    squares = np.einsum("grs,grs->gr", y, y)
    return Products(t @ t.mT, tw, t @ y.mT, ww, np.ascontiguousarray(yw.mT), squares, log_det)


def _pairs(waves: Array) -> Array:
    cosines, sines = np.split(waves, 2, axis=2)
    pairs = ((cosines, cosines), (cosines, sines), (sines, sines))
    return np.array([np.einsum("gkf,gkf->gf", *pair) for pair in pairs])
