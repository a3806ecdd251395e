"""Ridge regressions from features to a point on the clock face, tuned by cross-validation.

Samples are in rows here, and their values are logs, without gaps.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, to_circle
from circakit.stats.cosine import cosine_design

# How many of the most rhythmic features a candidate takes; one more takes them all.
SIZES = (10, 30, 100, 300, 1000)
# As multiples of the mean eigenvalue, so that they suit any number of features and samples.
PENALTIES = np.geomspace(0.003, 30, 9)
# The mean of several good candidates varies less than the single best one.
AVERAGED = 6
INNER_FOLDS = 5
# With fewer features than this, giving up their common level would cost too much of the signal.
FEWEST_FOR_FREE_LEVEL = 8


class Linear(NamedTuple):
    """(values - centre) @ weights + offset is a cosine and a sine."""

    centre: Array
    weights: Array
    offset: Array

    def __call__(self, values: Array) -> Array:
        return (values - self.centre) @ self.weights + self.offset


class Fitted(NamedTuple):
    ours: Linear
    plain: Linear  # The rival: one ridge on every feature, standardised.


def folds(groups: Array, count: int) -> Iterator[Array]:
    """Masks of held-out samples. Groups are numbered from 0, and are dealt out in turn."""
    numbers = np.unique(groups, return_inverse=True)[1]
    for fold in range(min(count, numbers.max() + 1)):
        yield numbers % count == fold


def fit(values: Array, hours: Array, groups: Array) -> Fitted:
    """Features are chosen anew inside each fold, so that no candidate is flattered."""
    targets, every = to_circle(hours), np.arange(values.shape[1])
    sizes = [size for size in SIZES if size < len(every)]
    centre, offset, everyone = values.mean(axis=0), targets.mean(axis=0), np.ones(len(hours), bool)
    squares = (centred := values - centre) ** 2
    spread = steadied(np.sqrt(squares.mean(axis=0)))
    # These two use no label, so their kernels can be shared by the folds.
    whole = [_standardised(values, spread, free_level=level) for level in (True, False)]
    kernels = [own @ own.T for own in whole]
    losses = np.zeros((len(sizes) + 2, len(PENALTIES)))
    for held in folds(groups, INNER_FOLDS):
        order, noise = _ranked(centred, squares, hours, ~held)
        chosen = (_standardised(values[:, order[:n]], noise[order[:n]]) for n in sizes)
        for row, kernel in enumerate([*(own @ own.T for own in chosen), *kernels]):
            duals, across = _duals(kernel, targets, ~held)
            predicted = across[held] @ duals + targets[~held].mean(axis=0)
            losses[row] += _loss(predicted, targets[held])

    order, noise = _ranked(centred, squares, hours, everyone)

    @cache
    def solved(row: int) -> Array:
        """The weights for each penalty."""
        columns, scale = (order[: sizes[row]], noise) if row < len(sizes) else (every, spread)
        if row < len(sizes):
            kernel = (own := _standardised(values[:, columns], scale[columns])) @ own.T
        else:
            own, kernel = whole[row - len(sizes)], kernels[row - len(sizes)]
        duals = _duals(kernel, targets, everyone)[0]
        found = np.zeros((len(PENALTIES), len(every), 2))
        # A heavy penalty shrinks the face; each candidate should count the same.
        radius = np.sqrt(2 * np.mean((kernel @ duals) ** 2, axis=(1, 2), keepdims=True))
        found[:, columns] = own.T @ (duals / np.maximum(radius, 1e-9)) / scale[columns, None]
        return found

    best = np.argsort(losses[:-1], axis=None, kind="stable")[:AVERAGED]
    ours = np.mean([solved(at // len(PENALTIES))[at % len(PENALTIES)] for at in best], axis=0)
    plain = solved(len(losses) - 1)[losses[-1].argmin()]
    return Fitted(Linear(centre, ours, offset), Linear(centre, plain, offset))


def _ranked(centred: Array, squares: Array, hours: Array, used: Array) -> tuple[Array, Array]:
    """By the `used` samples: the features, most rhythmic first, and each one's noise.

    These are a cosinor's sums of squares, by projection: `regress` copies the table for each fold,
    which made training on 20,000 by 500 several times slower.
    """
    basis = np.linalg.qr((cosine_design(hours, DAY_H, intercept=True) * used).T)[0] * used[:, None]
    parts = (basis.T @ centred) ** 2
    residual = np.maximum(used @ squares - parts.sum(axis=0), 0)
    noise = steadied(np.sqrt(residual / max(used.sum() - 3, 1)))
    return np.argsort(-parts[1:].sum(axis=0) / noise**2, kind="stable"), noise


def steadied(deviations: Array) -> Array:
    """Raised by that of the quietest tenth, so that no feature rules by barely varying."""
    return np.hypot(deviations, np.quantile(deviations, 0.1)) + 1e-9 * deviations.max()


def _standardised(values: Array, scale: Array, *, free_level: bool = True) -> Array:
    """With `free_level`, adding a constant to a sample, as its depth does, changes nothing."""
    scores = (values - values.mean(axis=0)) / scale
    if free_level and len(scale) >= FEWEST_FOR_FREE_LEVEL:
        level = 1 / scale / np.linalg.norm(1 / scale)
        scores -= np.outer(scores @ level, level)
    return scores


def _duals(kernel: Array, targets: Array, training: Array) -> tuple[Array, Array]:
    """Dual coefficients for each penalty, and every sample's kernel with the training ones."""
    across = kernel[:, training] - kernel[:, training].mean(axis=1, keepdims=True)
    across -= across[training].mean(axis=0)
    eigenvalues, axes = np.linalg.eigh(across[training])
    rank = max(np.sum(eigenvalues > 1e-9 * eigenvalues[-1]), 1)
    ridges = PENALTIES[:, None] * max(eigenvalues.sum() / rank, 1e-12)
    projected = axes.T @ (targets[training] - targets[training].mean(axis=0))
    return axes @ (projected / (eigenvalues + ridges)[:, :, None]), across


def _loss(predicted: Array, targets: Array) -> Array:
    """The summed angle between each prediction and its target, for each penalty."""
    length = np.maximum(np.linalg.norm(predicted, axis=-1), 1e-12)
    return np.arccos(np.clip((predicted * targets).sum(axis=-1) / length, -1, 1)).sum(axis=-1)
