"""The F test of a cosine at many periods, under many nuisance models, for many rows at once.

Fitting each combination afresh would repeat nearly all the work. So the cross products of the
terms, the waves and the values are taken once, and each model is swept out of them.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from circakit.parallel import map_blocks
from circakit.rhythms.model.nuisance import NuisanceModels, no_nuisance
from circakit.stats.arrays import CELLS_PER_BLOCK, Array, row_blocks
from circakit.stats.correlation import whiten
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, LinearModel

# Rows with the same gaps and weights share their matrices, if there are this many of them.
SMALLEST_SHARED_GROUP = 30
# Keeps the fit finite at a period whose cosine or sine the samples cannot see.
WAVE_RIDGE = 1e-7


class CrossProducts(NamedTuple):
    """Cross products of the terms (t), the waves (w) and the values (y), in whitened noise.

    A group is a set of rows with the same weights. The waves are laid out as by `wave_terms`.
    """

    tt: Array  # (groups, terms, terms)
    tw: Array  # (groups, terms, 2 * periods)
    ty: Array  # (groups, terms, rows)
    ww: Array  # (3, groups, periods): cosine by cosine, cosine by sine, and sine by sine.
    wy: Array  # (groups, 2 * periods, rows)
    yy: Array  # (groups, rows)
    log_det: Array  # (groups,) Of the noise's covariance, and of all the terms swept out so far.

    def sweep(self, swept: Array, ridge: Array, kept: Array) -> Self:
        """Regress the terms at the indices `swept` out of all else, and keep those at `kept`.

        `ridge` is each swept term's prior precision. This is a block step of Cholesky's method.
        """
        root = np.linalg.cholesky(self.tt[:, swept[:, None], swept] + np.diag(ridge))
        inverse = np.linalg.inv(root)
        t = inverse @ self.tt[:, swept[:, None], kept]
        w = inverse @ self.tw[:, swept]
        y = inverse @ self.ty[:, swept]
        return type(self)(
            tt=self.tt[:, kept[:, None], kept] - t.mT @ t,
            tw=self.tw[:, kept] - t.mT @ w,
            ty=self.ty[:, kept] - t.mT @ y,
            ww=self.ww - _wave_products(w),
            wy=self.wy - w.mT @ y,
            yy=self.yy - np.einsum("gkr,gkr->gr", y, y),
            log_det=self.log_det + 2 * np.log(np.diagonal(root, 0, 1, 2)).sum(axis=1),
        )


class WaveTests(NamedTuple):
    """The fit of a cosine under one nuisance model. Each broadcasts to (groups, periods, rows)."""

    null_rss: Array  # The penalised residual sum of squares without the cosine.
    explained: Array  # How much of that the cosine takes away.
    log_det: Array  # The determinants of the restricted likelihood, without the cosine.
    wave_log_det: Array  # What the cosine adds to those.

    def likelihood_and_p(self, prior_ss: Array, half_df: Array) -> tuple[Array, Array]:
        """Give the log restricted likelihood with the cosine, and the log p-value of its F test.

        The variance's prior adds `prior_ss` to each sum of squares, and `half_df` is half the sum
        of the residual and the prior degrees of freedom (Smyth 2004). With two terms tested, the F
        distribution's tail is just (RSS with the cosine / RSS without) ** half_df.
        """
        log_rss = np.log(np.maximum(self.null_rss - self.explained, 0) + prior_ss)
        log_p = half_df * (log_rss - np.log(self.null_rss + prior_ss))
        return -half_df * log_rss - (self.log_det + self.wave_log_det) / 2, log_p


def wave_terms(times: Array, periods: Array) -> Array:
    """Stack every period's cosine, then every period's sine, as (2 * periods, samples)."""
    return cosine_design(times, periods).transpose(1, 0, 2).reshape(-1, len(times))


def blocks_by_weights(model: LinearModel, n_waves: int, n_terms: int) -> Iterator[Array]:
    """Yield the row numbers in blocks of shape (groups, rows), each small enough to scan.

    The rows of a group have the same weights, and a row may stand in it twice. Many rows with the
    same weights are cut into groups of one size, so that they can be stacked. Any other row is a
    group by itself.
    """
    samples = model.values.shape[1]
    n_terms += len(model.fixed) + len(model.random)
    cells_per_group = (n_terms + 10) * (n_waves + n_terms) + samples * n_terms
    if model.correlation is not None:
        cells_per_group += samples * n_waves // 8
    # A random projection tells rows of weights apart far faster than comparing them whole.
    keys = model.weights @ np.random.default_rng(0).random(samples)
    _, group, sizes = np.unique(keys.round(10), return_inverse=True, return_counts=True)
    is_large = (sizes >= SMALLEST_SHARED_GROUP) | (sizes == len(keys))
    if is_large.any():
        cells_per_row = 10 * n_waves + 2 * samples
        shared = [np.flatnonzero(group == large) for large in np.flatnonzero(is_large)]
        groups = _equal_groups(shared, most_rows=max(CELLS_PER_BLOCK // cells_per_row, 1))
        cells = cells_per_group + groups.shape[1] * cells_per_row
        yield from (groups[block] for block in row_blocks(len(groups), cells))
    rows = np.flatnonzero(~is_large[group])
    yield from (rows[block, None] for block in row_blocks(len(rows), cells_per_group))


def _equal_groups(row_sets: list[Array], most_rows: int) -> Array:
    """Cut each set of row numbers into groups of one size, and fill its last with repeated rows."""
    # Among several sets, groups of half their mean size hold few repeats.
    wanted = np.mean([len(rows) for rows in row_sets]) / min(len(row_sets), 2)
    size = math.ceil(wanted / math.ceil(wanted / most_rows))
    return np.vstack([np.resize(rows, (math.ceil(len(rows) / size), size)) for rows in row_sets])


def scan(
    model: LinearModel, rows: Array, waves: Array, nuisance: NuisanceModels
) -> Iterator[WaveTests]:
    """Yield the fit of every period's cosine to a block of rows, under each nuisance model in turn.

    `rows` is from `blocks_by_weights`, and `waves` from `wave_terms`. The model's own fixed and
    random terms are in every fit.
    """
    terms = nuisance.terms
    n_always = len(model.fixed) + len(model.random)
    products = _cross_products(model, rows, waves, np.vstack([model.fixed, model.random, terms]))
    ridge = np.where(np.arange(n_always) < len(model.fixed), FIXED_TERM_RIDGE, 1)
    products = products.sweep(np.arange(n_always), ridge, kept=n_always + np.arange(len(terms)))
    for indices, variances, _ in nuisance.models:
        left = products.sweep(indices, 1 / variances, kept=indices[:0])
        # Regress on the cosine, and then on the part of the sine that the cosine cannot fit.
        cc, cs, ss = left.ww[..., None]
        cc, ss = np.maximum(cc, 0) + WAVE_RIDGE, np.maximum(ss, 0) + WAVE_RIDGE
        ss = np.maximum(ss - cs**2 / cc, WAVE_RIDGE)
        cosine, sine = np.split(left.wy, 2, axis=1)
        yield WaveTests(
            null_rss=np.maximum(left.yy, 0)[:, None],
            explained=cosine**2 / cc + (sine - cs / cc * cosine) ** 2 / ss,
            log_det=left.log_det[:, None, None] + np.log(variances).sum(),
            wave_log_det=np.log(cc * ss),
        )


def residual_sums(
    model: LinearModel, nuisance: NuisanceModels | None = None, blocks: list[Array] | None = None
) -> Array:
    """Give each row's penalised residual sum of squares, and its likelihood's log determinant.

    Each is (nuisance models, rows). Rows with the same weights share their work, so on a large
    table this is much faster than `LinearModel.fit`. Models that differ only in their correlation
    can share their `blocks`, from `blocks_by_weights`.
    """
    nuisance = nuisance or no_nuisance(model.values.shape[1])
    sums = np.empty((2, len(nuisance.models), len(model.values)))

    def fill_block(rows: Array) -> None:
        for index, tests in enumerate(scan(model, rows, nuisance.terms[:0], nuisance)):
            sums[0, index, rows] = tests.null_rss[:, 0]
            sums[1, index, rows] = tests.log_det[:, 0]

    map_blocks(fill_block, blocks or blocks_by_weights(model, 0, len(nuisance.terms)))
    return sums


def rounding_error(model: LinearModel) -> Array:
    """Give a floor for each row's sum of squares, so that an exact fit makes no signal."""
    return 1e-11 * (model.values**2).sum(axis=1) + 1e-200


def _cross_products(model: LinearModel, rows: Array, waves: Array, terms: Array) -> CrossProducts:
    weights = model.weights[rows[:, 0]]
    if model.correlation is None:
        t, log_det = whiten(terms[None], weights, None)
        y, _ = whiten(model.values[rows], weights, None)
        # The waves are most of the work, and in independent noise no group needs its own copy.
        root = np.sqrt(weights)[:, None]
        tw, yw = _times_waves(t * root, waves), _times_waves(y * root, waves)
        cosines, sines = np.split(waves, 2)
        ww = np.array([weights @ pair.T for pair in (cosines**2, cosines * sines, sines**2)])
    else:
        design, log_det = whiten(np.vstack([terms, waves])[None], weights, model.correlation)
        y, _ = whiten(model.values[rows], weights, model.correlation)
        t, w = np.split(design, [len(terms)], axis=1)
        tw, yw, ww = t @ w.mT, y @ w.mT, _wave_products(w.mT)
    yy = np.einsum("grs,grs->gr", y, y)
    return CrossProducts(t @ t.mT, tw, t @ y.mT, ww, np.ascontiguousarray(yw.mT), yy, log_det)


def _times_waves(stack: Array, waves: Array) -> Array:
    """Multiply (groups, k, samples) by the waves, as one matrix product for speed."""
    return (stack.reshape(-1, waves.shape[1]) @ waves.T).reshape(*stack.shape[:2], len(waves))


def _wave_products(waves: Array) -> Array:
    """Turn (groups, k, 2 * periods) into `CrossProducts.ww`, by summing over k."""
    cosines, sines = np.split(waves, 2, axis=2)
    pairs = ((cosines, cosines), (cosines, sines), (sines, sines))
    return np.array([np.einsum("gkf,gkf->gf", *pair) for pair in pairs])
