"""Ridge regressions from features to a point on the clock face, tuned by cross-validation.

The target of a sample at time t is (cos, sin) of 2 pi t / 24. There may be far more features than
samples, so each regression is solved in its dual (kernel) form. `values` is always (samples,
features), in logs and without gaps.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, to_circle
from circakit.stats.cosine import cosine_design

# How many of the most rhythmic features a candidate takes. One more candidate takes them all.
FEATURE_COUNTS = (10, 30, 100, 300, 1000)
# As multiples of the mean eigenvalue, so that they suit any number of features and samples.
RIDGE_PENALTIES = np.geomspace(0.003, 30, 9)
# The mean of several good candidates varies less than the single best one.
CANDIDATES_AVERAGED = 6
INNER_FOLDS = 5
# With fewer features than this, giving up their common level would cost too much of the signal.
FEWEST_FOR_FREE_LEVEL = 8


class LinearMap(NamedTuple):
    """A linear map from features to the clock face."""

    centre: Array  # (features,)
    weights: Array  # (features, 2)
    offset: Array  # (2,)

    def predict(self, values: Array) -> Array:
        """Return each sample's point on the clock face, as (samples, 2)."""
        return (values - self.centre) @ self.weights + self.offset


class RidgeFits(NamedTuple):
    """The clock's map, and the plain one whose error is reported beside it."""

    ensemble: LinearMap  # The mean of the best candidates.
    plain: LinearMap  # One ridge on every feature, standardised.


class _FeatureSet(NamedTuple):
    """Some of the features, ready for a regression."""

    columns: Array
    scale: Array  # What each of them was divided by.
    scores: Array  # (samples, columns)
    kernel: Array  # (samples, samples): the inner products of the scores.


def group_folds(groups: Array, n_folds: int) -> Iterator[Array]:
    """Yield a mask of held-out samples for each fold. Whole groups are dealt to folds in turn."""
    numbers = np.unique(groups, return_inverse=True)[1]
    for fold in range(min(n_folds, numbers.max() + 1)):
        yield numbers % n_folds == fold


def fit_ridges(values: Array, hours: Array, groups: Array) -> RidgeFits:
    """Cross-validate every candidate, a set of features with a penalty, and average the best.

    The features are ranked anew inside each fold, so that no candidate is flattered.
    """
    n_samples, n_features = values.shape
    targets = to_circle(hours)
    centre = values.mean(axis=0)
    centred = values - centre
    squares = centred**2

    # These two use no times, so the folds can share them.
    spread = add_noise_floor(np.sqrt(squares.mean(axis=0)))
    all_features = _feature_set(values, np.arange(n_features), spread, free_level=True)
    plain_features = _feature_set(values, np.arange(n_features), spread, free_level=False)

    def feature_sets(training: Array) -> list[_FeatureSet]:
        order, noise = _rank_by_rhythm(centred, squares, hours, training)
        tops = [order[:count] for count in FEATURE_COUNTS if count < n_features]
        return [*(_feature_set(values[:, top], top, noise[top]) for top in tops), all_features]

    fold_losses = []
    for held_out in group_folds(groups, INNER_FOLDS):
        kernels = [features.kernel for features in (*feature_sets(~held_out), plain_features)]
        fold_losses.append([_held_out_loss(kernel, targets, held_out) for kernel in kernels])
    losses = np.sum(fold_losses, axis=0)  # (feature sets, penalties), with the plain set last.

    final_sets = feature_sets(np.ones(n_samples, dtype=bool))
    best = np.argsort(losses[:-1], axis=None, kind="stable")[:CANDIDATES_AVERAGED]
    best_sets, best_penalties = np.divmod(best, len(RIDGE_PENALTIES))
    weights = {index: _weights(final_sets[index], targets, n_features) for index in set(best_sets)}
    chosen = [
        weights[index][penalty] for index, penalty in zip(best_sets, best_penalties, strict=True)
    ]
    plain = _weights(plain_features, targets, n_features)[losses[-1].argmin()]
    offset = targets.mean(axis=0)
    return RidgeFits(
        ensemble=LinearMap(centre, np.mean(chosen, axis=0), offset),
        plain=LinearMap(centre, plain, offset),
    )


def add_noise_floor(deviations: Array) -> Array:
    """Add to standard deviations their own 10th percentile, in quadrature.

    A feature that barely varies would otherwise rule any regression that divides by them.
    """
    return np.hypot(deviations, np.quantile(deviations, 0.1)) + 1e-9 * deviations.max()


def _rank_by_rhythm(
    centred: Array, squares: Array, hours: Array, training: Array
) -> tuple[Array, Array]:
    """Order the features by their cosinor F in the `training` samples, and give each one's noise.

    The sums of squares come by projection, with the other samples' weights at 0. `regress` would
    copy the table for each fold, which makes training on 20,000 by 500 several times slower.
    """
    design = cosine_design(hours, DAY_H, intercept=True) * training
    basis = np.linalg.qr(design.T)[0] * training[:, None]
    explained = (basis.T @ centred) ** 2  # (3, features): by the intercept, then by the rhythm.
    residual = np.maximum(training @ squares - explained.sum(axis=0), 0)
    noise = add_noise_floor(np.sqrt(residual / max(training.sum() - 3, 1)))
    return np.argsort(-explained[1:].sum(axis=0) / noise**2, kind="stable"), noise


def _feature_set(
    values: Array, columns: Array, scale: Array, *, free_level: bool = True
) -> _FeatureSet:
    """Centre and scale `values`, which holds just these `columns` of the table.

    With `free_level`, the direction in which all features rise together is projected out, so that
    adding a constant to a sample, as its sequencing depth does, changes nothing.
    """
    scores = (values - values.mean(axis=0)) / scale
    if free_level and len(scale) >= FEWEST_FOR_FREE_LEVEL:
        level = 1 / scale / np.linalg.norm(1 / scale)
        scores -= np.outer(scores @ level, level)
    return _FeatureSet(columns, scale, scores, scores @ scores.T)


def _held_out_loss(kernel: Array, targets: Array, held_out: Array) -> Array:
    """Fit to the other samples, and sum the held-out errors of angle, for each penalty."""
    duals, centred_kernel = _dual_coefficients(kernel, targets, ~held_out)
    predicted = centred_kernel[held_out] @ duals + targets[~held_out].mean(axis=0)
    length = np.maximum(np.linalg.norm(predicted, axis=-1), 1e-12)
    cosines = (predicted * targets[held_out]).sum(axis=-1) / length
    return np.arccos(np.clip(cosines, -1, 1)).sum(axis=-1)


def _weights(features: _FeatureSet, targets: Array, n_features: int) -> Array:
    """Fit to all the samples, and return the weights as (penalties, n_features, 2).

    A heavy penalty shrinks the predictions towards the centre of the face. Each fit is rescaled to
    a root mean square radius of 1, so that all count the same in an average.
    """
    duals, _ = _dual_coefficients(features.kernel, targets, np.ones(len(targets), dtype=bool))
    radius = np.sqrt(2 * np.mean((features.kernel @ duals) ** 2, axis=(1, 2), keepdims=True))
    score_weights = features.scores.T @ (duals / np.maximum(radius, 1e-9))
    weights = np.zeros((len(RIDGE_PENALTIES), n_features, 2))
    weights[:, features.columns] = score_weights / features.scale[:, None]
    return weights


def _dual_coefficients(kernel: Array, targets: Array, training: Array) -> tuple[Array, Array]:
    """Solve the ridge for every penalty at once, by one eigendecomposition of the kernel.

    Returns the coefficients (penalties, training samples, 2), and the kernel (samples, training
    samples) centred on the training samples, by which they are multiplied to predict.
    """
    centred = kernel[:, training] - kernel[:, training].mean(axis=1, keepdims=True)
    centred -= centred[training].mean(axis=0)
    eigenvalues, eigenvectors = np.linalg.eigh(centred[training])
    rank = max(np.sum(eigenvalues > 1e-9 * eigenvalues[-1]), 1)
    penalties = RIDGE_PENALTIES[:, None] * max(eigenvalues.sum() / rank, 1e-12)
    projected = eigenvectors.T @ (targets[training] - targets[training].mean(axis=0))
    return eigenvectors @ (projected / (eigenvalues + penalties)[:, :, None]), centred
