"""BIO_CLOCK as published: 16 genes, z-scored within the sample, to a cosine and a sine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from circakit.arrays import Array, row_means, z_scores
from circakit.circular import from_circle
from circakit.files import PathLike
from circakit.mlp import Network, load_model, save_model


@dataclass(frozen=True)
class Encoder:
    """What the training samples say of a typical profile."""

    baseline: Array
    centre: Array
    precision: Array

    @classmethod
    def learn(cls, profiles: Array) -> Self:
        baseline = np.nan_to_num(np.ma.masked_invalid(profiles).mean(axis=0).filled(np.nan))
        inputs = _inputs(profiles, baseline)
        # z-scores sum to zero, so their covariance needs a ridge to have an inverse.
        covariance = np.cov(inputs.T) + 0.01 * np.eye(len(baseline))
        return cls(baseline, inputs.mean(axis=0), np.linalg.inv(covariance))

    def inputs(self, profiles: Array) -> Array:
        return _inputs(profiles, self.baseline)

    def strangeness(self, profiles: Array) -> Array:
        """The Mahalanobis distance from the training samples."""
        gaps = self.inputs(profiles) - self.centre
        return np.sqrt(((gaps @ self.precision) * gaps).sum(axis=1))


def _inputs(profiles: Array, baseline: Array) -> Array:
    """A missing gene takes its usual level, moved with the sample's other genes."""
    usual = baseline + row_means(profiles - baseline)
    return z_scores(np.where(np.isnan(profiles), usual, profiles))


@dataclass(frozen=True)
class BioClock:
    """`margin_h` and `strangest` are measured on studies left out of training."""

    encoder: Encoder
    network: Network
    margin_h: float = np.nan
    strangest: float = np.nan

    def times(self, profiles: Array) -> Array:
        # The coupled outputs' division by their length does not change their angle.
        return from_circle(self.network(self.encoder.inputs(profiles)))

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        limits = {"margin_h": self.margin_h, "strangest": self.strangest}
        save_model(path, vars(self.encoder) | self.network.to_arrays("clock") | limits, made_by)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        arrays = load_model(path)
        return cls(
            Encoder(arrays["baseline"], arrays["centre"], arrays["precision"]),
            Network.from_arrays(arrays, "clock"),
            float(arrays["margin_h"]),
            float(arrays["strangest"]),
        )
